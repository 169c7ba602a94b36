/* Reads, writes and updates of a peer's memory. A copy is cut into segments that are contiguous on both sides. */
#include "transports/ofi/copy.h"
#include "transports/ofi/address.h"
#include "transports/ofi/queue.h"

#include <errno.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <stdlib.h>

struct segment {
    struct fi_context2 context;
    struct transfer *transfer;
    struct iovec local;
    struct fi_rma_iov remote;
};

/* The local side of an update. */
struct numbers {
    union net_number operand, compare, old;
};

struct transfer {
    struct list link;
    struct endpoint *endpoint;
    struct minimpi_completion *completion;
    bool write;
    int error;
    size_t count, posted, finished; /* segments */
    struct net_local local;
    struct minimpi_update update; /* its size is 0 for a copy */
    struct numbers numbers;
    struct segment segments[];
};

static const enum fi_op operations[] = {
    [MINIMPI_ADD] = FI_SUM,  [MINIMPI_AND] = FI_BAND,          [MINIMPI_OR] = FI_BOR,
    [MINIMPI_XOR] = FI_BXOR, [MINIMPI_SWAP] = FI_ATOMIC_WRITE, [MINIMPI_COMPARE_SWAP] = FI_CSWAP};

static enum fi_datatype type_of(uint32_t size)
{
    return size == sizeof(uint64_t) ? FI_UINT64 : FI_UINT32;
}

static bool can_update(const struct ofi *ofi, uint32_t size)
{
    size_t count;

    for (size_t i = 0; i < MINIMPI_COMPARE_SWAP; i++)
        if (fi_fetch_atomicvalid(ofi->endpoint, type_of(size), operations[i], &count) != 0)
            return false;
    return fi_compare_atomicvalid(ofi->endpoint, type_of(size), FI_CSWAP, &count) == 0;
}

uint32_t updates_find_sizes(const struct ofi *ofi)
{
    uint32_t sizes = 0;

    for (uint32_t size = sizeof(uint32_t); size <= sizeof(uint64_t) && ofi->info->caps & FI_ATOMIC; size *= 2)
        sizes += can_update(ofi, size) ? size : 0;
    return sizes;
}

static void discard(struct transfer *transfer, bool has_succeeded)
{
    const struct numbers *numbers = (const void *)transfer->local.bytes;

    if (transfer->update.size && has_succeeded)
        *transfer->update.old = net_value_of(numbers->old, transfer->update.size);
    net_local_close(&transfer->local, has_succeeded);
    list_remove(&transfer->link);
    transfer->endpoint->transfers--;
    free(transfer);
}

static void cut(struct transfer *transfer, const struct minimpi_remote *remote, const struct minimpi_copy *copy)
{
    char *here = transfer->local.bytes;

    for (const struct minimpi_span *span = copy->remote; span < copy->remote + copy->remote_count; span++) {
        for (size_t done = 0, size; done < span->size; done += size, here += size) {
            size = MIN(span->size - done, ofi_of(transfer->endpoint)->info->ep_attr->max_msg_size);
            transfer->segments[transfer->count++] = (struct segment){
                .transfer = transfer,
                .local = {here, size},
                .remote = {remote->state[REMOTE_BASE] + span->offset + done, size, remote->state[REMOTE_KEY]}};
        }
    }
}

static ssize_t post_update(struct transfer *transfer, struct segment *segment)
{
    struct fid_ep *own = ofi_of(transfer->endpoint)->endpoint;
    struct numbers *numbers = segment->local.iov_base;
    void *descriptor = region_descriptor(transfer->local.region);
    enum fi_datatype type = type_of(transfer->update.size);

    if (transfer->update.operation == MINIMPI_COMPARE_SWAP)
        return fi_compare_atomic(own, &numbers->operand, 1, descriptor, &numbers->compare, descriptor, &numbers->old,
                                 descriptor, transfer->endpoint->address, segment->remote.addr, segment->remote.key,
                                 type, FI_CSWAP, segment);
    return fi_fetch_atomic(own, &numbers->operand, 1, descriptor, &numbers->old, descriptor,
                           transfer->endpoint->address, segment->remote.addr, segment->remote.key, type,
                           operations[transfer->update.operation], segment);
}

static ssize_t post_copy(struct transfer *transfer, struct segment *segment)
{
    struct fid_ep *own = ofi_of(transfer->endpoint)->endpoint;
    void *descriptor = region_descriptor(transfer->local.region);
    struct fi_msg_rma message = {.msg_iov = &segment->local,
                                 .desc = &descriptor,
                                 .iov_count = 1,
                                 .addr = transfer->endpoint->address,
                                 .rma_iov = &segment->remote,
                                 .rma_iov_count = 1,
                                 .context = segment};

    return transfer->write ? fi_writemsg(own, &message, FI_COMPLETION | FI_DELIVERY_COMPLETE)
                           : fi_readmsg(own, &message, FI_COMPLETION);
}

/* Returns how many segments the provider took. */
static unsigned post_segments(struct transfer *transfer)
{
    __typeof__(post_copy) *post = transfer->update.size ? post_update : post_copy;
    unsigned count = 0;

    for (; transfer->posted < transfer->count; transfer->posted++, count++)
        if (!was_accepted(post(transfer, &transfer->segments[transfer->posted]), transfer->endpoint))
            return count;
    list_remove(&transfer->link);
    list_append(&ofi_of(transfer->endpoint)->running, &transfer->link);
    return count;
}

/* NULL if the peer is lost, or without memory. */
static struct transfer *create(struct endpoint *endpoint, size_t segments, struct minimpi_completion *completion)
{
    struct transfer *transfer =
        address_resolve(endpoint) ? malloc(sizeof *transfer + segments * sizeof(struct segment)) : NULL;

    if (!transfer)
        return NULL;
    *transfer = (struct transfer){.endpoint = endpoint, .completion = completion};
    list_append(&ofi_of(endpoint)->waiting, &transfer->link);
    endpoint->transfers++;
    net_expect(&endpoint->base);
    return transfer;
}

static enum minimpi_result start(struct transfer *transfer, const struct minimpi_remote *remote,
                                 const struct minimpi_copy *copy)
{
    struct ofi *ofi = ofi_of(transfer->endpoint);
    enum minimpi_result result =
        net_local_open(&transfer->local, &ofi->regions, &transfer->endpoint->base, copy, ofi->registers_local);

    if (result != MINIMPI_DONE) {
        discard(transfer, false);
        return result;
    }
    transfer->write = copy->write;
    cut(transfer, remote, copy);
    post_segments(transfer);
    return MINIMPI_POSTED;
}

enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy)
{
    size_t size = 0;

    for (size_t i = 0; i < copy->remote_count; i++)
        size += copy->remote[i].size;
    if (size == 0)
        return MINIMPI_DONE;

    struct transfer *transfer =
        create(endpoint, copy->remote_count + size / ofi_of(endpoint)->info->ep_attr->max_msg_size, copy->completion);
    return transfer ? start(transfer, remote, copy) : MINIMPI_FAILED;
}

/* Its numbers get to registered memory as the data of a write would. */
enum minimpi_result update_start(void *endpoint, const struct minimpi_remote *remote,
                                 const struct minimpi_update *update)
{
    struct transfer *transfer = create(endpoint, 1, update->completion);

    if (!transfer)
        return MINIMPI_FAILED;
    transfer->update = *update;
    transfer->numbers.operand = net_number_of(update->operand, update->size);
    transfer->numbers.compare = net_number_of(update->compare, update->size);
    return start(transfer, remote,
                 &(struct minimpi_copy){.write = true,
                                        .local = &(struct iovec){&transfer->numbers, sizeof transfer->numbers},
                                        .local_count = 1,
                                        .remote = &(struct minimpi_span){update->offset, update->size},
                                        .remote_count = 1});
}

static void finish_segments(struct transfer *transfer, size_t count, int error)
{
    struct minimpi_completion *completion = transfer->completion;
    struct endpoint *endpoint = transfer->endpoint;

    if (error) {
        transfer->error = error;
    } else {
        net_reached(&endpoint->base);
        net_confirmed(&endpoint->base);
    }
    transfer->finished += count;
    if (transfer->finished < transfer->count)
        return;
    error = transfer->error;
    discard(transfer, !error);
    endpoint_free_if_unused(endpoint);
    completion->call(completion, error);
}

void copy_finish_segment(void *context)
{
    finish_segments(((struct segment *)context)->transfer, 1, 0);
}

static struct transfer *find_owner(struct list *transfers, const void *context)
{
    LIST_EACH (link, transfers) {
        struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);

        if ((uintptr_t)context - (uintptr_t)transfer->segments < transfer->posted * sizeof(struct segment))
            return transfer;
    }
    return NULL;
}

void copy_fail_segment(struct ofi *ofi, void *context, int error)
{
    struct transfer *transfer = find_owner(&ofi->running, context);

    if (!transfer)
        transfer = find_owner(&ofi->waiting, context);
    if (transfer)
        finish_segments(transfer, 1, error);
}

/* Returns how many segments the provider took, or were given up. */
static unsigned resume(struct transfer *transfer)
{
    size_t rest = transfer->count - transfer->posted;

    if (LIKELY(!transfer->endpoint->base.is_lost))
        return post_segments(transfer);
    transfer->posted = transfer->count;
    post_segments(transfer);
    finish_segments(transfer, rest, ECONNRESET);
    return (unsigned)rest;
}

unsigned copies_resume(struct ofi *ofi)
{
    unsigned count = 0;

    LIST_EACH (link, &ofi->waiting)
        count += resume(CONTAINER_OF(link, struct transfer, link));
    return count;
}

void copies_close(struct ofi *ofi)
{
    LIST_EACH (link, &ofi->waiting)
        discard(CONTAINER_OF(link, struct transfer, link), false);
    LIST_EACH (link, &ofi->running)
        discard(CONTAINER_OF(link, struct transfer, link), false);
}
