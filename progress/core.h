/* Who else wants the core that a waiter runs on, of this job or not. It is learnt from what yielding does. */
#ifndef PROGRESS_CORE_H
#define PROGRESS_CORE_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct core {
    bool is_crowded; /* yields give the core to someone else, whom spinning would only delay */
    /* Until then, yields have lately lost the core for whole time slices. Sleep instead: that ends when a frame comes.
     */
    uint64_t hogged_until;
};

extern INTERNAL struct core core;

void core_init(uint32_t local_size);

/* Yields the lock and the core, at time `now`. Returns the time afterwards. */
uint64_t core_yield(uint64_t now);

#endif
