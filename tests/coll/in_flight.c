/* Many collectives at once on one communicator, persistent ones in any order, and objects freed while in use. */
#include "tests/harness/check.h"

enum { MANY = 200, LONG = 20000 };

static int rank, size;

static int sum_of(int term)
{
    return size * term + size * (size - 1) / 2;
}

static void check_many(void)
{
    static int values[MANY];
    MPI_Request requests[MANY];

    for (int index = 0; index < MANY; index++) {
        values[index] = rank + index;
        if (index % 2)
            MPI_Ibcast(&values[index], 1, MPI_INT, index % size, MPI_COMM_WORLD, &requests[index]);
        else
            MPI_Iallreduce(MPI_IN_PLACE, &values[index], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[index]);
        if (index % 50 == 0)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    for (int step = 0; step < MANY; step++) {
        int index = rank % 2 ? step : MANY - 1 - step;

        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
        CHECK_EQUAL(values[index], index % 2 ? index % size + index : sum_of(index));
    }
}

static void check_persistent(void)
{
    enum { REQUESTS = 3 };
    static int inputs[REQUESTS][LONG], results[REQUESTS][LONG];
    const int counts[REQUESTS] = {1, 1, LONG};
    MPI_Request requests[REQUESTS];

    for (int which = 0; which < REQUESTS; which++)
        MPI_Allreduce_init(inputs[which], results[which], counts[which], MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                           MPI_INFO_NULL, &requests[which]);
    for (int round = 0; round < 10; round++) {
        for (int step = 0; step < REQUESTS; step++) {
            int which = (step + rank + round) % REQUESTS;

            for (int index = 0; index < counts[which]; index++)
                inputs[which][index] = rank + round * 7 + which + index;
            MPI_Start(&requests[which]);
        }
        MPI_Waitall(REQUESTS, requests, MPI_STATUSES_IGNORE);
        for (int which = 0; which < REQUESTS; which++)
            for (int index = 0; index < counts[which]; index++)
                CHECK_EQUAL(results[which][index], sum_of(round * 7 + which + index));
    }
    for (int which = 0; which < REQUESTS; which++)
        MPI_Request_free(&requests[which]);
}

/* Asks about its datatype, which the program has freed by now. */
static void add_strided(void *in, void *inout, int *count,
                        MPI_Datatype *type) /* NOLINT(readability-non-const-parameter) */
{
    MPI_Aint lower_bound, extent;

    MPI_Type_get_extent(*type, &lower_bound, &extent);
    for (MPI_Aint index = 0, stride = extent / (MPI_Aint)sizeof(int); index < *count; index++)
        ((int *)inout)[index * stride] += ((const int *)in)[index * stride];
}

static void check_freed_in_use(void)
{
    static int values[LONG][2];
    MPI_Datatype type;
    MPI_Request request;
    MPI_Comm comm;
    MPI_Op op;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_create_resized(MPI_INT, 0, sizeof *values, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_strided, 1, &op);
    MPI_Allreduce_init(MPI_IN_PLACE, values, LONG, type, op, comm, MPI_INFO_NULL, &request);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
    MPI_Comm_free(&comm);
    for (int index = 0; index < LONG; index++)
        values[index][0] = values[index][1] = rank + index;
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    for (int index = 0; index < LONG; index++)
        CHECK(values[index][0] == sum_of(index) && values[index][1] == rank + index);
}

/* One rank starts the nonblocking collective before the blocking one, and the others after it. */
static void check_interleaved(void)
{
    for (int early = 0; early < size; early++) {
        int first = rank, second = rank + 1;
        MPI_Request request;

        if (rank == early)
            MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        MPI_Allreduce(MPI_IN_PLACE, &second, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (rank != early)
            MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(first == sum_of(0) && second == sum_of(1));
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    check_many();
    check_persistent();
    check_interleaved();
    check_freed_in_use();
    MPI_Finalize();
    return 0;
}
