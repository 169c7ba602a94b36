/* The count of a partition arrives whole, as MPI 4's signature says, and the ABI's symbols still take an int.
 * This is C89 and C++98. It prints the bytes that each receive got, or its error's class. */
#include <mpi.h>
#include <stdio.h>
#include <sys/mman.h>

typedef int wide_receive(void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request *);

static void finish(MPI_Request requests[2])
{
    MPI_Status status;
    int error, bytes;

    MPI_Startall(2, requests);
    MPI_Pready(0, requests[0]);
    MPI_Error_class(MPI_Wait(&requests[1], &status), &error); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);                /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (error == MPI_ERR_TRUNCATE)
        puts("truncated");
    else
        printf("%d bytes\n", error ? -1 : bytes);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

int main(void)
{
    const MPI_Count large = ((MPI_Count)1 << 32) + 4;
    void *memory = mmap(0, (size_t)large, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    void (*volatile symbol)(void) = (void (*)(void))MPI_Precv_init;
    char small[16] = "";
    MPI_Request requests[2];
    int error;

    MPI_Init(0, 0);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    MPI_Psend_init(small, 1, 16, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(memory, 1, large, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    finish(requests);

    MPI_Psend_init(memory, 1, large, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    PMPI_Precv_init(small, 1, sizeof small, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    finish(requests);

    /* As a binary that passes an int of 4 may do. */
    PMPI_Psend_init(small, 1, 16, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    ((wide_receive *)symbol)(memory, 1, large, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    finish(requests);

    error = PMPI_Psend_init(small, 1, 8 - large, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    MPI_Error_class(error, &error);
    MPI_Finalize();
    return error != MPI_ERR_COUNT;
}
