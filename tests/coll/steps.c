/* With small blocks no rank sends or receives more than a few messages for each doubling of the ranks, whatever the
 * collective. Forwarded blocks keep their errors, and sparse exchanges stop forwarding. */
#include "tests/coll/forms.h"
#include "tests/comm/common.h"

#include <minimpi/minimpi.h>

enum { RANKS = 66, DOUBLINGS = 7, LARGE = 100 };

#define WORLD MPI_COMM_WORLD

static int in[RANKS * LARGE], out[RANKS * LARGE], ones[RANKS], places[RANKS], offsets[RANKS], rank;
static MPI_Datatype types[RANKS];

static MPI_Count counter(int number)
{
    MPI_Count value;

    MPIX_Counter_read(number, &value);
    return value;
}

/* An intercommunicator's leader has its group's tree in both directions, and the other leader. */
#define CHECK_FEW(name, nonblocking_name, ...)                                                                         \
    do {                                                                                                               \
        MPI_Count sent = counter(MPIX_COUNTER_MESSAGES_SENT), received = counter(MPIX_COUNTER_MESSAGES_RECEIVED);      \
        CHECK_EQUAL(IN_FORM(form, name, nonblocking_name, , __VA_ARGS__), MPI_SUCCESS);                                \
        check_few(#name, counter(MPIX_COUNTER_MESSAGES_SENT) - sent,                                                   \
                  counter(MPIX_COUNTER_MESSAGES_RECEIVED) - received);                                                 \
    } while (0)

static void check_few(const char *name, MPI_Count sent, MPI_Count received)
{
    CHECK_THAT(sent <= 2 * DOUBLINGS && received <= 2 * DOUBLINGS, "in %s rank %d sent %lld messages and received %lld",
               name, rank, (long long)sent, (long long)received);
}

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): the macros are all of it. */
static void check_bounds(enum form form, MPI_Comm comm, int root)
{
    CHECK_FEW(Gather, Igather, in, 1, MPI_INT, out, 1, MPI_INT, root, comm);
    CHECK_FEW(Gatherv, Igatherv, in, 1, MPI_INT, out, ones, places, MPI_INT, root, comm);
    CHECK_FEW(Scatter, Iscatter, in, 1, MPI_INT, out, 1, MPI_INT, root, comm);
    CHECK_FEW(Scatterv, Iscatterv, in, ones, places, MPI_INT, out, 1, MPI_INT, root, comm);
    CHECK_FEW(Allgather, Iallgather, in, 1, MPI_INT, out, 1, MPI_INT, comm);
    CHECK_FEW(Allgatherv, Iallgatherv, in, 1, MPI_INT, out, ones, places, MPI_INT, comm);
    CHECK_FEW(Alltoall, Ialltoall, in, 1, MPI_INT, out, 1, MPI_INT, comm);
    CHECK_FEW(Alltoallv, Ialltoallv, in, ones, places, MPI_INT, out, ones, places, MPI_INT, comm);
    CHECK_FEW(Alltoallw, Ialltoallw, in, ones, offsets, types, out, ones, offsets, types, comm);
}

/* Rank 5 has `count` items where `room` are expected, and only the receiver of that block hears of it. */
static void check_mismatch(enum form form, int count, int room)
{
    int sent[RANKS], expected[RANKS], errors[3];

    for (int index = 0; index < RANKS; index++) {
        sent[index] = rank == 5 && index == 0 ? count : 1;
        expected[index] = rank == 0 && index == 5 ? room : 1;
    }
    errors[0] = IN_FORM(form, Gatherv, Igatherv, , in, sent[0], MPI_INT, out, expected, places, MPI_INT, 0, WORLD);
    errors[1] = IN_FORM(form, Scatterv, Iscatterv, , in, sent, places, MPI_INT, out, expected[5], MPI_INT, 5, WORLD);
    errors[2] =
        IN_FORM(form, Alltoallv, Ialltoallv, , in, sent, places, MPI_INT, out, expected, places, MPI_INT, WORLD);
    for (size_t index = 0; index < COUNT_OF(errors); index++) {
        if (rank == 0 && count > room)
            CHECK_ERROR(errors[index], MPI_ERR_TRUNCATE, "rank 5 sent more");
        else
            CHECK_EQUAL(errors[index], MPI_SUCCESS);
    }
}

static void check_sparse(bool is_persistent)
{
    int next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS, sent[RANKS] = {0}, expected[RANKS] = {0};
    MPI_Request request;

    sent[next] = expected[previous] = 1;
    MPI_Alltoallv_init(in, sent, places, MPI_INT, out, expected, places, MPI_INT, WORLD, MPI_INFO_NULL, &request);
    for (int run = 0; run < 3; run++) {
        MPI_Count before = counter(MPIX_COUNTER_MESSAGES_SENT);

        in[places[next]] = rank + run;
        if (is_persistent) {
            MPI_Start(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
        } else {
            MPI_Alltoallv(in, sent, places, MPI_INT, out, expected, places, MPI_INT, WORLD);
        }
        CHECK_EQUAL(out[places[previous]], previous + run);
        CHECK_EQUAL(counter(MPIX_COUNTER_MESSAGES_SENT) - before, run == 0 ? DOUBLINGS : 1);
    }
    MPI_Request_free(&request);
}

/* Half of the ranks start a nonblocking exchange before the blocking one that stops forwarding, and half after it. */
static void check_interleaved(void)
{
    int none[RANKS] = {0};
    MPI_Request request;
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    for (int index = 0; index < RANKS; index++)
        in[places[index]] = rank * RANKS + index;
    if (rank % 2 == 0)
        MPI_Alltoallv(NULL, none, none, MPI_INT, NULL, none, none, MPI_INT, comm);
    MPI_Ialltoallv(in, ones, places, MPI_INT, out, ones, places, MPI_INT, comm, &request);
    if (rank % 2 == 1)
        MPI_Alltoallv(NULL, none, none, MPI_INT, NULL, none, none, MPI_INT, comm);
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    for (int index = 0; index < RANKS; index++)
        CHECK_EQUAL(out[places[index]], index * RANKS + rank);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    CHECK_EQUAL(size_of(WORLD), RANKS);
    rank = rank_in(WORLD);
    for (int index = 0; index < RANKS; index++) {
        ones[index] = 1;
        places[index] = index * LARGE;
        offsets[index] = places[index] * (int)sizeof(int);
        types[index] = MPI_INT;
    }
    MPI_Comm inter = make_intercomm();
    for (enum form form = BLOCKING; form < FORMS; form++) {
        check_bounds(form, WORLD, 9);
        check_bounds(form, inter, rank % 2 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL);
        check_mismatch(form, 2, 1);
        check_mismatch(form, LARGE, 1);
        check_mismatch(form, 1, LARGE);
    }
    check_sparse(true);
    check_sparse(false);
    check_interleaved();
    MPI_Comm_free(&inter);
    MPI_Finalize();
    return 0;
}
