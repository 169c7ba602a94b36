/* Questions about the library, its ABI, the machine and the time. */
#include "lib/core/call.h"
#include "lib/core/info.h"
#include "lib/core/result.h"
#include "support/hardware.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

static int get_library_version(char *version, int *length)
{
    *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "minimpi %s (MPI %d.%d, standard ABI %d.%d)",
                       MINIMPI_VERSION, MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    return MPI_SUCCESS;
}

static int get_processor_name(char *name, int *length)
{
    struct utsname system;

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

#include "api/core/query.inc"
