/* MPI_INFO_ENV is made when it is first read. If that meets a failed call, the next reader still gets every key. */
#include "tests/core/info_value.h"
#include "tests/harness/fault.h"

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    fault_arm(fault_chosen());
    int error = MPI_Info_get_nkeys(MPI_INFO_ENV, &(int){0});
    fault_disarm();
    if (error != MPI_SUCCESS)
        CHECK_ERROR(error, MPI_ERR_NO_MEM, "out of memory");
    CHECK(info_has(MPI_INFO_ENV, "maxprocs", "1") && info_has(MPI_INFO_ENV, "mpi_memory_alloc_kinds", "mpi,system"));
    return MPI_Finalize();
}
