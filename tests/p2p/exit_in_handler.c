/* A signal handler that calls exit() in the middle of an MPI call ends the process. */
#include "traffic.h"

#include <signal.h>
#include <sys/time.h>

/* Not safe in a handler, but many programs do it. */
static void leave(int signal)
{
    (void)signal;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

int main(void)
{
    static char out[16 * MIB], in[16 * MIB];
    MPI_Session session;

    start();
    /* With a session, the library has something to do at exit. */
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100000}, NULL);
    for (;;)
        MPI_Sendrecv(out, sizeof out, MPI_BYTE, 0, 0, in, sizeof in, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}
