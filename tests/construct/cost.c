/* A duplicate costs a logarithmic number of bytes sent and a constant number held, also after the processes have made
 * different numbers of communicators. Rank 0 prints the figures. */
#include "tests/harness/check.h"

#include <malloc.h>
#include <minimpi/minimpi.h>

enum { COPIES = 4, BYTES_A_ROUND = 40, HELD_MAX = 320, GROUP_MAX = 176 };

static int rank, size, rounds;

static long bytes_sent(void)
{
    MPI_Count bytes;

    MPIX_Counter_read(MPIX_COUNTER_BYTES_SENT, &bytes);
    return (long)bytes;
}

static void skew_contexts(void)
{
    for (int i = 0; i < rank % 5; i++) {
        MPI_Comm comm;

        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Comm_free(&comm);
    }
}

static void duplicate(bool is_blocking, MPI_Comm *comm)
{
    MPI_Request request = MPI_REQUEST_NULL;

    if (is_blocking)
        MPI_Comm_dup(MPI_COMM_WORLD, comm);
    else
        MPI_Comm_idup(MPI_COMM_WORLD, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Freeing sends nothing and polls nothing, so what it gives back is what the communicators held. The C library's cache
 * of small blocks, which counts as memory in use, is turned off by the test's environment. */
static long held_by(MPI_Comm comms[])
{
    size_t before = mallinfo2().uordblks;

    for (int i = 0; i < COPIES; i++)
        MPI_Comm_free(&comms[i]);
    return (long)(before - mallinfo2().uordblks) / COPIES;
}

/* The engine may take in early messages meanwhile, so most ranks, not all, must be within the bound. */
static void check_held(long held, long bound)
{
    int within = held <= bound;

    MPI_Allreduce(MPI_IN_PLACE, &within, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_THAT(SANITIZED || 2 * within > size, "%ld bytes are held", held);
}

static void check_cost(bool is_blocking, bool is_skewed)
{
    MPI_Comm comms[COPIES];
    long before = bytes_sent();

    for (int i = 0; i < COPIES; i++) {
        if (is_skewed)
            skew_contexts();
        duplicate(is_blocking, &comms[i]);
    }
    long sent = (bytes_sent() - before) / COPIES, held = held_by(comms);

    if (rank == 0)
        printf("%s%s: %ld bytes sent, %ld held\n", is_blocking ? "dup" : "idup", is_skewed ? ", skewed" : "", sent,
               held);
    CHECK_THAT(sent <= (long)(1 + is_skewed) * rounds * BYTES_A_ROUND, "%ld bytes were sent", sent);
    check_held(held, HELD_MAX);
}

/* Its group is a range, and its context is common. */
static void check_split(void)
{
    MPI_Comm comms[COPIES];

    for (int i = 0; i < COPIES; i++) {
        skew_contexts();
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comms[i]);
    }
    check_held(held_by(comms), HELD_MAX + GROUP_MAX);
}

int main(void)
{
    MPI_Comm anchor; /* the table of handles would go with the last one, and be counted */

    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &anchor);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    while (1 << rounds < size)
        rounds++;
    for (int scene = 0; scene < 4; scene++)
        check_cost(scene % 2 == 0, scene >= 2);
    check_split();
    MPI_Comm_free(&anchor);
    return MPI_Finalize();
}
