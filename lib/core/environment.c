#include "lib/core/environment.h"

#include "lib/core/call.h"
#include "lib/pmi/launcher.h"
#include "support/system.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A command and its arguments, each ended by a zero byte, and cut where the text is full. */
struct command_line {
    char text[2 * MPI_MAX_INFO_VAL];
    size_t size;
};

const char *thread_level_name(int level)
{
    switch (level) {
    case MPI_THREAD_SINGLE:
        return "MPI_THREAD_SINGLE";
    case MPI_THREAD_FUNNELED:
        return "MPI_THREAD_FUNNELED";
    case MPI_THREAD_SERIALIZED:
        return "MPI_THREAD_SERIALIZED";
    case MPI_THREAD_MULTIPLE:
        return "MPI_THREAD_MULTIPLE";
    default:
        return NULL;
    }
}

/* A value that is too long is cut, so that a buffer of MPI_MAX_INFO_VAL bytes holds it. */
static int set_cut(struct info **info, const char *key, const char *value)
{
    char cut[MPI_MAX_INFO_VAL];

    snprintf(cut, sizeof cut, "%.*s", (int)sizeof cut - 1, value);
    return info_set(info, key, cut);
}

static void append_word(struct command_line *line, const char *word)
{
    size_t size = MIN(strlen(word) + 1, sizeof line->text - 1 - line->size);

    memcpy(line->text + line->size, word, size);
    line->size += size;
}

static int describe_command(struct info **info, int argc, char *const *argv)
{
    struct command_line line = {0};

    if (argc == 0 || !argv)
        line.size = read_short_file("/proc/self/cmdline", line.text, sizeof line.text);
    for (int i = 0; argv && i < argc && argv[i]; i++)
        append_word(&line, argv[i]);
    if (line.size == 0)
        return MPI_SUCCESS;
    TRY(set_cut(info, "command", line.text));

    size_t first = strlen(line.text) + 1;
    for (size_t i = first; i + 1 < line.size; i++)
        if (line.text[i] == '\0')
            line.text[i] = ' ';
    return first < line.size ? set_cut(info, "argv", line.text + first) : MPI_SUCCESS;
}

int environment_describe(struct info **info, int argc, char *const *argv)
{
    int size = launcher_job_size();
    char directory[MPI_MAX_INFO_VAL];
    struct utsname system;

    TRY(describe_command(info, argc, argv));
    if (size > 0)
        TRY(info_set_number(info, "maxprocs", size));
    if (uname(&system) == 0) {
        TRY(info_set(info, "host", system.nodename));
        TRY(info_set(info, "arch", system.machine));
    }
    if (getcwd(directory, sizeof directory))
        TRY(info_set(info, "wdir", directory));
    TRY(info_set(info, "mpi_initial_errhandler", "mpi_errors_are_fatal"));
    return info_set(info, MEMORY_KINDS_KEY, MEMORY_KINDS);
}

static int create_environment(int argc, char *const *argv, MPI_Info *handle)
{
    struct info *info = NULL;

    if (argc < 0)
        return ERROR(MPI_ERR_ARG, "argc is %d", argc);

    int error = environment_describe(&info, argc, argv);
    return info_give(info, error, handle);
}

#include "api/core/environment.inc"
