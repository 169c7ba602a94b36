#include "tools/launch/seat.h"

#include "lib/pmi/pmi_wire.h"
#include "support/clock.h"
#include "tools/launch/allocation.h"
#include "tools/launch/binding.h"
#include "tools/launch/output.h"
#include "tools/launch/patterns.h"
#include "tools/launch/rank_map.h"
#include "tools/launch/reports.h"
#include "tools/launch/sinks.h"
#include "tools/launch/translate.h"
#include "tools/tool.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A filter such as tee(1) may outlive its rank, but so may a daemon. */
#define FOR_FILTERS (10 * SECOND)

static int number_in(const char *variable, int otherwise)
{
    int number;

    return variable && pmi_parse_number(getenv(variable), &number) && number >= 0 && number <= RANKS_MAX ? number
                                                                                                         : otherwise;
}

static void locate_in_map(struct seat *seat, const char *text)
{
    struct numbers map = rank_map_parse(text);

    seat->host_index = map.entries[(size_t)seat->rank % map.count];
    seat->local_rank = seat->local_size = 0;
    for (int rank = 0; rank < seat->size; rank++) {
        bool is_here = map.entries[(size_t)rank % map.count] == seat->host_index;

        seat->local_rank += is_here && rank < seat->rank;
        seat->local_size += is_here;
    }
}

/* Slurm gives the counts of all hosts. */
static int local_size_in(const char *variable, int host_index)
{
    struct numbers counts = {0};

    if (!variable || !getenv(variable) || !slurm_counts_parse(getenv(variable), &counts))
        return 0;
    return counts.entries[MIN((size_t)host_index, counts.count - 1)];
}

static struct seat locate(const struct options *options)
{
    const struct cluster_launcher *launcher = cluster_launcher_find(options->seat.launcher);
    struct seat seat = {.rank = launcher ? number_in(launcher->rank, -1) : -1};

    if (!launcher || seat.rank < 0)
        tool_fail(STATUS_USAGE, "--as-rank is for ranks that %s has started, and this is none", options->seat.launcher);
    for (int i = 0; i < options->program_count; i++)
        seat.size = MIN(seat.size + options->programs[i].ranks, RANKS_MAX);
    seat.size = seat.size ? seat.size : number_in(launcher->size, 0);
    if (seat.size && seat.rank >= seat.size)
        tool_fail(EXIT_FAILURE, "%s has started a rank %d, though it was asked for %d ranks", launcher->name, seat.rank,
                  seat.size);
    seat.host_index = number_in(launcher->host_index, 0);
    seat.local_rank = number_in(launcher->local_rank, seat.rank);
    seat.local_size = local_size_in(launcher->local_size, seat.host_index);
    if (options->seat.rank_map)
        locate_in_map(&seat, options->seat.rank_map);
    return seat;
}

static int program_of(const struct options *options, int rank)
{
    int index = 0;

    while (index + 1 < options->program_count && (rank -= options->programs[index].ranks) >= 0)
        index++;
    return index;
}

static const struct processors *find_processors(const struct options *options, const struct seat *seat)
{
    struct placement placement = options->placement;
    int ranks = MAX(seat->local_size, seat->local_rank + 1), index = seat->local_rank;

    if (placement.places.count > 0) {
        placement.places = (struct texts){&placement.places.entries[(size_t)seat->rank % placement.places.count], 1};
        ranks = 1;
        index = 0;
    }
    const struct processors *masks = binding_masks(&placement, ranks, commands_have_threads(options));
    return masks ? &masks[index] : NULL;
}

static _Noreturn void become_rank(const struct options *options, const struct command *command, const struct seat *seat,
                                  const struct processors *processors)
{
    if (options->reports.processes)
        report_process(seat->rank, command->program, getpid());
    command_execute(command, processors);
    tool_fail(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s on %s: %s", command->path,
              this_machine(), strerror(errno));
}

/* The launcher is to see the rank's own end. */
static _Noreturn void end_like(int wait_status)
{
    sigset_t signal_only;

    if (WIFSIGNALED(wait_status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(wait_status), SIG_DFL);
        sigemptyset(&signal_only);
        sigaddset(&signal_only, WTERMSIG(wait_status));
        pthread_sigmask(SIG_UNBLOCK, &signal_only, NULL);
        raise(WTERMSIG(wait_status));
    }
    _exit(status_of(wait_status));
}

/* Launchers signal a rank's whole group or step, so the rank needs no signal passed on. Returns only in the child. */
static void stay_as_parent(const struct options *options, const struct seat *seat)
{
    sigset_t all, original;
    pid_t parent = getpid();
    int wait_status = 0;

    output_create(&options->streams, seat, 1);
    int output = output_open(seat->rank, STDOUT_FILENO);
    int error = options->streams.merges ? output : output_open(seat->rank, STDERR_FILENO);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &original);

    pid_t child = output < 0 || error < 0 ? -1 : fork();
    if (child < 0)
        tool_fail(EXIT_FAILURE, "cannot start rank %d on %s: %s", seat->rank, this_machine(), resource_error(errno));
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || dup2(output, STDOUT_FILENO) < 0 ||
            dup2(error, STDERR_FILENO) < 0)
            _exit(EXIT_FAILURE);
        sigprocmask(SIG_SETMASK, &original, NULL);
        return;
    }
    close(output);
    if (error != output)
        close(error);
    output_start();
    waitpid(child, &wait_status, 0);
    output_await_writers(FOR_FILTERS);

    int write_error = output_finish(options->reports.exit_codes ? STDOUT_FILENO : 0, NEVER);
    if (options->reports.exit_codes)
        report_exit_codes(&(int){status_of(wait_status)}, seat->rank, 1);
    if (write_error && write_error != EPIPE)
        tool_fail(MAX(status_of(wait_status), EXIT_FAILURE), "cannot write %s: %s", sinks_failed_name(),
                  strerror(write_error));
    end_like(wait_status);
}

/* A file that ranks share gets their output through the launcher; see handoff.c. */
static bool changes_output(struct streams *streams)
{
    for (size_t i = 0; i < COUNT_OF(streams->files); i++)
        if (streams->files[i] && !pattern_is_per_rank(streams->files[i]))
            streams->files[i] = NULL;
    return streams->tags || streams->stamps || streams->prefix || streams->merges || streams->files[0] ||
           streams->files[1];
}

void seat_take(struct options *options)
{
    struct seat seat = locate(options);
    struct command command = command_prepare(options, program_of(options, seat.rank));
    const struct processors *processors = find_processors(options, &seat);

    binding_set_memory(&options->placement);
    command_set_seat(&command, &seat, -1);
    if (options->reports.bindings)
        report_rank(stderr, seat.rank, command.program, this_machine(), describe_binding(processors));
    if (changes_output(&options->streams) || options->reports.exit_codes)
        stay_as_parent(options, &seat);
    become_rank(options, &command, &seat, processors);
}
