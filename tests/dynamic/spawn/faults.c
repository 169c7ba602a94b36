/* Whichever allocation or system call fails, spawning and naming give an error and can be tried again. */
#include "tests/dynamic/spawn/family.h"
#include "tests/harness/fault.h"

static char service[32];

static void spawn_no_mpi_program(void)
{
    MPI_Comm children;

    CHECK(MPI_Comm_spawn("true", NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children, NULL) != MPI_SUCCESS);
    CHECK(children == MPI_COMM_NULL);
}

static void use_name(void)
{
    char port[MPI_MAX_PORT_NAME];

    if (MPI_Publish_name(service, MPI_INFO_NULL, "port") != MPI_SUCCESS)
        return;
    CHECK(MPI_Lookup_name(service, MPI_INFO_NULL, port) != MPI_SUCCESS || strcmp(port, "port") == 0);
    CHECK(MPI_Unpublish_name(service, MPI_INFO_NULL, "port") == MPI_SUCCESS ||
          MPI_Unpublish_name(service, MPI_INFO_NULL, "port") == MPI_SUCCESS);
}

static void fail_each_call_of(void (*action)(void))
{
    long number = 0;

    do {
        fault_arm(++number);
        action();
    } while (fault_disarm());
    CHECK(number > 2);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    snprintf(service, sizeof service, "faults %d", getpid());
    fail_each_call_of(spawn_no_mpi_program);
    fail_each_call_of(use_name);
    CHECK_EQUAL(MPI_Publish_name(service, MPI_INFO_NULL, "port"), MPI_SUCCESS);
    MPI_Finalize();
    return 0;
}
