/* What it costs to reach the network through another rank. Ranks 0 and 1 are on one host and rank 2 on another, and the
 * last two talk: through rank 0 if a host has one network context, and directly if it has two. Rank 0 waits. */
#include "bench.h"

#include <stdlib.h>

enum { BATCHES = 21, WINDOW_MAX = 64 };

/* In each round rank 1 sends `window` messages, and rank 2 answers. */
struct work {
    size_t size;
    int window, rounds;
};

/* Nanoseconds for each message: that pass at rank 1, and that the three processes spend on a processor. */
struct cost {
    double time, processor_time;
};

static void run_round(const struct work *work, uint64_t *words)
{
    MPI_Request requests[WINDOW_MAX];

    for (int i = 0; i < work->window; i++) {
        if (rank == 1)
            MPI_Isend(words, (int)work->size, MPI_BYTE, 2, 0, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv((char *)words + i * work->size, (int)work->size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(work->window, requests, MPI_STATUSES_IGNORE);
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}

static double run_batch(const struct work *work, uint64_t *words)
{
    double start = now();

    for (int round = 0; round < work->rounds && (rank == 1 || rank == 2); round++)
        run_round(work, words);
    return 1e9 * (now() - start) / work->rounds / work->window;
}

static struct cost measure(struct work work)
{
    uint64_t *words = allocate(work.size * work.window);
    double times[BATCHES];
    int batches = quick ? 3 : BATCHES;

    require(rank_count >= 3, "the relay rows need 3 ranks");
    write_words(words, work.size, rank);
    run_batch(&work, words);
    MPI_Barrier(MPI_COMM_WORLD);

    clock_t before = clock();
    for (int i = 0; i < batches; i++)
        times[i] = run_batch(&work, words);
    MPI_Barrier(MPI_COMM_WORLD);

    double used = (double)(clock() - before) / CLOCKS_PER_SEC;
    struct cost cost = {median(times, batches), 1e9 * used / batches / work.rounds / work.window};
    MPI_Bcast(&cost.time, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &cost.processor_time, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 2)
        check_words(words + (work.window - 1) * work.size / sizeof *words, work.size, 1);
    free(words);
    return cost;
}

static const struct work ping_pong = {8, 1, 1000}, burst = {8, WINDOW_MAX, 200}, stream = {MIB, 16, 3};

static double relay_latency(void)
{
    return measure(ping_pong).time / 2;
}

static double relay_stream(void)
{
    return measure(stream).time;
}

static double relay_cpu_small(void)
{
    return measure(burst).processor_time;
}

static double relay_cpu_large(void)
{
    return measure(stream).processor_time;
}

#define RELAY_ROW(function) .flags = ROW_OWN_JOB | ROW_NO_HOP, .ranks = 3, .once = (function), .unit = "ns"

const struct row relay_rows[] = {
    {"relay-latency", "half an 8-byte ping-pong between ranks 1 and 2", RELAY_ROW(relay_latency)},
    {"relay-stream", "one of 16 1-MiB Isends in flight from rank 1 to rank 2", RELAY_ROW(relay_stream)},
    {"relay-cpu-small", "processor time of all ranks for one of 64 such Isends of 8 bytes", RELAY_ROW(relay_cpu_small)},
    {"relay-cpu-large", "processor time of all ranks for one of 16 such Isends of 1 MiB", RELAY_ROW(relay_cpu_large)},
    {0},
};
