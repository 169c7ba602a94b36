/* Bad arguments give the right class and a text that names them, and the program goes on with nothing lost. */
#include "traffic.h"

static int value, flag;

static void bad_envelopes(void)
{
    MPI_Request request;
    MPI_Message message;

    CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, 99, 0, WORLD), MPI_ERR_RANK, "dest is 99");
    CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, 99, 0, WORLD), MPI_ERR_RANK, "MPI_Send");
    CHECK_ERROR(MPI_Isend(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request), MPI_ERR_RANK, "dest");
    CHECK_ERROR(MPI_Recv(&value, 1, MPI_INT, -77, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is -77");
    CHECK_ERROR(MPI_Mprobe(2, 0, WORLD, &message, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is 2");
    CHECK_ERROR(MPI_Ssend(&value, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG, "tag");
    CHECK_ERROR(MPI_Iprobe(0, -9, WORLD, &flag, MPI_STATUS_IGNORE), MPI_ERR_TAG, "tag is -9");
    CHECK_ERROR(MPI_Send_init(&value, -3, MPI_INT, 0, 0, WORLD, &request), MPI_ERR_COUNT, "count is -3");
    CHECK_ERROR(MPI_Send_c(&value, INT64_MAX, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count");
    CHECK_ERROR(MPI_Irecv(NULL, 1, MPI_INT, 0, 0, WORLD, &request), MPI_ERR_BUFFER, "buf");
    CHECK_ERROR(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf");
    CHECK_ERROR(MPI_Isend(&value, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG, "request");
    CHECK_ERROR(MPI_Sendrecv(&value, 1, MPI_INT, 0, 0, &flag, 1, MPI_INT, 0, -9, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TAG,
                "recvtag is -9");
}

static void aliased_buffers(void)
{
    int values[3] = {1, 2, 3}, rank = rank_in(WORLD);
    MPI_Request request;

    CHECK_ERROR(MPI_Sendrecv(values, 2, MPI_INT, rank, 0, values + 1, 1, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE),
                MPI_ERR_BUFFER, "check sendcount and sendtype");
    CHECK_ERROR(MPI_Isendrecv(values, 2, MPI_INT, rank, 0, values + 1, 2, MPI_INT, rank, 0, WORLD, &request),
                MPI_ERR_BUFFER, "overlap");
    CHECK_EQUAL(MPI_Sendrecv(values, 1, MPI_INT, MPI_PROC_NULL, 0, values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD,
                             MPI_STATUS_IGNORE),
                MPI_SUCCESS);
    CHECK_EQUAL(MPI_Sendrecv(values + 2, 1, MPI_INT, rank, 0, values, 3, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE),
                MPI_SUCCESS);
    CHECK_EQUAL(values[0], 3);
}

static void bad_handles(void)
{
    MPI_Comm comm, freed_comm;
    MPI_Datatype type;
    MPI_Request request, stale;
    MPI_Message message = MPI_MESSAGE_NULL;

    MPI_Comm_dup(WORLD, &comm);
    freed_comm = comm;
    MPI_Comm_free(&comm);
    CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, 0, 0, freed_comm), MPI_ERR_COMM, "comm");
    CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, 0, 0, (MPI_Comm)MPI_INT), MPI_ERR_COMM, "a datatype");
    CHECK_ERROR(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, WORLD), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    MPI_Type_contiguous(1, MPI_INT, &type);
    CHECK_ERROR(MPI_Send(&value, 1, type, 0, 0, WORLD), MPI_ERR_TYPE, "commit");
    MPI_Type_free(&type);
    CHECK_ERROR(MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "MPI_MESSAGE_NULL");

    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    stale = request;
    CHECK_ERROR(MPI_Start(&request), MPI_ERR_REQUEST, "persistent");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_ERROR(MPI_Wait(&stale, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "request");
    CHECK_ERROR(MPI_Waitall(1, &stale, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST, "request");
    CHECK_ERROR(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE), MPI_ERR_COUNT, "-1");
    CHECK_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    CHECK_ERROR(MPI_Cancel(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    CHECK_ERROR(MPI_Test(&request, NULL, MPI_STATUS_IGNORE), MPI_ERR_ARG, "flag");
}

/* The error goes to the handler of the message's communicator, and the message can still be received. */
static void bad_matched_receive(int other)
{
    MPI_Message message;

    send_pattern(0, other, 3);
    MPI_Mprobe(other, 3, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    CHECK_ERROR(MPI_Mrecv(&value, -1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_COUNT, "count is -1");
    CHECK_ERROR(MPI_Imrecv(&value, 1, MPI_INT, &message, NULL), MPI_ERR_ARG, "request");
    CHECK_EQUAL(MPI_Mrecv(NULL, 0, MPI_DATATYPE_NULL, &message, MPI_STATUS_IGNORE), MPI_SUCCESS);
    return_errors();
}

/* Nothing is written past the buffer, and the message behind the truncated one is whole. */
static void truncate_one(int size, int other, bool posted)
{
    char *out = filled(size, 2), *in = allocate(size);
    MPI_Request receive, sends[2];
    MPI_Status status;

    if (posted)
        MPI_Irecv(in, size / 2, MPI_BYTE, other, 2, WORLD, &receive);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 2; i++)
        MPI_Isend(out, size, MPI_BYTE, other, 2, WORLD, &sends[i]);
    MPI_Barrier(WORLD);
    if (posted) {
        CHECK_EQUAL(MPI_Waitall(1, &receive, &status), MPI_ERR_IN_STATUS);
        CHECK_ERROR(status.MPI_ERROR, MPI_ERR_TRUNCATE, "bytes");
    } else {
        CHECK_ERROR(MPI_Recv(in, size / 2, MPI_BYTE, other, 2, WORLD, &status), MPI_ERR_TRUNCATE, "MPI_Recv");
    }
    CHECK(status.MPI_SOURCE == other && status.MPI_TAG == 2);
    for (int i = size / 2; i < size; i++)
        CHECK_EQUAL(in[i], 0);
    receive_pattern(size, other, 2);
    CHECK_EQUAL(MPI_Waitall(2, sends, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    free(out);
    free(in);
}

/* The arguments "before" and "after" make a fatal call outside MPI_Init and MPI_Finalize. */
int main(int argc, char **argv)
{
    int other;

    if (argc > 1) {
        if (strcmp(argv[1], "after") == 0) {
            start();
            MPI_Finalize();
        }
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
        return 0;
    }
    other = 1 - start();
    return_errors();
    send_pattern(100, other, 1);
    bad_envelopes();
    aliased_buffers();
    bad_handles();
    bad_matched_receive(other);
    for (size_t i = 1; i < COUNT_OF(SIZES); i++) {
        truncate_one(SIZES[i], other, false);
        truncate_one(SIZES[i], other, true);
    }
    MPI_Barrier(WORLD);
    receive_pattern(100, other, 1);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    return MPI_Finalize();
}
