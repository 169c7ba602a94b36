/* The bytes of a call, as its arguments give them. A receive's are those of the message that it matches. */
#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/profile/internal.h"
#include "lib/window/window.h"

#include <stdlib.h>

/* The volume of a persistent collective, by the ticket of the call that made it. */
struct plan {
    struct keyed_node node;
    struct list link;
    struct volume volume;
};

static struct keyed_queue plans;
static struct list all_plans = LIST_EMPTY(all_plans);

static inline void add_size(struct record_site *site, uint64_t size)
{
    site->sizes[size_class(size)]++;
    site->smallest = MIN(site->smallest, size);
    site->largest = MAX(site->largest, size);
}

void volumes_count_receipt(struct record_site *site, uint64_t size)
{
    site->received += size;
    if (site->kind == SITE_RECEIVE)
        add_size(site, size);
}

static inline void add_volume(struct record_site *site, struct volume volume)
{
    site->sent += volume.sent;
    site->received += volume.received;
    add_size(site, volume.sent ? volume.sent : volume.received);
}

/* Of an MPI_Isendrecv, the request knows only the receive. */
void volumes_count_completion(struct record_site *site, const struct request *request)
{
    const struct record_site *maker = site_of_request(request);

    if (!maker || request->is_cancelled || request->peer_rank == MPI_PROC_NULL)
        return;
    if (maker->role == ROLE_SEND)
        add_volume(site, (struct volume){request->cursor.size, 0});
    else if (maker->kind == SITE_RECEIVE || maker->role == ROLE_EXCHANGE)
        add_volume(site, (struct volume){0, request->bytes});
}

static inline void add_flow(struct flow *flow, uint64_t bytes)
{
    flow->messages++;
    flow->bytes += bytes;
}

static inline void add_send(struct record_site *site, int rank, uint64_t size)
{
    struct record_pair *pair = tables_find_pair(rank);

    add_volume(site, (struct volume){size, 0});
    if (LIKELY(pair))
        add_flow(&pair->sent, size);
}

static inline uint64_t bytes_of(MPI_Count count, MPI_Datatype handle)
{
    const struct datatype *type = count > 0 ? datatype_lookup(handle) : NULL;

    return type ? (uint64_t)count * (uint64_t)type->size : 0;
}

static inline uint64_t bytes_in_one(const struct watched_buffer *buffer)
{
    return bytes_of(buffer->count, buffer->datatype);
}

uint64_t volume_of_send(const struct watched_call *call)
{
    return bytes_in_one(call->buffers);
}

static uint64_t bytes_in_block(const struct watched_buffer *buffer, int index)
{
    return bytes_of(buffer->counts.width ? watched_number(buffer->counts, index) : buffer->count,
                    buffer->datatypes ? buffer->datatypes[index] : buffer->datatype);
}

static uint64_t bytes_in_blocks(const struct watched_call *call, const struct watched_buffer *buffer,
                                const struct comm *comm)
{
    int blocks = buffer_block_count(call, buffer, comm);
    uint64_t bytes = 0;

    if (buffer->is_own_count)
        return bytes_in_block(buffer, comm->rank);
    if (!buffer->counts.width && buffer->blocks != BLOCKS_INDEGREE && buffer->blocks != BLOCKS_OUTDEGREE)
        return (uint64_t)blocks * bytes_in_one(buffer);
    for (int i = 0; i < blocks; i++)
        bytes += block_is_void(buffer, comm, i) ? 0 : bytes_in_block(buffer, i);
    return bytes;
}

static NOINLINE struct volume volume_of_any_collective(const struct watched_call *call)
{
    const struct comm *comm = comm_lookup(call->comm);
    enum family family = call->function->family;
    struct volume volume = {0, 0};

    for (int i = 0; comm && i < call->buffer_count; i++) {
        const struct watched_buffer *buffer = &call->buffers[i];
        bool is_sent = family == FAMILY_BCAST ? call_is_at_root(call, comm) : !buffer->is_written;

        /* An argument that the call ignores may hold anything. With MPI_IN_PLACE only a reduction keeps its count. */
        if (is_significant_in_collective(call, buffer, comm) && (buffer->address != MPI_IN_PLACE || call->op))
            *(is_sent ? &volume.sent : &volume.received) = bytes_in_blocks(call, buffer, comm);
    }
    if ((family == FAMILY_ALLTOALL || family == FAMILY_ALLTOALLV || family == FAMILY_ALLTOALLW) &&
        call->buffers->address == MPI_IN_PLACE)
        volume.sent = volume.received;
    if ((family == FAMILY_ALLGATHER || family == FAMILY_ALLGATHERV) && call->buffers->address == MPI_IN_PLACE && comm)
        volume.sent = bytes_in_block(&call->buffers[1], comm->rank);
    return volume;
}

/* The most frequent one is also the simplest. */
struct volume volume_of_collective(const struct watched_call *call)
{
    if (call->function->family != FAMILY_ALLREDUCE)
        return volume_of_any_collective(call);
    uint64_t bytes = bytes_in_one(call->buffers);
    return (struct volume){bytes, bytes};
}

static struct volume volume_of_access(const struct watched_call *call)
{
    const struct watched_buffer *first = call->buffers, *last = &call->buffers[call->buffer_count - 1];
    bool is_sending = !first->is_written && call->op != MPI_NO_OP;

    return (struct volume){is_sending ? bytes_in_one(first) : 0, last->is_written ? bytes_in_one(last) : 0};
}

static void count_one_sided(const struct watched_call *call, struct record_site *site)
{
    const struct window *window = object_find(call->win, OBJECT_WINDOW);
    struct record_pair *pair = tables_find_pair(rank_in_comm(window ? window->comm : NULL, call->target_rank));
    struct volume volume = volume_of_access(call);

    if (call->target_rank == MPI_PROC_NULL)
        return;
    add_volume(site, volume);
    if (pair && volume.sent)
        add_flow(&pair->sent, volume.sent);
    if (pair && volume.received)
        add_flow(&pair->fetched, volume.received);
}

static struct plan *find_plan(uint64_t ticket)
{
    struct keyed_node *node = *keyed_queue_place(&plans, (struct queue_key){ticket, 0});

    return node ? CONTAINER_OF(node, struct plan, node) : NULL;
}

void volumes_remember(const struct watched_call *call)
{
    struct plan *plan = call->buffer_count > 0 ? malloc(sizeof *plan) : NULL;

    if (!plan)
        return;
    plan->volume = volume_of_collective(call);
    list_append(&all_plans, &plan->link);
    keyed_queue_add(&plans, (struct queue_key){call->ticket, 0}, &plan->node);
}

void volumes_forget(uint64_t ticket)
{
    struct plan *plan = find_plan(ticket);

    if (!plan)
        return;
    keyed_queue_remove(&plans, &plan->node);
    list_remove(&plan->link);
    free(plan);
}

/* Both sides of a partitioned message have the same size. */
static void count_start(const struct request *request)
{
    struct record_site *site = request ? site_of_request(request) : NULL;
    const struct plan *plan = site && site->kind == SITE_COLLECTIVE ? find_plan(call_ticket(request->call)) : NULL;

    if (plan)
        add_volume(site, plan->volume);
    if (!site || site->kind == SITE_COLLECTIVE || request->peer_rank == MPI_PROC_NULL)
        return;
    if (site->kind == SITE_SEND)
        add_send(site, rank_in_comm(request->comm, request->peer_rank), request->cursor.size);
    else if (request->class->is_partitioned)
        volumes_count_receipt(site, request->cursor.size);
}

static void count_starts(const struct watched_call *call, struct record_site *unused)
{
    (void)unused;
    for (int i = 0; i < call->request_count; i++)
        count_start(request_lookup(call->requests[i]));
}

static void count_send(const struct watched_call *call, struct record_site *site)
{
    if (LIKELY(call->dest != MPI_PROC_NULL) && call->function->manner != CALL_PERSISTENT)
        add_send(site, rank_in_comm(comm_lookup(call->comm), call->dest), bytes_in_one(call->buffers));
}

static void count_collective(const struct watched_call *call, struct record_site *site)
{
    if (call->buffer_count > 0)
        add_volume(site, volume_of_collective(call));
}

static void count_file_access(const struct watched_call *call, struct record_site *site)
{
    add_volume(site, volume_of_access(call));
}

volume_counter *const volume_counters[ROLES] = {
    [ROLE_SEND] = count_send,           [ROLE_EXCHANGE] = count_send,    [ROLE_COLLECTIVE] = count_collective,
    [ROLE_ONE_SIDED] = count_one_sided, [ROLE_FILE] = count_file_access, [ROLE_START] = count_starts,
};

void volumes_start(void)
{
    keyed_queue_init(&plans);
}

void volumes_stop(void)
{
    LIST_EACH (link, &all_plans)
        free(CONTAINER_OF(link, struct plan, link));
    list_init(&all_plans);
    keyed_queue_clear(&plans);
}
