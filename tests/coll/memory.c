/* Large collectives make no temporary copy of the message, even of a scattered one. */
#include "tests/harness/check.h"

enum { COUNT = 4 << 20, ALLOWED_KIB = 8 << 10 }; /* a message is 32 MiB */

int main(int argc, char **argv)
{
    MPI_Datatype strided;

    MPI_Init(&argc, &argv);
    int size = size_of(MPI_COMM_WORLD), count = SANITIZED ? COUNT / 32 : COUNT;
    int64_t(*values)[2] = allocate((size_t)count * sizeof *values);

    MPI_Type_create_resized(MPI_INT64_T, 0, sizeof *values, &strided);
    MPI_Type_commit(&strided);
    for (int index = 0; index < count; index++)
        values[index][0] = values[index][1] = index;
    long before = proc_kib("/proc/self/status", "VmHWM:");

    MPI_Allreduce(MPI_IN_PLACE, values, count, strided, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(values, count, strided, 0, MPI_COMM_WORLD);
    for (int index = 0; index < count; index++)
        CHECK(values[index][0] == (int64_t)index * size && values[index][1] == index);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values, count / size, strided, MPI_COMM_WORLD);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, values, count / size, strided, MPI_MAX, MPI_COMM_WORLD);
    long growth = proc_kib("/proc/self/status", "VmHWM:") - before;

    CHECK_THAT(SANITIZED || growth < ALLOWED_KIB, "the peak grew by %ld KiB", growth);
    MPI_Type_free(&strided);
    free(values);
    MPI_Finalize();
    return 0;
}
