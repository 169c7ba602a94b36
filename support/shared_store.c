/* Ordinary stores must first take each line back from the reader's cache. That is quick when the two cores share a
 * cache, and otherwise on some processors twice as slow as streaming stores, which go to memory. Neither the topology
 * nor the start of the job says which holds: ranks move, and a virtual machine's cores do too. So now and then two
 * pieces are timed. */
#include "support/shared_store.h"

#include "support/clock.h"
#include "support/compiler.h"

#include <stdatomic.h>

enum { PIECE = 32 << 10, VOTES_MAX = 2 };

/* Returns the time that the stores took for each KiB. */
static uint64_t timed_store(char *to, const char *from, size_t size, bool streams)
{
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t start = clock_now();

    (streams ? copy_streaming : copy_bulk)(to, from, size);
    atomic_thread_fence(memory_order_seq_cst);
    return (clock_now() - start) * 1024 / size;
}

/* Streaming must win clearly, since it also makes the reader fetch from memory. */
static void vote(struct store_choice *choice)
{
    int votes = choice->votes + (2 * choice->cost[false] > 3 * choice->cost[true] ? 1 : -1);

    choice->votes = (int8_t)MAX(1 - VOTES_MAX, MIN(votes, VOTES_MAX));
}

void shared_store_long(struct store_choice *choice, char *to, const char *from, size_t size)
{
    for (size_t part; size > 0; to += part, from += part, size -= part) {
        size_t pieces = MAX(size / PIECE, 1), untimed = (size_t)MAX(TRIAL_PERIOD - 2 - choice->pieces, 0);
        size_t count = MIN(pieces, MAX(untimed, 1));

        part = count == pieces ? size : count * PIECE;
        choice->pieces += count;
        if (untimed) {
            (choice->votes > 0 ? copy_streaming : copy_bulk)(to, from, part);
            continue;
        }

        bool streams = choice->pieces == TRIAL_PERIOD;

        choice->cost[streams] = (uint32_t)timed_store(to, from, part, streams);
        if (streams) {
            choice->pieces = 0;
            vote(choice);
        }
    }
}
