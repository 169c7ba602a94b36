#include "lib/construct/construct.h"

#include "lib/coll/coll.h"
#include "lib/comm/context.h"
#include "lib/comm/hints.h"
#include "lib/comm/topology.h"
#include "lib/construct/agreement.h"
#include "lib/construct/duplicate.h"
#include "lib/core/errhandler.h"

#include <stdlib.h>

int specify_first_ranks(struct comm_spec *spec, const struct comm *parent, int size)
{
    spec->color = parent->rank < size ? 0 : MPI_UNDEFINED;
    if (parent->rank >= size || size == parent->size)
        return MPI_SUCCESS;
    spec->group = group_new(parent->session, size);
    for (int rank = 0; spec->group && rank < size; rank++)
        group_append(spec->group, comm_peer(parent, rank));
    return spec->group ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

static int make_own_side(struct construction *construction)
{
    struct comm *comm = construction->comm = comm_new(construction->spec.origin);

    if (!comm)
        return ERROR_NO_MEMORY();
    construction->ticket = comm_claim_context(comm, 0);
    errhandler_inherit(&comm->object, &construction->parent->object);
    comm->topology = topology_retain(construction->spec.topology);
    construction->own.context = comm->context;
    return comm_take_hints(comm, construction->spec.hints);
}

static int make_room_for_offers(struct construction *construction)
{
    const struct comm *parent = construction->parent;

    construction->local = malloc(ranks_in_both_groups(parent) * sizeof(struct offer));
    if (!construction->local && ranks_in_both_groups(parent) > 1)
        coll_out_of_memory(call_name(current_call));
    if (!construction->local)
        return ERROR_NO_MEMORY();
    construction->remote = construction->local + (comm_is_inter(parent) ? parent->size : 0);
    return MPI_SUCCESS;
}

int construction_begin(struct construction *construction, struct comm *parent, const struct comm_spec *spec)
{
    struct comm *none;

    *construction = (struct construction){
        .spec = *spec,
        .parent = parent,
        .own = {.fingerprint = spec->fingerprint, .color = spec->color, .key = spec->key},
    };
    comm_retain(parent);

    int error = spec->knows_group ? MPI_SUCCESS : make_room_for_offers(construction);
    if (error != MPI_SUCCESS)
        return error_nonzero(construction_end(construction, error, &none));

    /* A process that fails uses up a context too, so that the next choices are still the same everywhere. */
    error = make_own_side(construction);
    if (spec->error != MPI_SUCCESS)
        error = spec->error;
    if (!construction_offer_error(construction, error))
        return error_nonzero(construction_end(construction, error, &none));
    return MPI_SUCCESS;
}

bool construction_offer_error(struct construction *construction, int error)
{
    if (error == MPI_SUCCESS)
        return true;
    construction->spec.error = error;
    construction->own.error_class = error_class_of(error);
    return !errhandler_target_of(&construction->parent->object).is_fatal;
}

int construction_end(struct construction *construction, int error, struct comm **comm)
{
    *comm = error == MPI_SUCCESS ? construction->comm : NULL;
    if (construction->comm && !*comm)
        comm_release(construction->comm);
    topology_release(construction->spec.topology);
    group_release(construction->spec.group);
    comm_release(construction->parent);
    free(construction->local);
    return error;
}

int construction_give(struct construction *construction, int error, MPI_Comm *newcomm)
{
    struct comm *comm;

    TRY(construction_end(construction, error, &comm));
    comm_give(comm, newcomm);
    return MPI_SUCCESS;
}

int gather_from_both_groups(struct comm *comm, const void *own, void *all, size_t size)
{
    if (!comm_is_inter(comm))
        return coll_allgather(comm, own, all, size);
    TRY(coll_allgather(comm->local, own, all, size));
    return coll_allgather(comm, own, (char *)all + (size_t)comm->size * size, size);
}

int construction_blame(int error_class, const char *side, int rank)
{
    return ERROR(error_class, "the call failed on %srank %d, whose own error says why", side, rank);
}

int construction_blame_pair(const struct comm_spec *spec, const char *side, int first, int second)
{
    return ERROR(MPI_ERR_ARG, "%sranks %d and %d differ in %s, which must be the same", side, first, second,
                 spec->shared_arguments ? spec->shared_arguments : "the constructor that they call");
}

static int check_offers(const struct comm_spec *spec, const struct offer offers[], int count, const char *side)
{
    int witness = -1;

    for (int rank = 0; rank < count; rank++)
        if (offers[rank].error_class != MPI_SUCCESS)
            return construction_blame(offers[rank].error_class, side, rank);
    for (int rank = 0; rank < count; rank++) {
        if (!offers[rank].fingerprint)
            continue;
        if (witness < 0)
            witness = rank;
        if (offers[rank].fingerprint != offers[witness].fingerprint)
            return construction_blame_pair(spec, side, witness, rank);
    }
    return MPI_SUCCESS;
}

int construction_exchange(struct construction *construction)
{
    struct comm *parent = construction->parent;

    TRY(gather_from_both_groups(parent, &construction->own, construction->local, sizeof(struct offer)));
    TRY(construction->spec.error);
    TRY(check_offers(&construction->spec, construction->local, parent->size, ""));
    if (comm_is_inter(parent))
        TRY(check_offers(&construction->spec, construction->remote, parent->remote_size, "remote "));
    return construction_unify_contexts(construction);
}

/* The processes of one of the parent's groups that join this one. */
struct part {
    struct group *group; /* a reference; NULL if there are none */
    struct candidate {
        int key, rank;
        uint32_t context;
    } * members; /* by new rank */
};

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;

    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->rank - b->rank;
}

static int select_part(const struct comm_spec *spec, struct group *whole, const struct offer offers[],
                       struct part *part)
{
    struct candidate *members = part->members = malloc((size_t)whole->size * sizeof *members);
    bool is_sorted = true;
    int size = 0;

    if (!members)
        return ERROR_NO_MEMORY();
    for (int rank = 0; rank < whole->size; rank++) {
        if (offers[rank].color != spec->color || (spec->splits_nodes && !peer_is_local(group_peer(whole, rank))))
            continue;
        is_sorted = is_sorted && (size == 0 || members[size - 1].key <= offers[rank].key);
        members[size++] = (struct candidate){offers[rank].key, rank, offers[rank].context};
    }
    if (size == 0)
        return MPI_SUCCESS;
    if (is_sorted && size == whole->size) {
        part->group = group_retain(whole);
        return MPI_SUCCESS;
    }
    if (!is_sorted)
        qsort(members, (size_t)size, sizeof *members, compare_candidates);
    part->group = group_new(whole->session, size);
    if (!part->group)
        return ERROR_NO_MEMORY();
    for (int rank = 0; rank < size; rank++)
        group_append(part->group, group_peer(whole, members[rank].rank));
    return MPI_SUCCESS;
}

static int adopt_parts(struct comm *comm, const struct part *local, const struct part *remote)
{
    TRY(comm_set_groups(comm, local->group, remote->group));
    for (int rank = 0; rank < comm->remote_size; rank++)
        TRY(comm_set_context_at(comm, rank, remote->members[rank].context));
    if (comm_is_inter(comm))
        for (int rank = 0; rank < comm->size; rank++)
            TRY(comm_set_context_at(comm->local, rank, local->members[rank].context + CONTEXT_OF_LOCAL));
    return MPI_SUCCESS;
}

int construction_select(struct construction *construction)
{
    const struct comm_spec *spec = &construction->spec;
    const struct comm *parent = construction->parent;
    struct part local = {0}, remote = {0};
    const struct part *other = comm_is_inter(parent) ? &remote : &local;
    int error = MPI_SUCCESS;

    if (spec->color != MPI_UNDEFINED) {
        error = select_part(spec, parent->group, construction->local, &local);
        if (error == MPI_SUCCESS && comm_is_inter(parent))
            error = select_part(spec, parent->remote, construction->remote, &remote);
    }
    if (error == MPI_SUCCESS && local.group && other->group) {
        error = adopt_parts(construction->comm, &local, other);
    } else {
        comm_release(construction->comm);
        construction->comm = NULL;
    }
    group_release(local.group);
    group_release(remote.group);
    free(local.members);
    free(remote.members);
    return error;
}

int construct(struct comm *parent, const struct comm_spec *spec, struct comm **comm)
{
    struct construction construction;

    TRY(construction_begin(&construction, parent, spec));
    int error = spec->knows_group ? construction_agree(&construction) : construction_exchange(&construction);
    if (error == MPI_SUCCESS && !spec->knows_group)
        error = construction_select(&construction);
    return construction_end(&construction, error, comm);
}

int construct_for_user(struct comm *parent, const struct comm_spec *spec, MPI_Comm *newcomm)
{
    struct comm *comm;

    TRY(construct(parent, spec, &comm));
    comm_give(comm, newcomm);
    return MPI_SUCCESS;
}

int comm_clone(struct comm *comm, struct comm **clone)
{
    return construct(comm, &(struct comm_spec){.origin = "a private copy of a communicator", .knows_group = true},
                     clone);
}
