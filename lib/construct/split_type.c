/* MPI_Comm_split_type: splitting by node, by a part of the node's hardware, or by process set. */
#include "lib/coll/coll.h"
#include "lib/construct/construct.h"
#include "lib/core/session.h"
#include "support/hardware.h"
#include "support/message.h"

#include <stdlib.h>
#include <string.h>

#define RESOURCE_KEY "mpi_hw_resource_type"

/* For each level, the object that holds this process, or MPI_UNDEFINED if it is not bound within one. */
struct position {
    int holders[HARDWARE_LEVELS];
};

static struct position find_place(const struct comm *comm)
{
    static bool has_warned;
    const char *problem;
    struct hardware *hardware = hardware_open(&problem);
    struct position place = {{[HARDWARE_MACHINE] = 0}};

    for (enum hardware_level level = HARDWARE_MACHINE + 1; level < HARDWARE_LEVELS; level++) {
        int holder = hardware ? hardware_holder(hardware, level) : -1;

        place.holders[level] = holder >= 0 ? holder : MPI_UNDEFINED;
    }
    if (hardware) {
        hardware_close(hardware);
    } else if (comm->rank == 0 && !has_warned) {
        message_print("MPI_Comm_split_type gives MPI_COMM_NULL for the parts of a node: %s", problem);
        has_warned = true;
    }
    return place;
}

/* A name that is not known leaves the process out, as the standard asks. */
static void specify_resource(const struct comm *parent, const char *name, struct comm_spec *spec)
{
    enum hardware_level level = HARDWARE_MACHINE;

    if (!name || (strcmp(name, "mpi_shared_memory") != 0 && !hardware_level_find(name, &level)))
        return;
    int holder = level == HARDWARE_MACHINE ? 0 : find_place(parent).holders[level];
    if (holder != MPI_UNDEFINED)
        spec->color = holder * HARDWARE_LEVELS + (int)level;
}

static int specify_process_set(const struct comm *parent, const char *name, struct comm_spec *spec)
{
    enum process_set set;

    if (info_get(spec->hints, RESOURCE_KEY))
        return ERROR(MPI_ERR_INFO, "info has both mpi_pset_name and " RESOURCE_KEY ", but may have only one");
    spec->splits_nodes = false;
    if (!parent->session || !process_set_lookup(name, &set))
        return MPI_SUCCESS;
    if (set == SET_WORLD)
        spec->color = (int)(own_job->id % INT32_MAX);
    else if (!comm_is_inter(parent))
        spec->color = parent->rank;
    return MPI_SUCCESS;
}

static int specify_split(const struct comm *parent, int split_type, struct comm_spec *spec)
{
    const char *set_name = info_get(spec->hints, "mpi_pset_name");

    spec->fingerprint = split_type == MPI_UNDEFINED ? 0 : (uint32_t)split_type;
    spec->splits_nodes = split_type != MPI_COMM_TYPE_HW_UNGUIDED;
    switch (split_type) {
    case MPI_UNDEFINED:
        return MPI_SUCCESS;
    case MPI_COMM_TYPE_SHARED:
    case MPI_COMM_TYPE_HW_UNGUIDED:
        spec->color = 0;
        return MPI_SUCCESS;
    case MPI_COMM_TYPE_RESOURCE_GUIDED:
    case MPI_COMM_TYPE_HW_GUIDED:
        if (set_name && split_type == MPI_COMM_TYPE_RESOURCE_GUIDED)
            return specify_process_set(parent, set_name, spec);
        specify_resource(parent, info_get(spec->hints, RESOURCE_KEY), spec);
        return MPI_SUCCESS;
    default:
        return ERROR(MPI_ERR_ARG, "split_type is %d, which is neither an MPI_COMM_TYPE_ constant nor MPI_UNDEFINED",
                     split_type);
    }
}

static bool is_on_this_node(const struct group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        if (!peer_is_local(group_peer(group, rank)))
            return false;
    return true;
}

static enum hardware_level first_difference(const struct position places[], size_t count)
{
    enum hardware_level level = HARDWARE_MACHINE;

    for (; level < HARDWARE_LEVELS; level++)
        for (size_t i = 1; i < count; i++)
            if (places[i].holders[level] != places[0].holders[level])
                return level;
    return level;
}

/* Finds the highest level that divides the processes, or HARDWARE_LEVELS, and this process's color there. */
static int find_dividing_level(struct comm *comm, enum hardware_level *level, int *color)
{
    size_t count = ranks_in_both_groups(comm);

    *level = HARDWARE_MACHINE;
    *color = 0;
    if (!is_on_this_node(comm->group) || !is_on_this_node(comm->remote))
        return MPI_SUCCESS;

    struct position own = find_place(comm), *places = malloc(count * sizeof own);
    if (!places)
        coll_out_of_memory(call_name(current_call));
    int error = gather_from_both_groups(comm, &own, places, sizeof own);
    if (error == MPI_SUCCESS) {
        *level = first_difference(places, count);
        *color = *level < HARDWARE_LEVELS ? own.holders[*level] : MPI_UNDEFINED;
    }
    free(places);
    return error;
}

/* Says which level was chosen, in the new communicator's hints and in the user's own object. */
static int report_level(struct comm *comm, enum hardware_level level, MPI_Info info_handle)
{
    const char *name = level == HARDWARE_MACHINE ? "mpi_shared_memory" : hardware_level_name(level);
    struct info *info = object_find(info_handle, OBJECT_INFO);

    TRY(info_set(&comm->hints, RESOURCE_KEY, name));
    return info ? info_set(&info, RESOURCE_KEY, name) : MPI_SUCCESS;
}

/* `willing` has the processes that did not pass MPI_UNDEFINED, in the order of their keys. */
static int divide_willing(struct comm *willing, MPI_Info info, MPI_Comm *newcomm)
{
    struct comm_spec spec = {.origin = willing->origin, .splits_nodes = true, .hints = willing->hints};
    enum hardware_level level;
    struct comm *comm;

    TRY(find_dividing_level(willing, &level, &spec.color));
    TRY(construct(willing, &spec, &comm));
    int error = comm ? report_level(comm, level, info) : MPI_SUCCESS;
    if (error == MPI_SUCCESS)
        comm_give(comm, newcomm);
    else
        comm_release(comm);
    return error;
}

static int split_unguided(struct comm *parent, const struct comm_spec *spec, MPI_Info info, MPI_Comm *newcomm)
{
    struct construction construction;
    struct comm *willing;

    TRY(construction_begin(&construction, parent, spec));
    int error = construction_exchange(&construction);
    /* The others go on to a second round among the willing, where this rank could not tell them. */
    if (error == MPI_SUCCESS && construction_select(&construction) != MPI_SUCCESS)
        coll_out_of_memory(call_name(current_call));
    TRY(construction_end(&construction, error, &willing));
    if (!willing) /* no process of the remote group is */
        return MPI_SUCCESS;
    error = divide_willing(willing, info, newcomm);
    comm_release(willing);
    return error;
}

static int split(struct comm *parent, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    struct comm_spec spec = {
        .origin = "a communicator from MPI_Comm_split_type",
        .color = MPI_UNDEFINED,
        .key = key,
        .shared_arguments = "split_type",
    };

    specify_output_and_info(&spec, newcomm, "newcomm", info);
    if (spec.error == MPI_SUCCESS)
        spec.error = specify_split(parent, split_type, &spec);
    if (split_type == MPI_COMM_TYPE_HW_UNGUIDED)
        return split_unguided(parent, &spec, info, newcomm);
    return construct_for_user(parent, &spec, newcomm);
}

#include "api/construct/split_type.inc"
