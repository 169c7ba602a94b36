/* How the node's ranks use its processors, as their mailboxes tell. Until it has joined, a rank sees only itself. */
#include "transports/shm/processors.h"
#include "support/system.h"

uint32_t shm_count_awake(const struct segment *segment)
{
    uint32_t count = 0;

    for (uint32_t rank = 0; segment->base && rank < segment->host->local_size; rank++)
        count += __atomic_load_n(&segment_mailbox(segment, rank)->attendance, __ATOMIC_RELAXED) != MINIMPI_ASLEEP;
    return count;
}

uint32_t shm_count_others_on(const struct segment *segment, int processor)
{
    uint32_t count = 0;

    for (uint32_t rank = 0; segment->base && rank < segment->host->local_size; rank++) {
        struct mailbox *mailbox = segment_mailbox(segment, rank);
        bool is_there = atomic_load_explicit(&mailbox->core, memory_order_relaxed) == processor + 1;

        if (rank != segment->host->local_rank)
            count += is_there;
        else if (!is_there)
            atomic_store_explicit(&mailbox->core, processor + 1, memory_order_relaxed);
    }
    return count;
}

bool shm_had_long_turn(const struct segment *segment, int processor, uint64_t since)
{
    for (uint32_t rank = 0; segment->base && rank < segment->host->local_size; rank++) {
        const struct mailbox *mailbox = segment_mailbox(segment, rank);

        if (rank != segment->host->local_rank &&
            atomic_load_explicit(&mailbox->core, memory_order_relaxed) == processor + 1 &&
            __atomic_load_n(&mailbox->attendance, __ATOMIC_RELAXED) != MINIMPI_ASLEEP &&
            atomic_load_explicit(&mailbox->long_turn, memory_order_relaxed) > since)
            return true;
    }
    return false;
}

/* A rank that has yet to join, or whose process cannot be seen from here, adds none. */
uint32_t shm_count_processors(const struct segment *segment)
{
    struct processors all, one;
    uint32_t count = (uint32_t)processors_allowed(0, &all), ranks = segment->base ? segment->host->local_size : 1;

    for (uint32_t rank = 0; segment->base && rank < ranks && count < ranks; rank++) {
        const struct mailbox *mailbox = segment_mailbox(segment, rank);

        /* Pairs with the store of the token in join(). */
        if (atomic_load_explicit(&mailbox->token, memory_order_acquire) && processors_allowed(mailbox->pid, &one)) {
            CPU_OR_S(sizeof all, all.sets, all.sets, one.sets);
            count = (uint32_t)CPU_COUNT_S(sizeof all, all.sets);
        }
    }
    return MIN(count, ranks);
}
