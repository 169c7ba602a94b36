/* A fatal error prints one line, with the rank, the call and the cause, and its class is the exit status. */
#include "tests/core/child.h"

static void bad_rank(void)
{
    MPI_Init(NULL, NULL);
    MPI_Send(NULL, 0, MPI_INT, 5, 0, MPI_COMM_WORLD);
}

static void bad_rank_with_errors_abort(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ABORT);
    MPI_Send(NULL, 0, MPI_INT, 5, 0, MPI_COMM_WORLD);
}

static void returned_error(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 5, 0, MPI_COMM_WORLD), MPI_ERR_RANK, "dest is 5");
    MPI_Finalize();
}

static void self_is_chosen_fatal(void)
{
    int size;

    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_size(MPI_COMM_NULL, &size);
}

static void truncation_in_waitall(void)
{
    int sent[2] = {0}, received;
    MPI_Request requests[2];

    MPI_Init(NULL, NULL);
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void own_code(void)
{
    int code;

    MPI_Init(NULL, NULL);
    MPI_Add_error_class(&code);
    MPI_Add_error_string(code, "the mesh is tangled");
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
}

static int refuse_deletion(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    return -7;
}

static void failing_callback(void)
{
    int keyval;

    MPI_Init(NULL, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, refuse_deletion, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, NULL);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval);
}

static void absent_file(void)
{
    MPI_Init(NULL, NULL);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_delete("absent", MPI_INFO_NULL);
}

static void abort_with_seven(void)
{
    MPI_Init(NULL, NULL);
    printf("unflushed");
    MPI_Abort(MPI_COMM_WORLD, 7);
}

static void abort_before_init(void)
{
    MPI_Abort(MPI_COMM_WORLD, 9);
}

static void abort_with_a_multiple_of_256(void)
{
    MPI_Init(NULL, NULL);
    MPI_Abort(MPI_COMM_WORLD, 512);
}

int main(void)
{
    CHECK_CHILD(bad_rank, MPI_ERR_RANK, "minimpi: rank 0: MPI_Send: dest is 5");
    CHECK_CHILD(bad_rank_with_errors_abort, MPI_ERR_RANK, "(MPI_ERR_RANK)");
    CHECK_CHILD(returned_error, 0, NULL);
    CHECK_CHILD(self_is_chosen_fatal, MPI_ERR_COMM, "MPI_Comm_size: comm is MPI_COMM_NULL");
    CHECK_CHILD(truncation_in_waitall, MPI_ERR_TRUNCATE, "(MPI_ERR_TRUNCATE)");
    CHECK_CHILD(own_code, 1, "the mesh is tangled");
    CHECK_CHILD(failing_callback, MPI_ERR_UNKNOWN, "returned -7");
    CHECK_CHILD(absent_file, MPI_ERR_NO_SUCH_FILE, "MPI_File_delete: cannot delete");

    struct outcome aborted = run_child(abort_with_seven);
    CHECK_EQUAL(aborted.status, 7);
    CHECK(strstr(aborted.output, "unflushed") && strstr(aborted.output, "MPI_Abort"));
    CHECK_EQUAL(run_child(abort_before_init).status, 9);
    CHECK(run_child(abort_with_a_multiple_of_256).status != 0);
    return 0;
}
