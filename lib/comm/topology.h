/* Process topologies. A topology never changes, so duplicates of a communicator share it. */
#ifndef LIB_COMM_TOPOLOGY_H
#define LIB_COMM_TOPOLOGY_H

#include "lib/comm/comm.h"

struct topology {
    int references;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */

    /* This process's neighbours, in the order of the neighbourhood collectives; a rank may appear more than once. A
     * grid has two for each dimension, the lower one first, with MPI_PROC_NULL beyond an edge. */
    int indegree, outdegree;
    int *sources, *destinations;

    union {
        struct {
            int dimensions;
            int *extents, *periods;
        } grid;
        struct {
            int *starts; /* for each node and one more: where its neighbours begin in `edges` */
            int *edges;
        } graph;
        struct {
            bool is_weighted;
            int *source_weights, *destination_weights;
        } distributed;
    };
    int storage[]; /* what the pointers above point into */
};

static inline bool topology_is_cartesian(const struct topology *topology)
{
    return topology->kind == MPI_CART;
}

/* Returns a topology with one reference and `storage` zeroed ints, or NULL without memory. */
struct topology *topology_new(int kind, size_t storage);

/* These accept NULL. The first returns its argument. */
struct topology *topology_retain(struct topology *topology);
void topology_release(struct topology *topology);

/* Finds a communicator that has a topology of this kind. */
int topology_find(int kind, MPI_Comm handle, const char *argument, struct comm **comm);
#define comm_find_cartesian(...) topology_find(MPI_CART, __VA_ARGS__)
#define comm_find_graph(...) topology_find(MPI_GRAPH, __VA_ARGS__)
#define comm_find_distributed(...) topology_find(MPI_DIST_GRAPH, __VA_ARGS__)

/* Either array may be NULL if the count is zero. */
static inline void copy_ints(int to[], const int from[], int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

/* Fills a user's array with as many of the values as it has room for. Returns an error code. */
int hand_out_ints(const int values[], int count, int capacity, const char *capacity_argument, int array[],
                  const char *argument);

#endif
