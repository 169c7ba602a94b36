/* Hydra and Slurm hang up at "finalize", which a later session cannot undo, and Hydra fails a process that ends without
 * it. So while a process does not use MPI, a keeper process stands by to say it. */
#ifndef LIB_PMI_PMI_KEEPER_H
#define LIB_PMI_PMI_KEEPER_H

#include <stdbool.h>

/* Turns the descriptor into the line to a keeper, which acts when that closes. Returns false if there can be no keeper,
 * and changes nothing then. */
bool pmi_park(int connection);

/* Dismisses the keeper, and makes the descriptor the launcher's connection again. */
bool pmi_unpark(int connection);

#endif
