/* Remote memory access. Every region that the device touches is registered here, so that the account sees it. */
#include "transports/ucx/memory.h"
#include "transports/ucx/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    REGISTERED_FROM = 8 << 10, /* UCX copies smaller local pieces through buffers of its own */
    COPIES_MAX = 16,
};

/* A key is this, and then UCX's own. */
struct key_head {
    uint64_t address, size;
};

/* The words of a minimpi_remote's state. */
enum { REMOTE_KEY, REMOTE_ADDRESS };

struct copy {
    struct copies *copies;
    struct list link; /* in its `running` or `finished` */
    struct minimpi_completion *completion;
    unsigned requests; /* that UCX has not finished */
    bool has_failed;
    size_t piece_count;
    struct region pieces[]; /* the local ones */
};

bool region_register(struct ucx *ucx, struct region *region, void *address, size_t size)
{
    ucp_mem_map_params_t parameters = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                       .address = address,
                                       .length = size};
    ucp_mem_h handle;

    if (!net_pin(&ucx->net, address, size))
        return false;
    if (ucp.mem_map(ucx->context, &parameters, &handle) != UCS_OK) {
        net_pin_failed(&ucx->net, address, size);
        return false;
    }
    *region = (struct region){handle, ucx, address, size};
    return true;
}

void region_deregister(struct region *region)
{
    if (!region->handle)
        return;
    ucp.mem_unmap(region->ucx->context, region->handle);
    net_unpin(&region->ucx->net, region->address, region->size);
    region->handle = NULL;
}

void memory_deregister(void *handle)
{
    region_deregister(handle);
    free(handle);
}

static size_t write_key(const struct region *region, char *key)
{
    struct key_head head = {(uintptr_t)region->address, region->size};
    void *packed;
    size_t size;

    if (ucp.rkey_pack(region->ucx->context, region->handle, &packed, &size) != UCS_OK)
        return 0;

    bool fits = sizeof head + size <= MINIMPI_KEY_MAX;
    if (fits) {
        memcpy(key, &head, sizeof head);
        memcpy(key + sizeof head, packed, size);
    }
    ucp.rkey_buffer_release(packed);
    return fits ? sizeof head + size : 0;
}

size_t memory_register(struct ucx *ucx, void *address, size_t size, void *key, void **handle)
{
    struct region *region = ucx->has_rma && size ? calloc(1, sizeof *region) : NULL;

    if (!region)
        return 0;

    size_t key_size = region_register(ucx, region, address, size) ? write_key(region, key) : 0;
    if (key_size)
        *handle = region;
    else
        memory_deregister(region);
    return key_size;
}

bool memory_attach(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    /* UCX takes no length, so a key that is cut short must run into zeros. */
    char packed[2 * MINIMPI_KEY_MAX] = {0};
    struct key_head head;
    ucp_rkey_h handle;

    if (!ucx_of(endpoint)->has_rma || key_size <= sizeof head || key_size > MINIMPI_KEY_MAX)
        return false;
    memcpy(&head, key, sizeof head);
    memcpy(packed, (const char *)key + sizeof head, key_size - sizeof head);
    if (size > head.size || !endpoint_handle(endpoint) ||
        ucp.ep_rkey_unpack(endpoint_handle(endpoint), packed, &handle) != UCS_OK)
        return false;
    *remote = (struct minimpi_remote){.state = {[REMOTE_KEY] = (uintptr_t)handle, [REMOTE_ADDRESS] = head.address}};
    return true;
}

static ucp_rkey_h key_of(const struct minimpi_remote *remote)
{
    return (ucp_rkey_h)(uintptr_t)remote->state[REMOTE_KEY];
}

void memory_detach(void *endpoint, struct minimpi_remote *remote)
{
    (void)endpoint;
    ucp.rkey_destroy(key_of(remote));
}

static void discard(struct copy *copy)
{
    for (size_t i = 0; i < copy->piece_count; i++)
        region_deregister(&copy->pieces[i]);
    list_remove(&copy->link);
    copy->copies->count--;
    free(copy);
}

/* Returns NULL without memory, or if the local pieces cannot be registered. */
static struct copy *prepare(struct ucx *ucx, const struct minimpi_copy *order)
{
    struct copy *copy = calloc(1, sizeof *copy + order->local_count * sizeof *copy->pieces);

    if (!copy)
        return NULL;
    copy->copies = &ucx->copies;
    copy->completion = order->completion;
    copy->piece_count = order->local_count;
    list_append(&ucx->copies.running, &copy->link);
    ucx->copies.count++;
    for (size_t i = 0; i < order->local_count; i++) {
        const struct iovec *piece = &order->local[i];

        if (piece->iov_len >= REGISTERED_FROM &&
            !region_register(ucx, &copy->pieces[i], piece->iov_base, piece->iov_len)) {
            discard(copy);
            return NULL;
        }
    }
    return copy;
}

static void count_down(struct copy *copy)
{
    if (--copy->requests > 0)
        return;
    list_remove(&copy->link);
    list_append(&copy->copies->finished, &copy->link);
}

static void on_done(void *request, ucs_status_t status, void *argument)
{
    struct copy *copy = argument;

    ucp.request_free(request);
    copy->has_failed |= status != UCS_OK;
    count_down(copy);
}

static ucp_request_param_t options_for(struct copy *copy)
{
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                 .cb.send = on_done,
                                 .user_data = copy};
}

static void follow(struct copy *copy, ucs_status_ptr_t request)
{
    copy->has_failed |= UCS_PTR_IS_ERR(request);
    copy->requests += UCS_PTR_IS_PTR(request);
}

/* One operation for each run that is contiguous on both sides. */
static void start(struct copy *copy, ucp_ep_h handle, const struct minimpi_remote *remote,
                  const struct minimpi_copy *order)
{
    size_t piece = 0, span = 0, in_piece = 0, in_span = 0;

    while (piece < order->local_count && span < order->remote_count && !copy->has_failed) {
        size_t size = MIN(order->local[piece].iov_len - in_piece, order->remote[span].size - in_span);
        char *here = (char *)order->local[piece].iov_base + in_piece;
        uint64_t there = remote->state[REMOTE_ADDRESS] + order->remote[span].offset + in_span;
        ucp_request_param_t options = options_for(copy);

        options.memh = copy->pieces[piece].handle;
        options.op_attr_mask |= options.memh ? UCP_OP_ATTR_FIELD_MEMH : UCP_OP_ATTR_FLAG_FAST_CMPL;
        follow(copy, order->write ? ucp.put_nbx(handle, here, size, there, key_of(remote), &options)
                                  : ucp.get_nbx(handle, here, size, there, key_of(remote), &options));
        in_piece += size;
        in_span += size;
        if (in_piece == order->local[piece].iov_len) {
            piece++;
            in_piece = 0;
        }
        if (in_span == order->remote[span].size) {
            span++;
            in_span = 0;
        }
    }
}

enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *order)
{
    struct ucx *ucx = ucx_of(endpoint);
    ucp_ep_h handle = endpoint_handle(endpoint);

    if (!handle)
        return MINIMPI_FAILED;

    /* Those that are under way hold part of the budget. */
    struct copy *copy = ucx->copies.count < COPIES_MAX ? prepare(ucx, order) : NULL;
    if (!copy)
        return ucx->copies.count ? MINIMPI_RETRY : MINIMPI_FAILED;
    copy->requests = 1;
    start(copy, handle, remote, order);
    if (order->write) {
        /* A put finishes when its source is free; only a flush says that it has arrived. */
        ucp_request_param_t options = options_for(copy);

        follow(copy, ucp.ep_flush_nbx(handle, &options));
    }
    count_down(copy);
    worker_note_work(ucx);
    return MINIMPI_POSTED;
}

bool copies_have_finished(const struct copies *copies)
{
    return !list_is_empty(&copies->finished);
}

unsigned copies_complete(struct copies *copies)
{
    unsigned count = 0;

    for (; count < COPIES_MAX && copies_have_finished(copies); count++) {
        struct copy *copy = CONTAINER_OF(copies->finished.next, struct copy, link);
        struct minimpi_completion *completion = copy->completion;
        int error = copy->has_failed ? EIO : 0;

        discard(copy);
        completion->call(completion, error);
    }
    return count;
}

void copies_close(struct copies *copies)
{
    LIST_EACH (link, &copies->running)
        discard(CONTAINER_OF(link, struct copy, link));
    LIST_EACH (link, &copies->finished)
        discard(CONTAINER_OF(link, struct copy, link));
}
