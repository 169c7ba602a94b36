/* What the three kinds of topology have in common. */
#include "lib/comm/topology.h"

#include "lib/comm/check.h"
#include "lib/core/call.h"

#include <stdlib.h>

struct topology *topology_new(int kind, size_t storage)
{
    struct topology *topology = calloc(1, sizeof *topology + storage * sizeof(int));

    if (topology) {
        topology->references = 1;
        topology->kind = kind;
    }
    return topology;
}

struct topology *topology_retain(struct topology *topology)
{
    if (topology)
        topology->references++;
    return topology;
}

void topology_release(struct topology *topology)
{
    if (topology && --topology->references == 0)
        free(topology);
}

static const char *describe_kind(int kind)
{
    return kind == MPI_CART ? "Cartesian" : kind == MPI_GRAPH ? "graph" : "distributed graph";
}

int topology_find(int kind, MPI_Comm handle, const char *argument, struct comm **comm)
{
    TRY(comm_find(handle, argument, comm));
    const struct topology *topology = (*comm)->topology;

    if (!topology)
        return ERROR(MPI_ERR_TOPOLOGY, "%s is %s, which has no %s topology", argument, comm_describe(*comm),
                     describe_kind(kind));
    if (topology->kind != kind)
        return ERROR(MPI_ERR_TOPOLOGY, "%s is %s, which has a %s topology and not a %s one", argument,
                     comm_describe(*comm), describe_kind(topology->kind), describe_kind(kind));
    return MPI_SUCCESS;
}

int hand_out_ints(const int values[], int count, int capacity, const char *capacity_argument, int array[],
                  const char *argument)
{
    TRY(check_not_negative(capacity, capacity_argument));
    TRY(check_entries(MIN(count, capacity), array, argument));
    copy_ints(array, values, MIN(count, capacity));
    return MPI_SUCCESS;
}

#include "api/comm/topology.inc"
