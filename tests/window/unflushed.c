/* Memory stays bounded while ranks send each other a million operations, and then long ones, without a flush. */
#include "tests/window/paths.h"

enum { OPERATIONS = SANITIZED ? 50000 : 500000, LONG_BYTES = 24 << 20 };

int main(void)
{
    MPI_Init(NULL, NULL);
    struct test_window w = open_window(&(struct path){"messages", MPI_WIN_FLAVOR_CREATE, "messages"}, LONG_BYTES + 8);
    char *buffer = allocate(LONG_BYTES);
    long one = 1, last;

    fill((char *)w.memory + 8, LONG_BYTES, (uint64_t)w.rank);
    fill(buffer, LONG_BYTES, 99);
    MPI_Barrier(MPI_COMM_WORLD);

    long before = proc_kib("/proc/self/status", "VmHWM:");
    MPI_Win_lock_all(0, w.win);
    for (int i = 0; i < OPERATIONS; i++) {
        MPI_Accumulate(&one, 1, MPI_LONG, w.next, 0, 1, MPI_LONG, MPI_SUM, w.win);
        MPI_Fetch_and_op(&one, &last, MPI_LONG, w.next, 0, MPI_SUM, w.win);
    }
    MPI_Get(buffer, LONG_BYTES, MPI_BYTE, w.next, 8, LONG_BYTES, MPI_BYTE, w.win);
    MPI_Win_unlock_all(w.win);
    long growth = proc_kib("/proc/self/status", "VmHWM:") - before;

    CHECK_EQUAL(last, 2L * OPERATIONS - 1);
    CHECK(holds(buffer, LONG_BYTES, (uint64_t)w.next));
    CHECK_THAT(SANITIZED || growth < 8 << 10, "memory grew by %ld KiB", growth);
    close_window(&w);
    free(buffer);
    return MPI_Finalize();
}
