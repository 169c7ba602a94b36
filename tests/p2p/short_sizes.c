/* Messages of every size up to a few cache lines, which shared memory carries in one slot, several, or a chunk: as
 * answers, and in bursts that fill the ring of a receiver that is away. */
#include "traffic.h"

enum { LONGEST = 520, BURST = 150, ROUNDS = 400 };

static int rank;

/* Every other byte, so that the transport has it packed. */
static void send_scattered(int size, int destination, int tag)
{
    char *dense = filled(size, tag), spread[2 * LONGEST];
    MPI_Datatype type;

    for (size_t i = 0; i < (size_t)size; i++)
        spread[2 * i] = dense[i];
    MPI_Type_vector(size, 1, 2, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Send(spread, 1, type, destination, tag, WORLD);
    MPI_Type_free(&type);
    free(dense);
}

static void answer_each_size(void)
{
    for (int size = 0; size <= LONGEST; size++) {
        if (rank == 0)
            send_pattern(size, 1, size);
        receive_pattern(size, 1 - rank, size);
        if (rank == 1)
            send_scattered(size, 0, size);
    }
}

static void burst(int first_size, int step)
{
    MPI_Request requests[BURST];
    void *buffers[BURST];

    if (rank == 1) {
        sleep_milliseconds(2);
        for (int i = 0; i < BURST; i++)
            receive_pattern((first_size + i * step) % LONGEST, 0, i);
        return;
    }
    for (int i = 0; i < BURST; i++) {
        int size = (first_size + i * step) % LONGEST;

        buffers[i] = filled(size, i);
        MPI_Isend(buffers[i], size, MPI_BYTE, 1, i, WORLD, &requests[i]);
    }
    MPI_Waitall(BURST, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < BURST; i++)
        free(buffers[i]);
}

/* A slot that held the end of a payload must not seem full when its turn comes again. So each place in the ring is in
 * turn the one at which the receiver waits. */
static void wait_at_each_slot(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        int size = i % 3 == 2 ? 8 : 300;

        if (rank == 0)
            send_pattern(size, 1, i);
        else
            receive_pattern(size, 0, i);
        (rank == 1 ? signal_to : await_signal)(1 - rank);
    }
}

int main(void)
{
    rank = start();
    answer_each_size();
    for (int size = 41; size < LONGEST; size += 56) {
        burst(size, 0);
        burst(size, 37);
        MPI_Barrier(WORLD);
    }
    wait_at_each_slot();
    return MPI_Finalize();
}
