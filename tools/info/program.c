/* Says whether a program will run on minimpi. ldd(1) has the loader resolve it as it would under mpiexec. */
#include "support/elf_file.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/info/info.h"
#include "tools/prebuilt.h"
#include "tools/tool.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const extensions[] = {
#include "api/extensions.inc"
};

struct survey {
    enum abi abi;
    unsigned problems;
    bool is_imported[COUNT_OF(extensions)];
};

static bool note_extension(const char *name, const ElfW(Sym) * symbol, void *argument)
{
    struct survey *survey = argument;

    for (size_t i = 0; symbol->st_shndx == SHN_UNDEF && strcasestr(name, "mpi") && i < COUNT_OF(extensions); i++)
        survey->is_imported[i] |= strcmp(name, extensions[i]) == 0;
    return false;
}

static bool note_need(const char *name, void *argument)
{
    struct survey *survey = argument;

    if (survey->abi == NO_ABI)
        survey->abi = abi_of_library(name).abi;
    return false;
}

static void survey_file(const char *path, struct survey *survey)
{
    struct elf_file file;

    if (starts_with(basename(path), FRONT_PREFIX) || !elf_open(path, &file))
        return;
    elf_find_needed(&file, note_need, survey);
    /* The other library's C++ bindings import what they need for callbacks, whether the program uses those or not. */
    if (!starts_with(basename(path), "libmpi"))
        elf_find_symbol(&file, note_extension, survey);
    elf_close(&file);
}

/* Such as "\tlibm.so.6 => /lib/libm.so.6 (0x7f12)", "\tlibx.so => not found" or "undefined symbol: f\t(./program)". */
static void survey_line(char *line, struct survey *survey)
{
    char *arrow = strstr(line, " => "), *address = strrchr(line, '(');

    line[strcspn(line, "\n")] = '\0';
    if (arrow && strcmp(arrow, " => not found") == 0) {
        printf("missing: the library %.*s\n", (int)(arrow - line - 1), line + 1);
        survey->problems++;
    } else if (*line == '\t' && address) {
        address[-1] = '\0';
        survey_file(arrow ? arrow + strlen(" => ") : line + 1, survey);
    } else if (take_word((const char **)&line, "undefined symbol: ")) {
        line[strcspn(line, "\t")] = '\0';
        /* A module leaves its interpreter's symbols undefined. */
        if (strcasestr(line, "mpi") || starts_with(line, "opal_")) {
            printf("missing: the symbol %s\n", line);
            survey->problems++;
        }
    } else if (take_word((const char **)&line, "minimpi: ")) {
        printf("refused: %s\n", line);
        survey->problems++;
    }
}

static void survey_libraries(const char *path, struct survey *survey)
{
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;

    audit_children();
    setenv("LC_ALL", "C", 1);
    if (pipe(ends) != 0)
        tool_fail(EXIT_FAILURE, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

    int cause = posix_spawnp(&child, "ldd", &actions, NULL, (char *[]){"ldd", "-r", "--", (char *)path, NULL}, environ);
    if (cause)
        tool_fail(EXIT_FAILURE, "cannot run ldd: %s", strerror(cause));
    close(ends[1]);

    FILE *output = tool_require(fdopen(ends[0], "r"));
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, output) > 0;)
        survey_line(line, survey);
    free(line);
    fclose(output);
    waitpid(child, NULL, 0);
}

static void print_extensions(const struct survey *survey)
{
    const char *start = "lacking, and an error only if called:";

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (survey->is_imported[i]) {
            printf("%s %s", start, extensions[i]);
            start = "";
        }
    }
    if (!*start)
        putchar('\n');
}

/* A library or a module need not be executable. */
static void find_file(const char *name, char path[PATH_MAX])
{
    int cause = process_find_program(name, getenv("PATH"), NULL, path);

    if (cause && !realpath(name, path))
        tool_fail(STATUS_USAGE, "cannot find %s: %s", name, strerror(cause));
    if (access(path, R_OK) != 0)
        tool_fail(STATUS_USAGE, "cannot read %s: %s", name, strerror(errno));
}

void examine_program(const char *name)
{
    struct survey survey = {0};
    char path[PATH_MAX];

    find_file(name, path);

    struct linkage linkage = linkage_of(path);
    if (!linkage.is_elf)
        tool_fail(STATUS_USAGE,
                  "%s is no program or library for this machine; for a script, name what it runs or loads", name);
    if (linkage.holds_mpi && abi_is_foreign(linkage.abi)) {
        printf("refused: %s\n", describe_static_mpi(name, linkage.abi));
        survey.problems++;
    }
    survey.abi = linkage.abi;
    if (!linkage.holds_mpi) {
        survey_file(path, &survey);
        survey_libraries(path, &survey);
    }
    print_extensions(&survey);
    if (survey.abi == NO_ABI && !survey.problems)
        printf("%s needs no MPI library when it starts; one that it loads later can be minimpi\n", name);
    else
        printf("%s needs %s, and will %srun on minimpi\n", name,
               survey.abi == NO_ABI ? "another library" : abi_name(survey.abi), survey.problems ? "not " : "");
    if (survey.problems && fflush(stdout) == 0)
        _Exit(EXIT_FAILURE);
    tool_finish();
}
