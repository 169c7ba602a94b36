/* Which processors each rank of this host gets. */
#ifndef TOOLS_LAUNCH_BINDING_H
#define TOOLS_LAUNCH_BINDING_H

#include "tools/launch/options.h"

/* Whether options ask for any binding. */
bool binding_is_asked(const struct placement *placement);

/* Returns a set for each of a host's ranks, or NULL if they are not to be bound. Exits if the placement cannot be met.
 * With `has_threads`, ranks that no option binds get shares: OpenMP would put all their first threads on one core. */
struct processors *binding_masks(const struct placement *placement, int ranks, bool has_threads);

/* Sets the memory policy of the calling thread, which its children inherit. Exits if it cannot. */
void binding_set_memory(const struct placement *placement);

#endif
