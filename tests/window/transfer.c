/* Put and Get of every size class, with and without requests, change exactly the bytes that they name. */
#include "tests/window/paths.h"

enum { LARGEST = (1 << 20) + 13, MARGIN = 3 };

static void test_size(struct test_window *w, int size, char *buffer, bool with_request)
{
    MPI_Aint there = w->starts[w->next] + MARGIN;
    char *memory = w->memory;
    MPI_Request request;

    memset(memory, 0, (size_t)size + 2 * MARGIN);
    fill(buffer, (size_t)size, (uint64_t)size + w->rank);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    if (with_request) {
        MPI_Rput(buffer, size, MPI_BYTE, w->next, there, size, MPI_BYTE, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Put_c(buffer, size, MPI_BYTE, w->next, there, size, MPI_BYTE, w->win);
        MPI_Win_flush_local(w->next, w->win);
    }
    memset(buffer, 0, (size_t)size + 1);
    MPI_Win_flush(w->next, w->win);
    if (with_request) {
        MPI_Rget(buffer, size + 1, MPI_BYTE, w->next, there, size, MPI_BYTE, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Get(buffer, size, MPI_BYTE, w->next, there, size, MPI_BYTE, w->win);
        MPI_Win_flush_local_all(w->win);
    }
    CHECK(holds(buffer, (size_t)size, (uint64_t)size + w->rank) && buffer[size] == 0);
    MPI_Win_unlock(w->next, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(holds(memory + MARGIN, (size_t)size, (uint64_t)size + w->previous));
    CHECK(memory[MARGIN - 1] == 0 && memory[MARGIN + size] == 0);
}

static void test_sizes(struct test_window *w)
{
    static const int sizes[] = {0, 1, 4, 8, 17, 2049, 32768, 32769, 65537, LARGEST};
    char *buffer = allocate(LARGEST + 1);

    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
        test_size(w, sizes[i / 2], buffer, i % 2);
    free(buffer);
}

static void test_no_target(struct test_window *w)
{
    MPI_Request request;
    int value = 7, flag;

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MPI_PROC_NULL, 0, w->win);
    MPI_Put(&value, 1, MPI_INT, MPI_PROC_NULL, 1000, 1, MPI_INT, w->win);
    MPI_Rget(&value, 1, MPI_INT, MPI_PROC_NULL, 1000, 1, MPI_INT, w->win, &request);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    MPI_Win_flush(MPI_PROC_NULL, w->win);
    MPI_Win_unlock(MPI_PROC_NULL, w->win);
    CHECK(flag && value == 7);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(LARGEST + 2 * MARGIN, test_sizes);
    on_each_path(0, test_no_target);
    return MPI_Finalize();
}
