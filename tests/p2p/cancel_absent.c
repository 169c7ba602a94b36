/* Rank 0 cancels sends to a rank that stays outside MPI until it is told to go on, and then to one that has exited. */
#include "traffic.h"

#include <signal.h>
#include <unistd.h>

/* More envelopes than a ring holds. */
enum { SENDS = 1000, LARGE = 300001 };

static void send_and_cancel(MPI_Comm comm, bool by_testing)
{
    static MPI_Request requests[SENDS];
    static MPI_Status statuses[SENDS];
    static char data[LARGE];
    int flag = false;

    for (int i = 0; i < SENDS; i++)
        MPI_Issend(data, i % 2 ? LARGE : 8, MPI_BYTE, 1, 0, comm, &requests[i]);
    for (int i = 0; i < SENDS; i++)
        MPI_Cancel(&requests[i]);
    while (by_testing && !flag)
        MPI_Testall(SENDS, requests, &flag, statuses);
    if (!by_testing)
        MPI_Waitall(SENDS, requests, statuses);
    for (int i = 0; i < SENDS; i++) {
        MPI_Test_cancelled(&statuses[i], &flag);
        CHECK(flag);
    }
}

int main(void)
{
    MPI_Session session;
    sigset_t signals;
    int process = getpid();

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);

    MPI_Comm comm = session_world(session);
    MPI_Bcast(&process, 1, MPI_INT, 1, comm);
    if (rank_in(comm) == 1) {
        sigwait(&signals, &(int){0});
    } else {
        send_and_cancel(comm, false);
        send_and_cancel(comm, true);
        kill(process, SIGUSR1);
        for (int round = 0; round < 2000 && kill(process, 0) == 0; round++)
            send_and_cancel(comm, round % 2);
        send_and_cancel(comm, false);
        send_and_cancel(comm, true);
    }
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
}
