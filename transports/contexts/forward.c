/* An owner moves frames between its tenants' pipes and the network, and answers the network's questions about them.
 *
 * A frame that the network refuses stays in the pipe, unless something for another process waits behind it. Then it is
 * parked: copied aside, with those of its pair that follow. A frame for a tenant whose pipe is full is copied too. */
#include "transports/contexts/owner.h"

#include <errno.h>
#include <string.h>

/* What a tenant may have parked: the windows of several pairs, so that a few slow processes do not hold up the rest. */
enum { PARKED_MAX = 8 * RELAY_WINDOW };

/* A tenant and a remote process. Its name's `tenant` is set. */
struct pair {
    struct route route;
    struct tenant *tenant;
    void *endpoint;
    struct list parked;  /* struct kept_record */
    struct list blocked; /* link: among its tenant's pairs that have any */
    uint64_t taken;      /* the weight that the network has taken since the last receipt */
    bool is_lost;
    unsigned char secret[MINIMPI_SECRET_SIZE];
    size_t address_size;
    void *address;
};

static void count_frame(struct tenant *tenant, struct relay_traffic *traffic, size_t size)
{
    traffic->frames++;
    traffic->bytes += size;
    tenant->account.peak = MAX(tenant->account.peak, tenant->parked_size + tenant->pipe.overflow_size);
}

static struct pair *pair_of(struct tenant *tenant, struct minimpi_name name)
{
    struct pair *pair = route_find(&tenant->routes, name);

    if (pair)
        return pair;
    name.tenant = tenant->account.rank + 1;
    pair =
        require_memory(owner.host, route_add(&tenant->routes, name, sizeof *pair), sizeof *pair, "a tenant's endpoint");
    pair->tenant = tenant;
    list_init(&pair->parked);
    list_init(&pair->blocked);
    return pair;
}

static void tell_tenant(const struct pair *pair, enum record_kind kind, const struct minimpi_frame *body)
{
    struct minimpi_name name = {.job = pair->route.name.job, .rank = pair->route.name.rank};

    pipe_post(&pair->tenant->pipe, kind, name, body);
}

static void empty_pair(struct pair *pair)
{
    LIST_EACH (link, &pair->parked)
        record_free(link, &pair->tenant->parked_size);
    list_detach(&pair->blocked);
    free(pair->address);
    pair->address = NULL;
}

static void forget(struct pair *pair)
{
    if (pair->endpoint)
        owner.network->disconnect(pair->endpoint);
    empty_pair(pair);
    route_remove(&pair->tenant->routes, &pair->route);
}

void forward_abandon(struct tenant *tenant, bool disconnects)
{
    LIST_EACH (link, &tenant->routes.all) {
        struct pair *pair = CONTAINER_OF(link, struct pair, route.link);

        if (disconnects && pair->route.name.job != owner.host->self.job)
            forget(pair);
        else
            empty_pair(pair);
    }
}

/* ---- The host, as the network sees it. The `peer` of a pair is odd, unlike those of the owner itself. ---- */

static void *peer_of(struct pair *pair)
{
    return (char *)pair + 1;
}

static struct tenant *find_tenant(struct minimpi_name name)
{
    LIST_EACH (link, &owner.tenants)
        if (CONTAINER_OF(link, struct tenant, link)->account.rank + 1 == name.tenant)
            return CONTAINER_OF(link, struct tenant, link);
    return NULL;
}

static struct pair *find_pair(struct minimpi_name name)
{
    const struct tenant *tenant = find_tenant(name);

    return tenant ? route_find(&tenant->routes, name) : NULL;
}

static int find_address(struct minimpi_name name, void *address, size_t *size)
{
    if (!name.tenant)
        return owner.host->find_address(name, address, size);

    const struct pair *pair = find_pair(name);
    if (!pair || !pair->address) {
        owner.host->explain("the rank that talked to it has left");
        return EHOSTUNREACH;
    }
    memcpy(address, pair->address, *size = pair->address_size);
    return 0;
}

static const unsigned char *find_secret(struct minimpi_name name)
{
    const struct pair *pair = name.tenant ? find_pair(name) : NULL;

    return pair ? pair->secret : owner.host->find_secret(name);
}

/* Whether the process is known is for the tenant to say, with RECORD_FORGET. */
static void *accept_peer(struct minimpi_name name, void *endpoint)
{
    if (!name.tenant)
        return owner.host->accept(name, endpoint);

    struct tenant *tenant = find_tenant(name);
    if (!tenant || (name.job == owner.host->self.job && name.rank >= owner.host->job_size))
        return NULL;

    struct pair *pair = pair_of(tenant, name);
    pair->endpoint = endpoint;
    return peer_of(pair);
}

static void lose(struct minimpi_name name, const char *cause)
{
    if (!name.tenant || name.job == owner.host->self.job) {
        owner.host->lose(name, cause);
        return;
    }
    struct pair *pair = find_pair(name);
    if (pair && !pair->is_lost) {
        pair->is_lost = true;
        tell_tenant(pair, RECORD_LOSS, &(struct minimpi_frame){.size = (uint32_t)strlen(cause) + 1, .data = cause});
    }
}

static void deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    if ((uintptr_t)peer % 2 == 0) {
        owner.host->deliver(peer, header, header_size, payload, size);
        return;
    }
    const struct pair *pair = (void *)((char *)peer - 1);
    if (pair->tenant->has_left)
        return;
    if (size > PIPE_PAYLOAD_MAX)
        owner.host->fail("the network has brought a frame of %zu bytes, which is too large to relay", size);
    tell_tenant(pair, RECORD_FRAME,
                &(struct minimpi_frame){
                    .header = header, .header_size = (uint32_t)header_size, .size = (uint32_t)size, .data = payload});
    count_frame(pair->tenant, &pair->tenant->account.in, size);
}

static void *place(void *peer, const void *header, size_t header_size, size_t size)
{
    return (uintptr_t)peer % 2 == 0 && owner.host->place ? owner.host->place(peer, header, header_size, size) : NULL;
}

const struct minimpi_host *owner_prepare(const struct minimpi_host *host)
{
    owner.host = host;
    owner.network_host = *host;
    owner.network_host.find_address = find_address;
    owner.network_host.find_secret = find_secret;
    owner.network_host.accept = accept_peer;
    owner.network_host.lose = lose;
    owner.network_host.place = place;
    return &owner.network_host;
}

/* ---- From the tenants to the network ---- */

static COLD void introduce(struct pair *pair, const struct minimpi_frame *body)
{
    memcpy(pair->secret, body->header, sizeof pair->secret);
    pair->address_size = body->size;
    pair->address = malloc(body->size);
    if (pair->address)
        memcpy(pair->address, body->data, body->size);
    if (!pair->address || owner.network->connect(owner.instance, pair->route.name, peer_of(pair), &pair->endpoint) != 0)
        lose(pair->route.name, "the rank that relays to it cannot make an endpoint (MPI_ERR_NO_MEM)");
}

/* Returns whether the record has been dealt with. */
static bool send_on(struct pair *pair, const struct record *record)
{
    struct minimpi_frame frame = record_body(record);

    if (pair->is_lost)
        return true;
    if (owner.network->send(pair->endpoint, &frame) == MINIMPI_RETRY)
        return false;
    count_frame(pair->tenant, &pair->tenant->account.out, frame.size);
    pair->taken += relay_weight(frame.size);
    if (pair->taken >= RELAY_RECEIPT_STEP) {
        tell_tenant(pair, RECORD_RECEIPT, &(struct minimpi_frame){.size = sizeof pair->taken, .data = &pair->taken});
        pair->taken = 0;
    }
    return true;
}

/* A pair that is to be forgotten may never move again, so the way to that request is cleared at any cost. */
static bool should_park(const struct tenant *tenant, const struct record *record)
{
    const struct pipe_end *in = tenant->pipe.in;

    return record->turn != atomic_load(&in->turn) &&
           (tenant->parked_size < PARKED_MAX || tenant->forgets != atomic_load(&in->forgets));
}

/* Returns false if the record must stay in the pipe. */
static bool take(struct tenant *tenant, const struct record *record)
{
    struct pair *pair = pair_of(tenant, record->name);
    struct minimpi_frame body = record_body(record);

    if (UNLIKELY(record->kind == RECORD_ADDRESS)) {
        introduce(pair, &body);
    } else if (UNLIKELY(record->kind == RECORD_FORGET)) {
        tenant->forgets++;
        forget(pair);
    } else if (!list_is_empty(&pair->parked) || !send_on(pair, record)) {
        if (!should_park(tenant, record))
            return false;
        record_keep(&tenant->pipe, &pair->parked, &tenant->parked_size, RECORD_FRAME, record->name, &body);
        if (list_is_empty(&pair->blocked))
            list_append(&tenant->blocked, &pair->blocked);
    }
    return true;
}

static unsigned resume_pair(struct pair *pair)
{
    unsigned count = 0;

    LIST_EACH (link, &pair->parked) {
        if (count == PIPE_RECORDS_PER_POLL || !send_on(pair, record_at(link)))
            return count;
        record_free(link, &pair->tenant->parked_size);
        count++;
    }
    list_detach(&pair->blocked);
    return count;
}

static unsigned serve(struct tenant *tenant)
{
    unsigned count = pipe_flush(&tenant->pipe);
    const struct record *record;

    LIST_EACH (link, &tenant->blocked)
        count += resume_pair(CONTAINER_OF(link, struct pair, blocked));
    tenant->is_stuck = false;
    for (unsigned i = 0; i < PIPE_RECORDS_PER_POLL && (record = pipe_peek(&tenant->pipe)); i++, count++) {
        tenant->is_stuck = !take(tenant, record);
        if (tenant->is_stuck)
            break;
        pipe_release(&tenant->pipe, record);
    }
    return count;
}

/* The network comes first, so that what it has refused is tried again before anyone sleeps. */
static unsigned poll_all(void *instance)
{
    unsigned count = owner.network->poll(instance), moved = 0;

    LIST_EACH (link, &owner.tenants)
        moved += serve(CONTAINER_OF(link, struct tenant, link));
    /* They take turns at being first, when the network's buffers are scarce. */
    if (moved) {
        struct list *first = owner.tenants.next;

        list_remove(first);
        list_append(&owner.tenants, first);
    }
    return count + moved;
}

static bool arm_tenant(struct tenant *tenant)
{
    if (!pipe_arm(&tenant->pipe))
        return false;

    const struct record *record = pipe_peek(&tenant->pipe);
    return !record || (tenant->is_stuck && !should_park(tenant, record));
}

static bool arm_all(void *instance)
{
    bool is_idle = owner.network->arm(instance);

    LIST_EACH (link, &owner.tenants)
        is_idle = is_idle && arm_tenant(CONTAINER_OF(link, struct tenant, link));
    return is_idle;
}

static void disarm_all(void *instance)
{
    owner.network->disarm(instance);
    LIST_EACH (link, &owner.tenants)
        pipe_disarm(&CONTAINER_OF(link, struct tenant, link)->pipe);
}

const struct minimpi_transport *forward_start(void)
{
    static struct minimpi_transport transport;

    transport = *owner.network;
    transport.poll = poll_all;
    transport.arm = arm_all;
    transport.disarm = disarm_all;
    owner.network_host.deliver = deliver;
    return &transport;
}
