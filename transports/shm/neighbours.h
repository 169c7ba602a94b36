/* Where the job's other ranks on this node run. */
#ifndef TRANSPORTS_SHM_NEIGHBOURS_H
#define TRANSPORTS_SHM_NEIGHBOURS_H

#include <stdbool.h>
#include <stdint.h>

/* Tells the others which processor this rank is on, and returns whether none of them last told the same. */
bool shm_is_only_rank_on(int processor);

/* How many processors the node's ranks may now run on, together, but no more than there are ranks. */
uint32_t shm_count_processors(void);

#endif
