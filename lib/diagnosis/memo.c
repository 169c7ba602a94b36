/* A memo goes in pieces, which all are queued at once: so those of two memos never mix. */
#include "lib/diagnosis/memo.h"

#include "progress/channel.h"
#include "support/message.h"

#include <stdlib.h>
#include <string.h>

enum { FRAME_MEMO = FRAME_KINDS_DIAGNOSIS + 1, PIECE = MINIMPI_PAYLOAD_MIN };

struct memo_header {
    uint8_t kind, topic;
    uint8_t unused[6];
    uint64_t size; /* of the whole memo */
};

/* One that has arrived in part. */
struct arrival {
    struct list link;
    const struct peer *peer;
    uint64_t size, stored;
    uint64_t bytes[];
};

static memo_handler *handlers[MEMO_TOPICS];
static struct list arrivals = LIST_EMPTY(arrivals);

void memo_handle(enum memo_topic topic, memo_handler *handler)
{
    handlers[topic] = handler;
}

void memo_send(struct peer *peer, enum memo_topic topic, const void *head, size_t head_size, const void *rest,
               size_t rest_size)
{
    struct memo_header header = {.kind = FRAME_MEMO, .topic = (uint8_t)topic, .size = head_size + rest_size};
    size_t sent = 0;

    do {
        char piece[PIECE];
        size_t size = MIN(header.size - sent, PIECE), of_head = sent < head_size ? MIN(head_size - sent, size) : 0;

        if (of_head)
            memcpy(piece, (const char *)head + sent, of_head);
        if (size > of_head)
            memcpy(piece + of_head, (const char *)rest + (sent + of_head - head_size), size - of_head);
        channel_post(peer, &header, sizeof header, piece, size);
        peer->frames_sent -= topic == MEMO_SURVEY;
        sent += size;
    } while (sent < header.size);
}

static struct arrival *find_arrival(const struct peer *peer, uint64_t size)
{
    LIST_EACH (link, &arrivals)
        if (CONTAINER_OF(link, struct arrival, link)->peer == peer)
            return CONTAINER_OF(link, struct arrival, link);

    struct arrival *arrival = size < SIZE_MAX / 2 ? malloc(sizeof *arrival + size) : NULL;
    if (!arrival)
        message_fatal("out of memory for what rank %u has to report (MPI_ERR_NO_MEM)", peer_name(peer).rank);
    *arrival = (struct arrival){.peer = peer, .size = size};
    list_append(&arrivals, &arrival->link);
    return arrival;
}

static void on_memo(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct memo_header *header = bytes;
    uint64_t whole[PIECE / sizeof(uint64_t)];

    if (header->topic >= MEMO_TOPICS || size > MIN(header->size, PIECE))
        channel_refuse(peer, "a memo that is malformed");
    if (!handlers[header->topic])
        message_fatal("rank %u has %s on, but this one has not; give all ranks the same settings", peer_name(peer).rank,
                      header->topic == MEMO_CHECK ? "MINIMPI_CHECK" : "MINIMPI_PROFILE or MINIMPI_TRACE");
    peer->frames_taken -= header->topic == MEMO_SURVEY;
    if (size == header->size) {
        handlers[header->topic](peer, size ? memcpy(whole, payload, size) : whole, size);
        return;
    }
    struct arrival *arrival = find_arrival(peer, header->size);
    if (size == 0 || size > arrival->size - arrival->stored)
        channel_refuse(peer, "more of a memo than it announced");
    memcpy((char *)arrival->bytes + arrival->stored, payload, size);
    arrival->stored += size;
    if (arrival->stored < arrival->size)
        return;
    list_remove(&arrival->link);
    handlers[header->topic](peer, arrival->bytes, arrival->size);
    free(arrival);
}

void memos_start(void)
{
    channel_handle(FRAME_MEMO, sizeof(struct memo_header), on_memo);
}

void memos_stop(void)
{
    LIST_EACH (link, &arrivals)
        free(CONTAINER_OF(link, struct arrival, link));
    list_init(&arrivals);
    memset(handlers, 0, sizeof handlers);
}
