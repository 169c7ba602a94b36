/* Flow control: keeps the unexpected messages within MINIMPI_UNEXPECTED_LIMIT. A receiver that comes near its limit
 * throttles each peer that sends it another one, and releases them all when there is room again. */
#include "lib/p2p/protocol.h"
#include "progress/settings.h"

/* What one sender may have on its way when it is told to throttle. */
enum { IN_FLIGHT = 1 << 20 };

size_t flow_unpolled;

static uint64_t limit, threshold;
static uint64_t senders;       /* peers that have sent an unexpected message */
static struct peer *throttled; /* linked by `next_throttled`; each is held */

static void set_threshold(void)
{
    threshold = limit - MIN(senders * IN_FLIGHT, limit / 2);
}

/* Behind our own messages to the peer this would come too late. Each frame switches the throttle over, so the order in
 * which they arrive does not matter. */
static void switch_throttle(struct peer *peer)
{
    struct short_header header = {.kind = FRAME_THROTTLE};

    channel_post_first(peer, &header, sizeof header);
}

static void on_throttle(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)header;
    (void)payload;
    (void)size;
    pair_with(peer)->is_throttling = !pair_with(peer)->is_throttling;
}

void flow_start(void)
{
    limit = threshold = settings.unexpected_limit;
    senders = 0;
    throttled = NULL;
    channel_handle(FRAME_THROTTLE, sizeof(struct short_header), on_throttle);
}

void flow_note_arrival(struct peer *peer)
{
    if (UNLIKELY(!pair_with(peer)->has_sent_unexpected)) {
        pair_with(peer)->has_sent_unexpected = true;
        senders++;
        set_threshold();
    }
    if (LIKELY(counters.unexpected.now < threshold))
        return;
    if (pair_with(peer)->is_throttled) {
        /* There may have been no room to tell it, and one poll lasts for megabytes if it keeps pace. */
        channel_retry_first(peer);
        return;
    }
    pair_with(peer)->is_throttled = true;
    pair_with(peer)->next_throttled = throttled;
    throttled = peer;
    peer_hold(peer);
    switch_throttle(peer);
}

static void release_throttled(void)
{
    while (throttled) {
        struct peer *peer = throttled;

        throttled = pair_with(peer)->next_throttled;
        pair_with(peer)->is_throttled = false;
        switch_throttle(peer);
        peer_release(peer);
    }
}

void flow_note_departure(void)
{
    /* The gap keeps a queue that stays near the limit from turning the senders on and off with every message. */
    if (UNLIKELY(throttled) && counters.unexpected.now < threshold - threshold / 8)
        release_throttled();
}

void flow_note_loss(struct peer *peer)
{
    /* Sends to a throttling peer take the slow path, which finds the loss. */
    pair_with(peer)->is_throttling = true;
    senders -= pair_with(peer)->has_sent_unexpected;
    pair_with(peer)->has_sent_unexpected = false;
    set_threshold();
    if (!pair_with(peer)->is_throttled)
        return;

    struct peer **place = &throttled;
    while (*place != peer)
        place = &pair_with(*place)->next_throttled;
    *place = pair_with(peer)->next_throttled;
    pair_with(peer)->is_throttled = false;
    peer_release(peer);
}

void flow_lower_limit(void)
{
    limit = MIN(limit, MAX(counters.unexpected.now, EAGER_MAX));
    set_threshold();
}
