/* Turns a program of the command line into what execve() needs. */
#ifndef TOOLS_LAUNCH_COMMAND_H
#define TOOLS_LAUNCH_COMMAND_H

#include "tools/launch/options.h"

enum { RANK_VARIABLES = 6, RANK_VARIABLE_MAX = 96 };

struct command {
    const struct program *program;
    char *path;
    char **environment;
    char rank_variables[RANK_VARIABLES][RANK_VARIABLE_MAX]; /* they start the environment; ours is last */
};

/* Returns one for each program. Exits if a program or its directory is missing. */
struct command *commands_prepare(const struct options *options);

/* Makes the environment that of this rank. */
void command_set_rank(struct command *command, int rank, int size, int pmi_descriptor);

#endif
