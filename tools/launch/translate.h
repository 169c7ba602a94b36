/* mpiexec's options in the words of the cluster launchers. */
#ifndef TOOLS_LAUNCH_TRANSLATE_H
#define TOOLS_LAUNCH_TRANSLATE_H

#include "tools/launch/command.h"

struct translation {
    const struct options *options;
    const struct command *commands; /* by program */
    struct texts words;             /* the launcher's command line */
    struct texts variables;         /* to add to its environment */
};

struct cluster_launcher {
    const char *name;
    bool needs_pmix;
    /* Appends to both lists. Returns NULL, or why this launcher cannot run the job. */
    const char *(*translate)(struct translation *translation);
};

/* In the order of preference. The first is Slurm's, which is preferred only inside an allocation. */
enum { CLUSTER_LAUNCHERS = 4 };
extern const struct cluster_launcher cluster_launchers[CLUSTER_LAUNCHERS];

#endif
