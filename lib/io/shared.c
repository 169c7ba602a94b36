#include "lib/io/shared.h"

#include "lib/coll/coll.h"
#include "lib/window/arguments.h"
#include "lib/window/internal.h"

enum { POINTER_RANK = 0 };

/* Another rank than the pointer's, so that the pointer never waits for somebody's disk. */
static int lock_rank(const struct shared_state *shared)
{
    return shared->comm->size - 1;
}

int shared_open(struct shared_state *shared, struct comm *comm)
{
    *shared = (struct shared_state){.comm = comm, .window = MPI_WIN_NULL, .pointer = &shared->lone_pointer};
    if (comm->size == 1)
        return MPI_SUCCESS;
    return window_allocate(comm, comm->rank == POINTER_RANK ? sizeof *shared->pointer : 0, &shared->pointer,
                           &shared->window);
}

int shared_close(struct shared_state *shared)
{
    return shared->window == MPI_WIN_NULL ? MPI_SUCCESS : window_free(&shared->window);
}

static bool is_free(void *is_taken)
{
    return !*(const bool *)is_taken;
}

static void take_turn(bool *is_taken)
{
    while (*is_taken)
        progress_wait(is_free, is_taken);
    *is_taken = true;
}

static int fetch_and_add(MPI_Win window, MPI_Offset amount, MPI_Offset *before)
{
    struct target_buffer pointer = {POINTER_RANK, 0, 1, MPI_OFFSET, window};

    TRY(window_lock(MPI_LOCK_SHARED, POINTER_RANK, MPI_MODE_NOCHECK, window));
    int error = window_fetch_and_op(&amount, before, &pointer, MPI_SUM);
    int unlock_error = window_unlock(POINTER_RANK, window);

    return error != MPI_SUCCESS ? error : unlock_error;
}

int shared_advance(struct shared_state *shared, MPI_Offset amount, MPI_Offset *before)
{
    if (shared->window == MPI_WIN_NULL) {
        *before = shared->lone_pointer;
        shared->lone_pointer = (MPI_Offset)((uint64_t)*before + (uint64_t)amount);
        return MPI_SUCCESS;
    }
    take_turn(&shared->is_at_pointer);
    int error = fetch_and_add(shared->window, amount, before);
    shared->is_at_pointer = false;
    return error;
}

int shared_advance_in_order(struct shared_state *shared, MPI_Offset amount, MPI_Offset *before)
{
    struct comm *comm = shared->comm;
    uint64_t sum = (uint64_t)amount;
    MPI_Offset start = 0;
    int error = coll_scan(comm, &sum);

    if (error == MPI_SUCCESS && comm->rank == comm->size - 1)
        error = shared_advance(shared, (MPI_Offset)sum, &start);
    if (error != MPI_SUCCESS)
        start = INT64_MIN; /* which no rank can take for a place */
    TRY(coll_bcast(comm, &start, sizeof start, comm->size - 1));
    *before = (MPI_Offset)((uint64_t)start + sum - (uint64_t)amount);
    return error;
}

int shared_lock(struct shared_state *shared, enum file_direction direction)
{
    int type = direction == FILE_WRITE ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;

    take_turn(&shared->is_at_lock);
    int error = shared->window == MPI_WIN_NULL ? MPI_SUCCESS : window_lock(type, lock_rank(shared), 0, shared->window);
    shared->is_at_lock = error == MPI_SUCCESS;
    return error;
}

int shared_unlock(struct shared_state *shared)
{
    int error = shared->window == MPI_WIN_NULL ? MPI_SUCCESS : window_unlock(lock_rank(shared), shared->window);

    shared->is_at_lock = false;
    return error;
}
