/* Shared windows are contiguous unless told otherwise, and MPI_Win_shared_query says what loads and stores reach. */
#include "tests/window/paths.h"

static void test_shared(MPI_Comm node, const char *noncontiguous)
{
    int rank = rank_in(node), ranks = size_of(node), unit, *own, *base, *end = NULL;
    MPI_Info info = info_with("alloc_shared_noncontig", noncontiguous);
    MPI_Aint size;
    MPI_Win win;

    MPI_Win_allocate_shared(rank * (MPI_Aint)sizeof(int), sizeof(int), info, node, &own, &win);
    MPI_Info_free(&info);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < rank; i++)
        own[i] = 100 * rank + i;
    MPI_Win_sync(win);
    MPI_Barrier(node);
    MPI_Win_sync(win);
    for (int other = 1; other < ranks; other++) {
        MPI_Win_shared_query(win, other, &size, &unit, &base);
        CHECK(size == other * (MPI_Aint)sizeof(int) && unit == sizeof(int) && base[other - 1] == 101 * other - 1);
        CHECK(!end || base == end || strcmp(noncontiguous, "true") == 0);
        CHECK(other != rank || base == own);
        end = base + other;
    }
    MPI_Win_shared_query(win, MPI_PROC_NULL, &size, &unit, &base);
    CHECK(ranks == 1 ? size == 0 : size == sizeof(int) && base[0] == 100);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

/* Collective. Whether messages to the next rank go through shared memory. */
static bool is_next_near(const struct test_window *w)
{
    char own[MPI_MAX_PROCESSOR_NAME] = "", next[MPI_MAX_PROCESSOR_NAME];
    const char *shm = getenv("MINIMPI_SHM");
    int length;

    MPI_Get_processor_name(own, &length);
    MPI_Sendrecv(own, sizeof own, MPI_CHAR, w->previous, 0, next, sizeof next, MPI_CHAR, w->next, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return strcmp(own, next) == 0 && !(shm && strcmp(shm, "off") == 0);
}

static void test_other_flavors(struct test_window *w)
{
    MPI_Aint size, unit;
    long *base;

    if (w->path->flavor == MPI_WIN_FLAVOR_DYNAMIC || !w->path->access)
        return;
    *(long *)w->memory = w->rank + 1;
    MPI_Win_fence(0, w->win);
    MPI_Win_shared_query_c(w->win, w->next, &size, &unit, &base);

    bool is_mapped =
        w->path->flavor == MPI_WIN_FLAVOR_SHARED || (w->path->flavor == MPI_WIN_FLAVOR_ALLOCATE && is_next_near(w));
    if (!is_mapped && w->size > 1)
        CHECK(size == 0);
    else
        CHECK(size == sizeof(long) && unit == 1 && *base == w->next + 1);
}

/* A load comes after the target's post even if its address was learnt inside the epoch. */
static void test_query_after_start(struct test_window *w)
{
    MPI_Group next = group_of(1, &w->next), previous = group_of(1, &w->previous);
    MPI_Aint size = 0, unit;
    long *base;

    if (w->rank == 0)
        sleep_milliseconds(5);
    *(long *)w->memory = 1;
    MPI_Win_post(previous, 0, w->win);
    MPI_Win_start(next, 0, w->win);
    if (w->path->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        MPI_Win_shared_query_c(w->win, w->next, &size, &unit, &base);
    if (size > 0)
        CHECK_EQUAL(*base, 1);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    MPI_Group_free(&next);
    MPI_Group_free(&previous);
}

int main(void)
{
    MPI_Init(NULL, NULL);

    MPI_Comm node = node_comm();
    test_shared(node, "false");
    test_shared(node, "true");
    MPI_Comm_free(&node);
    on_each_path(sizeof(long), test_other_flavors);
    on_each_path(sizeof(long), test_query_after_start);
    return MPI_Finalize();
}
