/* Which processors each rank gets. */
#ifndef TOOLS_LAUNCH_BINDING_H
#define TOOLS_LAUNCH_BINDING_H

#include "tools/launch/options.h"

/* Returns a set for each rank, within mpiexec's own, or NULL if ranks are not to be bound. Ranks take the objects of
 * the level in turn, and share them once all are taken. */
struct processors *binding_masks(const struct options *options);

#endif
