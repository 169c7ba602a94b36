#include "tools/launch/handoff.h"

#include "support/process.h"
#include "tools/launch/allocation.h"
#include "tools/launch/patterns.h"
#include "tools/launch/reports.h"
#include "tools/launch/sinks.h"
#include "tools/launch/translate.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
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

bool handoff_is_needed(const struct options *options, const struct layout *layout)
{
    if (options->handoff.launcher || options->handoff.only_shows)
        return true;
    if (options->handoff.is_never)
        return false;
    return layout->has_hosts ? !layout_is_here(layout) : !options->batch_system && allocation_spans_slurm_nodes();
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
    for (char *rest = tool_format("%s", getenv("PATH") ? getenv("PATH") : DEFAULT_SEARCH_PATH); rest;) {
        const char *directory = strsep(&rest, ":");
        char *path = tool_format("%s/%s", *directory ? directory : ".", name);

        if (is_another_program(path))
            return path;
    }
    return NULL;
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

/* The file that all ranks' standard output or error is for, or NULL. The launcher collects that, and so is given the
 * file as its own: hosts that append to one file may lose each other's lines. */
static char *shared_file(const struct options *options, int stream)
{
    const char *pattern = options->streams.files[stream - STDOUT_FILENO];

    return pattern && !pattern_is_per_rank(pattern) ? pattern_fill(pattern, &(struct seat){0}) : NULL;
}

static _Noreturn void show(const struct translation *translation)
{
    if (translation->unwanted)
        printf("env -u %s ", translation->unwanted);
    else if (translation->variables.count > 0)
        fputs("env ", stdout);
    for (size_t i = 0; i < translation->variables.count; i++) {
        show_word(translation->variables.entries[i]);
        putchar(' ');
    }
    for (size_t i = 0; i < translation->words.count; i++) {
        fputs(i ? " " : "", stdout);
        show_word(translation->words.entries[i]);
    }
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (shared_file(translation->options, stream)) {
            printf(" %d>>", stream);
            show_word(shared_file(translation->options, stream));
        }
    }
    puts(has_no_reader(translation->options) ? " </dev/null" : "");
    tool_finish();
}

static void redirect_streams(const struct options *options)
{
    int descriptors[STDERR_FILENO + 1] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};

    if (has_no_reader(options))
        descriptors[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (shared_file(options, stream))
            descriptors[stream] = sink_of_file(shared_file(options, stream))->descriptor;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (dup2(descriptors[stream], stream) < 0)
            tool_fail(EXIT_FAILURE, "cannot redirect the launcher's streams: %s", strerror(errno));
}

static _Noreturn void run(struct translation *translation)
{
    redirect_streams(translation->options);
    if (translation->unwanted)
        unsetenv(translation->unwanted);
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
    texts_extend(&translation.variables, &translation.options->handoff.variables);

    const char *refusal = launcher->translate(&translation);
    if (refusal)
        return refusal;
    add_ranks_command(&translation, launcher);
    if (translation.options->handoff.only_shows)
        show(&translation);
    run(&translation);
}

static _Noreturn void use_named_launcher(const char *wanted, struct translation translation)
{
    const char *name = strchr(wanted, '/') ? strrchr(wanted, '/') + 1 : wanted;
    const struct cluster_launcher *launcher = cluster_launcher_find(name);

    if (launcher)
        tool_fail(STATUS_USAGE, "cannot use %s: %s", wanted, try_launcher(launcher, wanted, translation));
    tool_fail(STATUS_USAGE, "--via is \"%s\", not srun, prterun, mpiexec.hydra, mpirun.openmpi or the path of one",
              wanted);
}

static void check_options(const struct options *options, const struct layout *layout)
{
    const struct placement *placement = &options->placement;
    const char *const *files = options->streams.files;

    if (options->grace != NO_GRACE_LIMIT)
        tool_fail(STATUS_USAGE, "--grace cannot be passed to a cluster launcher, which has its own rules for signals: "
                                "leave it out, or use -host localhost to run here");
    if (options->streams.is_xml || options->ignores_spawned)
        tool_fail(STATUS_USAGE, "%s works on one host only: leave it out, or use -host localhost to run here",
                  options->streams.is_xml ? "output in XML" : "--report-child-jobs-separately");
    for (size_t i = 0; i < COUNT_OF(options->streams.files); i++)
        if (files[i] && !pattern_is_per_rank(files[i]) && pattern_has(files[i], "hp"))
            tool_fail(STATUS_USAGE, "on several hosts the file %s must be for all ranks or for one: add %%r", files[i]);
    if (!layout->has_hosts && (placement->mapping != MAP_BY_SLOT || placement->ranking == RANK_BY_NODE ||
                               placement->map_spans || options->reports.map || options->reports.allocation))
        tool_fail(STATUS_USAGE,
                  "the ranks cannot be mapped to hosts that only the launcher knows: add -host or -hostfile");
}

/* Options for Hydra put that first. */
static size_t first_choice(const struct options *options)
{
    if (options->handoff.hydra_words.count > 0)
        return (size_t)(cluster_launcher_find("mpiexec.hydra") - cluster_launchers);
    return getenv("SLURM_JOB_ID") ? 0 : 1;
}

void handoff(const struct options *options, const struct layout *layout, const struct command commands[])
{
    struct translation translation = {.options = options, .layout = layout, .commands = commands};
    size_t first = first_choice(options);
    char *reasons = "";

    check_options(options, layout);
    report_before_start(options, layout, NULL, false);
    if (options->handoff.launcher)
        use_named_launcher(options->handoff.launcher, translation);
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
