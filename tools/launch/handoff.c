#include "tools/launch/handoff.h"

#include "lib/pmi/pmi_wire.h"
#include "support/process.h"
#include "tools/launch/translate.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef PMIX_DIRECTORY
static const bool speaks_pmix = true;
#else
static const bool speaks_pmix = false;
#endif

static bool exceeds_one(const char *variable)
{
    int number;

    return pmi_parse_number(getenv(variable), &number) && number > 1;
}

/* A rank that runs mpiexec means its own node. A shell from `srun --pty` is a step of one task. */
static bool is_a_rank(void)
{
    return exceeds_one("SLURM_STEP_NUM_TASKS") || exceeds_one("PMI_SIZE") || exceeds_one("OMPI_COMM_WORLD_SIZE") ||
           getenv(PMI_OWN_VARIABLE);
}

bool handoff_is_needed(const struct options *options)
{
    if (options->launcher || options->only_shows)
        return true;
    if (options->hosts.count > 0)
        return !hosts_are_this_machine(&options->hosts);
    return exceeds_one("SLURM_JOB_NUM_NODES") && !is_a_rank();
}

static bool is_another_program(const char *path)
{
    struct stat file, self;

    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, X_OK) != 0)
        return false;
    return stat("/proc/self/exe", &self) != 0 || self.st_dev != file.st_dev || self.st_ino != file.st_ino;
}

/* Returns NULL if there is none. */
static char *find_in_path(const char *name)
{
    char *copy = tool_format("%s", getenv("PATH") ? getenv("PATH") : DEFAULT_SEARCH_PATH), *path = NULL;

    for (char *rest = copy; rest && !path;) {
        const char *directory = strsep(&rest, ":");

        path = tool_format("%s/%s", *directory ? directory : ".", name);
        if (!is_another_program(path)) {
            free(path);
            path = NULL;
        }
    }
    free(copy);
    return path;
}

/* Quotes the word so that a shell would read it back. */
static void show_word(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.,:/=+@";

    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' ? "'\\%c'" : "%c", *word);
    putchar('\'');
}

static _Noreturn void show(const struct translation *translation)
{
    if (translation->variables.count > 0)
        fputs("env ", stdout);
    for (size_t i = 0; i < translation->variables.count; i++) {
        show_word(translation->variables.entries[i]);
        putchar(' ');
    }
    for (size_t i = 0; i < translation->words.count; i++) {
        show_word(translation->words.entries[i]);
        putchar(i + 1 < translation->words.count ? ' ' : '\n');
    }
    tool_finish();
}

static _Noreturn void run(struct translation *translation)
{
    unsetenv("MPIEXEC_TIMEOUT"); /* the translation has it, if it is in force */
    for (size_t i = 0; i < translation->variables.count; i++)
        putenv(translation->variables.entries[i]);
    texts_append(&translation->words, NULL);
    execv(translation->words.entries[0], translation->words.entries);
    tool_fail(STATUS_CANNOT_RUN, "cannot run %s: %s%s", translation->words.entries[0], strerror(errno),
              errno == E2BIG ? "; run it yourself, with the hosts in a file" : "");
}

/* Returns only if it is missing or unfit, with the reason. `wanted` is its name or a path. */
static const char *try_launcher(const struct cluster_launcher *launcher, const char *wanted,
                                struct translation translation)
{
    const char *path = !strchr(wanted, '/') ? find_in_path(wanted) : is_another_program(wanted) ? wanted : NULL;

    if (!path)
        return "not found";
    if (launcher->needs_pmix && !speaks_pmix)
        return "minimpi was built without PMIx";
    texts_append(&translation.words, path);

    const char *refusal = launcher->translate(&translation);
    if (refusal)
        return refusal;
    if (translation.options->only_shows)
        show(&translation);
    run(&translation);
}

static _Noreturn void use_named_launcher(const char *wanted, struct translation translation)
{
    const char *name = strchr(wanted, '/') ? strrchr(wanted, '/') + 1 : wanted;

    for (size_t i = 0; i < CLUSTER_LAUNCHERS; i++)
        if (strcmp(name, cluster_launchers[i].name) == 0)
            tool_fail(STATUS_USAGE, "cannot use %s: %s", wanted,
                      try_launcher(&cluster_launchers[i], wanted, translation));
    tool_fail(STATUS_USAGE, "--via is \"%s\", not srun, prterun, mpiexec.hydra, mpirun.openmpi or the path of one",
              wanted);
}

void handoff(const struct options *options)
{
    struct translation translation = {.options = options, .commands = commands_prepare(options)};
    size_t first = getenv("SLURM_JOB_ID") ? 0 : 1;
    char *reasons = "";

    if (options->grace != NO_GRACE_LIMIT)
        tool_fail(STATUS_USAGE, "--grace cannot be passed to a cluster launcher, which has its own rules for signals: "
                                "leave it out, or use -host localhost to run here");
    if (options->launcher)
        use_named_launcher(options->launcher, translation);
    for (size_t i = 0; i < CLUSTER_LAUNCHERS; i++) {
        const struct cluster_launcher *launcher = &cluster_launchers[(first + i) % CLUSTER_LAUNCHERS];

        reasons = tool_format("%s%s%s: %s", reasons, i ? "; " : "", launcher->name,
                              try_launcher(launcher, launcher->name, translation));
    }
    tool_fail(STATUS_NOT_FOUND,
              "a job on several hosts needs a cluster launcher (%s). Install Hydra (Debian: mpich) or PRRTE on every "
              "host, or use -host localhost to run here",
              reasons);
}
