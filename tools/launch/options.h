/* mpiexec's command line. */
#ifndef TOOLS_LAUNCH_OPTIONS_H
#define TOOLS_LAUNCH_OPTIONS_H

#include "support/hardware.h"
#include "tools/launch/hosts.h"
#include "tools/launch/texts.h"

#define NO_GRACE_LIMIT (-1.0)

/* One of the colon-separated parts. */
struct program {
    int ranks;
    char **arguments;
    const char *directory; /* or NULL */
    struct texts variables;
};

struct options {
    struct program *programs;
    int program_count;
    int size;
    bool has_count; /* -n was given */
    struct hosts hosts;
    int ranks_per_host;   /* or 0 */
    const char *launcher; /* of --via, or NULL */
    bool only_shows;
    bool is_spawned; /* by MPI_Comm_spawn */
    struct texts variables;
    bool binds, refuses_binding;
    enum hardware_level bind_level;
    int objects_per_rank;
    bool tags_output;
    double timeout; /* in seconds; 0 is none */
    double grace;   /* in seconds, or NO_GRACE_LIMIT */
};

/* Exits on a mistake, and after --help or --version. */
void options_parse(int count, char **arguments, struct options *options);

#endif
