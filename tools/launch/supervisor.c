#include "tools/launch/supervisor.h"

#include "support/system.h"
#include "tools/launch/input.h"
#include "tools/launch/letters.h"
#include "tools/launch/output.h"
#include "tools/launch/parent.h"
#include "tools/launch/records.h"
#include "tools/launch/reports.h"
#include "tools/launch/server.h"
#include "tools/launch/sinks.h"
#include "tools/launch/waits.h"
#include "tools/launch/witness.h"
#include "tools/tool.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ECHO_NAP_NANOSECONDS = 50000000, ECHO_NAPS = 60 };

/* Some tools look at a process's name, and others at its command line. */
static void change_name(void)
{
    static const char name[] = "minimpi-job";
    static char tool_name[NAME_MAX + 1];
    char *first_argument = program_invocation_name;

    snprintf(tool_name, sizeof tool_name, "%s", program_invocation_short_name);
    program_invocation_name = program_invocation_short_name = tool_name;
    strncpy(first_argument, name, strlen(first_argument));
    prctl(PR_SET_NAME, name);
}

/* Steps out of the way of whatever kills mpiexec by group or by name, and asks to be woken when that happens. */
static void stand_aside(const struct origin *origin)
{
    sigset_t from_writing;

    sigemptyset(&from_writing);
    sigaddset(&from_writing, SIGPIPE);
    sigaddset(&from_writing, SIGTTOU);
    sigaddset(&from_writing, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &from_writing, NULL);
    if (origin->group)
        setpgid(0, 0);
    change_name();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
}

static enum signal_route route_of(const struct signalfd_siginfo *signal)
{
    if (signal->ssi_code != SI_QUEUE)
        return DIRECT;
    return signal->ssi_int ? KEYBOARD : RELAYED;
}

static void take_signals(int descriptor)
{
    struct signalfd_siginfo signal;

    while (read(descriptor, &signal, sizeof signal) == sizeof signal)
        if (signal.ssi_signo != SIGCHLD && signal.ssi_signo != ECHO_SIGNAL)
            job_signalled((int)signal.ssi_signo, route_of(&signal));
}

/* Ctrl-C reaches the ranks directly and this process by way of its parent, so a rank's death may overtake its cause.
 * The parent takes signals in the order of their numbers: once the echo is back, the others are here. On a crowded
 * machine that takes a while; the bound is for a parent that has been stopped. */
static void take_signals_on_their_way(const struct origin *origin, int descriptor)
{
    sigset_t echo;

    sigemptyset(&echo);
    sigaddset(&echo, ECHO_SIGNAL);
    if (kill(origin->process, ECHO_SIGNAL) == 0)
        for (int nap = 0; nap < ECHO_NAPS && getppid() == origin->process; nap++)
            if (sigtimedwait(&echo, NULL, &(struct timespec){.tv_nsec = ECHO_NAP_NANOSECONDS}) > 0)
                break;
    take_signals(descriptor);
}

/* Returns whether any child is left. */
static bool reap_children(const struct origin *origin, int signal_descriptor)
{
    pid_t child;
    int status;

    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        for (struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++) {
            if (rank->process == child) {
                server_drain(rank);
                if (job.phase == RUNNING && (status != 0 || rank->membership == JOINED))
                    take_signals_on_their_way(origin, signal_descriptor);
                rank->status = status_of(status);
                job_rank_exited(rank, status);
            }
        }
    }
    return child == 0;
}

/* Signals come before exits, which they may have caused, and exits before requests, for the same reason. */
static void serve_job(const struct origin *origin, int signal_descriptor, int server_descriptor, int mailbox)
{
    struct pollfd watched[] = {
        {signal_descriptor, POLLIN, POLLIN}, {server_descriptor, POLLIN, 0}, {-1, POLLIN, 0}, {mailbox, POLLIN, 0}};

    for (;;) {
        if (watched[0].revents) {
            take_signals(signal_descriptor);
            if (!reap_children(origin, signal_descriptor) || getppid() != origin->process)
                return;
        }
        if (watched[1].revents)
            server_serve();
        if (watched[2].revents)
            parent_serve();
        if (watched[3].revents)
            letters_serve();
        watched[2].fd = parent_descriptor();

        uint64_t next = job_advance();
        if (job_is_over())
            return;
        poll(watched, COUNT_OF(watched), milliseconds_until(next));
    }
}

/* With the ranks gone there is nothing to clean up, so a signal may as well cut short the wait for a slow reader. */
static void become_mortal(const struct origin *origin, const sigset_t *signals)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != origin->process)
        _exit(EXIT_FAILURE);

    /* Those that came while the job was ending have had their effect. */
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_UNBLOCK, signals, NULL);
}

/* A rank that has no status by now has been killed. */
static void print_exit_codes(void)
{
    int *statuses = tool_allocate((size_t)job.size, sizeof *statuses);

    for (int number = 0; number < job.size; number++)
        statuses[number] = job.ranks[number].process ? STATUS_SIGNAL + SIGKILL : job.ranks[number].status;
    report_exit_codes(statuses, 0, job.size);
    free(statuses);
}

static _Noreturn void conclude(const struct options *options)
{
    int next_stream = options->reports.exit_codes ? STDOUT_FILENO : 0;

    parent_serve();
    if (job.status == 0 && !options->ignores_spawned)
        job.status = job.spawned_status;
    if (job.status != 0 && (job.failed_after_mpi || !*job.verdict))
        parent_pass_failure(job.status);

    int write_error = output_finish(*job.verdict ? STDERR_FILENO : next_stream, job_patience_with_reader());

    if (write_error && write_error != EPIPE)
        records_report();
    if (write_error == ETIMEDOUT && poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) != 1)
        _exit(job.status);
    if (write_error == ETIMEDOUT)
        tool_fail(job.status, "%s, and its last output was dropped, since nothing read it", job.verdict);

    /* A reader that has seen enough, such as head(1), is no news. */
    if (write_error && write_error != EPIPE)
        tool_fail(job.status ? job.status : EXIT_FAILURE, "cannot write %s: %s", sinks_failed_name(),
                  strerror(write_error));
    if (options->reports.exit_codes)
        print_exit_codes();
    waits_print();
    records_report();
    if (*job.verdict && !(write_error == EPIPE && job.status == STATUS_SIGNAL + SIGPIPE))
        tool_warn("%s", job.verdict);
    _exit(job.status);
}

void supervise(const struct launch_plan *plan, const struct origin *origin, const sigset_t *signals)
{
    const struct options *options = plan->options;

    stand_aside(origin);
    start_reserve_descriptors(options);
    job_create(options->size, options->timeout);
    job_limit_grace(options->grace);
    output_create(&options->streams, &(struct seat){.size = options->size}, options->size);

    int server_descriptor = server_open(), mailbox = letters_open(server_token());
    int signal_descriptor = signalfd(-1, signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signal_descriptor < 0)
        tool_fail(EXIT_FAILURE, "cannot create a signalfd: %s", resource_error(errno));
    start_ranks(plan, origin);
    output_start();
    input_start();
    witness_start(origin);
    serve_job(origin, signal_descriptor, server_descriptor, mailbox);
    job_kill();
    letters_serve();
    become_mortal(origin, signals);
    conclude(options);
}
