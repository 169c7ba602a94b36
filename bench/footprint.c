/* What a job costs to start, and the memory that it holds. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONG_RUN = 10 * 1000 * 1000, QUICK_RUN = 100 * 1000 };

static double proc_kib(const char *path, const char *field)
{
    FILE *file = fopen(path, "r");
    char line[256];
    double kib = -1;

    require(file, "cannot read /proc/self");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0)
            kib = strtod(line + strlen(field), NULL);
    fclose(file);
    require(kib >= 0, "/proc/self lacks a field");
    return kib;
}

static double status_kib(const char *field)
{
    return proc_kib("/proc/self/status", field);
}

static double over_ranks(MPI_Op operation, double mine)
{
    double result;

    MPI_Allreduce(&mine, &result, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
    return result;
}

static double start_up(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 1e9 * (now() - started_at);
}

static double idle_memory(void)
{
    MPI_Finalize();
    return status_kib("VmHWM:");
}

static double ring_memory(void)
{
    uint64_t out[4 * KIB / sizeof(uint64_t)], in[4 * KIB / sizeof(uint64_t)];

    for (int step = 0; step < 100; step++)
        shift(1, out, in, step % 2 ? sizeof out : 8, 0);
    return over_ranks(MPI_SUM, status_kib("VmRSS:")) / rank_count;
}

/* The figure is the whole process's, so it includes the two buffers. */
static double all_pairs_memory(void)
{
    static const size_t sizes[] = {8, 40, KIB, 5000, 32 * KIB, 128 * KIB};
    uint64_t *out = allocate(128 * KIB), *in = allocate(128 * KIB);
    double kib;

    for (int distance = 1; distance < rank_count; distance++)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
            shift(distance, out, in, sizes[i], 0);
    MPI_Barrier(MPI_COMM_WORLD);
    kib = proc_kib("/proc/self/smaps_rollup", "Pss:");
    free(out);
    free(in);
    return over_ranks(MPI_SUM, kib) / rank_count;
}

/* A header, an acknowledgement, and a body whose size the header gave. */
static void handshake(long step, uint64_t *body)
{
    int size = (int)(step * 7919 % (step % 1000 ? 64 : 16 * KIB)) * (int)sizeof *body;
    MPI_Request requests[2];

    if (rank == 0) {
        write_words(body, (size_t)size, (uint64_t)step);
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, 2, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&size, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Send(body, size, MPI_BYTE, 1, 3, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&size, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(body, size, MPI_BYTE, 0, 3, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(NULL, 0, MPI_BYTE, 0, 2, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        check_words(body, (size_t)size, (uint64_t)step);
    }
}

static double handshake_growth(void)
{
    long steps = quick ? QUICK_RUN : LONG_RUN;
    uint64_t *body = allocate(128 * KIB);
    double warm = 0, grown;

    for (long step = -QUICK_RUN / 2; step < steps; step++) {
        if (step == 0)
            warm = status_kib("VmRSS:");
        if (rank < 2)
            handshake(labs(step), body);
    }
    grown = status_kib("VmRSS:") - warm;
    free(body);
    return over_ranks(MPI_MAX, grown);
}

/* Rank 0 floods rank 1, which for the first seconds waits for rank 2. */
static double flood_growth(void)
{
    long count = quick ? QUICK_RUN : LONG_RUN;
    double before = status_kib("VmRSS:");
    uint64_t message[13];

    require(rank_count >= 3, "this row needs 3 ranks");
    if (rank == 2) {
        sleep(quick ? 1 : 3);
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (long i = 0; i < count && rank == 0; i++) {
        write_words(message, sizeof message, (uint64_t)i);
        MPI_Send(message, sizeof message, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    for (long i = 0; i < count && rank == 1; i++) {
        MPI_Recv(message, sizeof message, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        check_words(message, sizeof message, (uint64_t)i);
    }
    return over_ranks(MPI_MAX, status_kib("VmHWM:") - before);
}

const struct row footprint_rows[] = {
    {"start-up", "Init, Barrier and Finalize", {0}, ROW_OWN_JOB, 4, .once = start_up, "ns"},
    {"memory-idle", "peak resident memory of Init and Finalize", {0}, ROW_OWN_JOB, .once = idle_memory, "KiB"},
    {"memory-ring", "mean resident memory after a ring exchange", {0}, ROW_OWN_JOB, 4, .once = ring_memory, "KiB"},
    {"memory-wide-ring", "the same, meant for many ranks", {0}, ROW_OWN_JOB, 256, .once = ring_memory, "KiB"},
    {"memory-all-pairs",
     "mean Pss after all pairs have talked",
     {0},
     ROW_OWN_JOB,
     128,
     .once = all_pairs_memory,
     "KiB"},
    {"growth-handshake", "growth over ten million handshakes", {0}, ROW_OWN_JOB, .once = handshake_growth, "KiB"},
    {"growth-flood", "growth under ten million early sends", {0}, ROW_OWN_JOB, 3, .once = flood_growth, "KiB"},
    {0},
};
