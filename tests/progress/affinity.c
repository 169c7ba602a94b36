/* Neither the library nor what it loads sets the affinity of the program's thread, not even for a moment: while it
 * starts, while ranks get in each other's way on one core, or while it reads the topology. */
#include "tests/harness/check.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GATHERINGS = 20, BARRIERS = 100 };

static atomic_int changes;

static int set_affinity(pid_t thread, size_t size, const cpu_set_t *set)
{
    return (int)syscall(SYS_sched_setaffinity, thread, size, set);
}

/* Takes the place of the C library's, for every library in the process. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *set)
{
    changes += (thread ? thread : gettid()) == getpid();
    return set_affinity(thread, size, set);
}

/* Leaves the ranks on one core, free to go. */
static void gather_on_one_core(void)
{
    int core = sched_getcpu();
    cpu_set_t all, one;

    MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    CHECK(sched_getaffinity(0, sizeof all, &all) == 0 && set_affinity(0, sizeof one, &one) == 0);
    for (int i = 0; i < BARRIERS; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    CHECK(set_affinity(0, sizeof all, &all) == 0);
}

int main(void)
{
    MPI_Info hardware;

    MPI_Init(NULL, NULL);
    CHECK_THAT(changes == 0, "starting set the affinity %d times", changes);
    for (int gathering = 0; is_one_node() && gathering < GATHERINGS; gathering++) {
        gather_on_one_core();
        for (int i = 0; i < BARRIERS; i++)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK_THAT(changes == 0, "waiting set the affinity %d times", changes);
    MPI_Get_hw_resource_info(&hardware);
    CHECK_THAT(changes == 0, "reading the topology set the affinity %d times", changes);
    MPI_Info_free(&hardware);
    return MPI_Finalize();
}
