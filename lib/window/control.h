/* The control block: the words of one rank's window that the processes of its node work on directly. The rank's own
 * frame handlers work on them for origins that cannot map it. */
#ifndef LIB_WINDOW_CONTROL_H
#define LIB_WINDOW_CONTROL_H

#include "support/compiler.h"

#include <minimpi/transport.h>
#include <stdalign.h>
#include <stdatomic.h>

/* What a transport needs to reach a region. Its size is 0 if there is no way. */
struct memory_key {
    uint64_t size;
    unsigned char bytes[MINIMPI_KEY_MAX];
};

/* It starts as all zeros. The words come last, so that one copy reads them and the slots that may follow. */
struct control {
    alignas(CACHE_LINE) atomic_uint generation; /* counts the calls of MPI_Win_detach */
    struct memory_key key;                      /* of the memory of a window that is not dynamic */

    alignas(CACHE_LINE) atomic_uint lock; /* see lock_word.c */
    atomic_uint all;                      /* see keeper.h */
    atomic_uint slot_count;               /* see slot.h */
    /* Every accumulate but those of atomic.h reads and writes the window while it holds this lock, whichever path it
     * came by. A holder works on one bounded piece, and never waits for another process. */
    atomic_uint accumulate_lock;
    atomic_uint accumulate_lock_is_wanted;
};

/* With the slots. A control block in a shared window's segment has none. */
enum { CONTROL_SIZE = 4096 };

bool accumulate_lock_contend(struct control *control);
void accumulate_lock_give_way(struct control *control);

/* Gives up after a few microseconds. */
static inline bool accumulate_lock_try(struct control *control)
{
    /* Pairs with the store in accumulate_lock_release(): a holder sees what the one before it wrote. */
    return LIKELY(!atomic_exchange_explicit(&control->accumulate_lock, 1, memory_order_acquire)) ||
           accumulate_lock_contend(control);
}

static inline void accumulate_lock_release(struct control *control)
{
    atomic_store_explicit(&control->accumulate_lock, 0, memory_order_release);
    if (UNLIKELY(atomic_load_explicit(&control->accumulate_lock_is_wanted, memory_order_relaxed)))
        accumulate_lock_give_way(control);
}

#endif
