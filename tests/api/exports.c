/* Every function of mpi.h is exported under both its names. The argument is the path of mpi.h. */
#include "tests/harness/check.h"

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
    int functions = 0, missing = 0;
    char function[64];

    CHECK_EQUAL(argc, 2);
    char *header = read_file(argv[1]);

    for (const char *line = strtok(header, "\n"); line; line = strtok(NULL, "\n")) {
        if (!parse_declaration(line, function))
            continue;
        functions++;
        if (!is_exported(function)) {
            fprintf(stderr, "%s or its twin is not exported\n", function);
            missing++;
        }
    }
    CHECK_EQUAL(missing, 0);
    CHECK_EQUAL(functions, ABI_FUNCTIONS + FORTRAN_CONVERSIONS);
    free(header);
    return 0;
}
