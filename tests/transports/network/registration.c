/* Usage: registration BUDGET_MIB, which is MINIMPI_MAX_REGISTERED, over a network that registers memory.
 * A window is registered at its first remote access and once for all peers, or works unregistered if it does not fit.
 */
#include "tests/harness/check.h"

#include <minimpi/minimpi.h>
#include <sys/mman.h>

enum { MIB = 1 << 20, PIECE = 256 << 10, PIECES = 4, SMALL_WINDOWS = 4, SMALL_SIZE = 24 * MIB };

#define HUGE_SIZE ((MPI_Aint)6 << 30)

/* Only rank 0 has memory in it. */
struct exposed {
    MPI_Win win;
    char *base;
    MPI_Aint size, start; /* the second is the displacement of `base` */
};

static int rank;
static uint64_t budget;

static uint64_t counter(int which)
{
    MPI_Count value;

    MPIX_Counter_read(which, &value);
    return (uint64_t)value;
}

static struct exposed open_window(MPI_Aint size)
{
    struct exposed window = {.size = size};
    uint64_t before = counter(MPIX_COUNTER_REGISTRATIONS);

    if (rank == 0)
        window.base =
            mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(window.base != MAP_FAILED);
    MPI_Win_create(window.base, rank == 0 ? size : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window.win);
    CHECK_EQUAL(counter(MPIX_COUNTER_REGISTRATIONS), before);
    return window;
}

static void close_window(struct exposed *window)
{
    MPI_Win_free(&window->win);
    if (rank == 0)
        munmap(window->base, (size_t)window->size);
}

static MPI_Aint place_of(const struct exposed *window, int piece, int origin)
{
    return window->start + (piece + 1) * (window->size / PIECES) - (MPI_Aint)origin * PIECE;
}

static void write_and_read(const struct exposed *window)
{
    static char out[PIECE], in[PIECE];

    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window->win);
    for (int i = 0; i < PIECES; i++) {
        fill(out, PIECE, (uint64_t)rank * PIECES + i);
        MPI_Put(out, PIECE, MPI_BYTE, 0, place_of(window, i, rank), PIECE, MPI_BYTE, window->win);
        MPI_Win_flush(0, window->win);
        MPI_Get(in, PIECE, MPI_BYTE, 0, place_of(window, i, rank), PIECE, MPI_BYTE, window->win);
        MPI_Win_flush(0, window->win);
        CHECK(holds(in, PIECE, (uint64_t)rank * PIECES + i));
    }
    MPI_Win_unlock(0, window->win);
}

/* Ranks 1 to `origins` use the window. Returns how many registrations that took. */
static uint64_t use_window(const struct exposed *window, int origins)
{
    uint64_t before = counter(MPIX_COUNTER_REGISTRATIONS);

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank >= 1 && rank <= origins)
        write_and_read(window);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int origin = 1; rank == 0 && origin <= origins; origin++)
        for (int i = 0; i < PIECES; i++)
            CHECK(holds(window->base + (place_of(window, i, origin) - window->start), PIECE,
                        (uint64_t)origin * PIECES + i));
    return counter(MPIX_COUNTER_REGISTRATIONS) - before;
}

static void test_huge(int origins)
{
    struct exposed window = open_window(HUGE_SIZE);
    uint64_t registrations = use_window(&window, origins);

    if (rank == 0)
        CHECK_EQUAL(registrations, budget > (uint64_t)HUGE_SIZE);
    close_window(&window);
}

/* They are registered for as long as they fit, and give their bytes back. */
static void test_several(void)
{
    struct exposed windows[SMALL_WINDOWS];
    uint64_t before = counter(MPIX_COUNTER_REGISTERED_BYTES);

    for (int i = 0; i < SMALL_WINDOWS; i++) {
        bool fits = counter(MPIX_COUNTER_REGISTERED_BYTES) + SMALL_SIZE <= budget;

        windows[i] = open_window(SMALL_SIZE);
        uint64_t registrations = use_window(&windows[i], 2);
        CHECK(rank != 0 || (registrations == fits && (fits || i > 0)));
    }
    for (int i = 0; i < SMALL_WINDOWS; i++)
        close_window(&windows[i]);
    CHECK(rank != 0 || counter(MPIX_COUNTER_REGISTERED_BYTES) == before);
}

/* Memory that is attached again has a new key, and the origins must not use the old one. */
static void test_dynamic(void)
{
    void *memory = allocate(SMALL_SIZE);
    struct exposed window = {.size = SMALL_SIZE, .base = memory};

    MPI_Get_address(window.base, &window.start);
    MPI_Bcast(&window.start, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window.win);
    for (int round = 0; round < 2; round++) {
        if (rank == 0)
            MPI_Win_attach(window.win, memset(window.base, 0, SMALL_SIZE), SMALL_SIZE);

        uint64_t registrations = use_window(&window, 2);
        CHECK(rank != 0 || registrations == 1);
        if (rank == 0)
            MPI_Win_detach(window.win, window.base);
    }
    MPI_Win_free(&window.win);
    free(memory);
}

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    CHECK(argc == 2);
    rank = rank_in(MPI_COMM_WORLD);
    budget = strtoull(argv[1], NULL, 10) * MIB;
    test_huge(1);
    test_huge(size_of(MPI_COMM_WORLD) - 1);
    test_several();
    test_dynamic();
    CHECK(counter(MPIX_COUNTER_PEAK_REGISTERED_BYTES) <= budget);
    CHECK(rank != 0 || counter(MPIX_COUNTER_PEAK_REGISTERED_BYTES) >= SMALL_SIZE);
    return MPI_Finalize();
}
