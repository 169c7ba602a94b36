/* Turns a program of the command line into what execve() needs. */
#ifndef TOOLS_LAUNCH_COMMAND_H
#define TOOLS_LAUNCH_COMMAND_H

#include "tools/launch/seat.h"

struct command {
    const struct options *options;
    const struct program *program;
    const char *path, *terminal_path;
    struct texts variables; /* of all its ranks */

    /* Of one rank; see command_set_seat(). The two lists end with NULL. */
    const char *executable, *own_entry;
    struct texts arguments, environment;
};

/* These exit if a program or its directory is missing. The second returns one for each program. */
struct command command_prepare(const struct options *options, int index);
struct command *commands_prepare(const struct options *options);

/* Whether OMP_PROC_BIND or OMP_PLACES will have OpenMP bind the ranks' threads, and nobody has given them places apart.
 */
bool commands_have_threads(const struct options *options);

/* Exits if -gpus-per-proc asks for more than CUDA_VISIBLE_DEVICES has. */
void commands_check_gpus(const struct command commands[], int ranks);

/* Makes the command that of this rank. `pmi_descriptor` is -1 under a cluster launcher, whose variables stay. */
void command_set_seat(struct command *command, const struct seat *seat, int pmi_descriptor);

/* It makes system calls and nothing else, and returns only on failure. `processors` may be NULL. */
void command_execute(const struct command *command, const struct processors *processors);

#endif
