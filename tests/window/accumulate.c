/* Accumulates are ordered, and right for padded pairs, unaligned places and an operand shorter than the target. */
#include "tests/window/paths.h"

enum { COUNT = 20000, BYTES = COUNT * sizeof(long) };

/* Long and short ones alternate with no flush between, so that they would take different paths if they could. */
static void test_order(struct test_window *w)
{
    enum { ROUNDS = 8 };
    static long values[ROUNDS][COUNT];
    long one = 1, seen[ROUNDS], swapped;
    MPI_Aint last = w->starts[w->next] + BYTES - (MPI_Aint)sizeof(long);

    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    for (int round = 0; round < ROUNDS; round++) {
        values[round][COUNT - 1] = 100L * round;
        MPI_Accumulate(values[round], COUNT, MPI_LONG, w->next, w->starts[w->next], COUNT, MPI_LONG, MPI_REPLACE,
                       w->win);
        MPI_Accumulate(&one, 1, MPI_LONG, w->next, last, 1, MPI_LONG, MPI_SUM, w->win);
        MPI_Fetch_and_op(NULL, &seen[round], MPI_LONG, w->next, last, MPI_NO_OP, w->win);
    }
    long expected = 100L * (ROUNDS - 1) + 1;
    MPI_Compare_and_swap(&one, &expected, &swapped, MPI_LONG, w->next, last, w->win);
    MPI_Win_flush(w->next, w->win);
    CHECK_EQUAL(swapped, expected);
    MPI_Compare_and_swap(&seen[2], &expected, &swapped, MPI_LONG, w->next, last, w->win);
    CHECK_EQUAL(fetch_and_add(w, w->next, BYTES - sizeof(long), 0), 1);
    MPI_Win_unlock(w->next, w->win);
    CHECK_EQUAL(swapped, 1);
    for (int round = 0; round < ROUNDS; round++)
        CHECK_EQUAL(seen[round], 100L * round + 1);
}

/* MPI_SHORT_INT has a hole, which must stay as it is, and no piece may end inside a pair. */
static void test_pairs(struct test_window *w)
{
    static struct pair {
        short value, hole;
        int index;
    } own[COUNT];
    struct pair *memory = w->memory;

    for (int i = 0; i < COUNT; i++) {
        own[i] = (struct pair){(short)(1 + (i + w->rank) % w->size), 1, w->rank};
        memory[i].hole = 77;
    }
    MPI_Win_fence(0, w->win);
    MPI_Accumulate(own, COUNT, MPI_SHORT_INT, 0, w->starts[0], COUNT, MPI_SHORT_INT, MPI_MAXLOC, w->win);
    MPI_Win_fence(0, w->win);
    for (int i = 0; w->rank == 0 && i < COUNT; i++)
        CHECK(memory[i].value == w->size && memory[i].index == w->size - 1 - i % w->size && memory[i].hole == 77);
}

static void test_unaligned_and_short(struct test_window *w)
{
    double operand[4] = {1, 2, 3, 4}, old[5] = {-1, -1, -1, -1, -1}, now[4];
    MPI_Aint there = w->starts[w->next] + 3;
    MPI_Request requests[2];

    MPI_Win_lock_all(MPI_MODE_NOCHECK, w->win);
    MPI_Raccumulate(operand, 4, MPI_DOUBLE, w->next, there, 4, MPI_DOUBLE, MPI_SUM, w->win, &requests[0]);
    MPI_Rget_accumulate(operand, 2, MPI_DOUBLE, old, 5, MPI_DOUBLE, w->next, there, 4, MPI_DOUBLE, MPI_PROD, w->win,
                        &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(old[0] == 1 && old[1] == 2 && old[2] == 3 && old[3] == 4 && old[4] == -1);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, now, 4, MPI_DOUBLE, w->next, there, 4, MPI_DOUBLE, MPI_NO_OP,
                       w->win);
    /* Where there are no elements, the types cannot disagree. */
    MPI_Get_accumulate(NULL, 0, MPI_INT, NULL, 0, MPI_CHAR, w->next, there, 0, MPI_DOUBLE, MPI_SUM, w->win);
    MPI_Win_unlock_all(w->win);
    CHECK(now[0] == 1 && now[1] == 4 && now[2] == 3 && now[3] == 4);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(BYTES, test_order);
    on_each_path(BYTES, test_pairs);
    on_each_path(64, test_unaligned_and_short);
    return MPI_Finalize();
}
