/* Windows of every flavour, with each path to a target forced in turn. */
#ifndef TESTS_WINDOW_PATHS_H
#define TESTS_WINDOW_PATHS_H

#include "tests/harness/check.h"

struct path {
    const char *name;
    int flavor;
    const char *access; /* the value of minimpi_access; NULL gives each rank another */
};

static const struct path paths[] = {
    {"allocated", MPI_WIN_FLAVOR_ALLOCATE, "auto"},
    {"allocated, by mixed paths", MPI_WIN_FLAVOR_ALLOCATE, NULL},
    {"shared", MPI_WIN_FLAVOR_SHARED, "auto"},
    {"created", MPI_WIN_FLAVOR_CREATE, "auto"},
    {"created, direct", MPI_WIN_FLAVOR_CREATE, "direct"},
    {"created, by messages", MPI_WIN_FLAVOR_CREATE, "messages"},
    {"created, by mixed paths", MPI_WIN_FLAVOR_CREATE, NULL},
    {"dynamic, by mixed paths", MPI_WIN_FLAVOR_DYNAMIC, NULL},
};

/* Displacements count bytes from `starts[rank]`. */
struct test_window {
    MPI_Win win;
    const struct path *path;
    void *memory;
    MPI_Aint *starts;
    int rank, size, next, previous;
};

/* Collective. The memory is zero on all ranks when it returns. */
static inline struct test_window open_window(const struct path *path, size_t bytes)
{
    static const char *const mixed[] = {"direct", "messages", "auto"};
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    struct test_window w = {
        .path = path, .rank = rank, .size = size, .next = (rank + 1) % size, .previous = (rank + size - 1) % size};
    MPI_Info info = info_with("minimpi_access", path->access ? path->access : mixed[rank % 3]);
    MPI_Aint start = 0;

    if (path->flavor == MPI_WIN_FLAVOR_ALLOCATE) {
        MPI_Win_allocate((MPI_Aint)bytes, 1, info, MPI_COMM_WORLD, &w.memory, &w.win);
    } else if (path->flavor == MPI_WIN_FLAVOR_SHARED) {
        MPI_Win_allocate_shared((MPI_Aint)bytes, 1, info, MPI_COMM_WORLD, &w.memory, &w.win);
    } else if (path->flavor == MPI_WIN_FLAVOR_CREATE) {
        w.memory = allocate(bytes);
        MPI_Win_create(w.memory, (MPI_Aint)bytes, 1, info, MPI_COMM_WORLD, &w.win);
    } else {
        w.memory = allocate(bytes);
        MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &w.win);
        MPI_Win_attach(w.win, w.memory, (MPI_Aint)bytes);
        MPI_Get_address(w.memory, &start);
    }
    MPI_Info_free(&info);
    w.starts = allocate((size_t)size * sizeof start);
    MPI_Allgather(&start, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    return w;
}

static inline void close_window(struct test_window *w)
{
    CHECK_EQUAL(MPI_Win_free(&w->win), MPI_SUCCESS);
    CHECK(w->win == MPI_WIN_NULL);
    if (w->path->flavor == MPI_WIN_FLAVOR_CREATE || w->path->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        free(w->memory);
    free(w->starts);
}

/* Runs `test` on a fresh window of each kind. The output names the one that failed. There are no shared
 * windows between nodes. */
static inline void on_each_path(size_t bytes, void (*test)(struct test_window *w))
{
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i].flavor == MPI_WIN_FLAVOR_SHARED && !is_one_node())
            continue;

        struct test_window w = open_window(&paths[i], bytes);
        if (w.rank == 0)
            fprintf(stderr, "window: %s\n", paths[i].name);
        test(&w);
        close_window(&w);
    }
}

static inline MPI_Group group_of(int count, const int *ranks)
{
    MPI_Group world, group;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, count, ranks, &group);
    MPI_Group_free(&world);
    return group;
}

static inline long fetch_and_add(const struct test_window *w, int rank, MPI_Aint offset, long amount)
{
    long old;

    MPI_Fetch_and_op(&amount, &old, MPI_LONG, rank, w->starts[rank] + offset, MPI_SUM, w->win);
    MPI_Win_flush(rank, w->win);
    return old;
}

#endif
