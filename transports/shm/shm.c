/* Opening, closing and endpoints. */
#include "support/system.h"
#include "transports/shm/state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

struct shm shm;

int shm_explain(const char *action)
{
    int error = errno;

    shm.host->explain("cannot %s: %s", action, resource_error(error));
    return error;
}

void places_set(uint32_t count)
{
    shm.places = count;
    shm.doorbell_words = (MIN(count, DOORBELL_BITS) + 63) / 64;
}

void endpoint_free(struct endpoint *endpoint)
{
    struct endpoint **link = &shm.first;

    while (*link != endpoint)
        link = &(*link)->next;
    *link = endpoint->next;
    shm.endpoints[endpoint->place] = NULL;
    heap_forget(&endpoint->heap);
    if (endpoint->place >= shm.host->local_size)
        foreign_endpoint_unmap(endpoint);
    free(endpoint);
}

static void close_transport(void)
{
    while (shm.first)
        endpoint_free(shm.first);
    free(shm.endpoints);
    heap_close();
    segment_close();
    descriptor_close(&shm.port->descriptor);
    descriptor_close(&shm.port->urgent_descriptor);
    shm.port->attendance = NULL;
}

static int open_resources(void)
{
    shm.endpoints = calloc(shm.host->local_size, sizeof(struct endpoint *));
    if (!shm.endpoints)
        return shm_explain("allocate the table of local ranks");
    if (getrandom(&shm.token, sizeof shm.token, 0) != sizeof shm.token)
        return shm_explain("get random bytes");
    shm.token |= 1;
    shm.port->descriptor = socket_bind(SOCKET_DOORBELL);
    if (shm.port->descriptor >= 0)
        shm.port->urgent_descriptor = socket_bind(SOCKET_URGENT);
    if (shm.port->urgent_descriptor < 0)
        return shm_explain("open a Unix socket");
    return segment_open();
}

static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    shm = (struct shm){.host = host, .port = port, .segment = -1, .listener = -1};
    places_set(host->local_size);
    shm.has_remote_fence = remote_fence_register(FENCE_ALL_PROCESSES);
    port->payload_max = PAYLOAD_MAX;
    port->payload_step = MINIMPI_PAYLOAD_MIN;
    port->descriptor = port->urgent_descriptor = -1;
    chunks_init();

    int error = open_resources();
    if (error)
        close_transport();
    return error;
}

static int join(const void *address, size_t address_size)
{
    int error = segment_join(address, address_size);

    if (error)
        return error;
    shm.pool = segment_pool(shm.host->local_rank);
    shm.mailbox = segment_mailbox(shm.host->local_rank);
    shm.mailbox->pid = getpid();
    shm.mailbox->has_remote_fence = shm.has_remote_fence;
    shm.mailbox->token_address = (uintptr_t)&shm.token;
    /* Pairs with the loads of the token: whoever sees it sees the rest. */
    atomic_store_explicit(&shm.mailbox->token, shm.token, memory_order_release);
    shm.port->attendance = &shm.mailbox->attendance;
    return 0;
}

struct endpoint *endpoint_new(uint32_t place)
{
    struct endpoint *endpoint = aligned_alloc(CACHE_LINE, round_up(sizeof *endpoint, CACHE_LINE));

    if (!endpoint)
        return NULL;
    *endpoint = (struct endpoint){.place = place, .next = shm.first};
    list_init(&endpoint->heap.mappings);
    memset(endpoint->chunks, 0xff, sizeof endpoint->chunks);
    shm.first = shm.endpoints[place] = endpoint;
    return endpoint;
}

static struct endpoint *endpoint_of_rank(uint32_t local_rank)
{
    struct endpoint *endpoint = endpoint_new(local_rank);

    if (!endpoint)
        return NULL;
    endpoint->out = segment_ring(local_rank, shm.host->local_rank);
    endpoint->in = segment_ring(shm.host->local_rank, local_rank);
    endpoint->pool = segment_pool(local_rank);
    endpoint->mailbox = segment_mailbox(local_rank);
    endpoint->own_place = shm.host->local_rank;
    endpoint->heap.segment = shm.segment;
    endpoint->heap.offset = segment_heap_start();
    return endpoint;
}

struct endpoint *endpoint_accept(uint32_t local_rank)
{
    struct minimpi_name name = {.job = shm.host->self.job, .rank = shm.host->local_ranks[local_rank]};
    struct endpoint *endpoint = endpoint_of_rank(local_rank);

    if (!endpoint) {
        shm.host->fail("out of memory for the connection from rank %u", name.rank);
        abort();
    }
    endpoint->peer = shm.host->accept(name, endpoint);
    return endpoint;
}

static int connect_peer(struct minimpi_name name, void *peer, void **result)
{
    const uint32_t *ranks = shm.host->local_ranks;
    const uint32_t *found = bsearch(&name.rank, ranks, shm.host->local_size, sizeof *ranks, compare_uint32);

    if (!found || name.job != shm.host->self.job) {
        shm.host->explain("it does not share this node's memory");
        return EHOSTUNREACH;
    }
    uint32_t local_rank = (uint32_t)(found - ranks);
    struct endpoint *endpoint = shm.endpoints[local_rank] ? shm.endpoints[local_rank] : endpoint_of_rank(local_rank);
    if (!endpoint)
        return shm_explain("allocate an endpoint");
    endpoint->peer = peer;
    *result = endpoint;
    return 0;
}

static uint32_t count_awake(void)
{
    uint32_t count = 0;

    for (uint32_t rank = 0; shm.mailbox && rank < shm.host->local_size; rank++)
        count += __atomic_load_n(&segment_mailbox(rank)->attendance, __ATOMIC_RELAXED) != MINIMPI_ASLEEP;
    return count;
}

static bool is_only_rank_on(int processor)
{
    bool is_only = true;

    for (uint32_t rank = 0; shm.mailbox && rank < shm.host->local_size; rank++) {
        struct mailbox *mailbox = segment_mailbox(rank);
        bool is_there = atomic_load_explicit(&mailbox->core, memory_order_relaxed) == processor + 1;

        if (mailbox != shm.mailbox)
            is_only &= !is_there;
        else if (!is_there)
            atomic_store_explicit(&mailbox->core, processor + 1, memory_order_relaxed);
    }
    return is_only;
}

/* A rank that has yet to join, or whose process cannot be seen from here, adds none. */
static uint32_t count_processors(void)
{
    struct processors all, one;
    uint32_t count = (uint32_t)processors_allowed(0, &all), ranks = shm.mailbox ? shm.host->local_size : 1;

    for (uint32_t rank = 0; shm.mailbox && rank < ranks && count < ranks; rank++) {
        const struct mailbox *mailbox = segment_mailbox(rank);

        /* Pairs with the store of the token in join(). */
        if (atomic_load_explicit(&mailbox->token, memory_order_acquire) && processors_allowed(mailbox->pid, &one)) {
            CPU_OR_S(sizeof all, all.sets, all.sets, one.sets);
            count = (uint32_t)CPU_COUNT_S(sizeof all, all.sets);
        }
    }
    return MIN(count, ranks);
}

static struct node_frame_count count_frames(uint32_t local_rank)
{
    const struct endpoint *endpoint = shm.endpoints[local_rank];

    return endpoint ? (struct node_frame_count){endpoint->sent, endpoint->received} : (struct node_frame_count){0, 0};
}

const struct node_transport node_transport = {
    .base.version = MINIMPI_TRANSPORT_VERSION,
    .base.name = "shm",
    .base.open = open_transport,
    .base.join = join,
    .base.close = close_transport,
    .base.connect = connect_peer,
    .base.disconnect = foreign_endpoint_disconnect,
    .base.send = ring_send,
    .base.poll = rings_poll,
    .base.arm = doorbell_arm,
    .base.disarm = doorbell_disarm,
    .base.urge = doorbell_wake_engine,
    .base.is_attending = doorbell_is_attending,
    .base.memory = &shm_memory,
    .is_only_rank_on = is_only_rank_on,
    .count_processors = count_processors,
    .count_awake = count_awake,
    .note_test = shm_note_test,
    .copy_on_fork = shm_copy_on_fork,
    .wait_table = segment_wait_table,
    .count_frames = count_frames,
    .invite = shm_foreign_invite,
    .accept = shm_foreign_join,
    .has_frames = shm_foreign_has_frames,
};
