/* Graph and distributed graph topologies, with loops, parallel edges and processes that have no edges. */
#include "tests/comm/common.h"

enum { EDGES = 40 };

static int rank, size;

static void check_graph(void)
{
    static const int indx[] = {3, 5, 5}, edges[] = {1, 0, 1, 0, 0};
    int nodes, count, got_indx[3], got_edges[5];
    MPI_Comm graph;

    MPI_Graph_create(MPI_COMM_WORLD, 0, NULL, NULL, false, &graph);
    CHECK(graph == MPI_COMM_NULL);
    MPI_Graph_map(MPI_COMM_WORLD, 3, indx, edges, &count);
    CHECK_EQUAL(count, rank < 3 ? rank : MPI_UNDEFINED);
    MPI_Graph_create(MPI_COMM_WORLD, 3, indx, edges, true, &graph);
    CHECK((graph == MPI_COMM_NULL) == (rank >= 3));
    if (rank >= 3)
        return;
    MPI_Graphdims_get(graph, &nodes, &count);
    CHECK(nodes == 3 && count == 5);
    MPI_Graph_get(graph, 3, 5, got_indx, got_edges);
    CHECK(memcmp(got_indx, indx, sizeof indx) == 0 && memcmp(got_edges, edges, sizeof edges) == 0);
    MPI_Graph_neighbors_count(graph, 2, &count);
    CHECK_EQUAL(count, 0);
    got_edges[1] = -1;
    MPI_Graph_neighbors(graph, 1, 1, got_edges);
    CHECK(got_edges[0] == 0 && got_edges[1] == -1);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, got_edges, 1, MPI_INT, graph);
    for (int first = rank ? indx[rank - 1] : 0, i = first; i < indx[rank]; i++)
        CHECK_EQUAL(got_edges[i - first], edges[i]);
    expect_and_free(&graph, 3, (int[]){0, 1, 2});
}

/* The weight of an edge is its number. The last rank has none. */
static int from[EDGES], to[EDGES];

struct neighbours {
    int indegree, outdegree, is_weighted;
    int sources[EDGES], source_weights[EDGES], destinations[EDGES], destination_weights[EDGES];
};

static struct neighbours neighbours_in(MPI_Comm graph)
{
    struct neighbours own = {0};

    MPI_Dist_graph_neighbors_count(graph, &own.indegree, &own.outdegree, &own.is_weighted);
    MPI_Dist_graph_neighbors(graph, EDGES, own.sources, own.source_weights, EDGES, own.destinations,
                             own.destination_weights);
    return own;
}

static void check_side(int degree, const int ranks[], const int weights[], const int own_end[], const int other_end[])
{
    bool is_listed[EDGES] = {0};

    for (int i = 0; i < degree; i++) {
        CHECK(weights[i] >= 0 && weights[i] < EDGES && !is_listed[weights[i]] && ranks[i] == other_end[weights[i]]);
        is_listed[weights[i]] = true;
    }
    for (int edge = 0; edge < EDGES; edge++)
        CHECK(is_listed[edge] == (own_end[edge] == rank));
}

/* Every rank but the first gives some edges, which are mostly those of others. */
static MPI_Comm make_distributed(bool is_weighted)
{
    int sources[EDGES], degrees[EDGES], destinations[EDGES], weights[EDGES], count = 0;
    MPI_Comm graph;

    for (int edge = rank - 1; rank > 0 && edge < EDGES; edge += size - 1, count++) {
        sources[count] = from[edge];
        degrees[count] = 1;
        destinations[count] = to[edge];
        weights[count] = edge;
    }
    const int *given = count ? weights : MPI_WEIGHTS_EMPTY;
    MPI_Dist_graph_create(MPI_COMM_WORLD, count, sources, degrees, destinations, is_weighted ? given : MPI_UNWEIGHTED,
                          MPI_INFO_NULL, true, &graph);
    return graph;
}

static void check_distributed(void)
{
    MPI_Comm graph = make_distributed(true);
    struct neighbours own = neighbours_in(graph), again;
    int received[EDGES];

    CHECK(own.is_weighted);
    check_side(own.indegree, own.sources, own.source_weights, to, from);
    check_side(own.outdegree, own.destinations, own.destination_weights, from, to);
    MPI_Neighbor_alltoall(own.destination_weights, 1, MPI_INT, received, 1, MPI_INT, graph);
    CHECK(memcmp(received, own.source_weights, (size_t)own.indegree * sizeof(int)) == 0);
    MPI_Comm_free(&graph);

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, own.indegree, own.sources, own.source_weights, own.outdegree,
                                   own.destinations, own.destination_weights, MPI_INFO_NULL, false, &graph);
    again = neighbours_in(graph);
    CHECK(memcmp(&own, &again, sizeof own) == 0);
    MPI_Comm_free(&graph);

    graph = make_distributed(false);
    again = neighbours_in(graph);
    CHECK(!again.is_weighted && again.indegree == own.indegree && again.outdegree == own.outdegree);
    CHECK(memcmp(again.sources, own.sources, sizeof own.sources) == 0 && again.source_weights[0] == 0);
    MPI_Comm_free(&graph);
}

int main(void)
{
    uint64_t seed = 3;

    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    CHECK(size > 3);
    for (int edge = 0; edge < EDGES; edge++) {
        from[edge] = (int)random_below(&seed, (uint64_t)size - 1);
        to[edge] = (int)random_below(&seed, (uint64_t)size - 1);
    }
    check_graph();
    check_distributed();
    return MPI_Finalize();
}
