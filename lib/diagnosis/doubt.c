/* What, besides a frame, may yet move a process whose calls all wait. */
#include "lib/core/runtime.h"
#include "lib/diagnosis/account.h"
#include "lib/dynamic/port.h"
#include "lib/p2p/rendezvous.h"
#include "support/python.h"
#include "support/system.h"
#include "support/threads.h"

#include <signal.h>
#include <sys/time.h>

/* The standard lets no signal handler call MPI, but a program that has set itself an alarm has plans for it. */
static bool expects_alarm(void)
{
    struct itimerval timer;

    return getitimer(ITIMER_REAL, &timer) == 0 && timerisset(&timer.it_value) && program_handles(SIGALRM);
}

/* A handler may wake an idle thread, with sem_post(). Faults do not count, nor does the handler of SIGINT that
 * every Python program has. */
static bool expects_signal(void)
{
    static const int signals[] = {SIGHUP, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD, SIGIO, SIGURG};

    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (program_handles(signals[i]))
            return true;
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++)
        if (program_handles(signal))
            return true;
    return program_handles(SIGINT) && !python_is_linked();
}

/* Below MPI_THREAD_MULTIPLE no thread may call while one waits, so the others do not count. */
static const char *doubt_threads(const struct long_wait waits[], unsigned count)
{
    pid_t waiting[LONG_WAITS_MAX];
    size_t idle;

    if (runtime.thread_level != MPI_THREAD_MULTIPLE && !runtime.has_had_session && count == 1)
        return NULL;
    for (unsigned i = 0; i < count; i++)
        waiting[i] = waits[i].caller.thread;
    if (!threads_are_idle(waiting, count, lock_has_futex, &idle))
        return "it has other threads, which may call MPI";
    return idle > 0 && expects_signal() ? "it handles a signal, which may wake one of its idle threads" : NULL;
}

static bool is_moving(const struct request *send, void *unused)
{
    (void)unused;
    return send->rendezvous && send->rendezvous->holds > send->rendezvous->awaits_receiver;
}

/* A device completes its copies without a frame. */
static bool has_transfers(void)
{
    return !accepts_are_finished() || find_rendezvous_send(is_moving, NULL) || windows_have_flights();
}

const char *find_doubt(const struct long_wait waits[], unsigned count)
{
    if (generalized_requests_are_pending())
        return "it has a generalized request to complete";
    if (cancellations_are_pending())
        return "it is cancelling a send";
    if (ports_are_open())
        return "it has a port open";
    if (stall_spans_network() && has_transfers())
        return "the network is moving its data";
    if (expects_alarm())
        return "it has set an alarm, and handles SIGALRM";
    return doubt_threads(waits, count);
}
