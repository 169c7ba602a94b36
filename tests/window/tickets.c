/* Every rank, the target too, draws tickets from one counter by different paths and calls, and all tickets differ. */
#include "tests/window/paths.h"

enum { DRAWS = 1500, WIDTH = 3000 };

static long draw_by_swapping(const struct test_window *w)
{
    for (long guess = 0, next, seen;; guess = seen) {
        next = guess + 1;
        MPI_Compare_and_swap(&next, &guess, &seen, MPI_LONG, 0, w->starts[0], w->win);
        MPI_Win_flush(0, w->win);
        if (seen == guess)
            return seen;
    }
}

/* The counter is the first of many elements, so that the accumulate lock is held for long. */
static long draw_widely(const struct test_window *w)
{
    static long ones[WIDTH], old[WIDTH];

    for (int i = 0; i < WIDTH; i++)
        ones[i] = 1;
    MPI_Get_accumulate(ones, WIDTH, MPI_LONG, old, WIDTH, MPI_LONG, 0, w->starts[0], WIDTH, MPI_LONG, MPI_SUM, w->win);
    MPI_Win_flush(0, w->win);
    return old[0];
}

static void test_tickets(struct test_window *w)
{
    size_t total = (size_t)w->size * DRAWS;
    long tickets[DRAWS], *all = allocate(total * sizeof *all);
    bool *is_drawn = allocate(total);

    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < DRAWS; i++)
        tickets[i] = i % 50 == 0 ? draw_by_swapping(w) : i % 10 == 0 ? draw_widely(w) : fetch_and_add(w, 0, 0, 1);
    MPI_Win_unlock_all(w->win);
    MPI_Allgather(tickets, DRAWS, MPI_LONG, all, DRAWS, MPI_LONG, MPI_COMM_WORLD);
    for (size_t i = 0; i < total; i++) {
        CHECK_THAT((size_t)all[i] < total && !is_drawn[all[i]], "ticket %ld was drawn twice", all[i]);
        is_drawn[all[i]] = true;
    }
    if (w->rank == 0)
        CHECK_EQUAL(((long *)w->memory)[WIDTH - 1], w->size * (DRAWS / 10 - DRAWS / 50));
    free(all);
    free(is_drawn);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(WIDTH * sizeof(long), test_tickets);
    return MPI_Finalize();
}
