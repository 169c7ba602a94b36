/* Which handler hears of an error, what it is given, and how long it lives. */
#include "tests/harness/check.h"

static struct {
    int calls, error_class;
    void *handle;
} heard;

/* It calls MPI, which a handler may. */
static void hear(void *handle, int code)
{
    heard.calls++;
    heard.handle = handle;
    MPI_Error_class(code, &heard.error_class);
}

static void on_comm(MPI_Comm *comm, int *code, ...)
{
    hear(*comm, *code);
}

static void on_window(MPI_Win *window, int *code, ...)
{
    hear(*window, *code);
}

static void on_session(MPI_Session *session, int *code, ...)
{
    hear(*session, *code);
}

static void on_file(MPI_File *file, int *code, ...)
{
    hear(*file, *code);
}

static bool heard_once(const void *handle, int error_class)
{
    bool is_right = heard.calls == 1 && heard.handle == handle && heard.error_class == error_class;

    heard.calls = 0;
    return is_right;
}

static void check_errors_without_object(void)
{
    MPI_Errhandler handler;
    int size;

    MPI_Comm_create_errhandler(on_comm, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    CHECK_ERROR(MPI_Type_size(MPI_DATATYPE_NULL, &size), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    CHECK(heard_once(MPI_COMM_WORLD, MPI_ERR_TYPE));
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    CHECK_ERROR(MPI_Comm_size(MPI_COMM_NULL, &size), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK(heard_once(MPI_COMM_SELF, MPI_ERR_COMM));
    MPI_Errhandler_free(&handler);
    return_errors();
}

static void check_inheritance(void)
{
    MPI_Errhandler handler, freed;
    MPI_Comm parent, child;

    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_create_errhandler(on_comm, &handler);
    MPI_Comm_set_errhandler(parent, handler);
    freed = handler;
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);
    CHECK_ERROR(MPI_Errhandler_free(&freed), MPI_ERR_ERRHANDLER, "has been freed");

    MPI_Comm_split(parent, 0, 0, &child);
    MPI_Comm_free(&parent);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 0, -5, child), MPI_ERR_TAG, "tag is -5");
    CHECK(heard_once(child, MPI_ERR_TAG));
    CHECK_EQUAL(MPI_Comm_call_errhandler(child, MPI_ERR_OTHER), MPI_SUCCESS);
    CHECK(heard_once(child, MPI_ERR_OTHER));
    MPI_Comm_get_errhandler(child, &handler);
    CHECK(handler == freed);
    MPI_Comm_free(&child);
    CHECK_EQUAL(MPI_Errhandler_free(&handler), MPI_SUCCESS);
}

/* The error of a request goes to its communicator, which is given the request's code and not MPI_ERR_IN_STATUS. */
static void check_request(void)
{
    int sent[2] = {0}, received;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Errhandler handler;
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(on_comm, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, comm, &requests[1]);
    MPI_Isend(sent, 2, MPI_INT, 0, 0, comm, &requests[0]);
    CHECK_EQUAL(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK(heard_once(comm, MPI_ERR_TRUNCATE));
    MPI_Comm_free(&comm);
}

static void check_window(void)
{
    MPI_Errhandler handler;
    MPI_Win window;

    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_get_errhandler(window, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    CHECK_EQUAL(MPI_Errhandler_free(&handler), MPI_SUCCESS);
    MPI_Win_create_errhandler(on_window, &handler);
    CHECK_ERROR(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_ERR_ERRHANDLER, "created for a window");
    MPI_Win_set_errhandler(window, handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Win_get_errhandler(window, NULL), MPI_ERR_ARG, "errhandler is NULL");
    CHECK(heard_once(window, MPI_ERR_ARG));
    MPI_Win_call_errhandler(window, MPI_ERR_DISP);
    CHECK(heard_once(window, MPI_ERR_DISP));
    MPI_Win_free(&window);
}

static void check_session(void)
{
    MPI_Errhandler handler;
    MPI_Session session;
    MPI_Group group;

    MPI_Session_create_errhandler(on_session, &handler);
    CHECK_ERROR(MPI_Session_init(MPI_INFO_NULL, handler, NULL), MPI_ERR_ARG, "session is NULL");
    CHECK(heard_once(MPI_SESSION_NULL, MPI_ERR_ARG));
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Group_from_session_pset(session, "mpi://MOON", &group), MPI_ERR_ARG, "mpi://MOON");
    CHECK(heard_once(session, MPI_ERR_ARG));
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK(heard_once(session, MPI_ERR_OTHER));
    MPI_Session_finalize(&session);
}

static void check_file(void)
{
    MPI_Errhandler handler;

    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(on_file, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "absent");
    CHECK(heard_once(MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE));
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_File_call_errhandler((MPI_File)MPI_INT, MPI_ERR_IO), MPI_ERR_FILE, "not a file");
}

int main(void)
{
    MPI_Errhandler handler;

    MPI_Init(NULL, NULL);
    check_errors_without_object();
    check_inheritance();
    check_request();
    check_window();
    check_session();
    check_file();
    CHECK_ERROR(MPI_Comm_create_errhandler(NULL, &handler), MPI_ERR_ARG, "function is NULL");
    CHECK_ERROR(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRHANDLER_NULL), MPI_ERR_ERRHANDLER, "_NULL");
    CHECK_EQUAL(heard.calls, 0);
    MPI_Finalize();
    return 0;
}
