#include "tools/launch/start.h"

#include "lib/pmi/pmi_wire.h"
#include "support/system.h"
#include "tools/launch/binding.h"
#include "tools/launch/command.h"
#include "tools/launch/output.h"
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

void start_reserve_descriptors(int size)
{
    rlim_t needed = (rlim_t)size * DESCRIPTORS_PER_RANK + DESCRIPTORS_BESIDES;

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
    const struct program *program = birth->command->program;

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != birth->parent)
        return;
    /* In mpiexec's process group a rank can read the terminal, and gets its Ctrl-C and Ctrl-Z. */
    if (birth->origin->group)
        setpgid(0, birth->origin->group);
    if ((birth->input >= 0 && dup2(birth->input, STDIN_FILENO) < 0) || dup2(birth->output, STDOUT_FILENO) < 0 ||
        dup2(birth->error, STDERR_FILENO) < 0 || fcntl(birth->pmi, F_SETFD, 0) != 0)
        return;
    if (program->directory && chdir(program->directory) != 0)
        return;
    if (birth->processors && sched_setaffinity(0, sizeof *birth->processors, birth->processors->sets) != 0)
        return;
    setrlimit(RLIMIT_NOFILE, &original_file_limit);
    sigprocmask(SIG_SETMASK, &birth->origin->signal_mask, NULL);
    execvpe(birth->command->path, program->arguments, birth->command->environment);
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
    int pmi[2];

    if ((birth->output = output_open(rank->number, STDOUT_FILENO)) < 0 ||
        (birth->error = output_open(rank->number, STDERR_FILENO)) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pmi) != 0)
        return errno;
    birth->pmi = pmi[1];
    server_attach(rank, pmi[0]);
    command_set_rank(birth->command, rank->number, job.size, birth->pmi);
    name_socket(pmi[0], birth->command->rank_variables[RANK_VARIABLES - 1]);

    pid_t child = give_birth(birth);
    if (child < 0)
        return errno;
    rank->process = child;
    job.running++;
    close(birth->output);
    close(birth->error);
    close(birth->pmi);
    return birth->failure;
}

static void start_all(struct command commands[], const struct processors *masks, const struct origin *origin)
{
    struct birth birth = {.origin = origin, .command = commands, .parent = getpid(), .input = -1};
    int no_input[2], started = 0; /* of this program */

    /* Unlike /dev/null, an empty pipe exists in every container. */
    if (pipe2(no_input, O_CLOEXEC) != 0)
        tool_fail(EXIT_FAILURE, "cannot create a pipe: %s", resource_error(errno));
    close(no_input[1]);
    for (struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++, started++) {
        if (started == birth.command->program->ranks) {
            birth.command++;
            started = 0;
        }
        rank->program_number = (int)(birth.command - commands);
        rank->name = basename(birth.command->program->arguments[0]);
        birth.processors = masks ? &masks[rank->number] : NULL;

        int failure = start_rank(rank, &birth);
        if (failure) {
            report_failure(rank, failure);
            break;
        }
        birth.input = no_input[0];
    }
    close(no_input[0]);
}

void start_ranks(const struct options *options, const struct origin *origin)
{
    struct command *commands = commands_prepare(options);
    struct processors *masks = binding_masks(options);

    start_all(commands, masks, origin);
    free(masks);
    for (int i = 0; i < options->program_count; i++) {
        free(commands[i].path);
        free(commands[i].environment);
    }
    free(commands);
}
