#ifndef TRANSPORTS_SHM_PROCESSORS_H
#define TRANSPORTS_SHM_PROCESSORS_H

#include "transports/shm/segment.h"

/* These are the node transport's count_awake(), count_others_on(), had_long_turn() and count_processors(). */
uint32_t shm_count_awake(const struct segment *segment);
uint32_t shm_count_others_on(const struct segment *segment, int processor);
bool shm_had_long_turn(const struct segment *segment, int processor, uint64_t since);
uint32_t shm_count_processors(const struct segment *segment);

#endif
