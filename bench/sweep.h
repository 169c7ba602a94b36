/* The sweep: what applications do, on any number of ranks. Each step writes its data afresh and checks what arrives. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "bench.h"

static inline int next_rank(void)
{
    return (rank + 1) % rank_count;
}

static inline int previous_rank(void)
{
    return (rank + rank_count - 1) % rank_count;
}

/* The first word of what a rank sends in a step. */
static inline uint64_t stamp_of(int sender, uint64_t seed)
{
    return seed + ((uint64_t)sender << 32);
}

static inline void write_own(size_t size, uint64_t seed)
{
    write_words(outgoing, size, stamp_of(rank, seed));
}

static inline void check_from(int sender, size_t size, uint64_t seed)
{
    check_words(incoming, size, stamp_of(sender, seed));
}

static inline int words_in(size_t size)
{
    return (int)(size / sizeof(uint64_t));
}

#endif
