/* The table of endpoints, and those for the ranks of this job. */
#include "transports/shm/endpoint.h"
#include "support/system.h"
#include "transports/shm/foreign_endpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void places_set(struct shm *shm, uint32_t count)
{
    shm->places = count;
    shm->doorbell_words = (MIN(count, DOORBELL_BITS) + 63) / 64;
}

void endpoint_free(struct endpoint *endpoint)
{
    struct shm *shm = endpoint->shm;
    struct endpoint **link = &shm->first;

    while (*link != endpoint)
        link = &(*link)->next;
    *link = endpoint->next;
    shm->endpoints[endpoint->place] = NULL;
    heap_forget(&endpoint->heap);
    if (endpoint->place >= shm->host->local_size)
        foreign_endpoint_unmap(endpoint);
    free(endpoint);
}

struct endpoint *endpoint_new(struct shm *shm, uint32_t place)
{
    struct endpoint *endpoint = aligned_alloc(CACHE_LINE, round_up(sizeof *endpoint, CACHE_LINE));

    if (!endpoint)
        return NULL;
    *endpoint = (struct endpoint){.deliver = shm->host->deliver, .shm = shm, .place = place, .next = shm->first};
    list_init(&endpoint->heap.mappings);
    list_init(&endpoint->settling);
    memset(endpoint->chunks, 0xff, sizeof endpoint->chunks);
    shm->first = shm->endpoints[place] = endpoint;
    return endpoint;
}

static struct endpoint *endpoint_of_rank(struct shm *shm, uint32_t local_rank)
{
    struct endpoint *endpoint = endpoint_new(shm, local_rank);
    uint32_t slots = shm->segment.ring_slots;

    if (!endpoint)
        return NULL;
    endpoint->out = segment_ring(&shm->segment, local_rank, shm->host->local_rank);
    endpoint->in = segment_ring(&shm->segment, shm->host->local_rank, local_rank);
    endpoint->out_lane = (struct lane){endpoint->out->slots, slots - 1};
    endpoint->in_lane = (struct lane){endpoint->in->slots, slots - 1};
    endpoint->capacity = slots < RING_SLOTS ? slots - 1 : slots;
    endpoint->pool = segment_pool(&shm->segment, local_rank);
    endpoint->mailbox = segment_mailbox(&shm->segment, local_rank);
    endpoint->own_place = shm->host->local_rank;
    endpoint->heap.segment = shm->segment.file;
    endpoint->heap.offset = segment_heap_start(&shm->segment);
    return endpoint;
}

struct endpoint *endpoint_accept(struct shm *shm, uint32_t local_rank)
{
    struct minimpi_name name = {.job = shm->host->self.job, .rank = shm->host->local_ranks[local_rank]};
    struct endpoint *endpoint =
        require_memory(shm->host, endpoint_of_rank(shm, local_rank), sizeof *endpoint, "an endpoint");

    endpoint->peer = shm->host->accept(name, endpoint);
    return endpoint;
}

int endpoint_connect(void *instance, struct minimpi_name name, void *peer, void **result)
{
    struct shm *shm = instance;
    const uint32_t *ranks = shm->host->local_ranks;
    const uint32_t *found = bsearch(&name.rank, ranks, shm->host->local_size, sizeof *ranks, compare_uint32);

    if (!found || name.job != shm->host->self.job) {
        shm->host->explain("it does not share this node's memory");
        return EHOSTUNREACH;
    }
    uint32_t local_rank = (uint32_t)(found - ranks);
    struct endpoint *endpoint =
        shm->endpoints[local_rank] ? shm->endpoints[local_rank] : endpoint_of_rank(shm, local_rank);
    if (!endpoint)
        return explain_errno(shm->host, "allocate an endpoint");
    endpoint->peer = peer;
    *result = endpoint;
    return 0;
}
