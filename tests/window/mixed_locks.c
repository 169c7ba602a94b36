/* Usage: mixed_locks [SEED [EPOCHS]]
 * Random epochs: MPI_Win_lock_all, and shared and exclusive locks on several ranks in ascending order. Every holder
 * signs in on a second window, which shows whom it shares a lock with whether or not it accesses the rank. */
#include "tests/window/paths.h"

enum { RANKS_MAX = 16, READER = 1, WRITER = 1 << 10 };

static uint64_t state;
static long epochs = 40;
static struct test_window register_of_holders;

static long weight_of(int type)
{
    return type == MPI_LOCK_EXCLUSIVE ? WRITER : READER;
}

static void sign_in(int rank, int type)
{
    long others = fetch_and_add(&register_of_holders, rank, 0, weight_of(type));

    CHECK_THAT(others < (type == MPI_LOCK_EXCLUSIVE ? READER : WRITER),
               "rank %d has %ld exclusive and %ld shared holders", rank, others / WRITER, others % WRITER);
}

static void sign_out(int rank, int type)
{
    fetch_and_add(&register_of_holders, rank, 0, -weight_of(type));
}

/* Not atomic, and left for the unlock to complete. */
static void increment(const struct test_window *w, int rank, long *value)
{
    MPI_Get(value, 1, MPI_LONG, rank, w->starts[rank], 1, MPI_LONG, w->win);
    MPI_Win_flush(rank, w->win);
    ++*value;
    MPI_Put(value, 1, MPI_LONG, rank, w->starts[rank], 1, MPI_LONG, w->win);
}

static void linger(void)
{
    if (random_below(&state, 8) == 0)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static void hold_all(const struct test_window *w)
{
    MPI_Win_lock_all(0, w->win);
    for (int rank = 0; rank < w->size; rank++)
        sign_in(rank, MPI_LOCK_SHARED);
    linger();
    for (int rank = 0; rank < w->size; rank++)
        sign_out(rank, MPI_LOCK_SHARED);
    MPI_Win_unlock_all(w->win);
}

static void hold_some(const struct test_window *w, long *increments)
{
    int types[RANKS_MAX] = {0}, first = (int)random_below(&state, (uint64_t)w->size);
    long values[RANKS_MAX];

    for (int rank = first; rank < w->size; rank += 1 + (int)random_below(&state, (uint64_t)w->size)) {
        types[rank] = random_below(&state, 3) ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;
        MPI_Win_lock(types[rank], rank, 0, w->win);
        sign_in(rank, types[rank]);
        if (types[rank] == MPI_LOCK_EXCLUSIVE) {
            increment(w, rank, &values[rank]);
            increments[rank]++;
        }
        linger();
    }
    for (int step = 0, start = (int)random_below(&state, (uint64_t)w->size); step < w->size; step++) {
        int rank = (start + step) % w->size;

        if (!types[rank])
            continue;
        sign_out(rank, types[rank]);
        MPI_Win_unlock(rank, w->win);
    }
}

static void test_epochs(struct test_window *w)
{
    long increments[RANKS_MAX] = {0};

    for (long epoch = 0; epoch < epochs; epoch++) {
        if (random_below(&state, 3) == 0)
            hold_all(w);
        else
            hold_some(w, increments);
        linger();
    }
    MPI_Allreduce(MPI_IN_PLACE, increments, w->size, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(*(long *)w->memory, increments[w->rank]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(size_of(MPI_COMM_WORLD) <= RANKS_MAX);
    state = (argc > 1 ? strtoull(argv[1], NULL, 10) : 1) * RANKS_MAX + (uint64_t)rank_in(MPI_COMM_WORLD);
    if (argc > 2)
        epochs = strtol(argv[2], NULL, 10);
    register_of_holders = open_window(&paths[0], sizeof(long));
    MPI_Win_lock_all(MPI_MODE_NOCHECK, register_of_holders.win);
    on_each_path(sizeof(long), test_epochs);
    MPI_Win_unlock_all(register_of_holders.win);
    close_window(&register_of_holders);
    return MPI_Finalize();
}
