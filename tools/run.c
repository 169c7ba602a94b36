/* minimpi-run: what mpiexec does about other libraries' ABIs, for other launchers and for none. */
#include "support/process.h"
#include "tools/prebuilt.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] = "Usage: minimpi-run PROGRAM [ARGUMENT...]\n"
                            "Runs a program that was built for MPICH, Intel MPI or Open MPI on minimpi: by itself, or "
                            "as one rank under srun or\n"
                            "another launcher. minimpi's mpiexec needs no such help.\n";

int main(int count, char **arguments)
{
    char path[PATH_MAX];

    if (count == 2 && (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0)) {
        fputs(usage, stdout);
        tool_finish();
    }
    if (count == 2 && strcmp(arguments[1], "--version") == 0) {
        puts("minimpi " MINIMPI_VERSION);
        tool_finish();
    }
    char **command = arguments + 1 + (count > 1 && strcmp(arguments[1], "--") == 0);
    if (command >= arguments + count || (command == arguments + 1 && **command == '-'))
        tool_fail(STATUS_USAGE, "expected a program and its arguments; for several ranks, use mpiexec");

    int cause = process_find_program(*command, getenv("PATH"), NULL, path);
    if (!cause) {
        struct linkage linkage = linkage_of(path);

        if (linkage.holds_mpi && abi_is_foreign(linkage.abi))
            tool_fail(STATUS_CANNOT_RUN, "%s", describe_static_mpi(*command, linkage.abi));
        audit_children();
        execvp(path, command);
        cause = errno;
    }
    tool_fail(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", *command, strerror(cause));
}
