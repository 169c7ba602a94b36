/* The job in the words of the cluster launchers. They are told where the ranks go; seat.h has the rest. */
#ifndef TOOLS_LAUNCH_TRANSLATE_H
#define TOOLS_LAUNCH_TRANSLATE_H

#include "tools/launch/command.h"
#include "tools/launch/layout.h"

struct translation {
    const struct options *options;
    const struct layout *layout;
    const struct command *commands; /* by program */
    struct texts words;             /* the launcher's command line */
    struct texts variables;         /* to add to its environment */
    const char *unwanted;           /* a variable to take out of that, or NULL */
};

struct cluster_launcher {
    const char *name;
    bool needs_pmix;
    /* Appends its options to both lists. Returns NULL, or why this launcher cannot run the job. */
    const char *(*translate)(struct translation *translation);
    const char *directory_option;
    /* The variables that it gives a rank, or NULL. One that tells the host's index may place ranks by rules of its own.
     */
    const char *rank, *size, *local_rank, *local_size, *host_index;
};

/* In the order of preference. The first is Slurm's, which is preferred only inside an allocation. */
enum { CLUSTER_LAUNCHERS = 4 };
extern const struct cluster_launcher cluster_launchers[CLUSTER_LAUNCHERS];

/* Returns NULL if there is none of that name. */
const struct cluster_launcher *cluster_launcher_find(const char *name);

/* Ends the launcher's command line with what it is to start. */
void add_ranks_command(struct translation *translation, const struct cluster_launcher *launcher);

static inline bool has_no_reader(const struct options *options)
{
    return options->streams.has_readers && !options->streams.readers.has_all &&
           options->streams.readers.ranks.count == 0;
}

#endif
