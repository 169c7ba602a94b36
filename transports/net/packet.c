/* Writing packets, checking those that arrive, and delivering their frames in order. */
#include "transports/net/internal.h"

#include <stdlib.h>
#include <string.h>

/* The frames of a packet. If `apart_size` is not zero, the last one's payload is not with the rest. */
struct body {
    const unsigned char *bytes;
    size_t size;
    const void *apart;
    size_t apart_size;
    bool is_fragment;
};

struct early_packet {
    struct list link;
    uint32_t sequence;
    bool is_fragment;
    size_t size;
    uint64_t bytes[];
};

size_t net_add_head(void *packet, size_t used, const struct minimpi_frame *frame)
{
    struct net_record record = {frame->header_size, frame->size};
    unsigned char *place = (unsigned char *)packet + used;

    for (; used % 8; used++)
        *place++ = 0;
    memcpy(place, &record, sizeof record);
    memcpy(place + sizeof record, frame->header, frame->header_size);
    return used + sizeof record + frame->header_size;
}

size_t net_add_frame(void *packet, size_t used, const struct minimpi_frame *frame)
{
    used = net_add_head(packet, used, frame);
    write_payload((char *)packet + used, frame);
    return used + frame->size;
}

/* Takes the same time wherever the secrets differ. */
static bool is_for_us(const struct net *net, const struct net_prefix *prefix)
{
    unsigned char difference = 0;

    for (size_t i = 0; i < MINIMPI_SECRET_SIZE; i++)
        difference |= prefix->secret[i] ^ net->host->secret[i];
    return (prefix->version == NET_WIRE_VERSION || prefix->version == NET_WIRE_FRAGMENT) && !difference &&
           prefix->destination_rank < net->host->job_size;
}

static bool is_well_formed(const struct body *body)
{
    struct net_record record;

    for (size_t at = 0; at + sizeof record <= body->size;) {
        memcpy(&record, body->bytes + at, sizeof record);
        if (!record.header_size || record.header_size % 8 || record.header_size > MINIMPI_HEADER_MAX)
            return false;
        at += sizeof record + record.header_size;
        if (at == body->size)
            return record.size == body->apart_size;
        if (at + record.size == body->size)
            return !body->apart_size;
        at += round_up(record.size, 8);
    }
    return false;
}

static void *allocate(const struct net *net, size_t size)
{
    return require_memory(net->host, malloc(size), size, "a packet");
}

static const void *align(struct net *net, const void *payload, size_t size)
{
    if ((uintptr_t)payload % 8 == 0)
        return payload;
    if (size > net->aligned_capacity || !net->aligned_copy) {
        free(net->aligned_copy);
        net->aligned_capacity = round_up(size + 1, MINIMPI_PAYLOAD_MIN);
        net->aligned_copy = allocate(net, net->aligned_capacity);
    }
    return memcpy(net->aligned_copy, payload, size);
}

static unsigned deliver_frames(struct net_peer *peer, const struct body *body)
{
    uint64_t header[MINIMPI_HEADER_MAX / 8];
    struct net_record record;
    unsigned count = 0;

    for (size_t at = 0; at < body->size; at += round_up(record.size, 8), count++) {
        memcpy(&record, body->bytes + at, sizeof record);
        memcpy(header, body->bytes + at + sizeof record, record.header_size);
        at += sizeof record + record.header_size;

        const void *payload =
            at == body->size && record.size ? body->apart : align(peer->net, body->bytes + at, record.size);
        peer->net->host->deliver(peer->peer, header, record.header_size, payload, record.size);
    }
    return count;
}

static COLD unsigned drop(struct net *net)
{
    net->dropped++;
    return 0;
}

static void forget_fragments(struct net_peer *peer)
{
    free(peer->assembly);
    peer->assembly = NULL;
    peer->assembled = 0;
}

static unsigned assemble(struct net_peer *peer, const struct body *part)
{
    size_t capacity = NET_HEAD_MAX + peer->net->port->payload_max;

    if (part->apart_size || part->size > capacity - peer->assembled) {
        forget_fragments(peer);
        return drop(peer->net);
    }
    if (!peer->assembly)
        peer->assembly = allocate(peer->net, capacity);
    memcpy((char *)peer->assembly + peer->assembled, part->bytes, part->size);
    peer->assembled += part->size;
    if (part->is_fragment)
        return 0;

    struct body whole = {.bytes = peer->assembly, .size = peer->assembled};
    unsigned count = is_well_formed(&whole) ? deliver_frames(peer, &whole) : drop(peer->net);
    forget_fragments(peer);
    return count;
}

/* Takes the expected packet. Only now is it known whether that ends a larger one. */
static unsigned deliver(struct net_peer *peer, const struct body *body)
{
    bool is_whole = LIKELY(!body->is_fragment && !peer->assembly);

    if (is_whole && !is_well_formed(body))
        return drop(peer->net);
    peer->expected++;
    return is_whole ? deliver_frames(peer, body) : assemble(peer, body);
}

static struct early_packet *early_at(struct list *link)
{
    return CONTAINER_OF(link, struct early_packet, link);
}

/* Returns false for a packet that has been seen before. Sequence numbers wrap, so only their distances compare. */
static bool keep_early(struct net_peer *peer, uint32_t sequence, const struct body *body)
{
    uint32_t distance = sequence - peer->expected;
    struct list *before = peer->early.previous;

    if (distance > INT32_MAX)
        return false;
    while (before != &peer->early && early_at(before)->sequence - peer->expected > distance)
        before = before->previous;
    if (before != &peer->early && early_at(before)->sequence == sequence)
        return false;

    struct early_packet *early = allocate(peer->net, sizeof *early + body->size + body->apart_size);
    early->sequence = sequence;
    early->is_fragment = body->is_fragment;
    early->size = body->size + body->apart_size;
    memcpy(early->bytes, body->bytes, body->size);
    if (body->apart_size)
        memcpy((char *)early->bytes + body->size, body->apart, body->apart_size);
    list_prepend(before, &early->link);
    return true;
}

static unsigned deliver_early(struct net_peer *peer)
{
    unsigned count = 0;

    LIST_EACH (link, &peer->early) {
        struct early_packet *early = early_at(link);

        if (early->sequence != peer->expected)
            break;
        list_remove(link);
        count += deliver(peer, &(struct body){.bytes = (unsigned char *)early->bytes,
                                              .size = early->size,
                                              .is_fragment = early->is_fragment});
        free(early);
    }
    return count;
}

/* Two processes that have disconnected may meet again while packets of the first time are still on their way. */
static COLD bool enter_epoch(struct net_peer *peer, uint64_t epoch)
{
    if (epoch < peer->epoch)
        return false;
    net_forget_early(peer);
    peer->epoch = epoch;
    peer->expected = 0;
    return true;
}

unsigned net_receive_split(struct net *net, const void *head, size_t head_size, const void *payload, size_t size)
{
    struct net_prefix prefix;

    if (head_size < sizeof prefix)
        return drop(net);
    memcpy(&prefix, head, sizeof prefix);

    struct body body = {(const unsigned char *)head + sizeof prefix, head_size - sizeof prefix, payload, size,
                        prefix.version == NET_WIRE_FRAGMENT};
    if (!is_for_us(net, &prefix))
        return drop(net);

    uint32_t tenant = prefix.destination_rank == net->host->self.rank ? 0 : prefix.destination_rank + 1;
    struct net_peer *peer = net_sender(net, (struct minimpi_name){prefix.source_job, prefix.source_rank, tenant});
    if (!peer || (UNLIKELY(prefix.epoch != peer->epoch) && !enter_epoch(peer, prefix.epoch)))
        return drop(net);
    net_reached(peer);
    if (UNLIKELY(prefix.sequence != peer->expected))
        return keep_early(peer, prefix.sequence, &body) ? 0 : drop(net);

    unsigned count = deliver(peer, &body);
    return LIKELY(list_is_empty(&peer->early)) ? count : count + deliver_early(peer);
}

unsigned net_receive(struct net *net, const void *packet, size_t size)
{
    return net_receive_split(net, packet, size, NULL, 0);
}

void net_forget_early(struct net_peer *peer)
{
    LIST_EACH (link, &peer->early)
        free(early_at(link));
    list_init(&peer->early);
    forget_fragments(peer);
}
