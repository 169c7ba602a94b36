/* Point-to-point rows. Ranks 0 and 1 do the work. */
#include "bench.h"

#include <stdlib.h>

enum { WINDOW = 64, STREAM_DEPTH = 16, STRIDE = 4 };

typedef int send_function(const void *, int, MPI_Datatype, int, int, MPI_Comm);

static void receive(void *buffer, size_t size)
{
    MPI_Recv(buffer, (int)size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Only the first word changes from message to message; the rest is checked after the last one. */
static inline double ping_pong(send_function *send, size_t size, long repeats)
{
    double start, elapsed;

    if (rank > 1)
        return 0;
    write_words(outgoing, size, batch_seed);
    start = now();
    for (long i = repeats - 1; i >= 0; i--) {
        if (rank == 1)
            receive(incoming, size);
        outgoing[0] = batch_seed + (uint64_t)i;
        send(outgoing, (int)size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
        if (rank == 0)
            receive(incoming, size);
        require(incoming[0] == batch_seed + (uint64_t)i, "wrong data arrived");
    }
    elapsed = now() - start;
    check_words(incoming, size, batch_seed);
    return elapsed / (2 * (double)repeats);
}

static double latency(size_t size, long repeats)
{
    return ping_pong(MPI_Send, size, repeats);
}

static double buffered_latency(size_t size, long repeats)
{
    return ping_pong(MPI_Bsend, size, repeats);
}

static void attach_buffer(size_t size)
{
    size_t total = 4 * (size + MPI_BSEND_OVERHEAD);

    MPI_Buffer_attach(allocate(total), (int)total);
}

static void detach_buffer(void)
{
    void *buffer;
    int size;

    MPI_Buffer_detach(&buffer, &size);
    free(buffer);
}

/* As in an application, the data starts in the sender's cache and ends in the receiver's. */
static double fresh(size_t size, long repeats)
{
    double start = now();

    if (rank > 1)
        return 0;
    for (long turn = 0; turn < 2 * repeats; turn++) {
        if (turn % 2 == rank) {
            write_words(outgoing, size, batch_seed + (uint64_t)turn);
            MPI_Send(outgoing, (int)size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            receive(incoming, size);
            check_words(incoming, size, batch_seed + (uint64_t)turn);
        }
    }
    return (now() - start) / (2 * (double)repeats);
}

static void send_window(size_t size, int depth, uint64_t stamp)
{
    MPI_Request requests[WINDOW];
    size_t words = size / sizeof *outgoing;

    for (int i = 0; i < depth; i++) {
        outgoing[i * words] = stamp + i * words;
        MPI_Isend(&outgoing[i * words], (int)size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(depth, requests, MPI_STATUSES_IGNORE);
    receive(NULL, 0);
}

static void receive_window(size_t size, int depth, uint64_t stamp)
{
    MPI_Request requests[WINDOW];
    size_t words = size / sizeof *incoming;

    for (int i = 0; i < depth; i++)
        MPI_Irecv(&incoming[i * words], (int)size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(depth, requests, MPI_STATUSES_IGNORE);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    for (int i = 0; i < depth; i++)
        require(incoming[i * words] == stamp + i * words, "wrong data arrived");
}

/* `depth` messages in flight from distinct buffers, then an acknowledgement. The first window is not timed. */
static double windows(size_t size, int depth, long repeats)
{
    double start = 0, elapsed;

    if (rank > 1)
        return 0;
    if (rank == 0)
        write_words(outgoing, size * depth, batch_seed);
    for (long i = repeats; i >= 0; i--) {
        (rank == 0 ? send_window : receive_window)(size, depth, batch_seed + (uint64_t)i);
        if (i == repeats)
            start = now();
    }
    elapsed = now() - start;
    if (rank == 1)
        check_words(incoming, size * depth, batch_seed);
    return elapsed / ((double)repeats * depth);
}

static double stream(size_t size, long repeats)
{
    return windows(size, STREAM_DEPTH, repeats);
}

static double full_windows(size_t size, long repeats)
{
    return windows(size, size * WINDOW <= BUFFER_SIZE ? WINDOW : (int)(BUFFER_SIZE / size), repeats);
}

static double strided(size_t size, long repeats)
{
    size_t count = size / sizeof(double);
    double *out = (double *)outgoing, *in = (double *)incoming, start, elapsed;
    MPI_Datatype vector;

    if (rank > 1)
        return 0;
    for (size_t i = 0; i < count * STRIDE; i++) {
        out[i] = (double)i + rank;
        in[i] = -1;
    }
    MPI_Type_vector((int)count, 1, STRIDE, MPI_DOUBLE, &vector);
    MPI_Type_commit(&vector);
    MPI_Sendrecv(NULL, 0, MPI_BYTE, 1 - rank, 0, NULL, 0, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    start = now();
    for (long i = 0; i < repeats; i++)
        MPI_Sendrecv(out, 1, vector, 1 - rank, 0, in, 1, vector, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    elapsed = now() - start;
    MPI_Type_free(&vector);
    for (size_t i = 0; i < count * STRIDE; i++)
        require(in[i] == (i % STRIDE ? -1 : (double)i + 1 - rank), "wrong data arrived");
    return elapsed / (double)repeats;
}

/* A fixed amount of work, of about 0.1 ms, so that time which the library takes from the core shows. */
static void compute(void)
{
    volatile double sum = 0;

    while (sum < 40000)
        sum++;
}

static double halo(size_t size, long repeats, bool tests)
{
    uint64_t seed = batch_seed;
    size_t words = size / sizeof *outgoing;
    double start = now();
    MPI_Request requests[4];

    for (long i = 0; i < repeats && rank < 2; i++, seed++) {
        if (rank == 1)
            compute();
        write_words(outgoing, 2 * size, seed);
        for (int side = 0; side < 2; side++) {
            MPI_Irecv(&incoming[side * words], (int)size, MPI_BYTE, 1 - rank, side, MPI_COMM_WORLD, &requests[side]);
            MPI_Isend(&outgoing[side * words], (int)size, MPI_BYTE, 1 - rank, side, MPI_COMM_WORLD,
                      &requests[2 + side]);
        }
        for (int is_done = false; tests && !is_done;)
            MPI_Testall(4, requests, &is_done, MPI_STATUSES_IGNORE);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        check_words(incoming, 2 * size, seed);
    }
    return (now() - start) / (double)repeats;
}

static double waited_halo(size_t size, long repeats)
{
    return halo(size, repeats, false);
}

static double tested_halo(size_t size, long repeats)
{
    return halo(size, repeats, true);
}

#define ALL_SIZES                                                                                                      \
    {                                                                                                                  \
        8, 32, 128, 256, 512, KIB, 4 * KIB, 8 * KIB, 16 * KIB, 64 * KIB, 128 * KIB, 256 * KIB, MIB, 4 * MIB            \
    }

const struct row p2p_rows[] = {
    {"latency", "half a ping-pong", {8}, .batch = latency},
    {"threaded-latency", "the same under MPI_THREAD_MULTIPLE", {8}, ROW_OWN_JOB | ROW_THREADED, .batch = latency},
    {"rate", "one of 64 Isends or Irecvs, with Waitall and an acknowledgement", {8}, .batch = full_windows},
    {"fresh",
     "half a ping-pong in which the sender writes the data and the receiver reads it",
     {KIB, 16 * KIB, 256 * KIB, 4 * MIB},
     ROW_BANDWIDTH,
     .batch = fresh},
    {"stream", "one of 16 Isends in flight from distinct buffers", {MIB}, ROW_BANDWIDTH, .batch = stream},
    {"strided", "Sendrecv of 8,192 doubles at stride 4", {64 * KIB}, ROW_BANDWIDTH, .batch = strided},
    {"halo-wait", "an exchange of two faces, to which one rank comes late", {192 * KIB}, .batch = waited_halo},
    {"halo-test", "the same, completed by a loop of Testall", {192 * KIB}, .batch = tested_halo},
    {"bsend", "half a Bsend ping-pong", {8, MIB}, .batch = buffered_latency, attach_buffer, detach_buffer},
    {"pingpong", "latency by size", ALL_SIZES, ROW_BY_SIZE | ROW_BANDWIDTH, .batch = latency},
    {"bandwidth", "one of up to 64 Isends in flight, by size", ALL_SIZES, ROW_BY_SIZE | ROW_BANDWIDTH,
     .batch = full_windows},
    {0},
};
