/* Has a rank run on minimpi, whichever MPI library it was built for. */
#ifndef TOOLS_LAUNCH_FRONTS_H
#define TOOLS_LAUNCH_FRONTS_H

#include "tools/launch/command.h"

/* Adds to the command's variables. Exits if the program would not join the job. */
void fronts_arrange(struct command *command);

#endif
