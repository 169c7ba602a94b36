/* Collective calls on which the last of 3 ranks disagrees. */
#include "tests/diagnosis/check/cases.h"

static int in[16], out[16];
static const int ones[] = {1, 1, 1}, places[] = {0, 4, 8};

static void order(void)
{
    if (rank == 2)
        MPI_Barrier(WORLD);
    MPI_Bcast(out, 1, MPI_INT, 0, WORLD);
}

static void form(void)
{
    MPI_Request request = MPI_REQUEST_NULL;

    if (rank == 2)
        MPI_Ibarrier(WORLD, &request);
    else
        MPI_Barrier(WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void nonblocking_order(void)
{
    MPI_Request requests[2];

    if (rank == 2)
        MPI_Ibarrier(WORLD, &requests[0]);
    MPI_Ibcast(out, 1, MPI_INT, 0, WORLD, &requests[1]);
    if (rank != 2)
        MPI_Ibarrier(WORLD, &requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void constructor(void)
{
    MPI_Comm comm;

    if (rank == 2)
        MPI_Comm_dup(WORLD, &comm);
    else
        MPI_Comm_split(WORLD, 0, 0, &comm);
}

static void root(void)
{
    MPI_Bcast(out, 1, MPI_INT, rank == 2, WORLD);
}

static void operation(void)
{
    MPI_Allreduce(in, out, 1, MPI_INT, rank == 2 ? MPI_MAX : MPI_SUM, WORLD);
}

static void counts(void)
{
    MPI_Bcast(out, rank == 2 ? 2 : 1, MPI_INT, 0, WORLD);
}

static void types(void)
{
    MPI_Gather(in, 1, rank == 2 ? MPI_FLOAT : MPI_INT, out, 1, MPI_INT, 0, WORLD);
}

static void own_block(void)
{
    MPI_Allgather(in, 1, MPI_FLOAT, out, 1, MPI_INT, WORLD);
}

static void gatherv(void)
{
    MPI_Gatherv(in, rank == 2 ? 0 : 1, MPI_INT, out, ones, places, MPI_INT, 0, WORLD);
}

static void scatterv(void)
{
    MPI_Scatterv(in, ones, places, MPI_INT, out, rank == 2 ? 2 : 1, MPI_INT, 1, WORLD);
}

static void allgatherv(void)
{
    MPI_Allgatherv(in, 1, MPI_INT, out, (int[]){1, rank == 2 ? 2 : 1, 1}, places, MPI_INT, WORLD);
}

static void alltoallv(void)
{
    MPI_Alltoallv(in, ones, places, MPI_INT, out, (int[]){rank == 2 ? 3 : 1, 1, 1}, places, MPI_INT, WORLD);
}

static void between_groups(void)
{
    MPI_Allreduce(in, out, 1, MPI_INT, rank == 2 ? MPI_MIN : MPI_SUM, halves());
}

/* It works only if the root of a broadcast need not wait for the others. */
static void unsynchronised(void)
{
    if (rank == 2)
        MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Bcast(out, 1, MPI_INT, 0, WORLD);
    if (rank == 0)
        MPI_Send(in, 1, MPI_INT, 2, 0, WORLD);
}

static void left_out(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    if (rank == 2)
        MPI_Igather(in, 1, MPI_INT, NULL, 1, MPI_INT, 1, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

static void bad_argument(void)
{
    MPI_Gatherv(in, rank == 2 ? -1 : 1, MPI_INT, out, ones, places, MPI_INT, 0, WORLD);
}

static void file_order(void)
{
    MPI_File file;

    MPI_File_open(WORLD, "check-file-order", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    if (rank == 0)
        remove("check-file-order");
    MPI_Barrier(WORLD);
    if (rank == 2)
        MPI_File_sync(file);
    MPI_File_write_all(file, in, 1, MPI_INT, MPI_STATUS_IGNORE);
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {
        CASE(order),       CASE(form),           CASE(nonblocking_order),
        CASE(constructor), CASE(root),           CASE(operation),
        CASE(counts),      CASE(types),          CASE(own_block),
        CASE(gatherv),     CASE(scatterv),       CASE(allgatherv),
        CASE(alltoallv),   CASE(between_groups), CASE(unsynchronised),
        CASE(left_out),    CASE(bad_argument),   CASE(file_order),
    };

    (void)count;
    return run_cases(arguments, MPI_THREAD_SINGLE, cases, COUNT_OF(cases));
}
