/* Temporary memory, taken and given back like a stack. A small collective never leaves the part that is built in.
 * Larger chunks are kept from one call to the next, up to a limit, so that their pages are not faulted in again. */
#ifndef LIB_COLL_SCRATCH_H
#define LIB_COLL_SCRATCH_H

#include "support/compiler.h"

#include <stdalign.h>

enum { SCRATCH_BUILT_IN = 1024, SCRATCH_ALIGNMENT = 32 };

/* The top of the stack. Assigning an earlier value gives back all that was taken since. */
struct scratch_top {
    char *next;
    size_t room;
    struct scratch_chunk **later; /* the chunks that are wholly free */
};

struct scratch {
    struct scratch_top top;
    struct scratch_chunk *chunks;
    alignas(SCRATCH_ALIGNMENT) char built_in[SCRATCH_BUILT_IN];
};

void *scratch_take_slowly(struct scratch *scratch, size_t size);
void scratch_release_chunks(struct scratch *scratch);

/* Frees the chunks that are kept. */
void scratch_stop(void);

static inline void scratch_init(struct scratch *scratch)
{
    scratch->top = (struct scratch_top){scratch->built_in, SCRATCH_BUILT_IN, &scratch->chunks};
    scratch->chunks = NULL;
}

/* Returns NULL without memory. */
static inline void *scratch_take(struct scratch *scratch, size_t size)
{
    void *memory = scratch->top.next;

    if (UNLIKELY(size > scratch->top.room))
        return scratch_take_slowly(scratch, size);
    size = round_up(size, SCRATCH_ALIGNMENT);
    scratch->top.next += size;
    scratch->top.room -= size;
    return memory;
}

static inline void scratch_release(struct scratch *scratch)
{
    if (UNLIKELY(scratch->chunks))
        scratch_release_chunks(scratch);
}

#endif
