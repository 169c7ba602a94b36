/* A round of work that takes each main path: small and large messages, a collective, and windows with their locks. */
#ifndef TESTS_PROGRESS_WORK_H
#define TESTS_PROGRESS_WORK_H

#include "tests/harness/check.h"

enum { WORK_SIZE = 1 << 20 };

static inline void work_with_messages(size_t size, uint64_t round)
{
    int rank = rank_in(MPI_COMM_WORLD), ranks = size_of(MPI_COMM_WORLD), before = (rank + ranks - 1) % ranks;
    char *out = allocate(size), *in = allocate(size);

    fill(out, size, round + (uint64_t)rank);
    MPI_Sendrecv(out, (int)size, MPI_BYTE, (rank + 1) % ranks, 0, in, (int)size, MPI_BYTE, before, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(holds(in, size, round + (uint64_t)before));
    free(out);
    free(in);
}

static inline void work_with_window(void)
{
    int one = 1, *count;
    MPI_Win window;

    MPI_Win_allocate(WORK_SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &count, &window);
    *count = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(0, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK_EQUAL(*count, rank_in(MPI_COMM_WORLD) == 0 ? size_of(MPI_COMM_WORLD) : 0);
    MPI_Win_free(&window);
}

static inline void work(uint64_t round)
{
    work_with_messages(8, round);
    work_with_messages(WORK_SIZE, round);
    work_with_window();
}

#endif
