/* Only one rank per node crosses the network in a Barrier, Bcast, Reduce or Allreduce. Peers connect on first use, so
 * a rank that is connected to no other node has never talked to one. This program is linked with the internals. */
#include "progress/peer.h"
#include "tests/coll/forms.h"

static bool has_crossed(void)
{
    for (uint32_t rank = 0; rank < own_job->size; rank++)
        if (!peer_is_local(&own_job->peers[rank]) && own_job->peers[rank].transport)
            return true;
    return false;
}

static int first_local_rank(void)
{
    int rank = 0;

    while (!peer_is_local(&own_job->peers[rank]))
        rank++;
    return rank;
}

static void run_collectives(enum form form, int count, int root)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int *input = allocate((size_t)count * sizeof *input), *result = allocate((size_t)count * sizeof *result);

    for (int index = 0; index < count; index++)
        input[index] = index + rank;
    MPI_Barrier(MPI_COMM_WORLD);
    IN_FORM(form, Reduce, Ireduce, , input, result, count, MPI_INT, MPI_MAX, root, MPI_COMM_WORLD);
    IN_FORM(form, Bcast, Ibcast, , result, count, MPI_INT, root, MPI_COMM_WORLD);
    for (int index = 0; index < count; index++)
        CHECK_EQUAL(result[index], index + size - 1);
    IN_FORM(form, Allreduce, Iallreduce, , input, result, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int index = 0; index < count; index++)
        CHECK_EQUAL(result[index], index * size + size * (size - 1) / 2);
    free(input);
    free(result);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = rank_in(MPI_COMM_WORLD), last = size_of(MPI_COMM_WORLD) - 1;
    bool is_first = rank == first_local_rank();

    for (enum form form = BLOCKING; form < FORMS; form++) {
        run_collectives(form, 3, 0);
        run_collectives(form, 300001, 0);
    }
    CHECK_EQUAL(has_crossed(), is_first);

    /* A root leads its node, whichever rank it is. */
    run_collectives(BLOCKING, 3, last);
    run_collectives(NONBLOCKING, 300001, last);
    CHECK_EQUAL(has_crossed(), is_first || rank == last);
    MPI_Finalize();
    return 0;
}
