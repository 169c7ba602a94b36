/* Every function of mpi.h is exported under both its names, and the manual lists as not implemented exactly those that
 * are. The arguments are the paths of mpi.h, the entry points of unsupported.c, and coverage.md. */
#include "tests/harness/check.h"

#include <ctype.h>
#include <dlfcn.h>

enum { ABI_FUNCTIONS = 664, FORTRAN_CONVERSIONS = 28, FILE_LIMIT = 1 << 20 };

static char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = allocate(FILE_LIMIT);

    CHECK_THAT(file, "cannot open %s", path);
    CHECK(fread(text, 1, FILE_LIMIT, file) < FILE_LIMIT);
    fclose(file);
    return text;
}

static bool names(const char *text, const char *function)
{
    size_t length = strlen(function);

    for (const char *at = text; (at = strstr(at, function)); at++)
        if (at[length] != '_' && !isalnum((unsigned char)at[length]))
            return true;
    return false;
}

/* Returns whether the line starts the declaration of an MPI_ function. */
static bool parse_declaration(const char *line, char function[64])
{
    char type[64], next;

    return sscanf(line, "%63[A-Za-z_] %63[A-Za-z0-9_]%c", type, function, &next) == 3 && next == '(' &&
           strncmp(function, "MPI_", 4) == 0;
}

static bool is_exported(const char *function)
{
    char twin[80];

    snprintf(twin, sizeof twin, "P%s", function);
    return dlsym(RTLD_DEFAULT, function) && dlsym(RTLD_DEFAULT, twin);
}

int main(int argc, char **argv)
{
    int functions = 0, missing = 0, unsupported = 0;
    char function[64], summary[80];

    CHECK_EQUAL(argc, 4);
    char *header = read_file(argv[1]), *list = read_file(argv[2]), *manual = read_file(argv[3]);
    const char *section = strstr(manual, "\n## Not implemented\n");
    CHECK(section);

    for (const char *line = strtok(header, "\n"); line; line = strtok(NULL, "\n")) {
        if (!parse_declaration(line, function))
            continue;
        functions++;
        unsupported += names(list, function);
        CHECK_THAT(names(list, function) == names(section, function), "%s and %s disagree about %s", argv[2], argv[3],
                   function);
        if (!is_exported(function)) {
            fprintf(stderr, "%s or its twin is not exported\n", function);
            missing++;
        }
    }
    CHECK_EQUAL(missing, 0);
    CHECK_EQUAL(functions, ABI_FUNCTIONS + FORTRAN_CONVERSIONS);
    snprintf(summary, sizeof summary, "%d are implemented and %d are not", ABI_FUNCTIONS - unsupported, unsupported);
    CHECK_THAT(strstr(manual, summary), "%s should say \"%s\"", argv[3], summary);
    free(header);
    free(list);
    free(manual);
    return 0;
}
