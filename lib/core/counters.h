/* The counters that minimpi.h and MINIMPI_REPORT=all show. */
#ifndef LIB_CORE_COUNTERS_H
#define LIB_CORE_COUNTERS_H

#include "support/compiler.h"

#include <stdint.h>

struct traffic {
    uint64_t messages, bytes;
};

struct level {
    uint64_t now, peak;
};

struct counters {
    struct traffic sent, received;
    struct level unexpected, bsend; /* in bytes */
};

extern INTERNAL struct counters counters;

static inline void traffic_add(struct traffic *traffic, size_t bytes)
{
    traffic->messages++;
    traffic->bytes += bytes;
}

static inline void level_raise(struct level *level, uint64_t amount)
{
    level->now += amount;
    level->peak = MAX(level->peak, level->now);
}

#endif
