/* A freed communicator lives while it is in use, and what was left on it reaches no later one. */
#include "tests/comm/common.h"

enum { BYTES = 1 << 20 };

static int rank, next, previous;

static void check_free_while_in_use(void)
{
    char *out = allocate(BYTES), *in = allocate(BYTES);
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Group group;
    MPI_Comm comm;
    int own;

    fill(out, BYTES, (uint64_t)rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Comm_group(comm, &group);
    MPI_Irecv(in, BYTES, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, &requests[0]);
    MPI_Send_init(out, BYTES, MPI_BYTE, next, 0, comm, &requests[1]);
    MPI_Ibarrier(comm, &requests[2]);
    MPI_Comm_free(&comm);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Start(&requests[1]);
    MPI_Waitall(3, requests, statuses);
    MPI_Request_free(&requests[1]);
    CHECK(statuses[0].MPI_SOURCE == previous && holds(in, BYTES, (uint64_t)previous));
    MPI_Group_rank(group, &own);
    CHECK_EQUAL(own, rank);
    MPI_Group_free(&group);
    free(out);
    free(in);
}

static void check_stray_messages(void)
{
    MPI_Comm comm;

    for (int round = 0; round < 50; round++) {
        int received;

        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Sendrecv(&round, 1, MPI_INT, next, 0, &received, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(received, round);
        MPI_Send(&round, 1, MPI_INT, next, 0, comm);
        MPI_Comm_free(&comm);
    }
}

/* Finalizing a session takes back what was left in it, and nothing else. */
static void check_left_in_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm, kept;
    int size;

    MPI_Comm_dup(MPI_COMM_WORLD, &kept);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "left", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    exercise(comm);
    MPI_Session_finalize(&session);
    return_errors();
    CHECK_ERROR(MPI_Comm_size(comm, &size), MPI_ERR_COMM, "freed");
    CHECK_ERROR(MPI_Group_size(group, &size), MPI_ERR_GROUP, "freed");
    exercise(kept);
    MPI_Comm_free(&kept);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int size = size_of(MPI_COMM_WORLD);

    rank = rank_in(MPI_COMM_WORLD);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    check_free_while_in_use();
    check_stray_messages();
    check_left_in_session();
    return MPI_Finalize();
}
