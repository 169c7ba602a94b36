/* Shared windows are contiguous unless told otherwise, and MPI_Win_shared_query says what loads and stores reach. */
#include "tests/window/paths.h"

static void test_shared(const char *noncontiguous)
{
    int rank = rank_in(MPI_COMM_WORLD), ranks = size_of(MPI_COMM_WORLD), unit, *own, *base, *end = NULL;
    MPI_Info info = info_with("alloc_shared_noncontig", noncontiguous);
    MPI_Aint size;
    MPI_Win win;

    MPI_Win_allocate_shared(rank * (MPI_Aint)sizeof(int), sizeof(int), info, MPI_COMM_WORLD, &own, &win);
    MPI_Info_free(&info);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < rank; i++)
        own[i] = 100 * rank + i;
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD);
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

static void test_other_flavors(struct test_window *w)
{
    MPI_Aint size, unit;
    long *base;

    if (w->path->flavor == MPI_WIN_FLAVOR_DYNAMIC || !w->path->access)
        return;
    *(long *)w->memory = w->rank + 1;
    MPI_Win_fence(0, w->win);
    MPI_Win_shared_query_c(w->win, w->next, &size, &unit, &base);
    if (w->path->flavor == MPI_WIN_FLAVOR_CREATE && w->size > 1)
        CHECK(size == 0);
    else
        CHECK(size == sizeof(long) && unit == 1 && *base == w->next + 1);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    test_shared("false");
    test_shared("true");
    on_each_path(sizeof(long), test_other_flavors);
    return MPI_Finalize();
}
