/* With MINIMPI_UNEXPECTED_LIMIT=64K: once the receiver has room again a send needs no posted receive, even if the
 * sender was outside MPI when the room was made. */
#include "traffic.h"

#include <signal.h>
#include <unistd.h>

enum { SIZE = 40 * KIB, FILLER = 1, EARLY, LATE };

int main(void)
{
    int rank = start(), sender = getpid();
    sigset_t wake_up;

    sigemptyset(&wake_up);
    sigaddset(&wake_up, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wake_up, NULL);
    MPI_Bcast(&sender, 1, MPI_INT, 0, WORLD);
    if (rank == 0) {
        send_pattern(SIZE, 1, FILLER);
        await_signal(1); /* which comes after the throttle */
        sigwait(&wake_up, &(int){0});
        send_pattern(8, 1, EARLY);
        send_pattern(8, 1, LATE);
    } else {
        MPI_Probe(0, FILLER, WORLD, MPI_STATUS_IGNORE);
        signal_to(0);
        sleep_milliseconds(100);
        receive_pattern(SIZE, 0, FILLER);
        kill(sender, SIGUSR1);
        receive_pattern(8, 0, LATE);
        receive_pattern(8, 0, EARLY);
    }
    return MPI_Finalize();
}
