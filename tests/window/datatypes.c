/* Derived datatypes on both sides of every operation, against a model that MPI_Pack and MPI_Unpack keep. */
#include "tests/window/paths.h"

enum { COUNT = 9000, ROOM = 4 * COUNT, BYTES = ROOM * sizeof(int), LAYOUTS = 5 };

/* Each has COUNT ints, within ROOM. */
static MPI_Datatype make_layout(int kind)
{
    static int lengths[COUNT], places[COUNT];
    MPI_Datatype type, inner;
    uint64_t state = 1;
    int blocks = 0;

    if (kind == 0) {
        MPI_Type_contiguous(COUNT, MPI_INT, &type);
    } else if (kind == 1) {
        MPI_Type_vector(COUNT, 1, 3, MPI_INT, &type);
    } else if (kind == 2) {
        MPI_Type_vector(COUNT / 3, 3, -4, MPI_INT, &inner);
        MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){BYTES - 16}, inner, &type);
        MPI_Type_free(&inner);
    } else if (kind == 3) {
        MPI_Type_create_subarray(2, (int[]){4, COUNT}, (int[]){2, COUNT / 2}, (int[]){1, 5}, MPI_ORDER_C, MPI_INT,
                                 &type);
    } else {
        for (int left = COUNT, place = 0; left > 0; left -= lengths[blocks++]) {
            lengths[blocks] = 1 + (int)random_below(&state, left < 5 ? (uint64_t)left : 5);
            places[blocks] = place;
            place += lengths[blocks] + (int)random_below(&state, 3);
        }
        MPI_Type_indexed(blocks, lengths, places, MPI_INT, &type);
    }
    MPI_Type_commit(&type);
    return type;
}

static void check_packs_to(const int *buffer, MPI_Datatype type, int factor, int seed)
{
    static int packed[COUNT];

    MPI_Pack(buffer, 1, type, packed, sizeof packed, &(int){0}, MPI_COMM_SELF);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(packed[i], factor * (i + seed));
}

static void spread(int *buffer, MPI_Datatype type, int factor, int seed)
{
    static int packed[COUNT];

    for (int i = 0; i < COUNT; i++)
        packed[i] = factor * (i + seed);
    memset(buffer, 0, BYTES);
    MPI_Unpack(packed, sizeof packed, &(int){0}, buffer, 1, type, MPI_COMM_SELF);
}

static void test_pair(struct test_window *w, int near_kind, int far_kind)
{
    static int origin[ROOM], got[ROOM], fetched[ROOM];
    MPI_Datatype near = make_layout(near_kind), far = make_layout(far_kind), doomed = make_layout(far_kind);
    MPI_Aint there = w->starts[w->next];

    memset(w->memory, 0, BYTES);
    spread(origin, near, 1, w->rank);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, w->win);
    MPI_Put(origin, 1, near, w->next, there, 1, doomed, w->win);
    MPI_Type_free(&doomed);
    MPI_Win_flush_all(w->win);
    MPI_Accumulate(origin, 1, near, w->next, there, 1, far, MPI_SUM, w->win);
    MPI_Get_accumulate(origin, 1, near, fetched, 1, far, w->next, there, 1, far, MPI_SUM, w->win);
    MPI_Win_flush(w->next, w->win);
    MPI_Get(got, 1, near, w->next, there, 1, far, w->win);
    MPI_Win_unlock_all(w->win);
    MPI_Barrier(MPI_COMM_WORLD);

    check_packs_to(fetched, far, 2, w->rank);
    check_packs_to(got, near, 3, w->rank);
    spread(origin, far, 3, w->previous);
    CHECK(memcmp(origin, w->memory, BYTES) == 0);
    MPI_Type_free(&near);
    MPI_Type_free(&far);
}

static void test_layouts(struct test_window *w)
{
    for (int far = 0; far < LAYOUTS; far++)
        test_pair(w, (far + 1) % LAYOUTS, far);
    test_pair(w, 0, 1);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(BYTES, test_layouts);
    return MPI_Finalize();
}
