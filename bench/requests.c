/* Rows with thousands of receives posted at once. Rank 0 receives and rank 1 sends; the time is per message. */
#include "bench.h"

enum { MATCH_DEPTH = 4096, WAIT_DEPTH = 10000 };

static MPI_Request requests[WAIT_DEPTH];

static void wait_each(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static void wait_all(int count)
{
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void wait_any(int count)
{
    for (int i = 0; i < count; i++) {
        int index;

        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
        require(index != MPI_UNDEFINED, "MPI_Waitany ran out of requests");
    }
}

static void wait_some(int count)
{
    static int indices[WAIT_DEPTH];

    for (int left = count, completed = 0; left > 0; left -= completed) {
        MPI_Waitsome(count, requests, &completed, indices, MPI_STATUSES_IGNORE);
        require(completed > 0, "MPI_Waitsome ran out of requests");
    }
}

static void receive_all(int count, void (*complete)(int), uint64_t first)
{
    for (int tag = 0; tag < count; tag++)
        MPI_Irecv(&incoming[tag], 1, MPI_UINT64_T, 1, tag, MPI_COMM_WORLD, &requests[tag]);
    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    complete(count);
    check_words(incoming, count * sizeof *incoming, first);
}

static void send_all(int count, bool reverse, uint64_t first)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) {
        int tag = reverse ? count - 1 - i : i;
        uint64_t value = first + (uint64_t)tag;

        MPI_Send(&value, 1, MPI_UINT64_T, 0, tag, MPI_COMM_WORLD);
    }
}

static double exchange(int count, bool reverse, void (*complete)(int), long repeats)
{
    static uint64_t first;
    double start = now();

    for (long i = 0; i < repeats; i++) {
        first++;
        if (rank == 0)
            receive_all(count, complete, first);
        else if (rank == 1)
            send_all(count, reverse, first);
    }
    return (now() - start) / ((double)repeats * count);
}

#define EXCHANGE_ROW(name, count, reverse, complete)                                                                   \
    static double name(size_t size, long repeats)                                                                      \
    {                                                                                                                  \
        (void)size;                                                                                                    \
        return exchange(count, reverse, complete, repeats);                                                            \
    }

EXCHANGE_ROW(match, MATCH_DEPTH, true, wait_all)
EXCHANGE_ROW(by_wait, WAIT_DEPTH, false, wait_each)
EXCHANGE_ROW(by_waitall, WAIT_DEPTH, false, wait_all)
EXCHANGE_ROW(by_waitany, WAIT_DEPTH, false, wait_any)
EXCHANGE_ROW(by_waitsome, WAIT_DEPTH, false, wait_some)

const struct row request_rows[] = {
    {"match", "one of 4,096 posted receives, matched in reverse order", .batch = match},
    {"wait-all", "one of 10,000 receives, completed by MPI_Waitall", .batch = by_waitall},
    {"wait-each", "the same by MPI_Wait", .batch = by_wait},
    {"wait-any", "the same by MPI_Waitany", .batch = by_waitany},
    {"wait-some", "the same by MPI_Waitsome", .batch = by_waitsome},
    {0},
};
