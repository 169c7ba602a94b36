/* Communicators from a color or from a group. */
#include "lib/construct/construct.h"
#include "lib/construct/meeting.h"
#include "lib/core/call.h"

static int split(struct comm *parent, int color, int key, MPI_Comm *newcomm)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Comm_split", .color = color, .key = key};

    spec.error = clear_output(newcomm, "newcomm");
    if (spec.error == MPI_SUCCESS && color < 0 && color != MPI_UNDEFINED)
        spec.error = ERROR(MPI_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or not negative", color);
    return construct_for_user(parent, &spec, newcomm);
}

static int find_subgroup(const struct comm *parent, MPI_Group handle, struct group **group)
{
    TRY(group_find(handle, "group", group));
    for (int rank = 0; rank < (*group)->size; rank++)
        if (group_rank_of(parent->group, group_peer(*group, rank)) == MPI_UNDEFINED)
            return ERROR(MPI_ERR_GROUP, "rank %d of group is not in %s%s", rank,
                         comm_is_inter(parent) ? "the local group of " : "", comm_describe(parent));
    return MPI_SUCCESS;
}

static int specify_subgroup(const struct comm *parent, MPI_Group handle, struct comm_spec *spec, struct group **group)
{
    TRY(find_subgroup(parent, handle, group));
    if ((*group)->rank != MPI_UNDEFINED) {
        /* An intracommunicator may be given several disjoint groups, which their first members tell apart. */
        spec->color = comm_is_inter(parent) ? 0 : group_rank_of(parent->group, group_peer(*group, 0));
        spec->key = (*group)->rank;
    }
    return MPI_SUCCESS;
}

static int create(struct comm *parent, MPI_Group group_handle, MPI_Comm *newcomm)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Comm_create", .color = MPI_UNDEFINED};
    struct comm *comm;
    struct group *group = NULL;

    spec.error = clear_output(newcomm, "newcomm");
    if (spec.error == MPI_SUCCESS)
        spec.error = specify_subgroup(parent, group_handle, &spec, &group);
    if (spec.error != MPI_SUCCESS)
        return construct_for_user(parent, &spec, newcomm);

    group_retain(group);
    int error = construct(parent, &spec, &comm);
    if (error == MPI_SUCCESS && comm && group_compare(comm->group, group) != MPI_IDENT) {
        comm_release(comm);
        error = ERROR(MPI_ERR_GROUP, "group is not the same on all of its %d members", group->size);
    }
    if (error == MPI_SUCCESS)
        comm_give(comm, newcomm);
    group_release(group);
    return error;
}

/* Only the members of the group take part. */
static int construct_in_group(struct group *group, uint64_t digest, struct errhandler *handler, struct comm_spec *spec,
                              MPI_Comm *newcomm)
{
    struct comm *meeting;

    if (group->rank == MPI_UNDEFINED)
        return spec->error;
    TRY(meeting_open(group, digest, handler, &meeting));
    int error = construct_for_user(meeting, spec, newcomm);
    comm_release(meeting);
    return error;
}

static int create_group(struct comm *parent, MPI_Group group_handle, int tag, MPI_Comm *newcomm)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Comm_create_group", .knows_group = true};
    struct group *group;

    spec.error = clear_output(newcomm, "newcomm");
    TRY(find_subgroup(parent, group_handle, &group));
    TRY(check_tag_of_constructor(tag));

    /* A process and one of its contexts name the parent, in the same way everywhere. */
    uint64_t digest = digest_number(digest_peer(MEETING_IN_PARENT, comm_peer(parent, 0)), comm_context_at(parent, 0));
    return construct_in_group(group, digest_number(digest, (uint64_t)tag), parent->object.errhandler, &spec, newcomm);
}

static int create_from_group(MPI_Group group_handle, const char *stringtag, MPI_Info info, MPI_Errhandler errhandler,
                             MPI_Comm *newcomm)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Comm_create_from_group", .knows_group = true};
    struct errhandler *handler;
    struct group *group;

    TRY(meeting_find_errhandler(errhandler, &handler));
    specify_output_and_info(&spec, newcomm, "newcomm", info);

    int error = group_find(group_handle, "group", &group);
    if (error == MPI_SUCCESS)
        error = meeting_check_stringtag(stringtag);
    if (error == MPI_SUCCESS)
        error = construct_in_group(group, digest_string(MEETING_OF_GROUP, stringtag), handler, &spec, newcomm);
    return meeting_report(handler, error);
}

#include "api/construct/split.inc"
