/* Under a limit on the size of files, windows are mapped as long as they fit together, whichever ranks have them. */
#include "tests/core/pages.h"

#include <sys/resource.h>
#include <sys/wait.h>

/* The rings and pools of three ranks take about 13 MiB. */
enum { LIMIT = 128 * MIB, MOST = 110 * MIB, STRIDE = MIB };

static int rank, ranks;

static MPI_Win open_on(int owner, enum window_kind kind, MPI_Aint size)
{
    MPI_Win win;
    char *base;

    CHECK_EQUAL(make_window(kind, rank == owner ? size : 0, MPI_COMM_WORLD, &base, &win), MPI_SUCCESS);
    return win;
}

static bool has_marks(const char *memory, MPI_Aint size)
{
    for (MPI_Aint place = 0; place < size; place += STRIDE)
        if (memory[place] != (char)(place / STRIDE + 1))
            return false;
    return true;
}

/* The owner's neighbour writes, and all read. */
static char *check_mapped(MPI_Win win, int owner, MPI_Aint size)
{
    char *memory = memory_of(win, owner);

    CHECK(memory);
    for (MPI_Aint place = 0; rank == (owner + 1) % ranks && place < size; place += STRIDE) {
        CHECK_EQUAL(memory[place], 0);
        memory[place] = (char)(place / STRIDE + 1);
    }
    MPI_Win_fence(0, win);
    CHECK(has_marks(memory, size));
    return memory;
}

static void test_in_turn(void)
{
    for (int turn = 0; turn < ranks * WINDOW_KINDS; turn++) {
        MPI_Aint size = MOST - turn * 12345;
        MPI_Win win = open_on(turn % ranks, (enum window_kind)(turn / ranks), size);

        check_mapped(win, turn % ranks, size);
        MPI_Win_free(&win);
    }
}

/* No one gap is large enough for the last window. */
static void test_gaps(void)
{
    enum { COUNT = 10, SIZE = MOST / COUNT, LARGE = COUNT / 2 * SIZE };
    MPI_Win wins[COUNT];
    int status;

    for (int i = 0; i < COUNT; i++)
        wins[i] = open_on(i % ranks, ALLOCATED, SIZE);
    for (int i = 0; i < COUNT; i += 2)
        MPI_Win_free(&wins[i]);
    wins[0] = open_on(0, ALLOCATED, LARGE);
    const char *memory = check_mapped(wins[0], 0, LARGE);
    pid_t child = fork();
    if (child == 0)
        _exit(!has_marks(memory, LARGE));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    for (int i = 1; i < COUNT; i += 2) {
        check_mapped(wins[i], i % ranks, SIZE);
        MPI_Win_free(&wins[i]);
    }
    MPI_Win_free(&wins[0]);
}

static void test_too_large(void)
{
    MPI_Win win;
    char *base;

    for (enum window_kind kind = CONTIGUOUS; kind < WINDOW_KINDS; kind++)
        CHECK_ERROR(make_window(kind, LIMIT, MPI_COMM_WORLD, &base, &win), MPI_ERR_RMA_SHARED, "ulimit -f is 131072");

    CHECK_EQUAL(make_window(ALLOCATED, LIMIT, MPI_COMM_WORLD, &base, &win), MPI_SUCCESS);
    CHECK(existing_bytes(base, LIMIT) < LIMIT / 16);
    MPI_Win_fence(0, win);
    MPI_Put("x", 1, MPI_CHAR, (rank + 1) % ranks, LIMIT - 1, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(base[LIMIT - 1], 'x');
    MPI_Win_free(&win);
}

int main(void)
{
    CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}), 0);
    MPI_Init(NULL, NULL);
    return_errors();
    rank = rank_in(MPI_COMM_WORLD);
    ranks = size_of(MPI_COMM_WORLD);
    test_too_large();
    test_gaps();
    test_in_turn();
    return MPI_Finalize();
}
