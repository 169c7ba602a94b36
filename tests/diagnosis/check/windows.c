/* Mistakes with windows, on 3 ranks. Rank 0 is the target. */
#include "tests/diagnosis/check/cases.h"

#include <sys/mman.h>

static int memory[64], data[64];

static MPI_Win window_on(void *base)
{
    MPI_Win window;

    MPI_Win_create(base, sizeof memory, sizeof *memory, MPI_INFO_NULL, WORLD, &window);
    return window;
}

static MPI_Win fenced(int assertions)
{
    MPI_Win window = window_on(memory);

    MPI_Win_fence(assertions, window);
    return window;
}

static void put(MPI_Win window, int displacement)
{
    data[0] = rank;
    MPI_Put(data, 2, MPI_INT, 0, displacement, 2, MPI_INT, window);
}

static void two_puts(void)
{
    MPI_Win window = fenced(0);

    if (rank > 0)
        put(window, rank);
    MPI_Win_fence(0, window);
}

static void equal_puts(void)
{
    MPI_Win window = fenced(0);

    MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void two_gets(void)
{
    MPI_Win window = fenced(0);

    for (int target = 0; target < 2; target++)
        MPI_Get(data, 1, MPI_INT, target, 0, 1, MPI_INT, window);
}

static void get_and_accumulate(void)
{
    MPI_Win window = fenced(0);

    if (rank == 1)
        MPI_Get(data, 4, MPI_INT, 0, 0, 1, vector_of(4, 3), window);
    if (rank == 2)
        MPI_Accumulate(data, 1, MPI_INT, 0, 9, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
}

static void posted(void)
{
    MPI_Win window = window_on(memory);
    MPI_Group origins;

    MPI_Group_union(group_of(1), group_of(2), &origins);
    if (rank == 0) {
        MPI_Win_post(origins, 0, window);
        MPI_Win_wait(window);
        return;
    }
    sleep_milliseconds(rank == 2 ? 50 : 0);
    MPI_Win_start(group_of(0), 0, window);
    put(window, 0);
    MPI_Win_complete(window);
}

static void passive(void)
{
    MPI_Win window = window_on(memory);

    MPI_Win_lock_all(0, window);
    if (rank > 0)
        put(window, 0);
    MPI_Barrier(WORLD);
    MPI_Win_unlock_all(window);
}

static void unflushed(void)
{
    MPI_Win window = window_on(memory);

    if (rank != 1)
        return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    put(window, 0);
    MPI_Win_flush_local(0, window);
    MPI_Get(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
}

static void changed_put(void)
{
    MPI_Win window = fenced(0);

    if (rank == 1) {
        put(window, 0);
        data[1]++;
    }
    MPI_Win_fence(0, window);
}

static void changed_get(void)
{
    MPI_Win window = fenced(0);

    if (rank == 1) {
        MPI_Get(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        data[0] = 42;
    }
    MPI_Win_fence(0, window);
}

static void types(void)
{
    MPI_Put(data, 1, MPI_INT, 0, rank, 1, MPI_FLOAT, fenced(0));
}

static void no_precede(void)
{
    MPI_Win window = fenced(0);

    put(window, 2 * rank);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
}

static void no_succeed(void)
{
    fenced(rank == 2 ? MPI_MODE_NOSUCCEED : 0);
}

static void no_put(void)
{
    MPI_Win window = fenced(MPI_MODE_NOPUT);

    if (rank == 1)
        put(window, 0);
    MPI_Win_fence(0, window);
}

static void no_store(void)
{
    MPI_Win window = fenced(0);

    memory[5] = rank;
    MPI_Win_fence(MPI_MODE_NOSTORE, window);
}

static void early_start(void)
{
    MPI_Win window = window_on(memory);

    if (rank == 1)
        MPI_Win_start(group_of(0), MPI_MODE_NOCHECK, window);
    MPI_Win_free(&(MPI_Win){window_on(data)});
}

static void unchecked_post(void)
{
    MPI_Win window = window_on(memory);

    if (rank == 0) {
        MPI_Win_post(group_of(1), MPI_MODE_NOCHECK, window);
        MPI_Win_wait(window);
    } else if (rank == 1) {
        MPI_Win_start(group_of(0), 0, window);
        MPI_Win_complete(window);
    }
}

static void unchecked_lock(void)
{
    MPI_Win window = window_on(memory);

    if (rank > 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, rank == 2 ? MPI_MODE_NOCHECK : 0, window);
    MPI_Barrier(WORLD);
    if (rank > 0)
        MPI_Win_unlock(0, window);
}

static void missing_fence(void)
{
    MPI_Win window = fenced(0);

    if (rank != 2)
        MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void freed(void)
{
    int *block = allocate(sizeof memory);
    MPI_Win window = window_on(block);

    free(block);
    MPI_Win_free(&window);
}

static void freed_while_locked(void)
{
    int *block = allocate(sizeof memory);
    MPI_Win window = window_on(block);

    MPI_Win_lock_all(0, window);
    free(block);
    MPI_Get(data, 1, MPI_INT, rank, 60, 1, MPI_INT, window);
    MPI_Win_unlock_all(window);
}

static void freed_region(void)
{
    int *blocks[] = {allocate(sizeof memory), allocate(sizeof memory)};
    MPI_Win window;

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, blocks[0], sizeof memory);
    MPI_Win_attach(window, blocks[1], sizeof memory);
    MPI_Win_detach(window, blocks[0]);
    free(blocks[0]);
    MPI_Win_fence(0, window);
    fputs("the first fence passed\n", stderr);
    free(blocks[1]);
    MPI_Win_fence(0, window);
}

static void unmapped(void)
{
    char *pages = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Win window = window_on(pages + (1 << 19));

    munmap(pages + (1 << 19), sizeof memory);
    MPI_Win_fence(0, window);
}

static __attribute__((noinline)) MPI_Win window_on_local(void)
{
    int local[1024] = {0};

    return window_on(local);
}

static void out_of_scope(void)
{
    MPI_Win_fence(0, window_on_local());
    MPI_Barrier(WORLD);
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {
        CASE(two_puts),
        CASE(freed_region),
        CASE(equal_puts),
        CASE(two_gets),
        CASE(freed_while_locked),
        CASE(get_and_accumulate),
        CASE(posted),
        CASE(passive),
        CASE(unflushed),
        CASE(changed_put),
        CASE(changed_get),
        CASE(types),
        CASE(no_precede),
        CASE(no_succeed),
        CASE(no_put),
        CASE(no_store),
        CASE(early_start),
        CASE(unchecked_post),
        CASE(unchecked_lock),
        CASE(missing_fence),
        CASE(freed),
        CASE(unmapped),
        CASE(out_of_scope),
    };

    (void)count;
    return run_cases(arguments, MPI_THREAD_SINGLE, cases, COUNT_OF(cases));
}
