/* Starts children, and watches them until they have connected. On this node it runs mpiexec, which reaps them and
 * forwards their output. That detaches itself, so the program is left with no child process. tools/launch/parent.h says
 * what passes between the two. */
#include "lib/dynamic/spawn.h"

#include "lib/core/error.h"
#include "lib/core/runtime.h"
#include "lib/pmi/pmi_wire.h"
#include "progress/start.h"
#include "support/descriptor.h"
#include "support/message.h"
#include "support/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MPIEXEC "mpiexec.minimpi"
#define ASKING_INTERVAL (100 * MILLISECOND)

enum { WORDS_PER_JOB = 9, WORDS_PER_PROGRAM = 12, NUMBER_SIZE = 12 };

struct command {
    const char **words, **next_word;
    char *numbers, *next_number;
    const char **environment;
};

static bool is_beside_library(const char *relative_directory, char path[PATH_MAX])
{
    static const char anchor;
    char library[PATH_MAX];
    Dl_info self;

    if (!dladdr(&anchor, &self) || !realpath(self.dli_fname, library))
        return false;
    snprintf(path, PATH_MAX, "%.*s/%s/" MPIEXEC, (int)(strrchr(library, '/') - library), library, relative_directory);
    return access(path, X_OK) == 0;
}

/* An installation may have been moved, and a program that holds the static library is in none. */
static int find_mpiexec(char path[PATH_MAX])
{
    if (is_beside_library(libdir_to_bindir, path) || is_beside_library("../tools", path) || launcher_own_program(path))
        return MPI_SUCCESS;
    if (process_find_program(MPIEXEC, getenv("PATH"), installed_bindir, path) == 0)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_SPAWN,
                 "cannot find " MPIEXEC ", which starts the children: add minimpi's bin directory to PATH");
}

static void add_word(struct command *command, const char *word)
{
    *command->next_word++ = word;
}

static void add_option(struct command *command, const char *option, const char *value)
{
    if (value) {
        add_word(command, option);
        add_word(command, value);
    }
}

static void add_number(struct command *command, const char *option, int number)
{
    snprintf(command->next_number, NUMBER_SIZE, "%d", number);
    add_option(command, option, command->next_number);
    command->next_number += NUMBER_SIZE;
}

static void add_programs(struct command *command, const struct launcher_program programs[], int count)
{
    for (const struct launcher_program *program = programs; program < programs + count; program++) {
        /* mpiexec checks that these name only this node. */
        add_option(command, "-host", program->hosts);
        add_option(command, "-hostfile", program->host_file);
        for (int i = 0; i < program->variable_count; i++)
            add_option(command, "-env", program->variables[i]);
        add_number(command, "-n", program->count);
        add_option(command, "-wdir", program->directory);
        add_number(command, "-words", 1 + program->argument_count);
        add_word(command, program->path);
        for (int i = 0; i < program->argument_count; i++)
            add_word(command, program->arguments[i]);
    }
}

/* The port goes in the environment, since other users can read a command line. */
static int compose(struct command *command, const char *mpiexec, const struct launcher_program programs[], int count,
                   const char *port_entry)
{
    size_t words = WORDS_PER_JOB, entries = 0;

    for (int i = 0; i < count; i++)
        words += WORDS_PER_PROGRAM + (size_t)programs[i].argument_count + 2 * (size_t)programs[i].variable_count;
    while (environ && environ[entries])
        entries++;
    command->words = command->next_word = calloc(words, sizeof *command->words);
    command->numbers = command->next_number = calloc(1 + 2 * (size_t)count, NUMBER_SIZE);
    command->environment = calloc(entries + 2, sizeof *command->environment);
    if (!command->words || !command->numbers || !command->environment)
        return ERROR_NO_MEMORY();

    /* It comes first, and so hides the one that this process may have been given. */
    command->environment[0] = port_entry;
    for (size_t i = 0; i < entries; i++)
        command->environment[i + 1] = environ[i];
    add_word(command, mpiexec);
    add_word(command, "-spawned");
    add_number(command, "-usize", runtime.universe_size);
    add_programs(command, programs, count);
    return MPI_SUCCESS;
}

/* Returns 0 or an errno. */
static int run(const struct command *command, int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    pid_t child;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);

    int cause = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!cause)
        cause = posix_spawn(&child, command->words[0], &actions, &attributes, (char **)command->words,
                            (char **)command->environment);
    /* The program's own handler may be the one to reap it. */
    while (!cause && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int run_and_watch(struct brood *brood, const struct command *command)
{
    int ends[2];

    if (SPARING_STANDARD_DESCRIPTORS(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) != 0)
        return ERROR(MPI_ERR_SPAWN, "cannot create a socket: %s", strerror(errno));
    if (!watch_start(&brood->watch, ends[0])) {
        close(ends[0]);
        close(ends[1]);
        return ERROR(MPI_ERR_SPAWN, "%s", progress_problem());
    }
    int cause = run(command, ends[1]);
    close(ends[1]);
    return cause ? ERROR(MPI_ERR_SPAWN, "cannot run %s: %s", command->words[0], strerror(cause)) : MPI_SUCCESS;
}

static void read_complaint(struct brood *brood)
{
    if (brood->watch.descriptor >= 0)
        recv(brood->watch.descriptor, brood->complaint, sizeof brood->complaint - 1, MSG_DONTWAIT);
}

static int start_here(struct brood *brood, const struct launcher_program programs[], int count, const char *port_entry)
{
    struct command command = {0};
    char mpiexec[PATH_MAX];

    TRY(find_mpiexec(mpiexec));
    int error = compose(&command, mpiexec, programs, count, port_entry);
    if (error == MPI_SUCCESS)
        error = run_and_watch(brood, &command);
    free(command.words);
    free(command.numbers);
    free(command.environment);
    return error;
}

static void check_brood(struct watch *watch)
{
    struct brood *brood = CONTAINER_OF(watch, struct brood, watch);

    if (watch->descriptor < 0 && !launcher_has_ended(brood->job)) {
        watch_set_deadline(watch, clock_now() + ASKING_INTERVAL);
        return;
    }
    read_complaint(brood);
    brood->failure = error_format_in(brood->call_name, MPI_ERR_SPAWN, "the children did not start: %s",
                                     *brood->complaint ? brood->complaint : "they ended without calling MPI_Init");
    watch_close(watch);
}

void brood_init(struct brood *brood, const char *call_name)
{
    *brood = (struct brood){.call_name = call_name};
    watch_init(&brood->watch, check_brood);
}

int brood_start(struct brood *brood, const struct launcher_program programs[], int count, const char *port_name)
{
    char port_entry[sizeof PMI_PARENT_VARIABLE + MPI_MAX_PORT_NAME];

    snprintf(port_entry, sizeof port_entry, PMI_PARENT_VARIABLE "=%s", port_name);
    if (!launcher_spawn(programs, count, port_entry, &brood->job))
        return start_here(brood, programs, count, port_entry);
    if (!watch_start(&brood->watch, -1))
        return ERROR(MPI_ERR_SPAWN, "%s", progress_problem());
    watch_set_deadline(&brood->watch, clock_now() + ASKING_INTERVAL);
    return MPI_SUCCESS;
}

/* Children may fail the moment they have connected. What mpiexec can no longer send here, it prints itself. */
void brood_finish(struct brood *brood, bool has_connected)
{
    if (has_connected && brood->watch.descriptor >= 0) {
        shutdown(brood->watch.descriptor, SHUT_RD);
        read_complaint(brood);
        send(brood->watch.descriptor, "", 1, MSG_NOSIGNAL);
    }
    if (has_connected && *brood->complaint)
        message_print("the spawned job has failed: %s", brood->complaint);
    watch_close(&brood->watch);
}
