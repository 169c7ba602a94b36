/* Helpers for tests that spawn themselves. */
#ifndef TESTS_DYNAMIC_SPAWN_FAMILY_H
#define TESTS_DYNAMIC_SPAWN_FAMILY_H

#include "tests/harness/check.h"

#include <limits.h>
#include <unistd.h>

static inline char *own_path(void)
{
    static char path[PATH_MAX];

    CHECK(realpath("/proc/self/exe", path));
    return path;
}

static inline MPI_Comm parent_comm(void)
{
    MPI_Comm parent;

    MPI_Comm_get_parent(&parent);
    return parent;
}

/* The barrier fails if a check on the other side has, which a disconnect alone would pass over. */
static inline void part(MPI_Comm *comm)
{
    CHECK_EQUAL(MPI_Barrier(*comm), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Comm_disconnect(comm), MPI_SUCCESS);
}

#endif
