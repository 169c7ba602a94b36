/* For the tests of what memory costs. */
#ifndef TESTS_CORE_PAGES_H
#define TESTS_CORE_PAGES_H

#include "tests/harness/check.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

enum window_kind { ALLOCATED, CONTIGUOUS, NONCONTIGUOUS, WINDOW_KINDS };

static inline int make_window(enum window_kind kind, MPI_Aint size, MPI_Comm comm, char **base, MPI_Win *win)
{
    MPI_Info info = info_with("alloc_shared_noncontig", kind == NONCONTIGUOUS ? "true" : "false");
    int error = (kind == ALLOCATED ? MPI_Win_allocate : MPI_Win_allocate_shared)(size, 1, info, comm, base, win);

    MPI_Info_free(&info);
    return error;
}

/* NULL if it is not mapped. */
static inline char *memory_of(MPI_Win win, int rank)
{
    MPI_Aint size;
    char *base;
    int unit;

    CHECK_EQUAL(MPI_Win_shared_query(win, rank, &size, &unit, &base), MPI_SUCCESS);
    return size > 0 ? base : NULL;
}

/* In shared memory this counts the pages that any process has touched. `address` starts a page. */
static inline size_t existing_bytes(void *address, size_t size)
{
    size_t page = (size_t)getpagesize(), count = (size + page - 1) / page, existing = 0;
    unsigned char *states = allocate(count);

    CHECK_EQUAL(mincore(address, size, states), 0);
    for (size_t i = 0; i < count; i++)
        existing += states[i] & 1;
    free(states);
    return existing * page;
}

/* Memory and swap. */
static inline MPI_Aint node_bytes(void)
{
    struct sysinfo node;

    CHECK_EQUAL(sysinfo(&node), 0);
    return (MPI_Aint)((node.totalram + node.totalswap) * node.mem_unit);
}

#endif
