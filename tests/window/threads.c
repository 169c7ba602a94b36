/* Threads share one epoch, or lock different ranks, while the engine serves the other processes. */
#include "tests/window/paths.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 60, BLOCK = 40000, BYTES = 8 + THREADS * BLOCK };

struct worker {
    pthread_t thread;
    struct test_window *w;
    int index;
};

static void *share_epoch(void *argument)
{
    const struct worker *worker = argument;
    const struct test_window *w = worker->w;
    MPI_Aint block = w->starts[w->next] + 8 + (MPI_Aint)worker->index * BLOCK;
    char buffer[BLOCK];

    for (int round = 0; round < ROUNDS; round++) {
        int size = round % 2 ? BLOCK : 8;

        fetch_and_add(w, 0, 0, 1);
        fill(buffer, (size_t)size, (uint64_t)round);
        MPI_Put(buffer, size, MPI_BYTE, w->next, block, size, MPI_BYTE, w->win);
        MPI_Win_flush_all(w->win);
        memset(buffer, 0, (size_t)size);
        MPI_Get(buffer, size, MPI_BYTE, w->next, block, size, MPI_BYTE, w->win);
        MPI_Win_flush_local(w->next, w->win);
        CHECK(holds(buffer, (size_t)size, (uint64_t)round));
    }
    return NULL;
}

static void *lock_one_rank(void *argument)
{
    const struct worker *worker = argument;
    const struct test_window *w = worker->w;
    int rank = worker->index;

    for (int round = 0; round < ROUNDS && rank < w->size; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
        long value = fetch_and_add(w, rank, 0, 0) + 1;
        MPI_Put(&value, 1, MPI_LONG, rank, w->starts[rank], 1, MPI_LONG, w->win);
        MPI_Win_unlock(rank, w->win);
    }
    return NULL;
}

static void run_threads(struct test_window *w, void *(*work)(void *))
{
    struct worker workers[THREADS];

    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.w = w, .index = i};
        CHECK_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

static void test_threads(struct test_window *w)
{
    MPI_Win_lock_all(0, w->win);
    run_threads(w, share_epoch);
    MPI_Win_unlock_all(w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    run_threads(w, lock_one_rank);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(*(long *)w->memory, w->size * ROUNDS * (w->rank == 0 ? THREADS + 1 : 1));
}

int main(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE && size_of(MPI_COMM_WORLD) <= THREADS);
    on_each_path(BYTES, test_threads);
    return MPI_Finalize();
}
