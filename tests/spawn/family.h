/* Helpers for tests that spawn themselves. */
#ifndef TESTS_SPAWN_FAMILY_H
#define TESTS_SPAWN_FAMILY_H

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

static inline int remote_size_of(MPI_Comm comm)
{
    int size;

    MPI_Comm_remote_size(comm, &size);
    return size;
}

static inline int world_attribute(int keyval)
{
    int *value, is_set;

    MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &is_set);
    CHECK(is_set);
    return *value;
}

/* The caller frees it. */
static inline MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* The barrier fails if a check on the other side has, which a disconnect alone would pass over. */
static inline void part(MPI_Comm *comm)
{
    CHECK_EQUAL(MPI_Barrier(*comm), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Comm_disconnect(comm), MPI_SUCCESS);
}

#endif
