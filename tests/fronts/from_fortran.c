/* The C side of bindings.f90. */
#include "tests/harness/check.h"

void check_from_c(const MPI_Fint *comm, const MPI_Fint *datatype, const MPI_Fint *ignore, const MPI_Fint *status);

void check_from_c(const MPI_Fint *comm, const MPI_Fint *datatype, const MPI_Fint *ignore, const MPI_Fint *status)
{
    MPI_Status converted;
    int result, count;

    MPI_Comm_compare(MPI_Comm_f2c(*comm), MPI_COMM_WORLD, &result);
    CHECK_EQUAL(result, MPI_CONGRUENT);
    CHECK(MPI_Type_f2c(*datatype) == MPI_DOUBLE_PRECISION && MPI_Type_c2f(MPI_DOUBLE_PRECISION) == *datatype);
    CHECK(ignore == MPI_F_STATUS_IGNORE);
    MPI_Status_f2c(status, &converted);
    MPI_Get_count(&converted, MPI_INTEGER, &count);
    CHECK(converted.MPI_TAG == 5 && count == 2);
}
