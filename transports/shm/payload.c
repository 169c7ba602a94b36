/* Writing a payload into a chunk, which as a rule the peer last read.
 *
 * Ordinary stores must first take each line back from the peer's cache. That is quick when the two cores share a cache,
 * and otherwise on some processors twice as slow as streaming stores, which go to memory. Neither the topology nor the
 * start of the job says which holds: ranks move, and a virtual machine's cores do too. So now and then two frames are
 * timed. */
#include "transports/shm/payload.h"
#include "support/clock.h"
#include "support/copy.h"

enum {
    STREAMED_MIN = 4096,
    TRIAL_PERIOD = 251, /* frames; a prime, so that the trials fall on every part of a message in turn */
    VOTES_MAX = 2,
};

static bool prefers_streaming(const struct store_choice *choice)
{
    return choice->votes > 0;
}

/* Returns the time that the stores took for each KiB. */
static uint64_t timed_store(char *payload, const void *data, size_t size, bool streams)
{
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t start = clock_now();

    (streams ? copy_streaming : copy_bulk)(payload, data, size);
    atomic_thread_fence(memory_order_seq_cst);
    return (clock_now() - start) * 1024 / size;
}

/* Streaming must win clearly, since it also makes the peer read from memory. */
static void vote(struct store_choice *choice)
{
    int votes = choice->votes + (2 * choice->cost[false] > 3 * choice->cost[true] ? 1 : -1);

    choice->votes = (int8_t)MAX(1 - VOTES_MAX, MIN(votes, VOTES_MAX));
}

void payload_write(struct store_choice *choice, bool is_warm, char *payload, const struct minimpi_frame *frame)
{
    static alignas(CACHE_LINE) char packed[PAYLOAD_MAX];
    const void *data = frame->data;
    bool is_trial = frame->size >= STREAMED_MIN && ++choice->frames >= TRIAL_PERIOD - 1;
    bool streams = is_trial ? choice->frames == TRIAL_PERIOD : frame->size >= STREAMED_MIN && prefers_streaming(choice);

    /* Packing writes in small steps, each of which would wait for its line. */
    if (frame->pack && (is_warm || frame->size < STREAMED_MIN) && !is_trial && !streams) {
        frame->pack((void *)data, payload, frame->size);
        return;
    }
    if (frame->pack) {
        frame->pack((void *)data, packed, frame->size);
        data = packed;
    }
    if (is_trial)
        choice->cost[streams] = (uint32_t)timed_store(payload, data, frame->size, streams);
    else if (streams)
        copy_streaming(payload, data, frame->size);
    else
        copy_bulk(payload, data, frame->size);
    if (is_trial && streams) {
        choice->frames = 0;
        vote(choice);
    }
}
