/* A forked child has its own copy of memory from MPI_Alloc_mem and MPI_Win_allocate, and shares a shared window. */
#include "tests/core/pages.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

static void check_exit(pid_t child)
{
    int status;

    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}

/* Each side overwrites the memory while the other still needs it. */
static void check_copied(char *memory, size_t size)
{
    int ready[2];
    char byte;

    fill(memory, size, 1);
    CHECK_EQUAL(pipe(ready), 0);
    pid_t child = fork();
    if (child == 0) {
        bool is_right = read(ready[0], &byte, 1) == 1 && holds(memory, size, 1);

        fill(memory, size, 3);
        _exit(!is_right);
    }
    fill(memory, size, 2);
    CHECK_EQUAL(write(ready[1], "", 1), 1);
    check_exit(child);
    CHECK(holds(memory, size, 2));
    close(ready[0]);
    close(ready[1]);
}

static void test_block(MPI_Aint size)
{
    char *memory;

    MPI_Alloc_mem(size, MPI_INFO_NULL, &memory);
    check_copied(memory, (size_t)size);
    MPI_Free_mem(memory);
}

/* The copy has what only a peer has written, and no pages that nobody has. The ranks go on sharing the original. */
static void test_allocated(void)
{
    enum { SIZE = 256 * MIB, FAR = 100 * MIB, MOST = 16 * MIB };
    int next = (rank_in(MPI_COMM_WORLD) + 1) % size_of(MPI_COMM_WORLD);
    MPI_Win win;
    char *base;

    make_window(ALLOCATED, SIZE, MPI_COMM_WORLD, &base, &win);
    MPI_Win_fence(0, win);
    MPI_Put("a", 1, MPI_CHAR, next, FAR, 1, MPI_CHAR, win);
    MPI_Put("b", 1, MPI_CHAR, next, SIZE - 1, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    pid_t child = fork();
    if (child == 0)
        _exit(existing_bytes(base, SIZE) > MOST || base[FAR] != 'a' || base[SIZE - 1] != 'b' || base[FAR / 2] != 0);
    check_exit(child);
    CHECK(existing_bytes(base, SIZE) <= MOST);
    check_copied(base + 1, MIB);
    MPI_Win_fence(0, win);
    MPI_Put("c", 1, MPI_CHAR, next, FAR, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(base[FAR], 'c');
    MPI_Win_free(&win);
}

static void test_shared(enum window_kind kind)
{
    MPI_Comm node = node_comm();
    MPI_Win win;
    char *base;

    make_window(kind, 1, node, &base, &win);
    pid_t child = fork();
    if (child == 0) {
        *base = 1;
        _exit(0);
    }
    check_exit(child);
    CHECK_EQUAL(*base, 1);
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
}

static void *fork_often(void *is_done)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();

        if (child == 0)
            _exit(0);
        check_exit(child);
    }
    atomic_store((atomic_bool *)is_done, true);
    return NULL;
}

static void test_other_thread(void)
{
    atomic_bool is_done = false;
    pthread_t thread;
    MPI_Win win;
    char *base;

    CHECK_EQUAL(pthread_create(&thread, NULL, fork_often, &is_done), 0);
    while (!atomic_load(&is_done)) {
        make_window(ALLOCATED, 1 << 16, MPI_COMM_SELF, &base, &win);
        CHECK_EQUAL((*base)++, 0);
        MPI_Win_free(&win);
    }
    pthread_join(thread, NULL);
}

int main(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    for (MPI_Aint size = 1 << 10; size <= (MPI_Aint)4 * MIB; size *= 64)
        test_block(size);
    test_allocated();
    test_shared(CONTIGUOUS);
    test_shared(NONCONTIGUOUS);
    test_other_thread();
    return MPI_Finalize();
}
