/* mpiexec is two processes, so that each can clean up if the other is killed. The one that the user started only
 * passes signals to its child, the supervisor, and returns that one's status. */
#include "support/system.h"
#include "tools/launch/binding.h"
#include "tools/launch/descendants.h"
#include "tools/launch/handoff.h"
#include "tools/launch/input.h"
#include "tools/launch/reports.h"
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

static void check_ranks(const struct rank_set *set, int size, const char *purpose)
{
    for (size_t i = 0; i < set->ranks.count; i++)
        if (set->ranks.entries[i] >= size)
            tool_fail(STATUS_USAGE, "rank %d is to %s, but the job's ranks are 0 to %d", set->ranks.entries[i], purpose,
                      size - 1);
}

/* Returns only if the job is to run on this machine. */
static struct launch_plan make_plan(struct options *options)
{
    struct layout layout = layout_make(options);
    struct launch_plan plan = {.options = options, .commands = commands_prepare(options)};

    if (options->is_spawned && !layout_is_here(&layout))
        tool_fail(
            STATUS_USAGE,
            "the key host or hostfile names another node, where only a PMIx launcher that has that node can spawn");
    bool is_handed_off = !options->is_spawned && handoff_is_needed(options, &layout);
    if (layout.has_size || !is_handed_off) {
        check_ranks(&options->streams.readers, options->size, "read standard input");
        check_ranks(&options->streams.terminals, options->size, "have an xterm");
    }
    if (is_handed_off)
        handoff(options, &layout, plan.commands);
    plan.masks = binding_masks(&options->placement, options->size, commands_have_threads(options));
    binding_set_memory(&options->placement);
    commands_check_gpus(plan.commands, options->size);
    report_before_start(options, &layout, plan.masks, true);
    return plan;
}

/* What the options hold is never freed, so this does not return either. */
int main(int count, char **arguments)
{
    static struct options options;
    siginfo_t child;
    sigset_t signals;

    open_standard_streams();
    options_parse(arguments + MIN(count, 1), &options);
    if (options.seat.launcher)
        seat_take(&options);

    struct launch_plan plan = make_plan(&options);
    struct origin origin = {.process = getpid(), .group = getpgrp(), .arguments = arguments};
    block_signals(&signals, &origin.signal_mask);

    /* Children that a shell started before it exec'ed mpiexec are not the job's, and must survive it. */
    bool owns_all_children = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0;
    prctl(PR_SET_CHILD_SUBREAPER, owns_all_children);
    input_create(&options.streams, options.size);

    pid_t supervisor = fork();
    if (supervisor < 0)
        tool_fail(EXIT_FAILURE, "cannot start a process: %s", resource_error(errno));
    if (supervisor == 0)
        supervise(&plan, &origin, &signals);
    input_relay_terminal();

    int status = relay_signals(supervisor, &signals);
    if (owns_all_children)
        descendants_kill();
    _exit(status_of(status));
}
