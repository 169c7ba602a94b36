/* One-sided rows. Rank 0 is the origin, inside one passive epoch. Rank 1 is the target and waits in a Barrier. */
#include "bench.h"

#include <stdlib.h>

static MPI_Win window;
static void *created_memory;

static void allocate_window(size_t size)
{
    void *base;

    MPI_Win_allocate((MPI_Aint)size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
}

static void create_window(size_t size)
{
    created_memory = allocate(size);
    MPI_Win_create(created_memory, (MPI_Aint)size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
}

static void free_window(void)
{
    MPI_Win_free(&window);
    free(created_memory);
    created_memory = NULL;
}

/* Zeroes the target, times `operate`, and leaves the target's contents in `incoming`. */
static inline double epoch(void (*operate)(size_t size, long step), size_t size, long repeats)
{
    double start, elapsed;

    for (size_t i = 0; i < size / sizeof *incoming; i++)
        incoming[i] = 0;
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
    MPI_Put(incoming, (int)size, MPI_BYTE, 1, 0, (int)size, MPI_BYTE, window);
    MPI_Win_flush(1, window);
    start = now();
    for (long step = 0; step < repeats; step++)
        operate(size, step);
    elapsed = now() - start;
    MPI_Get(incoming, (int)size, MPI_BYTE, 1, 0, (int)size, MPI_BYTE, window);
    MPI_Win_unlock(1, window);
    return elapsed / (double)repeats;
}

static void put_once(size_t size, long step)
{
    uint64_t value = (uint64_t)step + 1;

    (void)size;
    MPI_Put(&value, 1, MPI_UINT64_T, 1, 0, 1, MPI_UINT64_T, window);
    MPI_Win_flush(1, window);
}

static void fetch_once(size_t size, long step)
{
    uint64_t one = 1, before;

    (void)size;
    MPI_Fetch_and_op(&one, &before, MPI_UINT64_T, 1, 0, MPI_SUM, window);
    MPI_Win_flush(1, window);
    require(before == (uint64_t)step, "MPI_Fetch_and_op fetched a wrong value");
}

static void accumulate_once(size_t size, long step)
{
    int count = (int)(size / sizeof(double));

    (void)step;
    MPI_Accumulate(outgoing, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, MPI_SUM, window);
    MPI_Win_flush(1, window);
}

static inline double count_up(void (*operate)(size_t size, long step), size_t size, long repeats)
{
    double time = 0;

    if (rank == 0) {
        time = epoch(operate, size, repeats);
        require(incoming[0] == (uint64_t)repeats, "the window holds wrong data");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return time;
}

static double put(size_t size, long repeats)
{
    return count_up(put_once, size, repeats);
}

static double fetch(size_t size, long repeats)
{
    return count_up(fetch_once, size, repeats);
}

static double accumulate(size_t size, long repeats)
{
    double *terms = (double *)outgoing, *sums = (double *)incoming, time = 0;

    if (rank == 0) {
        for (size_t i = 0; i < size / sizeof *terms; i++)
            terms[i] = (double)i;
        time = epoch(accumulate_once, size, repeats);
        for (size_t i = 0; i < size / sizeof *sums; i++)
            require(sums[i] == (double)i * (double)repeats, "the window holds wrong data");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return time;
}

const struct row window_rows[] = {
    {"allocated-put", "Put and flush, with MPI_Win_allocate", {8}, .batch = put, allocate_window, free_window},
    {"allocated-fetch", "Fetch_and_op and flush", {8}, .batch = fetch, allocate_window, free_window},
    {"allocated-accumulate", "Accumulate and flush", {64 * KIB}, .batch = accumulate, allocate_window, free_window},
    {"created-put",
     "Put and flush, with MPI_Win_create on malloc's memory",
     {8},
     .batch = put,
     create_window,
     free_window},
    {"created-fetch", "Fetch_and_op and flush", {8}, .batch = fetch, create_window, free_window},
    {0},
};
