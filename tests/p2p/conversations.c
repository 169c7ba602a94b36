/* Payloads stay intact while pairs change between talking both ways and one way, with several sizes in flight. In
 * shared memory that makes a pair lend each other buffers, use up what may be lent, and leave some loans unreturned. */
#include "tests/harness/check.h"

enum { ROUNDS = 24, BURST_MAX = 12, SIZE_MAX_BITS = 16 };

struct burst {
    int count;
    size_t size;
    uint64_t seed;
};

/* What one rank sends to another in a round: nothing, a third of the time. */
static struct burst burst_of(int round, int from, int to)
{
    uint64_t seed = ((uint64_t)round << 32) + ((uint64_t)from << 16) + (uint64_t)to + 1, state = seed;
    int count = random_below(&state, 3) == 0 ? 0 : 1 + (int)random_below(&state, BURST_MAX);
    size_t limit = (size_t)1 << (SIZE_MAX_BITS - round / 6 * 3);

    return (struct burst){count, limit - random_below(&state, limit / 2), seed << 8};
}

static void converse(int round, int rank, int distance, int size, char *outgoing, char *incoming)
{
    int to = (rank + distance) % size, from = (rank + size - distance) % size;
    struct burst given = burst_of(round, rank, to), taken = burst_of(round, from, rank);
    MPI_Request requests[BURST_MAX];

    for (int i = 0; i < given.count; i++) {
        fill(outgoing + i * given.size, given.size, given.seed + (uint64_t)i);
        MPI_Isend(outgoing + i * given.size, (int)given.size, MPI_BYTE, to, 0, MPI_COMM_WORLD, &requests[i]);
    }
    for (int i = 0; i < taken.count; i++) {
        MPI_Recv(incoming, (int)taken.size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_THAT(holds(incoming, taken.size, taken.seed + (uint64_t)i), "round %d, from %d", round, from);
    }
    MPI_Waitall(given.count, requests, MPI_STATUSES_IGNORE);
}

int main(void)
{
    char *outgoing = allocate(BURST_MAX << SIZE_MAX_BITS), *incoming = allocate(1 << SIZE_MAX_BITS);

    MPI_Init(NULL, NULL);
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);

    for (int round = 0; round < ROUNDS; round++)
        for (int distance = 0; distance < size; distance++)
            converse(round, rank, distance, size, outgoing, incoming);
    free(outgoing);
    free(incoming);
    return MPI_Finalize();
}
