/* A nonblocking collective advances while the application makes no call, but never runs a user's function behind the
 * back of a program that has one thread. */
#include "tests/harness/check.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { COUNT = 100000 };

static pthread_t main_thread;
static int values[COUNT];

static void add_on_main_thread(void *in, void *inout, int *count,
                               MPI_Datatype *type) /* NOLINT(readability-non-const-parameter) */
{
    CHECK(pthread_equal(pthread_self(), main_thread) && *type == MPI_INT);
    for (int index = 0; index < *count; index++)
        ((int *)inout)[index] += ((const int *)in)[index];
}

static MPI_Request start_sum(MPI_Op op)
{
    MPI_Request request;

    for (int index = 0; index < COUNT; index++)
        values[index] = index;
    MPI_Iallreduce(MPI_IN_PLACE, values, COUNT, MPI_INT, op, MPI_COMM_WORLD, &request);
    return request;
}

static void finish_sum(MPI_Request request)
{
    int size = size_of(MPI_COMM_WORLD);

    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int index = 0; index < COUNT; index++)
        CHECK_EQUAL(values[index], index * size);
}

/* Rank 0 stays outside MPI until rank 1, by a signal, says that it has its result. */
static void check_progress(const sigset_t *signals)
{
    int rank = rank_in(MPI_COMM_WORLD), sleeper = getpid();

    MPI_Bcast(&sleeper, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Request request = start_sum(MPI_SUM);

    if (rank == 0)
        CHECK_THAT(sigtimedwait(signals, NULL, &(struct timespec){20, 0}) == SIGUSR1, "the sum stood still");
    finish_sum(request);
    if (rank == 1)
        kill(sleeper, SIGUSR1);
}

int main(int argc, char **argv)
{
    sigset_t signals;
    MPI_Op op;

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    main_thread = pthread_self();
    MPI_Init(&argc, &argv);
    check_progress(&signals);

    MPI_Op_create(add_on_main_thread, 1, &op);
    MPI_Request request = start_sum(op);

    sleep_milliseconds(rank_in(MPI_COMM_WORLD) == 0 ? 100 : 10);
    finish_sum(request);
    MPI_Op_free(&op);
    MPI_Finalize();
    return 0;
}
