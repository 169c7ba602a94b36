/* The sweep's collectives. A size is that of one rank's block, and the root changes with each step unless a row
 * says otherwise. */
#include "bench.h"

static int root_of(uint64_t seed)
{
    return (int)(seed % (uint64_t)rank_count);
}

/* Block r must be what rank r wrote from word `first` on. */
static void check_blocks(size_t size, uint64_t seed, size_t first)
{
    for (int source = 0; source < rank_count; source++)
        check_words(&incoming[(size_t)source * words_in(size)], size, stamp_of(source, seed) + first);
}

/* The sum of what the first `ranks` wrote, from word `first` on. */
static void check_sum(size_t size, uint64_t seed, uint64_t ranks, size_t first)
{
    uint64_t base = ranks * (seed + first) + (ranks * (ranks - 1) / 2 << 32), difference = 0;

    for (size_t i = 0; i < size / sizeof *incoming; i++, base += ranks)
        difference |= incoming[i] ^ base;
    require(difference == 0, "a sum is wrong");
}

static void barrier(size_t size, uint64_t seed)
{
    MPI_Request request;

    (void)size;
    (void)seed;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void bcast_from(int root, size_t size, uint64_t seed)
{
    if (rank == root)
        write_words(incoming, size, stamp_of(rank, seed));
    MPI_Bcast(incoming, words_in(size), MPI_UINT64_T, root, MPI_COMM_WORLD);
    check_from(root, size, seed);
}

static void bcast(size_t size, uint64_t seed)
{
    bcast_from(root_of(seed), size, seed);
}

static void bcast_from_first(size_t size, uint64_t seed)
{
    bcast_from(0, size, seed);
}

static void reduce(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Reduce(outgoing, incoming, words_in(size), MPI_UINT64_T, MPI_SUM, root_of(seed), MPI_COMM_WORLD);
    if (rank == root_of(seed))
        check_sum(size, seed, rank_count, 0);
}

static void allreduce(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Allreduce(outgoing, incoming, words_in(size), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    check_sum(size, seed, rank_count, 0);
}

static void allreduce_in_place(size_t size, uint64_t seed)
{
    MPI_Request request;

    write_words(incoming, size, stamp_of(rank, seed));
    MPI_Iallreduce(MPI_IN_PLACE, incoming, words_in(size), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_sum(size, seed, rank_count, 0);
}

static void reduce_scatter(size_t size, uint64_t seed)
{
    write_own(size * rank_count, seed);
    MPI_Reduce_scatter_block(outgoing, incoming, words_in(size), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    check_sum(size, seed, rank_count, (size_t)rank * words_in(size));
}

static void scan(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Scan(outgoing, incoming, words_in(size), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    check_sum(size, seed, rank + 1, 0);
}

static void gather(size_t size, uint64_t seed)
{
    int words = words_in(size);

    write_own(size, seed);
    MPI_Gather(outgoing, words, MPI_UINT64_T, incoming, words, MPI_UINT64_T, root_of(seed), MPI_COMM_WORLD);
    if (rank == root_of(seed))
        check_blocks(size, seed, 0);
}

static void scatter(size_t size, uint64_t seed)
{
    int words = words_in(size);

    if (rank == root_of(seed))
        write_words(outgoing, size * rank_count, seed);
    MPI_Scatter(outgoing, words, MPI_UINT64_T, incoming, words, MPI_UINT64_T, root_of(seed), MPI_COMM_WORLD);
    check_words(incoming, size, seed + (size_t)rank * words);
}

static void allgather(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Allgather(outgoing, words_in(size), MPI_UINT64_T, incoming, words_in(size), MPI_UINT64_T, MPI_COMM_WORLD);
    check_blocks(size, seed, 0);
}

static void alltoall(size_t size, uint64_t seed)
{
    write_own(size * rank_count, seed);
    MPI_Alltoall(outgoing, words_in(size), MPI_UINT64_T, incoming, words_in(size), MPI_UINT64_T, MPI_COMM_WORLD);
    check_blocks(size, seed, (size_t)rank * words_in(size));
}

static void nonblocking_alltoall(size_t size, uint64_t seed)
{
    int words = words_in(size);
    MPI_Request request;

    write_own(size * rank_count, seed);
    MPI_Ialltoall(outgoing, words, MPI_UINT64_T, incoming, words, MPI_UINT64_T, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_blocks(size, seed, (size_t)rank * words);
}

static int counts[SWEEP_RANKS_MAX], displacements[SWEEP_RANKS_MAX];

static void lay_out_blocks(size_t size)
{
    for (int i = 0; i < rank_count; i++) {
        counts[i] = words_in(size);
        displacements[i] = i * words_in(size);
    }
}

static void allgatherv(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Allgatherv(outgoing, words_in(size), MPI_UINT64_T, incoming, counts, displacements, MPI_UINT64_T,
                   MPI_COMM_WORLD);
    check_blocks(size, seed, 0);
}

static void alltoallv(size_t size, uint64_t seed)
{
    write_own(size * rank_count, seed);
    MPI_Alltoallv(outgoing, counts, displacements, MPI_UINT64_T, incoming, counts, displacements, MPI_UINT64_T,
                  MPI_COMM_WORLD);
    check_blocks(size, seed, (size_t)rank * words_in(size));
}

#define SIZES                                                                                                          \
    {                                                                                                                  \
        8, 96, KIB, 32 * KIB, 128 * KIB, 512 * KIB                                                                     \
    }

const struct row sweep_collective_rows[] = {
    {"sweep-coll-ibarrier", "Ibarrier and Wait", .step = barrier},
    {"sweep-coll-bcast", "Bcast", SIZES, .step = bcast},
    {"sweep-coll-one-root", "Bcast, always from rank 0", {8, 96}, .step = bcast_from_first},
    {"sweep-coll-reduce", "Reduce", SIZES, .step = reduce},
    {"sweep-coll-allreduce", "Allreduce", SIZES, .step = allreduce},
    {"sweep-coll-iallreduce", "Iallreduce in place, and Wait", SIZES, .step = allreduce_in_place},
    {"sweep-coll-reduce-scatter", "Reduce_scatter_block", SIZES, .step = reduce_scatter},
    {"sweep-coll-scan", "Scan", {8, 32 * KIB}, .step = scan},
    {"sweep-coll-gather", "Gather", SIZES, .step = gather},
    {"sweep-coll-scatter", "Scatter", SIZES, .step = scatter},
    {"sweep-coll-allgather", "Allgather", SIZES, .step = allgather},
    {"sweep-coll-allgatherv", "Allgatherv", {8, 32 * KIB}, .step = allgatherv, .begin = lay_out_blocks},
    {"sweep-coll-alltoall", "Alltoall", SIZES, .step = alltoall},
    {"sweep-coll-ialltoall", "Ialltoall and Wait", {8, 96}, .step = nonblocking_alltoall},
    {"sweep-coll-alltoallv", "Alltoallv", {8, 32 * KIB}, .step = alltoallv, .begin = lay_out_blocks},
    {0},
};
