/* A function that is not implemented says so, through the handler that the standard names for it. */
#include "tests/harness/check.h"

int main(void)
{
    MPI_File file;

    MPI_Init(NULL, NULL);
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                MPI_ERR_UNSUPPORTED_OPERATION, "MPI_File_open: not implemented: minimpi has no MPI-IO");
    MPI_Finalize();
    return 0;
}
