/* The sweep's one-sided rows. Every rank is an origin, and the next rank is its target. A window has three parts of the
 * row's size: one that holds its owner's stamp and never changes, and two that are written in turn. */
#include "bench.h"

#include <stdlib.h>

enum { PARTS = 3 };

static MPI_Win window;
static uint64_t *memory, *own_memory;

static void fill(size_t size)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
    write_words(memory, PARTS * size, stamp_of(rank, 0));
    MPI_Win_unlock(rank, window);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void allocated(size_t size)
{
    MPI_Win_allocate((MPI_Aint)(PARTS * size), sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    fill(size);
}

static void created(size_t size)
{
    memory = own_memory = allocate(PARTS * size);
    MPI_Win_create(memory, (MPI_Aint)(PARTS * size), sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    fill(size);
}

static void free_window(void)
{
    MPI_Win_free(&window);
    free(own_memory);
    own_memory = NULL;
}

static MPI_Aint written_part(size_t size, uint64_t seed)
{
    return (MPI_Aint)(1 + seed % 2) * words_in(size);
}

static void put(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Put(outgoing, words_in(size), MPI_UINT64_T, next_rank(), written_part(size, seed), words_in(size), MPI_UINT64_T,
            window);
}

static void check_put(size_t size, uint64_t seed)
{
    check_words(&memory[written_part(size, seed)], size, stamp_of(previous_rank(), seed));
}

static void fenced_put(size_t size, uint64_t seed)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    put(size, seed);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    check_put(size, seed);
}

static MPI_Group group_of(int member)
{
    MPI_Group world, group;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

static void posted_put(size_t size, uint64_t seed)
{
    MPI_Group origin = group_of(previous_rank()), target = group_of(next_rank());

    MPI_Win_post(origin, 0, window);
    MPI_Win_start(target, 0, window);
    put(size, seed);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    check_put(size, seed);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

static void locked_get(size_t size, uint64_t seed)
{
    incoming[0] = seed;
    MPI_Win_lock(MPI_LOCK_SHARED, next_rank(), 0, window);
    MPI_Get(incoming, words_in(size), MPI_UINT64_T, next_rank(), 0, words_in(size), MPI_UINT64_T, window);
    MPI_Win_unlock(next_rank(), window);
    check_from(next_rank(), size, 0);
}

/* Adds the step's number, and then takes it away again while it fetches. */
static void locked_accumulate(size_t size, uint64_t seed)
{
    int words = words_in(size);
    uint64_t *opposite = &outgoing[words];

    for (int i = 0; i < words; i++)
        opposite[i] = -(outgoing[i] = seed);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next_rank(), 0, window);
    MPI_Accumulate(outgoing, words, MPI_UINT64_T, next_rank(), 0, words, MPI_UINT64_T, MPI_SUM, window);
    MPI_Get_accumulate(opposite, words, MPI_UINT64_T, incoming, words, MPI_UINT64_T, next_rank(), 0, words,
                       MPI_UINT64_T, MPI_SUM, window);
    MPI_Win_unlock(next_rank(), window);
    check_from(next_rank(), size, seed);
}

static void create_and_free(size_t size, uint64_t seed)
{
    (void)seed;
    MPI_Win_create(incoming, (MPI_Aint)size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_free(&window);
}

static void allocate_and_free(size_t size, uint64_t seed)
{
    MPI_Win_allocate((MPI_Aint)size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    memory[0] = seed;
    MPI_Win_free(&window);
}

#define SIZES                                                                                                          \
    {                                                                                                                  \
        8, 4 * KIB, 256 * KIB                                                                                          \
    }

const struct row sweep_window_rows[] = {
    {"sweep-allocated-fence", "Put between fences, in an allocated window", SIZES, .step = fenced_put,
     .begin = allocated, free_window},
    {"sweep-allocated-post", "Put under Post and Start", {8}, .step = posted_put, .begin = allocated, free_window},
    {"sweep-allocated-get", "Get under a shared lock", SIZES, .step = locked_get, .begin = allocated, free_window},
    {"sweep-allocated-accumulate", "two accumulations under an exclusive lock", SIZES, .step = locked_accumulate,
     .begin = allocated, free_window},
    {"sweep-allocated-new", "Win_allocate and Win_free", {8, 64 * KIB}, .step = allocate_and_free},
    {"sweep-created-fence", "the same five in a created window", SIZES, .step = fenced_put, .begin = created,
     free_window},
    {"sweep-created-post", "", {8}, .step = posted_put, .begin = created, free_window},
    {"sweep-created-get", "", SIZES, .step = locked_get, .begin = created, free_window},
    {"sweep-created-accumulate", "", SIZES, .step = locked_accumulate, .begin = created, free_window},
    {"sweep-created-new", "", {4 * KIB}, .step = create_and_free},
    {0},
};
