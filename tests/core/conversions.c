/* Every kind of handle comes back from its integer, and a number that names nothing gives a handle that is refused. */
#include "tests/harness/check.h"

#define CHECK_BOTH_WAYS(kind, handle)                                                                                  \
    CHECK(MPI_##kind##_fromint(MPI_##kind##_toint(handle)) == (handle) &&                                              \
          MPI_##kind##_f2c(MPI_##kind##_c2f(handle)) == (handle))

static void ignore_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

static void keep_second(void *first, void *second, int *count, MPI_Datatype *type)
{
    (void)first, (void)second, (void)count, (void)type;
}

static void check_predefined(void)
{
    CHECK_EQUAL(MPI_Comm_toint(MPI_COMM_WORLD), 0x101);
    CHECK_BOTH_WAYS(Comm, MPI_COMM_NULL);
    CHECK_BOTH_WAYS(Errhandler, MPI_ERRORS_RETURN);
    CHECK_BOTH_WAYS(File, MPI_FILE_NULL);
    CHECK_BOTH_WAYS(Group, MPI_GROUP_EMPTY);
    CHECK_BOTH_WAYS(Info, MPI_INFO_ENV);
    CHECK_BOTH_WAYS(Message, MPI_MESSAGE_NO_PROC);
    CHECK_BOTH_WAYS(Op, MPI_SUM);
    CHECK_BOTH_WAYS(Request, MPI_REQUEST_NULL);
    CHECK_BOTH_WAYS(Session, MPI_SESSION_NULL);
    CHECK_BOTH_WAYS(Type, MPI_DOUBLE);
    CHECK_BOTH_WAYS(Win, MPI_WIN_NULL);
}

static void check_objects(void)
{
    MPI_Errhandler handler;
    MPI_Session session;
    MPI_Datatype type;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info info;
    MPI_Win window;
    MPI_Op op;

    MPI_Comm_create_errhandler(ignore_error, &handler);
    CHECK_BOTH_WAYS(Errhandler, handler);
    MPI_Errhandler_free(&handler);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    CHECK_BOTH_WAYS(Session, session);
    MPI_Session_finalize(&session);
    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK_BOTH_WAYS(Type, type);
    MPI_Type_free(&type);
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    CHECK_BOTH_WAYS(Group, group);
    MPI_Group_free(&group);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_BOTH_WAYS(Comm, comm);
    MPI_Comm_free(&comm);
    MPI_Info_create(&info);
    CHECK_BOTH_WAYS(Info, info);
    MPI_Info_free(&info);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    CHECK_BOTH_WAYS(Win, window);
    MPI_Win_free(&window);
    MPI_Op_create(keep_second, false, &op);
    CHECK_BOTH_WAYS(Op, op);
    MPI_Op_free(&op);
}

static void check_message(void)
{
    MPI_Fint numbers[MPI_F_STATUS_SIZE];
    int sent[3] = {0}, received[3], count;
    MPI_Status status, back;
    MPI_Request request;
    MPI_Message message;

    MPI_Isend(sent, 3, MPI_INT, 0, 9, MPI_COMM_SELF, &request);
    CHECK_BOTH_WAYS(Request, request);
    MPI_Mprobe(0, 9, MPI_COMM_SELF, &message, MPI_STATUS_IGNORE);
    CHECK_BOTH_WAYS(Message, message);
    MPI_Mrecv(received, 3, MPI_INT, &message, &status);
    MPI_Fint number = MPI_Request_c2f(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    request = MPI_Request_f2c(number);
    CHECK_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST, "request is");

    MPI_Status_c2f(&status, numbers);
    CHECK(numbers[MPI_F_SOURCE] == 0 && numbers[MPI_F_TAG] == 9);
    MPI_Status_f2c(numbers, &back);
    MPI_Get_count(&back, MPI_INT, &count);
    CHECK_EQUAL(count, 3);
    CHECK_ERROR(MPI_Status_c2f(MPI_STATUS_IGNORE, numbers), MPI_ERR_ARG, "c_status is NULL");
}

int main(void)
{
    static const int nonsense[] = {0, -1, 4096, 123456789, INT32_MAX, INT32_MIN};
    int size;

    check_predefined();
    MPI_Init(NULL, NULL);
    return_errors();
    /* The second time, the same places in the tables are used again. */
    for (int round = 0; round < 2; round++) {
        check_objects();
        check_message();
    }
    for (size_t i = 0; i < COUNT_OF(nonsense); i++) {
        CHECK_ERROR(MPI_Comm_size(MPI_Comm_fromint(nonsense[i]), &size), MPI_ERR_COMM, "comm is");
        CHECK_ERROR(MPI_Request_free(&(MPI_Request){MPI_Request_fromint(nonsense[i])}), MPI_ERR_REQUEST, "request is");
    }
    MPI_Finalize();
    return 0;
}
