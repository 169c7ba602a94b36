/* An owner must take whatever the network brings, for the sake of its other tenants, so it cannot slow a sender down.
 * Instead a tenant gives receipts for what it has taken, and whoever sends to it waits for them. */
#include "progress/channel.h"
#include "progress/network_context.h"
#include "progress/path.h"
#include "progress/placeholder.h"
#include "transports/contexts/relay.h"

/* Only if either of the two peers is a tenant. */
struct meter {
    void *endpoint;       /* the network's */
    uint32_t unconfirmed; /* the weight of our frames for which it has given no receipt */
    uint32_t taken;       /* that of its frames for which we have given none */
};

static struct meter *meter_of(struct peer *peer)
{
    _Static_assert(sizeof(struct meter) <= sizeof peer->meter_state, "struct peer has too little room");
    return (void *)peer->meter_state;
}

struct receipt {
    uint8_t kind;
    uint32_t weight;
};

/* Receipts count for nothing, so that two tenants cannot wait for each other's. */
static uint32_t weight_of(const void *header, size_t size)
{
    return *(const uint8_t *)header == FRAME_KIND_RECEIPT ? 0 : relay_weight(size);
}

enum minimpi_result meter_send(void *argument, const struct minimpi_frame *frame)
{
    struct peer *peer = argument;
    uint32_t weight = weight_of(frame->header, frame->size);

    if (weight && meter_of(peer)->unconfirmed >= RELAY_WINDOW)
        return MINIMPI_RETRY;

    enum minimpi_result result = paths.network.transport->send(meter_of(peer)->endpoint, frame);
    if (result != MINIMPI_RETRY)
        meter_of(peer)->unconfirmed += weight;
    return result;
}

void meter_start(struct peer *peer)
{
    if (peer->is_lost || peer->transport->send == meter_send)
        return;
    meter_of(peer)->endpoint = peer->endpoint;
    peer_use_placeholder(peer, &paths.network, PLACEHOLDER_METERED);
}

void meter_deliver(void *sender, const void *header, size_t header_size, const void *payload, size_t size)
{
    struct peer *peer = sender;

    channel_deliver(peer, header, header_size, payload, size);
    meter_of(peer)->taken += weight_of(header, size);
    if (meter_of(peer)->taken >= RELAY_RECEIPT_STEP) {
        channel_post_first(peer, &(struct receipt){FRAME_KIND_RECEIPT, meter_of(peer)->taken}, sizeof(struct receipt));
        meter_of(peer)->taken = 0;
    }
}

static void take_receipt(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)payload;
    (void)size;
    /* The first frames may have left before the meter started. */
    meter_of(peer)->unconfirmed -= MIN(((const struct receipt *)header)->weight, meter_of(peer)->unconfirmed);
}

void meters_open(void)
{
    channel_handle(FRAME_KIND_RECEIPT, sizeof(struct receipt), take_receipt);
}
