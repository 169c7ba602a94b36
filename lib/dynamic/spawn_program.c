/* What the arguments and info keys of a spawn ask for. */
#include "lib/dynamic/spawn.h"

#include "lib/core/info.h"
#include "support/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ARGUMENT_NAME_MAX = 40 };

static const char *name_argument(int index, const char *single, const char *array, char name[ARGUMENT_NAME_MAX])
{
    snprintf(name, ARGUMENT_NAME_MAX, "%s[%d]", array, index);
    return index < 0 ? single : name;
}

/* Reads FIRST, FIRST:LAST or FIRST:LAST:STEP. Returns what follows it, or NULL. */
static const char *read_triplet(const char *text, long long *first, long long *last, long long *step)
{
    long long *parts[] = {first, last, step};
    char *end;

    *step = 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++, text++) {
        *parts[i] = strtoll(text, &end, 10);
        if (end == text || *parts[i] < INT_MIN || *parts[i] > INT_MAX)
            return NULL;
        if (i == 0)
            *last = *first;
        text = end + strspn(end, " \t\r\n");
        if (*text != ':')
            return *step != 0 ? text : NULL;
    }
    return NULL;
}

/* The largest of its numbers that does not exceed `limit`, or 0. */
static long long largest_in_triplet(long long first, long long last, long long step, int limit)
{
    if (step > 0)
        return first > MIN(last, limit) ? 0 : first + (MIN(last, limit) - first) / step * step;

    long long steps_down = first <= limit ? 0 : (first - limit - step - 1) / -step;
    return first + steps_down * step >= last ? first + steps_down * step : 0;
}

/* A node takes any number of processes, so the largest count that is allowed can always be had. */
static int choose_count(const char *soft, int maxprocs, int *count)
{
    long long first, last, step, largest = 0;

    for (const char *next = soft;; next++) {
        next = read_triplet(next, &first, &last, &step);
        if (!next || (*next && *next != ','))
            return ERROR(MPI_ERR_INFO_VALUE, "the key soft is \"%.100s\", not a list such as 1:4,8:32:8", soft);
        largest = MAX(largest, largest_in_triplet(first, last, step, maxprocs));
        if (!*next)
            break;
    }
    if (largest == 0)
        return ERROR(MPI_ERR_SPAWN, "the key soft is \"%.100s\", which has no number from 1 to %d", soft, maxprocs);
    *count = (int)largest;
    return MPI_SUCCESS;
}

static int find_directory(const char *given, char directory[PATH_MAX])
{
    struct stat file;

    if (realpath(given, directory) && stat(directory, &file) == 0) {
        if (!S_ISDIR(file.st_mode))
            errno = ENOTDIR;
        else if (access(directory, X_OK) == 0)
            return MPI_SUCCESS;
    }
    return ERROR(MPI_ERR_SPAWN, "cannot use the directory \"%.200s\" (the key wdir): %s", given, strerror(errno));
}

static int find_program(const char *command, const char *more_path, struct launcher_program *program)
{
    const char *usual_path = getenv("PATH") ? getenv("PATH") : DEFAULT_SEARCH_PATH;
    char *search_path;

    if (asprintf(&search_path, "%s%s%s", more_path ? more_path : "", more_path ? ":" : "", usual_path) < 0)
        return ERROR_NO_MEMORY();
    int cause = process_find_program(command, search_path, program->directory, program->path);
    free(search_path);
    if (cause)
        return ERROR(MPI_ERR_SPAWN, "cannot run \"%.200s\": %s", command, strerror(*command ? cause : ENOENT));
    return MPI_SUCCESS;
}

/* Open MPI's key has a variable on each line. A bare name is inherited anyway. The texts lie behind the array. */
static int take_variables(const char *lines, struct launcher_program *program)
{
    size_t size = strlen(lines) + 1, most = size / 2 + 1;
    char *rest;

    program->variables = malloc(most * sizeof *program->variables + size);
    if (!program->variables)
        return ERROR_NO_MEMORY();
    for (char *line = strtok_r(memcpy(program->variables + most, lines, size), "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        line += strspn(line, " \t");
        if (*line == '=')
            return ERROR(MPI_ERR_INFO_VALUE, "the key env has the line \"%.100s\", not NAME=VALUE", line);
        if (strchr(line, '='))
            program->variables[program->variable_count++] = line;
    }
    return MPI_SUCCESS;
}

int spawn_program_take(int index, const char *command, char **argv, int maxprocs, MPI_Info info,
                       struct launcher_program *program)
{
    char name[ARGUMENT_NAME_MAX];
    const struct info *keys;

    TRY(check_pointer(command, name_argument(index, "command", "array_of_commands", name)));
    TRY(info_find(info, name_argument(index, "info", "array_of_info", name), &keys));

    *program = (struct launcher_program){
        .arguments = argv, .count = maxprocs, .hosts = info_get(keys, "host"), .host_file = info_get(keys, "hostfile")};
    while (argv && argv[program->argument_count])
        program->argument_count++;
    if (info_get(keys, "soft"))
        TRY(choose_count(info_get(keys, "soft"), maxprocs, &program->count));
    if (info_get(keys, "env"))
        TRY(take_variables(info_get(keys, "env"), program));
    TRY(find_directory(info_get(keys, "wdir") ? info_get(keys, "wdir") : ".", program->directory));
    return find_program(command, info_get(keys, "path"), program);
}
