/* Who else wants the core that a waiter runs on, of this job or not. It is learnt from what yielding does. */
#ifndef PROGRESS_CORE_H
#define PROGRESS_CORE_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct core {
    bool is_crowded; /* yields give the core to someone else, whom spinning would only delay */
    /* Yields lose the core for whole slices, or fail to pass it on. So until this time a waiter sleeps instead. */
    uint64_t hogged_until;
};

extern INTERNAL struct core core;

void core_init(uint32_t local_size);

/* Whether the job has a processor for each of its ranks on this node. */
bool core_is_one_for_each(uint64_t now);

/* For a waiter on a crowded core: whether the job has a processor for each rank and only strangers share this one, so
 * that the ranks that it waits for may be running now. */
bool core_keep_apart(uint64_t now);

/* Now and then, whether this core has more than its share of the job's ranks. Linux is slow to move threads that only
 * yield, but it looks for a better core for one that is woken. So the waiter should sleep this once. */
bool core_is_overloaded(uint64_t now);

/* Yields the lock and the core, at time `now`. Returns the time afterwards. */
uint64_t core_yield(uint64_t now);

#endif
