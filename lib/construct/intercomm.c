/* Joining two groups into an intercommunicator, and merging one into an intracommunicator. */
#include "lib/coll/coll.h"
#include "lib/comm/context.h"
#include "lib/construct/introduce.h"
#include "lib/construct/meeting.h"
#include "lib/p2p/p2p.h"

#include <stdlib.h>

/* The way from one group's leader to the other's. */
struct bridge {
    int leader;   /* in the local group */
    bool is_open; /* this process is the leader, and knows the other one */
    struct route route;
    struct envelope pattern;
    struct comm *meeting; /* of the leaders, if the way is their own: a reference */
};

/* What a leader tells the other: this, then `size` members or a lineup. */
struct summary {
    int32_t error_class, size;
    uint64_t job, spans_jobs;
};

struct member {
    uint32_t rank, context;
};

static void open_bridge(struct bridge *bridge, const struct comm *comm, int rank, int tag)
{
    bridge->is_open = true;
    bridge->route =
        (struct route){comm_peer(comm, rank), {comm_context_at(comm, rank) + CONTEXT_OF_LEADERS, comm->rank, tag}};
    bridge->pattern = (struct envelope){comm->context + CONTEXT_OF_LEADERS, rank, tag};
}

static int swap(const struct bridge *bridge, const void *own, size_t own_size, void *other, size_t other_size)
{
    struct cursor outgoing = cursor_of_bytes(own, own_size), incoming = cursor_of_bytes(other, other_size);
    struct request *send = request_new_internal();

    if (!send)
        coll_out_of_memory(call_name(current_call));
    send_start(send, &bridge->route, &outgoing, SEND_STANDARD);
    int error = receive_and_wait(&bridge->pattern, &incoming, MPI_STATUS_IGNORE);
    int send_error = request_wait(send);
    request_free(send);
    return error != MPI_SUCCESS ? error : send_error;
}

/* The leaders swap their data, and each hands on what it got. */
static int swap_groups(struct comm *local, const struct bridge *bridge, const void *own, size_t own_size, void *other,
                       size_t other_size)
{
    TRY(share_error(local, bridge->is_open ? swap(bridge, own, own_size, other, other_size) : MPI_SUCCESS));
    return coll_bcast(local, other, other_size, bridge->leader);
}

/* `error` is that of the whole local group. Returns it, or else that of the remote group. */
static int swap_errors(struct comm *local, const struct bridge *bridge, int error)
{
    struct outcome own, other;

    outcome_of_error(error, &own);
    int swap_error = swap_groups(local, bridge, &own, sizeof own, &other, sizeof other);
    TRY(error);
    TRY(swap_error);
    return error_of_outcome(&other, "the call failed in the remote group: ");
}

static int adopt_members(const struct construction *construction, const struct member members[], int size)
{
    struct group *remote = group_new(construction->parent->group->session, size);

    if (!remote)
        return ERROR_NO_MEMORY();
    for (int rank = 0; rank < size; rank++)
        group_append(remote, &own_job->peers[members[rank].rank]);
    int error = construction_join(construction, remote);
    group_release(remote);
    TRY(error);
    for (int rank = 0; rank < size; rank++)
        TRY(comm_set_context_at(construction->comm, rank, members[rank].context));
    return MPI_SUCCESS;
}

/* Within one job, ranks are all that the groups need to know of each other. */
static int swap_members(const struct construction *construction, const struct bridge *bridge, int remote_size)
{
    struct comm *local = construction->parent;
    struct member *own = malloc(((size_t)local->size + (size_t)remote_size) * sizeof *own);

    if (!own)
        coll_out_of_memory(call_name(current_call));
    for (int rank = 0; bridge->is_open && rank < local->size; rank++)
        own[rank] = (struct member){peer_name(comm_peer(local, rank)).rank, construction->local[rank].context};

    struct member *other = own + local->size;
    int error =
        swap_groups(local, bridge, own, (size_t)local->size * sizeof *own, other, (size_t)remote_size * sizeof *own);
    if (error == MPI_SUCCESS)
        error = adopt_members(construction, other, remote_size);
    free(own);
    return error;
}

static int swap_lineups(const struct construction *construction, const struct bridge *bridge, int remote_size)
{
    struct comm *local = construction->parent;
    struct introduction *own, *other = bridge->is_open ? malloc((size_t)remote_size * sizeof *other) : NULL;
    int error = lineup_gather(construction, bridge->is_open && !other ? ERROR_NO_MEMORY() : MPI_SUCCESS, &own);

    error = swap_errors(local, bridge, error);
    if (error == MPI_SUCCESS) {
        if (bridge->is_open)
            error = swap(bridge, own, (size_t)local->size * sizeof *own, other, (size_t)remote_size * sizeof *other);
        error = swap_errors(local, bridge, lineup_meet(construction, bridge->leader, error, other, remote_size));
    }
    free(own);
    free(other);
    return error;
}

static int cross_bridge(struct construction *construction, const struct bridge *bridge)
{
    int error = construction_exchange(construction);
    const struct group *group = construction->parent->group;
    struct summary own = {error_class_of(error), group->size, own_job->id, group->has_foreign}, other = {0};

    if (error != MPI_SUCCESS) {
        /* This whole group knows. The other one is told if there is a way. */
        if (bridge->is_open)
            swap(bridge, &own, sizeof own, &other, sizeof other);
        return error;
    }
    TRY(swap_groups(construction->parent, bridge, &own, sizeof own, &other, sizeof other));
    if (other.error_class != MPI_SUCCESS)
        return ERROR(other.error_class, "the call failed in the remote group, whose own error says why");
    if (own.spans_jobs || other.spans_jobs || own.job != other.job)
        return swap_lineups(construction, bridge, other.size);
    return swap_members(construction, bridge, other.size);
}

static int join(struct comm *local, struct comm_spec *spec, const struct bridge *bridge, MPI_Comm *newintercomm)
{
    struct construction construction;

    spec->shared_arguments = "local_leader";
    spec->fingerprint = (uint32_t)bridge->leader + 1;

    int error = construction_begin(&construction, local, spec);
    /* Even a group of one is waited for, by the other group. */
    if (error_class_of(error) == MPI_ERR_NO_MEM)
        coll_out_of_memory(call_name(current_call));
    TRY(error);
    return construction_give(&construction, cross_bridge(&construction, bridge), newintercomm);
}

static int bridge_over_comm(const struct comm *local, MPI_Comm peer_comm, int remote_leader, int tag,
                            struct bridge *bridge)
{
    struct comm *peers;

    TRY(check_member(local->group, bridge->leader, "local_leader"));
    if (local->rank != bridge->leader)
        return MPI_SUCCESS;
    TRY(comm_find(peer_comm, "peer_comm", &peers));
    TRY(check_member(peers->remote, remote_leader, "remote_leader"));
    TRY(check_tag_of_constructor(tag));
    if (group_rank_of(local->group, comm_peer(peers, remote_leader)) != MPI_UNDEFINED)
        return ERROR(MPI_ERR_RANK, "remote_leader is %d, which is in local_comm: the groups must be disjoint",
                     remote_leader);
    open_bridge(bridge, peers, remote_leader, tag);
    return MPI_SUCCESS;
}

static int create(struct comm *local, int local_leader, MPI_Comm peer_comm, int remote_leader, int tag,
                  MPI_Comm *newintercomm)
{
    struct comm_spec spec = {.origin = "an intercommunicator from MPI_Intercomm_create"};
    struct bridge bridge = {.leader = local_leader};

    spec.error = clear_output(newintercomm, "newintercomm");
    int error = bridge_over_comm(local, peer_comm, remote_leader, tag, &bridge);
    if (spec.error == MPI_SUCCESS)
        spec.error = error;
    return join(local, &spec, &bridge, newintercomm);
}

/* The leaders hold a meeting of their own. */
static int bridge_to_group(struct group *local, MPI_Group remote_group, int remote_leader, const char *stringtag,
                           struct bridge *bridge)
{
    struct group *remote;

    TRY(check_member(local, bridge->leader, "local_leader"));
    if (local->rank != bridge->leader)
        return MPI_SUCCESS;
    TRY(group_find(remote_group, "remote_group", &remote));
    TRY(check_member(remote, remote_leader, "remote_leader"));
    struct peer *other = group_peer(remote, remote_leader);
    if (group_rank_of(local, other) != MPI_UNDEFINED)
        return ERROR(MPI_ERR_GROUP, "remote_leader is %d, which is in local_group: the groups must be disjoint",
                     remote_leader);

    struct group *leaders = group_new(local->session, 2);
    if (!leaders)
        return ERROR_NO_MEMORY();
    bool is_first = peer_comes_before(own_peer, other);
    group_append(leaders, is_first ? own_peer : other);
    group_append(leaders, is_first ? other : own_peer);
    int error = meeting_open(leaders, digest_string(MEETING_OF_LEADERS, stringtag), NULL, &bridge->meeting);
    group_release(leaders);
    TRY(error);
    open_bridge(bridge, bridge->meeting, 1 - bridge->meeting->rank,
                (int)(bridge->meeting->collectives[FORM_BLOCKING].started >> 1));
    return MPI_SUCCESS;
}

static int join_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group, int remote_leader,
                       const char *stringtag, MPI_Info info, struct errhandler *handler, MPI_Comm *newintercomm)
{
    struct comm_spec spec = {.origin = "an intercommunicator from MPI_Intercomm_create_from_groups"};
    struct bridge bridge = {.leader = local_leader};
    struct group *local;
    struct comm *meeting;

    specify_output_and_info(&spec, newintercomm, "newintercomm", info);
    TRY(group_find(local_group, "local_group", &local));
    TRY(meeting_check_stringtag(stringtag));
    if (local_group == MPI_GROUP_EMPTY || remote_group == MPI_GROUP_EMPTY)
        return spec.error;
    if (local->rank == MPI_UNDEFINED)
        return ERROR(MPI_ERR_GROUP, "this process is not in local_group");

    TRY(meeting_open(local, digest_string(MEETING_OF_SIDE, stringtag), handler, &meeting));
    int error = bridge_to_group(local, remote_group, remote_leader, stringtag, &bridge);
    if (spec.error == MPI_SUCCESS)
        spec.error = error;
    error = join(meeting, &spec, &bridge, newintercomm);
    if (bridge.meeting)
        comm_release(bridge.meeting);
    comm_release(meeting);
    return error;
}

static int create_from_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group, int remote_leader,
                              const char *stringtag, MPI_Info info, MPI_Errhandler errhandler, MPI_Comm *newintercomm)
{
    struct errhandler *handler;

    TRY(meeting_find_errhandler(errhandler, &handler));
    return meeting_report(handler, join_groups(local_group, local_leader, remote_group, remote_leader, stringtag, info,
                                               handler, newintercomm));
}

/* Each offer's key is its `high`. */
static int adopt_both_groups(const struct construction *construction)
{
    const struct comm *parent = construction->parent;
    const struct offer *local = construction->local, *remote = construction->remote;
    bool is_local_first = local->key != remote->key
                              ? local->key < remote->key
                              : peer_comes_before(group_peer(parent->group, 0), comm_peer(parent, 0));
    const struct group *first = is_local_first ? parent->group : parent->remote;
    const struct offer *first_offers = is_local_first ? local : remote, *last_offers = is_local_first ? remote : local;
    struct group *group = group_new(parent->session, parent->size + parent->remote_size);

    if (!group)
        return ERROR_NO_MEMORY();
    group_append_all(group, first);
    group_append_all(group, is_local_first ? parent->remote : parent->group);
    comm_set_group(construction->comm, group);
    group_release(group);
    for (int rank = 0; rank < construction->comm->size; rank++) {
        const struct offer *offer = rank < first->size ? &first_offers[rank] : &last_offers[rank - first->size];

        TRY(comm_set_context_at(construction->comm, rank, offer->context));
    }
    return MPI_SUCCESS;
}

static int merge(struct comm *parent, bool high, MPI_Comm *newintracomm)
{
    struct comm_spec spec = {
        .origin = "a communicator from MPI_Intercomm_merge",
        .key = high,
        .shared_arguments = "high",
        .fingerprint = 1 + high,
    };
    struct construction construction;

    spec.error = clear_output(newintracomm, "newintracomm");
    TRY(construction_begin(&construction, parent, &spec));
    int error = construction_exchange(&construction);
    if (error == MPI_SUCCESS)
        error = adopt_both_groups(&construction);
    return construction_give(&construction, error, newintracomm);
}

#include "api/construct/intercomm.inc"
