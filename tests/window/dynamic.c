/* Dynamic windows: many regions, datatypes that span them, and origins that remember regions which have gone. */
#include "tests/window/paths.h"

enum { REGIONS = 100, CELL = 64 };

/* Every other cell is attached by itself. */
static void test_scattered(struct test_window *w, char *cells, MPI_Aint there)
{
    long values[REGIONS], back[REGIONS];
    MPI_Datatype spanning;

    for (int i = 0; i < REGIONS; i++) {
        MPI_Win_attach(w->win, cells + 2L * i * CELL, CELL);
        values[i] = i + w->rank;
    }
    MPI_Type_create_hvector(REGIONS, 1, 2L * CELL, MPI_LONG, &spanning);
    MPI_Type_commit(&spanning);
    MPI_Win_fence(0, w->win);
    CHECK_EQUAL(MPI_Put(values, REGIONS, MPI_LONG, w->next, there, 1, spanning, w->win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Put(values, REGIONS, MPI_LONG, w->next, there + 2L * CELL, 1, spanning, w->win), MPI_ERR_RMA_RANGE,
                "no memory attached");
    CHECK_ERROR(MPI_Put(values, 2, MPI_LONG, w->next, there + CELL - 8, 2, MPI_LONG, w->win), MPI_ERR_RMA_RANGE,
                "16 bytes at address");
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < REGIONS; i++)
        MPI_Get(&back[i], 1, MPI_LONG, w->next, there + 2L * i * CELL, 1, MPI_LONG, w->win);
    MPI_Win_fence(0, w->win);
    CHECK(memcmp(values, back, sizeof back) == 0);
    CHECK_EQUAL(*(long *)(cells + CELL - 8), 0);
    MPI_Type_free(&spanning);
}

static void test_adjacent(struct test_window *w, char *cells, MPI_Aint there)
{
    char bytes[3 * CELL];

    MPI_Win_attach(w->win, cells + CELL, CELL);
    fill(bytes, sizeof bytes, 9);
    MPI_Win_fence(0, w->win);
    MPI_Put(bytes, sizeof bytes, MPI_BYTE, w->next, there, sizeof bytes, MPI_BYTE, w->win);
    MPI_Win_fence(0, w->win);
    CHECK(holds(cells, sizeof bytes, 9));
}

/* An origin that maps nothing learns of the detach only from the target's own check, at the next synchronisation. */
static void test_detached(struct test_window *w, char *cells, MPI_Aint there, bool writes)
{
    long value = 1;

    MPI_Get(&value, 1, MPI_LONG, w->next, there, 1, MPI_LONG, w->win);
    MPI_Win_fence(0, w->win);
    MPI_Win_detach(w->win, cells);
    MPI_Win_fence(0, w->win);
    value = 1;

    int error = writes ? MPI_Put(&value, 1, MPI_LONG, w->next, there, 1, MPI_LONG, w->win)
                       : MPI_Get(&value, 1, MPI_LONG, w->next, there, 1, MPI_LONG, w->win);
    int later = MPI_Win_fence(0, w->win);
    CHECK(!error != !later);
    CHECK_ERROR(error ? error : later, MPI_ERR_RMA_RANGE, "no memory attached");
    CHECK(value == 1 && holds(cells, CELL, 9));
    MPI_Win_attach(w->win, cells, CELL);
    CHECK_EQUAL(MPI_Win_fence(0, w->win), MPI_SUCCESS);
}

static void test_bad_attachments(MPI_Win win, char *cells)
{
    CHECK_ERROR(MPI_Win_attach(win, cells + 1, 4), MPI_ERR_RMA_ATTACH, "overlap");
    CHECK_ERROR(MPI_Win_attach(win, cells + 3L * CELL, CELL + 1), MPI_ERR_RMA_ATTACH, "overlap");
    CHECK_ERROR(MPI_Win_attach(win, cells, -1), MPI_ERR_SIZE, "-1");
    CHECK_ERROR(MPI_Win_attach(win, NULL, 8), MPI_ERR_BASE, "NULL");
    CHECK_EQUAL(MPI_Win_attach(win, cells + 1, 0), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_detach(win, cells + 1), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_detach(win, cells + 1), MPI_ERR_BASE, "no attached memory");
}

int main(void)
{
    static const char *const accesses[] = {"auto", "direct", "messages"};

    MPI_Init(NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        struct test_window w = open_window(&(struct path){"dynamic", MPI_WIN_FLAVOR_DYNAMIC, accesses[i]}, 0);
        char *cells = allocate(2L * REGIONS * CELL);
        MPI_Aint there;

        MPI_Get_address(cells, &there);
        MPI_Sendrecv_replace(&there, 1, MPI_AINT, w.previous, 0, w.next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
        test_scattered(&w, cells, there);
        test_adjacent(&w, cells, there);
        test_detached(&w, cells, there, true);
        test_detached(&w, cells, there, false);
        test_bad_attachments(w.win, cells);
        close_window(&w);
        free(cells);
    }
    return MPI_Finalize();
}
