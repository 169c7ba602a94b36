/* The life of a communicator, and the two predefined ones. */
#include "lib/comm/comm.h"

#include "lib/comm/context.h"
#include "lib/comm/topology.h"
#include "lib/core/attribute.h"
#include "lib/core/errhandler.h"
#include "lib/core/info.h"
#include "lib/core/session.h"

#include <stdlib.h>

struct comm *predefined_comms[2], *comm_of_parents;
void (*comm_close_arena)(struct arena *arena);

/* Freeing is not disconnecting: the parents stay connected until MPI_Finalize. */
static struct comm *freed_comm_of_parents;

static const struct comm_observer *follower;
static struct context_ring context_ring = {.next = CONTEXT_FIRST, .owners = LIST_EMPTY(context_ring.owners)};

struct comm *comm_new_on_context(const char *origin, uint32_t context)
{
    struct comm *comm = calloc(1, sizeof *comm);

    if (comm) {
        comm->object.references = 1;
        comm->origin = origin;
        comm->context = comm->common_context = context;
        list_init(&comm->link);
        list_init(&comm->session_link);
        list_init(&comm->loss_link);
    }
    return comm;
}

struct comm *comm_new(const char *origin)
{
    struct comm *comm = comm_new_on_context(origin, 0);

    if (!comm || object_register(&comm->object, OBJECT_COMM) != MPI_SUCCESS) {
        free(comm);
        return NULL;
    }
    comm->object.handles = 0;
    return comm;
}

uint64_t comm_claim_context(struct comm *comm, uint64_t least)
{
    list_remove(&comm->link);
    return context_claim(&context_ring, comm, least);
}

static bool is_registered(const struct comm *comm)
{
    return (uintptr_t)comm->object.handle >= PREDEFINED_HANDLES;
}

static void retain_groups(struct comm *comm, struct group *group, struct group *remote)
{
    comm->group = group_retain(group);
    comm->remote = group_retain(remote);
    comm->rank = group->rank;
    comm->size = group->size;
    comm->remote_size = remote->size;
    comm->first_peer = (char *)remote->first;
    comm->stride = remote->members ? 0 : remote->stride * (ptrdiff_t)sizeof(struct peer);
    comm->session = session_retain(group->session);
    if (is_registered(comm))
        list_append(&session_derived(comm->session)->comms, &comm->session_link);
    follower->grouped(comm);
}

void comm_set_group(struct comm *comm, struct group *group)
{
    retain_groups(comm, group, group);
}

int comm_set_groups(struct comm *comm, struct group *group, struct group *remote)
{
    retain_groups(comm, group, remote);
    if (remote == group)
        return MPI_SUCCESS;
    comm->local = comm_new_on_context("the local group of an intercommunicator", comm->context + CONTEXT_OF_LOCAL);
    if (!comm->local)
        return ERROR_NO_MEMORY();
    comm_set_group(comm->local, group);
    return MPI_SUCCESS;
}

int comm_set_context_at(struct comm *comm, int rank, uint32_t context)
{
    if (rank == 0)
        comm->common_context = context;
    if (!comm->contexts) {
        if (context == comm->common_context)
            return MPI_SUCCESS;
        comm->contexts = malloc((size_t)comm->remote_size * sizeof *comm->contexts);
        if (!comm->contexts)
            return ERROR_NO_MEMORY();
        comm->stride = 0;
        for (int earlier = 0; earlier < rank; earlier++)
            comm->contexts[earlier] = comm->common_context;
    }
    comm->contexts[rank] = context;
    return MPI_SUCCESS;
}

static void free_one(struct comm *comm)
{
    if (is_registered(comm))
        object_unregister(&comm->object);
    list_remove(&comm->link);
    list_remove(&comm->session_link);
    follower->destroying(comm);
    if (comm->arena)
        comm_close_arena(comm->arena);
    attribute_discard_all(&comm->object);
    errhandler_release(comm->object.errhandler);
    topology_release(comm->topology);
    group_release(comm->group);
    group_release(comm->remote);
    session_release(comm->session);
    info_destroy(comm->hints);
    free(comm->contexts);
    free(comm->name);
    free(comm);
}

void comm_destroy(struct comm *comm)
{
    if (comm->local && --comm->local->object.references == 0)
        free_one(comm->local);
    free_one(comm);
}

void comm_close(struct comm *comm)
{
    if (comm == comm_of_parents) {
        comm_of_parents = NULL;
        if (!comm->is_disconnecting)
            comm_retain(freed_comm_of_parents = comm);
    }
    comm->object.handles = 0;
    follower->closing(comm);
    comm_release(comm);
}

bool comms_connect_to(const struct peer *peer)
{
    LIST_EACH (link, &context_ring.owners) {
        struct comm *comm = CONTAINER_OF(link, struct comm, link);

        if (comm->group && !comm->is_disconnecting &&
            (group_rank_of(comm->group, peer) != MPI_UNDEFINED || group_rank_of(comm->remote, peer) != MPI_UNDEFINED))
            return true;
    }
    return false;
}

struct comm *comm_owning(uint32_t context)
{
    if (context < CONTEXT_FIRST)
        return predefined_comms[context / CONTEXT_STEP];
    LIST_EACH (link, &context_ring.owners)
        if (CONTAINER_OF(link, struct comm, link)->context == context_base(context))
            return CONTAINER_OF(link, struct comm, link);
    return NULL;
}

const char *comm_describe(const struct comm *comm)
{
    return comm->name && comm->name[0] ? comm->name : comm->origin;
}

static struct object *find_valid(const void *handle)
{
    return (struct object *)comm_lookup((MPI_Comm)handle);
}

static struct object *find_pending(const void *handle)
{
    struct comm *comm = id_table_find(&object_tables[OBJECT_COMM], id_of_handle(handle, OBJECT_COMM));

    return comm && comm->is_pending ? &comm->object : NULL;
}

void comm_start(const struct comm_observer *observer)
{
    follower = observer;
    object_finders[OBJECT_COMM] = (struct object_finders){find_valid, find_pending};
}

int comm_reject(MPI_Comm handle, const char *argument)
{
    if (find_pending(handle))
        return ERROR(MPI_ERR_COMM, "%s comes from an MPI_Comm_idup that is not complete: wait for its request first",
                     argument);
    return object_reject(handle, OBJECT_COMM, argument);
}

int comm_find_intra(MPI_Comm handle, const char *argument, struct comm **comm)
{
    TRY(comm_find(handle, argument, comm));
    if (comm_is_inter(*comm))
        return ERROR(MPI_ERR_COMM, "%s is %s, but must be an intracommunicator", argument, comm_describe(*comm));
    return MPI_SUCCESS;
}

int comm_find_inter(MPI_Comm handle, const char *argument, struct comm **comm)
{
    TRY(comm_find(handle, argument, comm));
    if (!comm_is_inter(*comm))
        return ERROR(MPI_ERR_COMM, "%s is %s, but must be an intercommunicator", argument, comm_describe(*comm));
    return MPI_SUCCESS;
}

/* Takes over the group, which is NULL if there was no memory for it. */
static int start_predefined(MPI_Comm handle, const char *name, uint32_t context, struct group *group)
{
    struct comm *comm = group ? comm_new_on_context(name, context) : NULL;

    if (comm) {
        comm->object.handle = handle;
        comm->object.handles = 1;
        comm_set_group(comm, group);
    }
    group_release(group);
    predefined_comms[handle == MPI_COMM_SELF] = comm;
    return comm ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

int comm_start_world(void)
{
    int error = start_predefined(MPI_COMM_WORLD, "MPI_COMM_WORLD", CONTEXT_WORLD, group_of_job(NULL));

    if (error == MPI_SUCCESS)
        error = start_predefined(MPI_COMM_SELF, "MPI_COMM_SELF", CONTEXT_SELF, group_of_self(NULL));
    if (error != MPI_SUCCESS)
        comm_stop_world();
    return error;
}

int comm_delete_world_attributes(void)
{
    int error = attribute_delete_all(&comm_lookup(MPI_COMM_SELF)->object);
    int world_error = attribute_delete_all(&comm_lookup(MPI_COMM_WORLD)->object);

    return error != MPI_SUCCESS ? error : world_error;
}

void comm_stop_session(struct session *session)
{
    struct list *comms = &session_derived(session)->comms;

    /* Closing one may release the lock, and others may go meanwhile. */
    while (!list_is_empty(comms)) {
        struct comm *comm = CONTAINER_OF(comms->next, struct comm, session_link);

        list_detach(&comm->session_link);
        if (comm->object.handles > 0)
            comm_close(comm);
    }
    group_stop_session(session);
}

void comm_stop_world(void)
{
    comm_stop_session(NULL);
    if (freed_comm_of_parents)
        comm_release(freed_comm_of_parents);
    freed_comm_of_parents = NULL;
    for (size_t index = 0; index < COUNT_OF(predefined_comms); index++) {
        if (predefined_comms[index])
            comm_close(predefined_comms[index]);
        predefined_comms[index] = NULL;
    }
}
