/* The sweep's rows that make and free communicators and memory. */
#include "bench.h"

static void check_and_free(MPI_Comm comm, int expected_size)
{
    int size;

    MPI_Comm_size(comm, &size);
    require(size == expected_size, "a communicator has a wrong size");
    MPI_Comm_free(&comm);
}

/* A library may put off work until a communicator is used. */
static void duplicate(size_t size, uint64_t seed)
{
    MPI_Comm comm;
    uint64_t largest;

    (void)size;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Allreduce(&seed, &largest, 1, MPI_UINT64_T, MPI_MAX, comm);
    require(largest == seed, "a maximum is wrong");
    check_and_free(comm, rank_count);
}

static void split(size_t size, uint64_t seed)
{
    MPI_Comm comm;

    (void)size;
    (void)seed;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comm);
    check_and_free(comm, (rank_count + 1 - rank % 2) / 2);
}

static void cartesian(size_t size, uint64_t seed)
{
    int sides[2] = {0, 0};
    MPI_Comm comm;

    (void)size;
    (void)seed;
    MPI_Dims_create(rank_count, 2, sides);
    MPI_Cart_create(MPI_COMM_WORLD, 2, sides, (int[]){true, true}, false, &comm);
    check_and_free(comm, rank_count);
}

static void alloc_mem(size_t size, uint64_t seed)
{
    volatile uint64_t *words;

    MPI_Alloc_mem((MPI_Aint)size, MPI_INFO_NULL, (void *)&words);
    words[words_in(size) - 1] = seed;
    require(words[words_in(size) - 1] == seed, "memory lost what was written");
    MPI_Free_mem((void *)words);
}

const struct row sweep_object_rows[] = {
    {"sweep-comm-dup", "Comm_dup, one Allreduce and Comm_free", .step = duplicate},
    {"sweep-comm-split", "Comm_split and Comm_free", .step = split},
    {"sweep-comm-cart", "Dims_create, Cart_create and Comm_free", .step = cartesian},
    {"sweep-alloc-mem", "Alloc_mem and Free_mem", {64, 64 * KIB, 4 * MIB}, .step = alloc_mem},
    {0},
};
