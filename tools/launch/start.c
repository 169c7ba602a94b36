#include "tools/launch/start.h"

#include "lib/pmi/pmi_wire.h"
#include "support/system.h"
#include "tools/launch/input.h"
#include "tools/launch/output.h"
#include "tools/launch/patterns.h"
#include "tools/launch/reports.h"
#include "tools/launch/server.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DESCRIPTORS_PER_RANK = 3, DESCRIPTORS_BESIDES = SERVER_STRANGERS_MAX + 16 };

static struct rlimit original_file_limit;

/* All that a new process needs between vfork() and exec. */
struct birth {
    const struct origin *origin;
    struct command *command;
    const struct processors *processors; /* or NULL */
    pid_t parent;
    int input; /* -1 keeps mpiexec's */
    int output, error, pmi;
    volatile int failure; /* an errno, written by the child */
};

void start_reserve_descriptors(const struct options *options)
{
    const struct streams *streams = &options->streams;
    int size = options->size;
    rlim_t needed = (rlim_t)size * DESCRIPTORS_PER_RANK + DESCRIPTORS_BESIDES + (rlim_t)input_copy_count();

    for (size_t i = 0; i < COUNT_OF(streams->files); i++)
        if (streams->files[i])
            needed += pattern_is_per_rank(streams->files[i]) ? (rlim_t)size : 1;
    getrlimit(RLIMIT_NOFILE, &original_file_limit);
    rlim_t most = original_file_limit.rlim_max;
    if (most < needed)
        tool_fail(EXIT_FAILURE, "%d ranks need %llu open files, but ulimit -n is %llu", size,
                  (unsigned long long)needed, (unsigned long long)most);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
}

/* It shares the parent's memory, so it makes system calls and nothing else. It returns only on failure. */
static void become_rank(const struct birth *birth)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != birth->parent)
        return;
    /* In mpiexec's process group a rank can read the terminal, and gets its Ctrl-C and Ctrl-Z. */
    if (birth->origin->group)
        setpgid(0, birth->origin->group);
    if ((birth->input >= 0 && dup2(birth->input, STDIN_FILENO) < 0) || dup2(birth->output, STDOUT_FILENO) < 0 ||
        dup2(birth->error, STDERR_FILENO) < 0 || fcntl(birth->pmi, F_SETFD, 0) != 0)
        return;
    setrlimit(RLIMIT_NOFILE, &original_file_limit);
    sigprocmask(SIG_SETMASK, &birth->origin->signal_mask, NULL);
    command_execute(birth->command, birth->processors);
}

/* posix_spawn() can neither bind nor ask for a signal at the parent's death, and fork() costs more than twice this. */
static NOINLINE pid_t give_birth(struct birth *birth)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t child = vfork();

    if (child == 0) {
        become_rank(birth);
        birth->failure = errno;
        _exit(STATUS_CANNOT_RUN);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return child;
}

static void report_failure(const struct rank *rank, int cause)
{
    if (cause == EAGAIN || cause == EMFILE || cause == ENOMEM)
        job_fail(rank, EXIT_FAILURE, "cannot be started: %s", resource_error(cause));
    else if (cause == ENOENT)
        job_fail(rank, STATUS_NOT_FOUND, "cannot be started: its interpreter or dynamic loader is missing");
    else
        job_fail(rank, STATUS_CANNOT_RUN, "cannot be started: %s", strerror(cause));
}

/* See PMI_OWN_VARIABLE. */
static void name_socket(int socket, const char *own_entry)
{
    struct sockaddr_un address;
    socklen_t length = pmi_own_address(own_entry, &address);

    (void)bind(socket, (struct sockaddr *)&address, length);
}

/* Returns 0 or an errno. After a failure the job ends, so descriptors are left as they are. */
static int start_rank(struct rank *rank, struct birth *birth)
{
    bool merges = birth->command->options->streams.merges;
    struct seat seat = {.rank = rank->number, .size = job.size, .local_rank = rank->number, .local_size = job.size};
    int pmi[2];

    if (!input_open(rank->number, &birth->input) || (birth->output = output_open(rank->number, STDOUT_FILENO)) < 0 ||
        (birth->error = merges ? birth->output : output_open(rank->number, STDERR_FILENO)) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pmi) != 0)
        return errno;
    birth->pmi = pmi[1];
    server_attach(rank, pmi[0]);
    command_set_seat(birth->command, &seat, birth->pmi);
    name_socket(pmi[0], birth->command->own_entry);

    pid_t child = give_birth(birth);
    if (child < 0)
        return errno;
    rank->process = child;
    job.running++;
    close(birth->output);
    if (!merges)
        close(birth->error);
    if (birth->input >= 0)
        close(birth->input);
    close(birth->pmi);
    return birth->failure;
}

void start_ranks(const struct launch_plan *plan, const struct origin *origin)
{
    struct birth birth = {.origin = origin, .command = plan->commands, .parent = getpid()};
    int started = 0; /* of this program */

    for (struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++, started++) {
        if (started == birth.command->program->ranks) {
            birth.command++;
            started = 0;
        }
        rank->program_number = (int)(birth.command - plan->commands);
        rank->name = basename(birth.command->program->arguments[0]);
        birth.processors = plan->masks ? &plan->masks[rank->number] : NULL;

        int failure = start_rank(rank, &birth);
        if (failure) {
            report_failure(rank, failure);
            return;
        }
        if (plan->options->reports.processes)
            report_process(rank->number, birth.command->program, rank->process);
    }
}
