/* A module that starts MPI while it is being loaded, as a static object in C++ may. */
#include "tests/harness/check.h"

__attribute__((constructor)) static void run_job(void)
{
    int one = 1, sum;

    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size_of(MPI_COMM_WORLD));
    MPI_Finalize();
}
