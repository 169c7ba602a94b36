/* MPI_Comm_free and MPI_Comm_disconnect. */
#include "lib/coll/coll.h"
#include "lib/core/attribute.h"
#include "lib/p2p/p2p.h"

/* Only requests that the user has freed are waited for, and each of those holds a reference. */
static bool has_settled(void *argument)
{
    const struct comm *comm = argument;

    return comm->object.references == 1 || p2p_is_settled();
}

static const struct condition settlement = {WAIT_BUFFERED_SENDS, has_settled, NULL};

/* After the first barrier every message or its RTS has been sent, and after the second every matched one has arrived.
 * There is nothing to settle with a job that has ended. */
static int settle(struct comm *comm)
{
    comm->is_disconnecting = true;
    bsend_buffer_close(&comm->bsend_buffer);
    for (int meeting = 0; meeting < 2; meeting++) {
        condition_wait(&settlement, comm);
        int error = coll_barrier(comm);
        if (error != MPI_SUCCESS)
            return error_class_of(error) == MPI_ERR_PROC_ABORTED ? MPI_SUCCESS : error;
        progress_poll();
    }
    condition_wait(&settlement, comm);
    return MPI_SUCCESS;
}

static int free_handle(struct comm *comm, MPI_Comm *handle, bool disconnects)
{
    int error = comm_is_predefined(comm) ? ERROR(MPI_ERR_COMM, "comm is %s, which cannot be freed", comm->origin)
                                         : attribute_delete_all(&comm->object);
    if (error == MPI_SUCCESS && disconnects)
        error = settle(comm);
    if (error != MPI_SUCCESS) {
        call_blame(&comm->object);
        return error;
    }
    comm_close(comm);
    *handle = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

#include "api/construct/free.inc"
