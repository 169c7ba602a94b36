/* Versions, the ABI, the host, the hardware and the clock. */
#include "tests/core/info_value.h"

#include <unistd.h>

static void check_versions(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int major, minor, length, is_set;
    MPI_Info info;

    MPI_Get_version(&major, &minor);
    CHECK(major == MPI_VERSION && minor == MPI_SUBVERSION);
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
    MPI_Get_library_version(text, &length);
    CHECK(strncmp(text, "minimpi ", 8) == 0 && length == (int)strlen(text));
    MPI_Abi_get_info(&info);
    CHECK(info_has(info, "mpi_aint_size", "8") && info_has(info, "mpi_count_size", "8") &&
          info_has(info, "mpi_offset_size", "8"));
    MPI_Info_free(&info);
    MPI_Abi_get_fortran_info(&info);
    CHECK(info_has(info, "mpi_integer_size", "4") && info_has(info, "mpi_double_precision_size", "8") &&
          info_has(info, "mpi_real16_supported", "true"));
    MPI_Info_free(&info);
    MPI_Abi_get_fortran_booleans(sizeof(int), &major, &minor, &is_set);
    CHECK(is_set && major == 1 && minor == 0);
}

static void check_machine(void)
{
    char name[MPI_MAX_PROCESSOR_NAME], host[MPI_MAX_PROCESSOR_NAME], key[MPI_MAX_INFO_KEY];
    int length, count;
    MPI_Info info;

    MPI_Get_processor_name(name, &length);
    CHECK(gethostname(host, sizeof host) == 0 && strcmp(name, host) == 0 && length == (int)strlen(host));
    MPI_Get_hw_resource_info(&info);
    CHECK(info_has(info, "hwloc://Machine", "true"));
    MPI_Info_get_nkeys(info, &count);
    for (int n = 0; n < count; n++) {
        MPI_Info_get_nthkey(info, n, key);
        CHECK(strncmp(key, "hwloc://", 8) == 0 && (info_has(info, key, "true") || info_has(info, key, "false")));
    }
    MPI_Info_free(&info);
}

int main(void)
{
    double start = MPI_Wtime();
    MPI_Comm parent;

    check_versions();
    MPI_Init(NULL, NULL);
    check_machine();
    sleep_milliseconds(20);
    CHECK(MPI_Wtime() - start >= 0.02 && MPI_Wtime() - start < 1000);
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 0.01);
    CHECK_EQUAL(MPI_Pcontrol(1, "anything"), MPI_SUCCESS);
    MPI_Comm_get_parent(&parent);
    CHECK(parent == MPI_COMM_NULL);
    MPI_Finalize();
    return 0;
}
