/* Data that a program writes with MPI-IO is not lost unseen: each call prints its line, whatever the handler. */
#include "tests/harness/check.h"

static int handled;

static void count_error(MPI_File *file, int *code, ...) /* NOLINT(readability-non-const-parameter) */
{
    (void)file, (void)code;
    handled++;
}

int main(void)
{
    MPI_File file = MPI_FILE_NULL;
    MPI_Errhandler handler;

    MPI_Init(NULL, NULL);
    MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_create_errhandler(count_error, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    MPI_File_write(file, &handled, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(handled, 1);
    MPI_Finalize();
    return 0;
}
