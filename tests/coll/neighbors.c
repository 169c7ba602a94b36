/* The neighbourhood collectives, on grids with edges and with short periods, and on a graph with repeated edges. */
#include "tests/coll/forms.h"

enum { DEGREE = 6, ABSENT = -1 };

/* What each receive slot should get: from which rank, and from which of its send slots. */
struct neighborhood {
    MPI_Comm comm;
    int degree, sources[DEGREE], slots[DEGREE];
};

static int value_of(int rank, int slot, int index)
{
    return (rank * DEGREE + slot) * 100000 + index;
}

static void check_and_clear(const struct neighborhood *around, int received[], int count, bool is_gather,
                            const int starts[])
{
    for (int slot = 0; slot < around->degree; slot++) {
        for (int index = 0; index < count; index++) {
            int source = around->sources[slot], *value = &received[(starts ? starts[slot] : slot * count) + index];

            CHECK_EQUAL(*value, source < 0 ? ABSENT : value_of(source, is_gather ? 0 : around->slots[slot], index));
            *value = ABSENT;
        }
    }
}

static void check_neighborhood(const struct neighborhood *around, enum form form, int count)
{
    int *sent = allocate((size_t)count * DEGREE * sizeof *sent),
        *received = allocate((size_t)count * DEGREE * sizeof *sent);
    int counts[DEGREE], forwards[DEGREE], backwards[DEGREE];
    MPI_Count large_counts[DEGREE];
    MPI_Aint send_offsets[DEGREE], receive_offsets[DEGREE];
    MPI_Datatype types[DEGREE];
    MPI_Comm comm = around->comm;

    for (int slot = 0; slot < DEGREE; slot++) {
        large_counts[slot] = counts[slot] = count;
        forwards[slot] = slot * count;
        backwards[slot] = (DEGREE - 1 - slot) * count;
        send_offsets[slot] = forwards[slot] * (MPI_Aint)sizeof *sent;
        receive_offsets[slot] = backwards[slot] * (MPI_Aint)sizeof *sent;
        types[slot] = MPI_INT;
        for (int index = 0; index < count; index++) {
            sent[slot * count + index] = value_of(rank_in(comm), slot, index);
            received[slot * count + index] = ABSENT;
        }
    }
    IN_FORM(form, Neighbor_allgather, Ineighbor_allgather, , sent, count, MPI_INT, received, count, MPI_INT, comm);
    check_and_clear(around, received, count, true, NULL);
    IN_FORM(form, Neighbor_allgatherv, Ineighbor_allgatherv, , sent, count, MPI_INT, received, counts, backwards,
            MPI_INT, comm);
    check_and_clear(around, received, count, true, backwards);
    IN_FORM(form, Neighbor_alltoall, Ineighbor_alltoall, _c, sent, count, MPI_INT, received, count, MPI_INT, comm);
    check_and_clear(around, received, count, false, NULL);
    IN_FORM(form, Neighbor_alltoallv, Ineighbor_alltoallv, , sent, counts, forwards, MPI_INT, received, counts,
            backwards, MPI_INT, comm);
    check_and_clear(around, received, count, false, backwards);
    IN_FORM(form, Neighbor_alltoallw, Ineighbor_alltoallw, _c, sent, large_counts, send_offsets, types, received,
            large_counts, receive_offsets, types, comm);
    check_and_clear(around, received, count, false, backwards);
    free(sent);
    free(received);
}

static void check_and_free(struct neighborhood *around)
{
    for (enum form form = BLOCKING; form < FORMS; form++) {
        check_neighborhood(around, form, 1);
        check_neighborhood(around, form, 17000);
    }
    MPI_Comm_free(&around->comm);
}

static void check_grid(int is_periodic)
{
    struct neighborhood around = {.degree = DEGREE, .slots = {1, 0, 3, 2, 5, 4}};
    int extents[3] = {0};

    MPI_Dims_create(size_of(MPI_COMM_WORLD), 3, extents);
    MPI_Cart_create(MPI_COMM_WORLD, 3, extents, (int[]){is_periodic, 1, is_periodic}, 0, &around.comm);
    for (int slot = 0; slot < DEGREE; slot += 2)
        MPI_Cart_shift(around.comm, slot / 2, 1, &around.sources[slot], &around.sources[slot + 1]);
    check_and_free(&around);
}

static void check_graph(void)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    struct neighborhood around = {.degree = 3, .sources = {previous, rank, previous}, .slots = {0, 1, 2}};

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, around.sources, (int[]){1, 1, 1}, 3, (int[]){next, rank, next},
                                   (int[]){1, 1, 1}, MPI_INFO_NULL, 0, &around.comm);
    check_and_free(&around);
}

/* The first rank has no source and the last no destination, so they need no buffer for one, whatever the count. */
static void check_chain(void)
{
    int rank = rank_in(MPI_COMM_WORLD), indegree = rank > 0, outdegree = rank < size_of(MPI_COMM_WORLD) - 1;
    int gathered = ABSENT, exchanged = ABSENT, *sent = outdegree ? &rank : NULL;
    MPI_Comm comm;

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, indegree, (int[]){rank - 1}, (int[]){1}, outdegree,
                                   (int[]){rank + 1}, (int[]){1}, MPI_INFO_NULL, 0, &comm);
    MPI_Neighbor_allgather(sent, 1, MPI_INT, indegree ? &gathered : NULL, 1, MPI_INT, comm);
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, indegree ? &exchanged : NULL, 1, MPI_INT, comm);
    CHECK_EQUAL(gathered, indegree ? rank - 1 : ABSENT);
    CHECK_EQUAL(exchanged, gathered);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    check_grid(0);
    check_grid(1);
    check_graph();
    check_chain();
    MPI_Finalize();
    return 0;
}
