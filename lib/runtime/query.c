/* Questions about the library, its ABI, the machine and the time. */
#include "lib/runtime/call.h"
#include "lib/runtime/info.h"
#include "lib/runtime/result.h"
#include "support/hardware.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

static int get_version(int *version, int *subversion)
{
    TRY(result_set(RESULT(version), MPI_VERSION));
    return result_set(RESULT(subversion), MPI_SUBVERSION);
}

static int get_abi_version(int *abi_major, int *abi_minor)
{
    TRY(result_set(RESULT(abi_major), MPI_ABI_VERSION));
    return result_set(RESULT(abi_minor), MPI_ABI_SUBVERSION);
}

static int get_library_version(char *version, int *length)
{
    TRY(check_pointer(version, "version"));
    TRY(check_pointer(length, "resultlen"));
    *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "minimpi %s (MPI %d.%d, standard ABI %d.%d)",
                       MINIMPI_VERSION, MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    return MPI_SUCCESS;
}

static int get_processor_name(char *name, int *length)
{
    struct utsname system;

    TRY(check_pointer(name, "name"));
    TRY(check_pointer(length, "resultlen"));
    if (uname(&system) != 0)
        return ERROR(MPI_ERR_OTHER, "cannot read the host's name: %s", strerror(errno));
    *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "%s", system.nodename);
    return MPI_SUCCESS;
}

static int describe_abi(struct info **info)
{
    TRY(info_set_number(info, "mpi_aint_size", sizeof(MPI_Aint)));
    TRY(info_set_number(info, "mpi_count_size", sizeof(MPI_Count)));
    return info_set_number(info, "mpi_offset_size", sizeof(MPI_Offset));
}

/* For each level that the machine has: whether this process is confined to one object of it. Without hwloc, no keys. */
static int describe_hardware(struct info **info)
{
    const char *problem;
    struct hardware *hardware = hardware_open(&problem);
    int error = MPI_SUCCESS;

    if (!hardware)
        return MPI_SUCCESS;
    for (enum hardware_level level = 0; level < HARDWARE_LEVELS && error == MPI_SUCCESS; level++) {
        char key[32];

        snprintf(key, sizeof key, "hwloc://%s", hardware_level_name(level));
        if (hardware_count(hardware, level) > 0)
            error = info_set(info, key, hardware_holder(hardware, level) >= 0 ? "true" : "false");
    }
    hardware_close(hardware);
    return error;
}

static int give_description(int (*describe)(struct info **), MPI_Info *handle, const char *argument)
{
    struct info *info = NULL;

    TRY(check_pointer(handle, argument));
    int error = describe(&info);
    return info_give(info, error, handle);
}

/* No Fortran compiler has been described to the library. */
static int get_fortran_info(MPI_Info *info)
{
    TRY(check_pointer(info, "info"));
    *info = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

static int query_gpu(int gpu_type, int *is_supported)
{
    if (gpu_type != MPIX_GPU_SUPPORT_CUDA && gpu_type != MPIX_GPU_SUPPORT_ZE && gpu_type != MPIX_GPU_SUPPORT_HIP)
        return ERROR(MPI_ERR_ARG, "gpu_type is %d, which is not MPIX_GPU_SUPPORT_CUDA, _ZE or _HIP", gpu_type);
    return result_set(RESULT(is_supported), false);
}

static double read_seconds(int (*read)(clockid_t, struct timespec *))
{
    struct timespec time;

    read(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

API(MPI_Get_version, int *version, int *subversion)
{
    return CALL_ANY_TIME(NULL, get_version(version, subversion));
}

API(MPI_Get_library_version, char *version, int *resultlen)
{
    return CALL_ANY_TIME(NULL, get_library_version(version, resultlen));
}

API(MPI_Get_processor_name, char *name, int *resultlen)
{
    return CALL_ANY_TIME(NULL, get_processor_name(name, resultlen));
}

API(MPI_Get_hw_resource_info, MPI_Info *hw_info)
{
    return CALL_ANY_TIME(NULL, give_description(describe_hardware, hw_info, "hw_info"));
}

API(MPI_Abi_get_version, int *abi_major, int *abi_minor)
{
    return CALL_ANY_TIME(NULL, get_abi_version(abi_major, abi_minor));
}

API(MPI_Abi_get_info, MPI_Info *info)
{
    return CALL_ANY_TIME(NULL, give_description(describe_abi, info, "info"));
}

API(MPI_Abi_get_fortran_info, MPI_Info *info)
{
    return CALL_ANY_TIME(NULL, get_fortran_info(info));
}

API(MPI_Abi_get_fortran_booleans, int logical_size, void *logical_true, void *logical_false, int *is_set)
{
    (void)logical_size, (void)logical_true, (void)logical_false;
    return CALL_ANY_TIME(NULL, result_set(RESULT(is_set), false));
}

API(MPIX_GPU_query_support, int gpu_type, int *is_supported)
{
    return CALL_ANY_TIME(NULL, query_gpu(gpu_type, is_supported));
}

/* These four return the answer, and not an error code. */
API(MPIX_Query_cuda_support, void)
{
    return false;
}

API(MPIX_Query_hip_support, void)
{
    return false;
}

API(MPIX_Query_rocm_support, void)
{
    return false;
}

API(MPIX_Query_ze_support, void)
{
    return false;
}

/* It exists for a profiling library to replace. */
API(MPI_Pcontrol, const int level, ...)
{
    (void)level;
    return MPI_SUCCESS;
}

TWIN(MPI_Wtime);
double PMPI_Wtime(void)
{
    return read_seconds(clock_gettime);
}

TWIN(MPI_Wtick);
double PMPI_Wtick(void)
{
    return read_seconds(clock_getres);
}
