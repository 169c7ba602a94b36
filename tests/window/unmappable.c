/* Under a limit on the size of files, the memory that peers can map runs out. All but shared windows still work. */
#include "tests/window/paths.h"

#include <sys/resource.h>

enum { BYTES = 300000, LIMIT = 1 << 30, FILLERS_MAX = 64 };

/* Takes all that the limit leaves. Returns the number of windows. */
static int fill_up(MPI_Comm node, MPI_Win fillers[FILLERS_MAX])
{
    int count = 0;
    char *base;

    for (MPI_Aint size = LIMIT; size_of(node) > 1;) {
        CHECK(count < FILLERS_MAX);
        if (MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, node, &base, &fillers[count]) == MPI_SUCCESS)
            count++;
        else if (size > 0)
            size /= 2;
        else
            break;
    }
    return count;
}

static void test_flavor(int flavor)
{
    struct test_window w = open_window(&(struct path){"unmappable", flavor, "auto"}, BYTES + sizeof(long));
    char *buffer = allocate(BYTES);

    fill(buffer, BYTES, (uint64_t)w.rank);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w.next, 0, w.win);
    MPI_Put(buffer, BYTES, MPI_BYTE, w.next, w.starts[w.next], BYTES, MPI_BYTE, w.win);
    CHECK_EQUAL(fetch_and_add(&w, w.next, BYTES, 3), 0);
    memset(buffer, 0, BYTES);
    MPI_Get(buffer, BYTES, MPI_BYTE, w.next, w.starts[w.next], BYTES, MPI_BYTE, w.win);
    MPI_Win_unlock(w.next, w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(holds(buffer, BYTES, (uint64_t)w.rank) && holds(w.memory, BYTES, (uint64_t)w.previous));
    CHECK_EQUAL(((long *)w.memory)[BYTES / sizeof(long)], 3);
    close_window(&w);
    free(buffer);
}

int main(void)
{
    MPI_Win win, fillers[FILLERS_MAX];
    char *base;

    CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}), 0);
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm node = node_comm();
    int count = fill_up(node, fillers);
    test_flavor(MPI_WIN_FLAVOR_ALLOCATE);
    test_flavor(MPI_WIN_FLAVOR_CREATE);
    test_flavor(MPI_WIN_FLAVOR_DYNAMIC);

    const char *cause = is_one_node() ? "ulimit -f is 1048576" : "on another node";
    CHECK_ERROR(MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_RMA_SHARED, cause);
    CHECK_ERROR(MPI_Win_allocate((MPI_Aint)1 << 44, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM,
                "bytes are available");
    while (count > 0)
        MPI_Win_free(&fillers[--count]);
    MPI_Comm_free(&node);
    return MPI_Finalize();
}
