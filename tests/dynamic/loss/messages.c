/* What becomes of each kind of message when its peer dies, or leaves in good order. */
#include "tests/dynamic/loss/clients.h"

enum { DIES, LEAVES, LARGE = 1 << 20, PARTS = 2, PENDING = 9 };

static char large[LARGE], space[2 * LARGE];

static void send_and_end(struct visit *visit, long fate)
{
    MPI_Request request;
    int value = 42;

    if (rank_in(MPI_COMM_WORLD) == 0) {
        MPI_Send(&value, 1, MPI_INT, 0, 1, visit->inter);
        if (fate == DIES)
            MPI_Isend(large, LARGE, MPI_BYTE, 0, 2, visit->inter, &request);
    }
    let_client_go(visit); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it is never completed */
    if (fate == DIES)
        (void)(rank_in(MPI_COMM_WORLD) == 0 ? raise(SIGKILL) : pause());
    MPI_Gather(&value, 1, MPI_INT, NULL, 0, MPI_INT, 0, visit->inter);
}

/* The last two wait only for the other rank of the server. */
static void start_pending(const struct visit *visit, MPI_Request requests[PENDING])
{
    static int values[PENDING];
    int other = 1 - rank_in(MPI_COMM_WORLD);

    MPI_Irecv(&values[0], 1, MPI_INT, 1, 5, visit->inter, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, MPI_ANY_SOURCE, 5, visit->inter, &requests[1]);
    MPI_Issend(&values[2], 1, MPI_INT, 0, 5, visit->inter, &requests[2]);
    MPI_Isend(large, LARGE, MPI_BYTE, 1, 5, visit->inter, &requests[3]);
    MPI_Isendrecv(&values[2], 1, MPI_INT, 0, 6, &values[4], 1, MPI_INT, 0, 6, visit->inter, &requests[4]);
    MPI_Precv_init(&values[5], PARTS, 1, MPI_INT, 0, 7, visit->inter, MPI_INFO_NULL, &requests[5]);
    MPI_Start(&requests[5]);
    MPI_Ibarrier(visit->merged, &requests[6]);
    MPI_Irecv(&values[7], 1, MPI_INT, other, 8, visit->merged, &requests[7]);
    MPI_Isend(large, LARGE, MPI_BYTE, other, 9, visit->merged, &requests[8]);
    CHECK_EQUAL(MPI_Bsend(large, LARGE, MPI_BYTE, 0, 10, visit->inter), MPI_SUCCESS);
}

static void check_later_calls(MPI_Comm inter)
{
    MPI_Request request;
    MPI_Message message;
    int value = 0, flag;

    CHECK_ABORTED(MPI_Recv(&value, 1, MPI_INT, 0, 3, inter, MPI_STATUS_IGNORE));
    CHECK_ABORTED(MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 3, inter, MPI_STATUS_IGNORE));
    CHECK_ABORTED(MPI_Probe(1, 3, inter, MPI_STATUS_IGNORE));
    CHECK_ABORTED(MPI_Mprobe(MPI_ANY_SOURCE, 3, inter, &message, MPI_STATUS_IGNORE));
    CHECK_ABORTED(MPI_Send(&value, 1, MPI_INT, 0, 3, inter));
    CHECK_ABORTED(MPI_Send(large, LARGE, MPI_BYTE, 1, 3, inter));
    CHECK_ABORTED(MPI_Bsend(&value, 1, MPI_INT, 0, 3, inter));
    MPI_Send_init(&value, 1, MPI_INT, 0, 3, inter, &request);
    MPI_Start(&request);
    CHECK_ABORTED(MPI_Wait(&request, MPI_STATUS_IGNORE)); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Request_free(&request);
    MPI_Psend_init(&value, 1, 1, MPI_INT, 0, 3, inter, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Pready(0, request);
    CHECK_ABORTED(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Request_free(&request);
    MPI_Precv_init(&value, 1, 1, MPI_INT, 0, 3, inter, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    CHECK_ABORTED(MPI_Parrived(request, 0, &flag));
    CHECK_ABORTED(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Request_free(&request);
}

static void check_early_message(MPI_Comm inter)
{
    int value = 0;

    CHECK_EQUAL(MPI_Recv(&value, 1, MPI_INT, 0, 1, inter, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_EQUAL(value, 42);
}

static void check_death(void)
{
    struct visit visit = visit_begin(2, DIES);
    MPI_Request requests[PENDING];
    void *address;
    int flag, size;

    MPI_Buffer_attach(space, sizeof space);
    start_pending(&visit, requests);
    if (rank_in(MPI_COMM_WORLD) == 0)
        CHECK_EQUAL(MPI_Probe(0, 2, visit.inter, MPI_STATUS_IGNORE), MPI_SUCCESS);
    let_client_go(&visit);
    for (int index = 0; index < PENDING; index++)
        CHECK_ABORTED(MPI_Wait(&requests[index], MPI_STATUS_IGNORE)); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Request_free(&requests[5]);
    check_later_calls(visit.inter);
    CHECK_ABORTED(MPI_Iprobe(0, 3, visit.inter, &flag, MPI_STATUS_IGNORE));
    CHECK_ABORTED(MPI_Bcast(&flag, 1, MPI_INT, 0, visit.merged));
    if (rank_in(MPI_COMM_WORLD) == 0) {
        check_early_message(visit.inter);
        CHECK_ABORTED(MPI_Recv(large, LARGE, MPI_BYTE, 0, 2, visit.inter, MPI_STATUS_IGNORE));
    }
    CHECK_EQUAL(MPI_Buffer_detach(&address, &size), MPI_SUCCESS);
    visit_end(&visit, SIGKILL);
}

/* What a client has done before MPI_Finalize counts, however late the server comes. */
static void check_departure(void)
{
    struct visit visit = visit_begin(2, LEAVES);
    int rank = rank_in(MPI_COMM_WORLD), values[2] = {0}, flag;
    MPI_Request spare;
    MPI_Status status;

    MPI_Irecv(&flag, 1, MPI_INT, 0, 4, visit.inter, &spare);
    let_client_go(&visit);
    CHECK_ABORTED(MPI_Probe(MPI_ANY_SOURCE, 3, visit.inter, MPI_STATUS_IGNORE));
    CHECK_EQUAL(MPI_Gather(NULL, 0, MPI_INT, values, 1, MPI_INT, rank ? MPI_PROC_NULL : MPI_ROOT, visit.inter), 0);
    CHECK(rank > 0 || (values[0] == 42 && values[1] == 42));
    if (rank == 0)
        check_early_message(visit.inter);
    MPI_Cancel(&spare);
    CHECK_EQUAL(MPI_Wait(&spare, &status), MPI_SUCCESS);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
    CHECK_EQUAL(MPI_Iprobe(0, 3, visit.inter, &flag, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Sendrecv_replace(values, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, visit.merged, &status), MPI_SUCCESS);
    MPI_Buffer_attach(space, sizeof space);
    check_later_calls(visit.inter);

    /* Rank 1 waits only for rank 0, which finds that it needs a process that has left. */
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_ABORTED(MPI_Bcast(values, 1, MPI_INT, 0, visit.inter));
    visit_end(&visit, 0);
}

int main(int argc, char **argv)
{
    long fate = begin(argc, argv);

    if (is_client) {
        struct visit visit = visit_begin(0, 0);

        send_and_end(&visit, fate);
    } else {
        check_death();
        check_departure();
        CHECK_EQUAL(counter(MPIX_COUNTER_LIVE_REQUESTS), 0);
        CHECK_EQUAL(counter(MPIX_COUNTER_BSEND_BYTES), 0);
    }
    MPI_Finalize();
    return 0;
}
