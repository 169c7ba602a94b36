/* mpiexec is two processes, so that each can clean up if the other is killed. The one that the user started only
 * passes signals to its child, the supervisor, and returns that one's status. */
#include "support/system.h"
#include "tools/launch/descendants.h"
#include "tools/launch/handoff.h"
#include "tools/launch/supervisor.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Otherwise a pipe or socket would take the number of a closed stream. */
static void open_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream)
            _exit(EXIT_FAILURE);
}

/* A shell starts background jobs with SIGINT ignored, yet it is to work. Under nohup(1), SIGHUP is to stay ignored. */
static void block_signals(sigset_t *signals, sigset_t *original_mask)
{
    static const int handled[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, ECHO_SIGNAL};
    struct sigaction hangup;

    sigaction(SIGHUP, NULL, &hangup);
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        if (handled[i] != SIGHUP || hangup.sa_handler != SIG_IGN) {
            sigaddset(signals, handled[i]);
            signal(handled[i], SIG_DFL);
        }
    }
    sigprocmask(SIG_BLOCK, signals, original_mask);
}

/* Returns the supervisor's wait status. */
static int relay_signals(pid_t supervisor, const sigset_t *signals)
{
    siginfo_t signal;
    int status;

    for (;;) {
        if (sigwaitinfo(signals, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD) {
            bool is_from_keyboard = signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP;

            sigqueue(supervisor, signal.si_signo, (union sigval){.sival_int = is_from_keyboard});
        } else if (waitpid(supervisor, &status, WNOHANG) == supervisor) {
            return status;
        }
    }
}

int main(int count, char **arguments)
{
    static struct options options;
    siginfo_t child;
    sigset_t signals;

    open_standard_streams();
    options_parse(count, arguments, &options);
    if (options.is_spawned && !hosts_are_this_machine(&options.hosts))
        tool_fail(
            STATUS_USAGE,
            "the key host or hostfile names another node, where only a PMIx launcher that has that node can spawn");
    if (!options.is_spawned && handoff_is_needed(&options))
        handoff(&options);

    struct origin origin = {.process = getpid(), .group = getpgrp(), .arguments = arguments};
    block_signals(&signals, &origin.signal_mask);

    /* Children that a shell started before it exec'ed mpiexec are not the job's, and must survive it. */
    bool owns_all_children = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0;
    prctl(PR_SET_CHILD_SUBREAPER, owns_all_children);

    pid_t supervisor = fork();
    if (supervisor < 0)
        tool_fail(EXIT_FAILURE, "cannot start a process: %s", resource_error(errno));
    if (supervisor == 0)
        supervise(&options, &origin, &signals);

    int status = relay_signals(supervisor, &signals);
    if (owns_all_children)
        descendants_kill();
    return WIFSIGNALED(status) ? STATUS_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}
