/* Comes before a test that is compiled with another library's mpi.h. It fills gaps in Open MPI 4's, and fails the test
 * unless minimpi runs it. */
#ifndef TESTS_FRONTS_OLDER_H
#define TESTS_FRONTS_OLDER_H

#include <minimpi/minimpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The other library has no such symbol, and the loader finds it in ours. */
#pragma weak MPIX_Counter_read

__attribute__((constructor)) static void check_library(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;

    PMPI_Get_library_version(version, &length);
    if (strncmp(version, "minimpi ", strlen("minimpi ")) != 0 || !MPIX_Counter_read) {
        fprintf(stderr, "FAILED: this is %s\n", version);
        exit(EXIT_FAILURE);
    }
#ifdef OPEN_MPI
    /* What PETSc looks for. */
    char release[32];
    snprintf(release, sizeof release, "%d.%d", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
    if (!strstr(version, "Open MPI") || !strstr(strstr(version, "Open MPI"), release)) {
        fprintf(stderr, "FAILED: Open MPI %s is not named in %s\n", release, version);
        exit(EXIT_FAILURE);
    }
#endif
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>

#define MPI_Allgather_init MPIX_Allgather_init
#define MPI_Allgatherv_init MPIX_Allgatherv_init
#define MPI_Allreduce_init MPIX_Allreduce_init
#define MPI_Alltoall_init MPIX_Alltoall_init
#define MPI_Alltoallv_init MPIX_Alltoallv_init
#define MPI_Alltoallw_init MPIX_Alltoallw_init
#define MPI_Barrier_init MPIX_Barrier_init
#define MPI_Bcast_init MPIX_Bcast_init
#define MPI_Exscan_init MPIX_Exscan_init
#define MPI_Gather_init MPIX_Gather_init
#define MPI_Gatherv_init MPIX_Gatherv_init
#define MPI_Neighbor_allgather_init MPIX_Neighbor_allgather_init
#define MPI_Neighbor_allgatherv_init MPIX_Neighbor_allgatherv_init
#define MPI_Neighbor_alltoall_init MPIX_Neighbor_alltoall_init
#define MPI_Neighbor_alltoallv_init MPIX_Neighbor_alltoallv_init
#define MPI_Neighbor_alltoallw_init MPIX_Neighbor_alltoallw_init
#define MPI_Reduce_init MPIX_Reduce_init
#define MPI_Reduce_scatter_block_init MPIX_Reduce_scatter_block_init
#define MPI_Reduce_scatter_init MPIX_Reduce_scatter_init
#define MPI_Scan_init MPIX_Scan_init
#define MPI_Scatter_init MPIX_Scatter_init
#define MPI_Scatterv_init MPIX_Scatterv_init

static inline int MPI_Info_get_string(MPI_Info info, const char *key, int *room, char *value, int *flag)
{
    return MPI_Info_get(info, key, *room - 1, value, flag);
}

static inline int MPI_Get_count_c(const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count)
{
    int small = 0, code = MPI_Get_count(status, datatype, &small);

    *count = small;
    return code;
}
#endif

#endif
