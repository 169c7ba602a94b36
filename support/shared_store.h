/* Writing to shared memory that, as a rule, another process last read. */
#ifndef SUPPORT_SHARED_STORE_H
#define SUPPORT_SHARED_STORE_H

#include "support/copy.h"

#include <stdint.h>

enum { STREAMED_MIN = 4096, TRIAL_PERIOD = 251 /* pieces; a prime, so that trials fall on every part of a message */ };

/* One is kept for each kind of place and its readers. It starts as zeros. */
struct store_choice {
    uint32_t cost[2]; /* of ordinary and of streaming stores, in the latest trial */
    uint8_t pieces;   /* since then */
    int8_t votes;     /* for streaming */
};

/* For a writer that would rather store the bytes itself. If this returns false, it must call shared_store(). */
static inline bool shared_store_skip(struct store_choice *choice, size_t size)
{
    if (size < STREAMED_MIN)
        return true;
    if (choice->votes > 0 || choice->pieces >= TRIAL_PERIOD - 2)
        return false;
    choice->pieces++;
    return true;
}

void shared_store_long(struct store_choice *choice, char *to, const char *from, size_t size);

/* Like memcpy. */
static inline void shared_store(struct store_choice *choice, void *to, const void *from, size_t size)
{
    if (size >= STREAMED_MIN)
        shared_store_long(choice, to, from, size);
    else
        copy_bulk(to, from, size);
}

#endif
