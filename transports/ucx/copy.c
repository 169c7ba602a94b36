/* Copies and updates. A put finishes when its source is free, and only a flush says that it has arrived. That waits for
 * the next poll, so that writes which follow each other to one peer share it. */
#include "transports/ucx/copy.h"
#include "transports/ucx/connection.h"

#include <errno.h>
#include <stdlib.h>

enum { COMPLETIONS_PER_POLL = 64 };

struct copy {
    struct ucx *ucx;
    struct list link;          /* among the unflushed, running or finished ones */
    struct endpoint *endpoint; /* valid until its flush has started */
    struct copy *next_flushed; /* by the same request */
    struct minimpi_completion *completion;
    unsigned requests; /* that UCX has not finished, and the flush that is to come */
    bool has_failed;
    struct net_local local;

    /* Of an update. */
    union net_number operand, reply;
    uint32_t number_size;
    uint64_t *old;
};

void copies_open(struct ucx *ucx)
{
    list_init(&ucx->unflushed_copies);
    list_init(&ucx->running_copies);
    list_init(&ucx->finished_copies);
}

static void move_to(struct list *list, struct copy *copy)
{
    list_remove(&copy->link);
    list_append(list, &copy->link);
}

static void count_down(struct copy *copy, bool has_failed)
{
    copy->has_failed |= has_failed;
    if (--copy->requests == 0)
        move_to(&copy->ucx->finished_copies, copy);
}

static void on_done(void *request, ucs_status_t status, void *copy)
{
    ucp.request_free(request);
    count_down(copy, status != UCS_OK);
}

static void follow(struct copy *copy, ucs_status_ptr_t request)
{
    copy->has_failed |= UCS_PTR_IS_ERR(request);
    copy->requests += UCS_PTR_IS_PTR(request);
}

/* NULL if the peer is lost, or without memory. */
static struct copy *create(struct endpoint *endpoint, struct minimpi_completion *completion)
{
    struct copy *copy = endpoint_handle(endpoint) ? malloc(sizeof *copy) : NULL;

    if (!copy)
        return NULL;
    *copy = (struct copy){.ucx = ucx_of(endpoint), .endpoint = endpoint, .completion = completion, .requests = 1};
    list_append(&copy->ucx->running_copies, &copy->link);
    /* Its key has come, though perhaps not by this network. */
    net_reached(&endpoint->base);
    endpoint->unconfirmed += endpoint->unconfirmed == endpoint->confirming; /* so that a probe has a reason */
    net_expect(&endpoint->base);
    return copy;
}

static void discard(struct copy *copy, bool has_succeeded)
{
    net_local_close(&copy->local, has_succeeded);
    list_remove(&copy->link);
    free(copy);
}

static void post_spans(struct copy *copy, const struct remote_key *key, const struct minimpi_copy *order)
{
    ucp_ep_h handle = endpoint_handle(copy->endpoint);
    char *here = copy->local.bytes;

    for (size_t i = 0; i < order->remote_count && !copy->has_failed; here += order->remote[i++].size) {
        ucp_request_param_t options = options_with(on_done, copy);
        uint64_t there = key->address + order->remote[i].offset;

        options.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
        options.memh = region_handle(copy->local.region);
        follow(copy, order->write ? ucp.put_nbx(handle, here, order->remote[i].size, there, key->handle, &options)
                                  : ucp.get_nbx(handle, here, order->remote[i].size, there, key->handle, &options));
    }
}

enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *order)
{
    struct copy *copy = create(endpoint, order->completion);
    struct ucx *ucx = ucx_of(endpoint);

    if (!copy)
        return MINIMPI_FAILED;

    enum minimpi_result result = net_local_open(&copy->local, &ucx->regions, &copy->endpoint->base, order, true);
    if (result != MINIMPI_DONE) {
        discard(copy, false);
        return result;
    }
    post_spans(copy, remote_key_of(remote), order);
    if (order->write)
        move_to(&ucx->unflushed_copies, copy);
    else
        count_down(copy, false);
    worker_note_work(ucx);
    return MINIMPI_POSTED;
}

enum minimpi_result update_start(void *endpoint, const struct minimpi_remote *remote,
                                 const struct minimpi_update *update)
{
    static const ucp_atomic_op_t operations[] = {
        [MINIMPI_ADD] = UCP_ATOMIC_OP_ADD,   [MINIMPI_AND] = UCP_ATOMIC_OP_AND,
        [MINIMPI_OR] = UCP_ATOMIC_OP_OR,     [MINIMPI_XOR] = UCP_ATOMIC_OP_XOR,
        [MINIMPI_SWAP] = UCP_ATOMIC_OP_SWAP, [MINIMPI_COMPARE_SWAP] = UCP_ATOMIC_OP_CSWAP};
    const struct remote_key *key = remote_key_of(remote);
    struct copy *copy = create(endpoint, update->completion);

    if (!copy)
        return MINIMPI_FAILED;

    /* For a comparison UCX finds the new value where it will leave the old one. */
    copy->operand =
        net_number_of(update->operation == MINIMPI_COMPARE_SWAP ? update->compare : update->operand, update->size);
    copy->reply = net_number_of(update->operand, update->size);
    copy->number_size = update->size;
    copy->old = update->old;

    ucp_request_param_t options = options_with(on_done, copy);
    options.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    options.datatype = ucp_dt_make_contig(update->size);
    options.reply_buffer = &copy->reply;
    follow(copy, ucp.atomic_op_nbx(endpoint_handle(endpoint), operations[update->operation], &copy->operand, 1,
                                   key->address + update->offset, key->handle, &options));
    count_down(copy, false);
    worker_note_work(ucx_of(endpoint));
    return MINIMPI_POSTED;
}

static void finish_flush(struct copy *first, bool has_failed)
{
    for (struct copy *copy = first; copy; copy = copy->next_flushed)
        count_down(copy, has_failed);
}

static void on_flushed(void *request, ucs_status_t status, void *first)
{
    ucp.request_free(request);
    finish_flush(first, status != UCS_OK);
}

static struct copy *first_of(const struct list *copies)
{
    return list_is_empty(copies) ? NULL : CONTAINER_OF(copies->next, struct copy, link);
}

static void flush(struct copy *first)
{
    struct ucx *ucx = first->ucx;
    ucp_ep_h handle = endpoint_handle(first->endpoint);
    ucp_request_param_t options = options_with(on_flushed, first);

    for (struct copy *copy = first, *next; copy; copy = copy->next_flushed) {
        move_to(&ucx->running_copies, copy);
        next = first_of(&ucx->unflushed_copies);
        copy->next_flushed = next && next->endpoint == first->endpoint ? next : NULL;
    }

    ucs_status_ptr_t request = handle ? ucp.ep_flush_nbx(handle, &options) : NULL;
    if (!UCS_PTR_IS_PTR(request))
        finish_flush(first, !handle || request);
}

void copies_flush(struct ucx *ucx)
{
    for (struct copy *first; (first = first_of(&ucx->unflushed_copies));)
        flush(first);
}

unsigned copies_complete(struct ucx *ucx)
{
    unsigned count = 0;

    /* A completion may add to the list, and takes nothing off it. */
    LIST_EACH (link, &ucx->finished_copies) {
        struct copy *copy = CONTAINER_OF(link, struct copy, link);
        struct minimpi_completion *completion = copy->completion;
        int error = copy->has_failed ? EIO : 0;

        if (copy->old)
            *copy->old = net_value_of(copy->reply, copy->number_size);
        discard(copy, !error);
        completion->call(completion, error);
        if (++count == COMPLETIONS_PER_POLL)
            break;
    }
    return count;
}

void copies_close(struct ucx *ucx)
{
    struct list *lists[] = {&ucx->unflushed_copies, &ucx->running_copies, &ucx->finished_copies};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH (link, lists[i])
            discard(CONTAINER_OF(link, struct copy, link), false);
}
