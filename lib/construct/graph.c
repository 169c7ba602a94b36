/* Graph topologies, in which every process knows the whole graph. Ranks keep their numbers whatever `reorder` says. */
#include "lib/comm/digest.h"
#include "lib/comm/topology.h"
#include "lib/construct/construct.h"
#include "lib/core/call.h"

static int check_graph(const struct comm *comm, int nnodes, const int indx[], const int edges[], int *edge_count)
{
    TRY(check_array(nnodes, "nnodes", indx, "indx"));
    if (nnodes > comm->size)
        return ERROR(MPI_ERR_ARG, "nnodes is %d, but the communicator has %d ranks", nnodes, comm->size);
    *edge_count = 0;
    for (int node = 0; node < nnodes; node++) {
        if (indx[node] < *edge_count)
            return ERROR(MPI_ERR_ARG, "indx[%d] is %d, but as a running total of edges it must be at least %d", node,
                         indx[node], *edge_count);
        *edge_count = indx[node];
    }
    TRY(check_entries(*edge_count, edges, "edges"));
    for (int edge = 0; edge < *edge_count; edge++)
        if (edges[edge] < 0 || edges[edge] >= nnodes)
            return ERROR(MPI_ERR_ARG, "edges[%d] is %d, but the graph has %d nodes", edge, edges[edge], nnodes);
    return MPI_SUCCESS;
}

static int *neighbours_of(const struct topology *topology, int node, int *count)
{
    *count = topology->graph.starts[node + 1] - topology->graph.starts[node];
    return &topology->graph.edges[topology->graph.starts[node]];
}

static int specify_graph(const struct comm *parent, int nnodes, const int indx[], const int edges[],
                         struct comm_spec *spec)
{
    int edge_count;

    TRY(check_graph(parent, nnodes, indx, edges, &edge_count));
    size_t storage = (size_t)nnodes + 1 + (size_t)edge_count;
    struct topology *topology = spec->topology = topology_new(MPI_GRAPH, storage);

    if (!topology)
        return ERROR_NO_MEMORY();
    topology->graph.starts = topology->storage;
    topology->graph.edges = topology->storage + nnodes + 1;
    copy_ints(topology->graph.starts + 1, indx, nnodes);
    copy_ints(topology->graph.edges, edges, edge_count);
    spec->fingerprint = fingerprint_of(topology->storage, storage);
    if (parent->rank < nnodes) {
        topology->sources = topology->destinations = neighbours_of(topology, parent->rank, &topology->indegree);
        topology->outdegree = topology->indegree;
    }
    return specify_first_ranks(spec, parent, nnodes);
}

static int create(struct comm *parent, int nnodes, const int indx[], const int edges[], MPI_Comm *comm_graph)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Graph_create",
                             .knows_group = true,
                             .shared_arguments = "nnodes, indx or edges"};

    spec.error = clear_output(comm_graph, "comm_graph");
    if (spec.error == MPI_SUCCESS)
        spec.error = specify_graph(parent, nnodes, indx, edges, &spec);
    return construct_for_user(parent, &spec, comm_graph);
}

static int map(const struct comm *comm, int nnodes, const int indx[], const int edges[], int *newrank)
{
    int edge_count;

    TRY(check_graph(comm, nnodes, indx, edges, &edge_count));
    *newrank = comm->rank < nnodes ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int get_graph(const struct comm *comm, int maxindex, int maxedges, int indx[], int edges[])
{
    const int *starts = comm->topology->graph.starts;

    TRY(hand_out_ints(starts + 1, comm->size, maxindex, "maxindex", indx, "indx"));
    return hand_out_ints(comm->topology->graph.edges, starts[comm->size], maxedges, "maxedges", edges, "edges");
}

static int count_neighbours(const struct comm *comm, int rank, int *count)
{
    TRY(check_member(comm->group, rank, "rank"));
    neighbours_of(comm->topology, rank, count);
    return MPI_SUCCESS;
}

static int get_neighbours(const struct comm *comm, int rank, int capacity, int result[])
{
    int count;

    TRY(check_member(comm->group, rank, "rank"));
    const int *neighbours = neighbours_of(comm->topology, rank, &count);
    return hand_out_ints(neighbours, count, capacity, "maxneighbors", result, "neighbors");
}

#include "api/construct/graph.inc"
