/* Opening and closing, and the table of operations. */
#include "transports/shm/shm.h"
#include "support/clock.h"
#include "support/local_socket.h"
#include "support/system.h"
#include "transports/shm/doorbell.h"
#include "transports/shm/foreign_endpoint.h"
#include "transports/shm/memory.h"
#include "transports/shm/processors.h"
#include "transports/shm/ring.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

/* A process is on one node, so the services of node.h name no instance. */
static struct shm instance;

static void close_transport(void *argument)
{
    struct shm *shm = argument;

    while (shm->first)
        endpoint_free(shm->first);
    free(shm->endpoints);
    free(shm->stocks);
    heap_close(&shm->heap);
    segment_close(&shm->segment);
    descriptor_close(&shm->port->descriptor);
    descriptor_close(&shm->port->urgent_descriptor);
    shm->port->attendance = NULL;
    shm->port = NULL;
    shm->mailbox = NULL;
}

static int open_resources(struct shm *shm)
{
    shm->endpoints = calloc(shm->host->local_size, sizeof(struct endpoint *));
    if (!shm->endpoints)
        return explain_errno(shm->host, "allocate the table of local ranks");
    if (getrandom(&shm->token, sizeof shm->token, 0) != sizeof shm->token)
        return explain_errno(shm->host, "get random bytes");
    shm->token |= 1;
    shm->port->descriptor = local_socket_open(shm->token, SOCKET_DOORBELL, SOCK_DGRAM | SOCK_NONBLOCK);
    if (shm->port->descriptor >= 0)
        shm->port->urgent_descriptor = local_socket_open(shm->token, SOCKET_URGENT, SOCK_DGRAM | SOCK_NONBLOCK);
    if (shm->port->urgent_descriptor < 0)
        return explain_errno(shm->host, "open a Unix socket");
    return segment_open(&shm->segment, shm->token);
}

static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    struct shm *shm = &instance;

    if (shm->port) {
        host->explain("shared memory is open already");
        return EBUSY;
    }
    *shm =
        (struct shm){.host = host, .port = port, .segment = {.host = host, .port = port, .file = -1, .listener = -1}};
    places_set(shm, host->local_size);
    port->instance = shm;
    list_init(&shm->settling);
    port->payload_max = PAYLOAD_MAX;
    port->payload_step = MINIMPI_PAYLOAD_MIN;
    list_init(&shm->heap.allocations);

    int error = open_resources(shm);
    if (error)
        close_transport(shm);
    return error;
}

static int join(void *argument, const void *address, size_t address_size)
{
    struct shm *shm = argument;
    int error = segment_join(&shm->segment, address, address_size);

    if (error)
        return error;
    shm->stocks = calloc((size_t)shm->segment.sides * CHUNK_CLASSES, sizeof *shm->stocks);
    if (!shm->stocks)
        return explain_errno(shm->host, "allocate the lists of payload chunks");
    extents_start(&shm->heap.extents, &shm->segment);
    shm->pool = segment_pool(&shm->segment, shm->host->local_rank);
    shm->mailbox = segment_mailbox(&shm->segment, shm->host->local_rank);
    shm->mailbox->pid = getpid();
    atomic_store_explicit(&shm->mailbox->core, sched_getcpu() + 1, memory_order_relaxed);
    atomic_store_explicit(&shm->mailbox->side, shm->segment.numa_node % shm->segment.sides, memory_order_relaxed);
    shm->mailbox->token_address = (uintptr_t)&shm->token;
    /* Pairs with the loads of the token: whoever sees it sees the rest. */
    atomic_store_explicit(&shm->mailbox->token, shm->token, memory_order_release);
    shm->port->attendance = &shm->mailbox->attendance;
    return 0;
}

static unsigned poll_transport(void *shm)
{
    return rings_poll(shm);
}

static void *allocate(size_t size)
{
    return heap_allocate(&instance.heap, size);
}

static size_t register_memory(void *shm, void *address, size_t size, unsigned rights, void *key, void **handle)
{
    (void)rights;
    return shm_register(&((struct shm *)shm)->heap, address, size, key, handle);
}

static uint32_t count_others_on(int processor)
{
    return shm_count_others_on(&instance.segment, processor);
}

static void note_turn(uint64_t end)
{
    if (instance.mailbox)
        atomic_store_explicit(&instance.mailbox->long_turn, end, memory_order_relaxed);
}

static bool had_long_turn(int processor, uint64_t since)
{
    return shm_had_long_turn(&instance.segment, processor, since);
}

static uint32_t count_processors(void)
{
    return shm_count_processors(&instance.segment);
}

static uint32_t count_awake(void)
{
    return shm_count_awake(&instance.segment);
}

static uint64_t sleep_limit(void)
{
    return instance.settled_at ? instance.settled_at : NEVER;
}

static void *wait_table(void)
{
    return segment_wait_table(&instance.segment);
}

static void *locality_table(void)
{
    return segment_locality_table(&instance.segment);
}

static int invite(void *peer, void **endpoint, struct node_invitation *invitation, int files[NODE_FILES])
{
    return foreign_endpoint_invite(&instance, peer, endpoint, invitation, files);
}

static void note_test(void)
{
    if (instance.mailbox)
        atomic_store_explicit(&instance.mailbox->tests, ++instance.tests, memory_order_relaxed);
}

static struct node_frame_count count_frames(uint32_t local_rank)
{
    const struct endpoint *endpoint = instance.endpoints[local_rank];

    return endpoint ? (struct node_frame_count){endpoint->sent, endpoint->received} : (struct node_frame_count){0, 0};
}

static const struct minimpi_memory memory = {
    .register_region = register_memory,
    .deregister_region = shm_deregister,
    .attach = shm_attach,
    .detach = shm_detach,
    .copy = shm_copy,
};

const struct node_transport node_transport = {
    .base.version = MINIMPI_TRANSPORT_VERSION,
    .base.name = "shm",
    .base.open = open_transport,
    .base.join = join,
    .base.close = close_transport,
    .base.connect = endpoint_connect,
    .base.disconnect = foreign_endpoint_disconnect,
    .base.send = ring_send,
    .base.poll = poll_transport,
    .base.arm = doorbell_arm,
    .base.disarm = doorbell_disarm,
    .base.wake = doorbell_wake_engine,
    .base.is_attending = doorbell_is_attending,
    .base.memory = &memory,
    .count_others_on = count_others_on,
    .note_turn = note_turn,
    .had_long_turn = had_long_turn,
    .count_processors = count_processors,
    .count_awake = count_awake,
    .note_test = note_test,
    .allocate = allocate,
    .release = heap_release,
    .sleep_limit = sleep_limit,
    .copy_on_fork = heap_copy_on_fork,
    .wait_table = wait_table,
    .locality_table = locality_table,
    .count_frames = count_frames,
    .invite = invite,
    .accept = foreign_endpoint_join,
    .has_frames = foreign_endpoint_has_frames,
};
