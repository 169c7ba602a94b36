/* MPI_Comm_dup and MPI_Comm_idup, the constructors that copy attributes. */
#include "lib/comm/topology.h"
#include "lib/construct/agreement.h"
#include "lib/core/attribute.h"

#include <stdlib.h>

static struct comm_spec specify_duplicate(const struct comm *parent, const char *origin, MPI_Info info,
                                          MPI_Comm *newcomm)
{
    struct comm_spec spec = {.origin = origin, .knows_group = true, .topology = topology_retain(parent->topology)};

    specify_output_and_info(&spec, newcomm, "newcomm", info);
    return spec;
}

static int duplicate(struct comm *parent, MPI_Info info, MPI_Comm *newcomm)
{
    struct comm_spec spec = specify_duplicate(parent, "a communicator from MPI_Comm_dup", info, newcomm);
    struct comm *comm;

    comm_retain(parent);
    int error = construct(parent, &spec, &comm);
    if (error == MPI_SUCCESS && comm) {
        /* If a copy function fails, the delete functions of the earlier attributes get the new handle. */
        comm->object.handles = 1;
        error = attribute_copy_all(&parent->object, &comm->object);
        if (error == MPI_SUCCESS)
            comm_give(comm, newcomm);
        else
            comm_close(comm);
    }
    comm_release(parent);
    return error;
}

/* An MPI_Comm_idup under way. It frees itself when it ends. */
struct pending {
    struct construction construction;
    struct request *request; /* NULL if the call has failed here, and goes on only to tell the others */
    struct agreement agreement;
};

static const struct request_class pending_class = {.forbids_free_while_active = true};

static void finish(void *argument, int error)
{
    struct pending *pending = argument;
    struct construction *construction = &pending->construction;
    struct comm *comm;

    if (construction->comm)
        construction->comm->is_pending = false;
    error = agreement_end(&pending->agreement, error);
    construction_end(construction, error, &comm);
    if (comm)
        comm->object.handles = 1;
    if (pending->request) {
        pending->request->error = error;
        request_complete(pending->request);
    }
    free(pending);
}

/* The attributes are those at the time of the call, so they are copied now. */
static int prepare_for_user(struct pending *pending, MPI_Comm *newcomm, MPI_Request *request)
{
    struct comm *parent = pending->construction.parent, *comm = pending->construction.comm;

    TRY(pending->construction.spec.error);
    TRY(check_pointer(request, "request"));
    comm->is_pending = true;
    TRY(attribute_copy_all(&parent->object, &comm->object));
    pending->request = request_new(&pending_class, parent);
    if (!pending->request) {
        attribute_delete_all(&comm->object);
        return ERROR_NO_MEMORY();
    }
    *newcomm = comm->object.handle;
    request_hand_out(pending->request, request);
    return MPI_SUCCESS;
}

static int start_duplicate(struct comm *parent, MPI_Info info, MPI_Comm *newcomm, MPI_Request *request)
{
    struct construction construction;
    struct comm *none;
    struct comm_spec spec = specify_duplicate(parent, "a communicator from MPI_Comm_idup", info, newcomm);

    if (request)
        *request = MPI_REQUEST_NULL;
    TRY(construction_begin(&construction, parent, &spec));

    struct pending *pending = malloc(sizeof *pending);
    if (!pending)
        return construction_end(&construction, ERROR_NO_MEMORY(), &none);
    *pending = (struct pending){.construction = construction};

    int error = prepare_for_user(pending, newcomm, request), failure = error;
    if (construction_offer_error(&pending->construction, error))
        failure = agreement_start(&pending->agreement, &pending->construction, finish, pending);
    if (failure != MPI_SUCCESS)
        finish(pending, failure);
    return error;
}

#include "api/construct/duplicate.inc"
