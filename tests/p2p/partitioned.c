/* Partitioned communication from rank 0 to rank 1, which cut the data differently. */
#include "traffic.h"

enum { SEND_PARTS = 6, RECEIVE_PARTS = 4, TAG = 5 };

static void send_round(char *buffer, int size, int round, MPI_Request *request)
{
    MPI_Start(request);
    fill(buffer, size, round);
    MPI_Pready(5, *request);
    CHECK_ERROR(MPI_Pready(SEND_PARTS, *request), MPI_ERR_ARG, "partition is 6");
    CHECK_ERROR(MPI_Pready_range(3, 1, *request), MPI_ERR_ARG, "partition_low is 3");
    CHECK_ERROR(MPI_Pready_list(2, NULL, *request), MPI_ERR_ARG, "array_of_partitions");
    MPI_Pready_list(2, (int[]){4, 0}, *request);
    CHECK(!is_complete(*request));
    send_pattern(8, 1, TAG); /* an ordinary message never matches a partitioned receive */
    await_signal(1);
    MPI_Pready_range(1, 3, *request);
    CHECK_EQUAL(MPI_Wait(request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

static void receive_round(const char *buffer, int size, int round, MPI_Request *request)
{
    MPI_Status status;
    int arrived;

    MPI_Start(request);
    receive_pattern(8, 0, TAG);
    CHECK_ERROR(MPI_Parrived(*request, 1, NULL), MPI_ERR_ARG, "flag");
    MPI_Parrived(*request, 1, &arrived);
    CHECK(!arrived || size == 0);
    signal_to(0);
    do
        MPI_Parrived(*request, 0, &arrived);
    while (!arrived);
    CHECK(holds(buffer, size / RECEIVE_PARTS, round));
    CHECK_EQUAL(MPI_Wait(request, &status), MPI_SUCCESS);
    check_status(&status, 0, TAG, size);
    CHECK(holds(buffer, size, round));
}

int main(void)
{
    static const int sizes[] = {0, 12, 12000, 1200000};
    int rank = start();

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL); /* which must hear of none of these errors */
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *buffer = allocate(sizes[i]);
        MPI_Request request;

        if (rank == 0)
            MPI_Psend_init(buffer, SEND_PARTS, sizes[i] / SEND_PARTS, MPI_BYTE, 1, TAG, WORLD, MPI_INFO_NULL, &request);
        else
            MPI_Precv_init(buffer, RECEIVE_PARTS, sizes[i] / RECEIVE_PARTS, MPI_BYTE, 0, TAG, WORLD, MPI_INFO_NULL,
                           &request);
        CHECK_ERROR(MPI_Pready(0, request), MPI_ERR_REQUEST, rank == 0 ? "not active" : "MPI_Psend_init");
        for (int round = 0; round < 3; round++) {
            if (rank == 0)
                send_round(buffer, sizes[i], round, &request);
            else
                receive_round(buffer, sizes[i], round, &request);
        }
        MPI_Request_free(&request);
        free(buffer);
    }
    return MPI_Finalize();
}
