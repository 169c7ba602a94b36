/* Correct uses of the stack: a temporary where the optimiser also puts a variable, and a thread that has little room.
 */
#include "tests/harness/check.h"

#include <pthread.h>
#include <unistd.h>

static double sums[16];

static __attribute__((noinline)) void temporary(int count)
{
    double later[4];

    if (count)
        MPI_Allreduce((double[16]){count}, sums, 16, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < 4; i++)
        later[i] = i;
    MPI_Bcast(later, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void *broadcast(void *unused)
{
    int value = 1;

    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    temporary(argc);
    CHECK(sums[0] == argc);
    pthread_attr_init(&attributes);
    if (!SANITIZED && sysconf(_SC_THREAD_STACK_MIN) <= 32 << 10)
        CHECK(pthread_attr_setstacksize(&attributes, 32 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, broadcast, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return MPI_Finalize();
}
