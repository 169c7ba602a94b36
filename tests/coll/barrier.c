/* No rank leaves a barrier before the last has entered it. All ranks share the node's clock. */
#include "tests/coll/forms.h"
#include "tests/comm/common.h"

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* On an intercommunicator the maximum is that of the other group, which is what its barrier waits for. */
static void check_barrier(MPI_Comm comm)
{
    for (int late = 0; late < size_of(MPI_COMM_WORLD); late++) {
        for (enum form form = BLOCKING; form < FORMS; form++) {
            if (rank_in(MPI_COMM_WORLD) == late)
                sleep_milliseconds(3);
            double entered = now(), last_entered;

            IN_FORM(form, Barrier, Ibarrier, , comm);
            double left = now();

            MPI_Allreduce(&entered, &last_entered, 1, MPI_DOUBLE, MPI_MAX, comm);
            CHECK(left >= last_entered);
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm inter = make_intercomm();

    check_barrier(MPI_COMM_WORLD);
    check_barrier(inter);
    MPI_Comm_free(&inter);
    MPI_Finalize();
    return 0;
}
