/* Distributed graph topologies, in which a process knows only its own edges. Ranks keep their numbers whatever
 * `reorder` says. */
#include "lib/coll/coll.h"
#include "lib/comm/topology.h"
#include "lib/construct/introduce.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

/* Some of the user's edges, by one of their ends. */
struct edge_list {
    int count;
    const int *ranks, *weights;
    const char *ranks_argument, *weights_argument;
};

#define EDGES(count, ranks, weights) ((struct edge_list){count, ranks, weights, #ranks, #weights})

static bool is_array(const int *weights)
{
    return weights && weights != MPI_UNWEIGHTED && weights != MPI_WEIGHTS_EMPTY;
}

static int check_edges(const struct comm *comm, const struct edge_list *edges, bool is_weighted)
{
    TRY(check_entries(edges->count, edges->ranks, edges->ranks_argument));
    if (is_weighted && edges->count > 0 && !is_array(edges->weights))
        return ERROR(MPI_ERR_ARG, "%s is %s, but %d edges need a weight", edges->weights_argument,
                     !edges->weights                    ? "NULL"
                     : edges->weights == MPI_UNWEIGHTED ? "MPI_UNWEIGHTED while the other weights are not"
                                                        : "MPI_WEIGHTS_EMPTY",
                     edges->count);
    for (int i = 0; i < edges->count; i++) {
        TRY(check_member_at(comm->group, edges->ranks, i, edges->ranks_argument));
        if (is_weighted && edges->weights[i] < 0)
            return ERROR(MPI_ERR_ARG, "%s[%d] is %d, but must not be negative", edges->weights_argument, i,
                         edges->weights[i]);
    }
    return MPI_SUCCESS;
}

/* Returns NULL without memory. */
static struct topology *new_graph(int indegree, int outdegree, bool is_weighted)
{
    size_t edges = (size_t)indegree + (size_t)outdegree;
    struct topology *topology = topology_new(MPI_DIST_GRAPH, is_weighted ? 2 * edges : edges);

    if (!topology)
        return NULL;
    topology->indegree = indegree;
    topology->outdegree = outdegree;
    topology->sources = topology->storage;
    topology->destinations = topology->sources + indegree;
    topology->distributed.is_weighted = is_weighted;
    if (is_weighted) {
        topology->distributed.source_weights = topology->sources + edges;
        topology->distributed.destination_weights = topology->destinations + edges;
    }
    return topology;
}

static int specify_adjacent(const struct comm *parent, const struct edge_list *in, const struct edge_list *out,
                            struct comm_spec *spec)
{
    /* The weights of a side without edges count only if there are no edges at all. */
    bool is_weighted =
        in->count == 0 && out->count == 0
            ? in->weights != MPI_UNWEIGHTED && out->weights != MPI_UNWEIGHTED
            : (in->count > 0 && in->weights != MPI_UNWEIGHTED) || (out->count > 0 && out->weights != MPI_UNWEIGHTED);

    TRY(check_not_negative(in->count, "indegree"));
    TRY(check_not_negative(out->count, "outdegree"));
    TRY(check_edges(parent, in, is_weighted));
    TRY(check_edges(parent, out, is_weighted));
    spec->topology = new_graph(in->count, out->count, is_weighted);
    if (!spec->topology)
        return ERROR_NO_MEMORY();
    copy_ints(spec->topology->sources, in->ranks, in->count);
    copy_ints(spec->topology->destinations, out->ranks, out->count);
    if (is_weighted) {
        copy_ints(spec->topology->distributed.source_weights, in->weights, in->count);
        copy_ints(spec->topology->distributed.destination_weights, out->weights, out->count);
    }
    return MPI_SUCCESS;
}

static int create_adjacent(struct comm *parent, const struct edge_list *in, const struct edge_list *out, MPI_Info info,
                           MPI_Comm *comm_dist_graph)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Dist_graph_create_adjacent", .knows_group = true};

    specify_output_and_info(&spec, comm_dist_graph, "comm_dist_graph", info);
    if (spec.error == MPI_SUCCESS)
        spec.error = specify_adjacent(parent, in, out, &spec);
    return construct_for_user(parent, &spec, comm_dist_graph);
}

/* The edges that one process passes to MPI_Dist_graph_create, which may be anyone's. */
struct given_edges {
    int source_count;
    const int *sources, *degrees;
    struct edge_list targets;
};

/* What each end of an edge is told about it. */
struct edge_end {
    int neighbour, weight, is_outgoing;
};

/* One direction of the all-to-all exchange of those. */
struct shipment {
    MPI_Count *sizes; /* in bytes, by rank */
    MPI_Aint *offsets;
    struct edge_end *ends;
    size_t count;
};

static int check_given(const struct comm *comm, struct given_edges *given)
{
    TRY(check_array(given->source_count, "n", given->sources, "sources"));
    TRY(check_entries(given->source_count, given->degrees, "degrees"));
    for (int i = 0; i < given->source_count; i++) {
        TRY(check_member_at(comm->group, given->sources, i, "sources"));
        if (given->degrees[i] < 0 || given->degrees[i] > INT_MAX - given->targets.count)
            return ERROR(MPI_ERR_ARG,
                         "degrees[%d] is %d, but degrees must not be negative and their sum must fit an int", i,
                         given->degrees[i]);
        given->targets.count += given->degrees[i];
    }
    return check_edges(comm, &given->targets, given->targets.weights != MPI_UNWEIGHTED);
}

/* Works out the offsets from the sizes, and makes room for the ends. */
static int lay_out(struct shipment *shipment, int ranks)
{
    MPI_Aint total = 0;

    for (int rank = 0; rank < ranks; rank++) {
        shipment->offsets[rank] = total;
        total += shipment->sizes[rank];
    }
    shipment->count = (size_t)total / sizeof *shipment->ends;
    shipment->ends = calloc(shipment->count + 1, sizeof *shipment->ends);
    return shipment->ends ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

static void free_shipment(const struct shipment *shipment)
{
    free(shipment->sizes);
    free(shipment->offsets);
    free(shipment->ends);
}

/* Only counts, until the shipment is laid out. */
static void add_end(struct shipment *shipment, int rank, struct edge_end end)
{
    if (shipment->ends)
        shipment->ends[(size_t)(shipment->offsets[rank] + shipment->sizes[rank]) / sizeof end] = end;
    shipment->sizes[rank] += (MPI_Count)sizeof end;
}

static void add_edges(struct shipment *shipment, const struct given_edges *given)
{
    const struct edge_list *targets = &given->targets;

    for (int i = 0, edge = 0; i < given->source_count; i++) {
        for (int last = edge + given->degrees[i]; edge < last; edge++) {
            int weight = is_array(targets->weights) ? targets->weights[edge] : 0;

            add_end(shipment, given->sources[i], (struct edge_end){targets->ranks[edge], weight, true});
            add_end(shipment, targets->ranks[edge], (struct edge_end){given->sources[i], weight, false});
        }
    }
}

static int pack_ends(const struct given_edges *given, int ranks, struct shipment *sent)
{
    add_edges(sent, given);
    TRY(lay_out(sent, ranks));
    memset(sent->sizes, 0, (size_t)ranks * sizeof *sent->sizes);
    add_edges(sent, given);
    return MPI_SUCCESS;
}

/* Before each exchange a rank says whether it has the memory, since the others would wait for it. */
static int exchange_ends(struct comm *comm, int error, const struct shipment *sent, struct shipment *received)
{
    TRY(share_error(comm, error));
    assert(received->sizes && received->offsets);
    error = coll_alltoall(comm, sent->sizes, received->sizes, sizeof *sent->sizes);
    TRY(share_error(comm, error != MPI_SUCCESS ? error : lay_out(received, comm->size)));
    return coll_alltoallv(comm, sent->ends, sent->sizes, sent->offsets, received->ends, received->sizes,
                          received->offsets);
}

/* Both ends list parallel edges in the same order, since both get them by the rank and position that gave them. */
static int adopt_ends(const struct shipment *received, bool is_weighted, struct topology **result)
{
    size_t outdegree = 0;
    int in = 0, out = 0;

    for (size_t i = 0; i < received->count; i++)
        outdegree += (size_t)received->ends[i].is_outgoing;
    if (outdegree > INT_MAX || received->count - outdegree > INT_MAX)
        return ERROR(MPI_ERR_ARG, "this process has %zu edges, and its degrees must fit an int", received->count);

    struct topology *topology = *result = new_graph((int)(received->count - outdegree), (int)outdegree, is_weighted);
    if (!topology)
        return ERROR_NO_MEMORY();
    for (size_t i = 0; i < received->count; i++) {
        const struct edge_end *end = &received->ends[i];
        int *ranks = end->is_outgoing ? topology->destinations : topology->sources;
        int *weights =
            end->is_outgoing ? topology->distributed.destination_weights : topology->distributed.source_weights;
        int index = end->is_outgoing ? out++ : in++;

        ranks[index] = end->neighbour;
        if (is_weighted)
            weights[index] = end->weight;
    }
    return MPI_SUCCESS;
}

static int distribute(struct comm *comm, const struct given_edges *given)
{
    size_t ranks = (size_t)comm->size;
    struct shipment sent = {.sizes = calloc(ranks, sizeof(MPI_Count)), .offsets = calloc(ranks, sizeof(MPI_Aint))};
    struct shipment received = {.sizes = calloc(ranks, sizeof(MPI_Count)), .offsets = calloc(ranks, sizeof(MPI_Aint))};
    bool has_room = sent.sizes && sent.offsets && received.sizes && received.offsets;
    int error =
        exchange_ends(comm, has_room ? pack_ends(given, comm->size, &sent) : ERROR_NO_MEMORY(), &sent, &received);

    if (error == MPI_SUCCESS)
        error = adopt_ends(&received, given->targets.weights != MPI_UNWEIGHTED, &comm->topology);
    free_shipment(&sent);
    free_shipment(&received);
    return error;
}

static int create(struct comm *parent, struct given_edges *given, MPI_Info info, MPI_Comm *comm_dist_graph)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Dist_graph_create"};
    struct construction construction;

    specify_output_and_info(&spec, comm_dist_graph, "comm_dist_graph", info);
    if (spec.error == MPI_SUCCESS)
        spec.error = check_given(parent, given);
    spec.shared_arguments = "whether weights is MPI_UNWEIGHTED";
    spec.fingerprint = given->targets.count == 0 ? 0 : 1 + (given->targets.weights == MPI_UNWEIGHTED);
    TRY(construction_begin(&construction, parent, &spec));

    int error = construction_exchange(&construction);
    if (error == MPI_SUCCESS)
        error = share_error(parent, construction_select(&construction));
    if (error == MPI_SUCCESS)
        error = distribute(construction.comm, given);
    return construction_give(&construction, error, comm_dist_graph);
}

static int hand_out_weights(const int *weights, int count, int result[], const char *argument)
{
    if (!weights || result == MPI_UNWEIGHTED || count == 0)
        return MPI_SUCCESS;
    if (!is_array(result))
        return ERROR(MPI_ERR_ARG, "%s is %s, but there are %d weights", argument, result ? "MPI_WEIGHTS_EMPTY" : "NULL",
                     count);
    copy_ints(result, weights, count);
    return MPI_SUCCESS;
}

static int get_neighbours(const struct topology *graph, int maxindegree, int sources[], int *sourceweights,
                          int maxoutdegree, int destinations[], int *destweights)
{
    TRY(hand_out_ints(graph->sources, graph->indegree, maxindegree, "maxindegree", sources, "sources"));
    TRY(hand_out_ints(graph->destinations, graph->outdegree, maxoutdegree, "maxoutdegree", destinations,
                      "destinations"));
    TRY(hand_out_weights(graph->distributed.source_weights, MIN(graph->indegree, maxindegree), sourceweights,
                         "sourceweights"));
    return hand_out_weights(graph->distributed.destination_weights, MIN(graph->outdegree, maxoutdegree), destweights,
                            "destweights");
}

#include "api/construct/distributed_graph.inc"
