/* Reads and writes of a peer's memory. A copy is cut into segments that are contiguous on both sides. */
#include "transports/ofi/copy.h"
#include "transports/ofi/address.h"
#include "transports/ofi/queue.h"

#include <errno.h>
#include <rdma/fi_rma.h>
#include <stdlib.h>
#include <string.h>

struct segment {
    struct fi_context2 context;
    struct transfer *transfer;
    struct iovec local;
    struct fi_rma_iov remote;
};

struct transfer {
    struct list link;
    struct endpoint *endpoint;
    struct minimpi_completion *completion;
    bool write;
    int error;
    size_t count, posted, finished; /* segments */

    /* Where local memory must be registered, a small copy passes through one of the send buffers. A large one is
     * registered for the time, after it has been brought into one piece. */
    struct registration registration;
    struct net_buffer *buffer;
    unsigned char *stage; /* in the buffer, or from malloc(), or NULL */
    struct iovec *pieces; /* of the caller's memory, if there is a stage */
    size_t piece_count;

    struct segment segments[];
};

static void discard(struct transfer *transfer)
{
    registration_close(&transfer->registration);
    if (transfer->buffer)
        net_buffer_give(&ofi_of(transfer->endpoint)->large.pool, transfer->buffer);
    else
        free(transfer->stage);
    list_remove(&transfer->link);
    transfer->endpoint->transfers--;
    free(transfer);
}

/* Copies into the stage for a write, and out of it for a read. */
static void pass_stage(const struct transfer *transfer)
{
    unsigned char *place = transfer->stage;

    for (const struct iovec *piece = transfer->pieces; piece < transfer->pieces + transfer->piece_count; piece++) {
        memcpy(transfer->write ? place : piece->iov_base, transfer->write ? piece->iov_base : place, piece->iov_len);
        place += piece->iov_len;
    }
}

/* Answers MINIMPI_DONE if the device can now reach the local side. */
static enum minimpi_result register_local(struct transfer *transfer, const struct minimpi_copy *copy, size_t size)
{
    struct ofi *ofi = ofi_of(transfer->endpoint);

    if (size <= ofi->large.capacity) {
        transfer->buffer = net_buffer_take(&ofi->large.pool);
        if (!transfer->buffer)
            return MINIMPI_RETRY;
        transfer->stage = transfer->buffer->bytes;
    } else {
        void *memory = copy->local_count == 1 ? copy->local->iov_base : (transfer->stage = malloc(size));

        if (!memory ||
            registration_open(ofi, memory, size, copy->write ? FI_WRITE : FI_READ, &transfer->registration) != 0)
            return MINIMPI_FAILED;
    }
    transfer->piece_count = copy->local_count;
    memcpy(transfer->pieces, copy->local, copy->local_count * sizeof *copy->local);
    if (transfer->stage && copy->write)
        pass_stage(transfer);
    return MINIMPI_DONE;
}

static void cut(struct transfer *transfer, const struct iovec *local, const struct minimpi_remote *remote,
                const struct minimpi_copy *copy)
{
    size_t used = 0; /* of *local */

    for (const struct minimpi_span *span = copy->remote; span < copy->remote + copy->remote_count; span++) {
        for (size_t done = 0, size; done < span->size; done += size, used += size) {
            for (; used == local->iov_len; local++)
                used = 0;
            size = MIN(MIN(span->size - done, local->iov_len - used),
                       ofi_of(transfer->endpoint)->info->ep_attr->max_msg_size);
            transfer->segments[transfer->count++] = (struct segment){
                .transfer = transfer,
                .local = {(char *)local->iov_base + used, size},
                .remote = {remote->state[REMOTE_BASE] + span->offset + done, size, remote->state[REMOTE_KEY]}};
        }
    }
}

static bool post_segment(struct transfer *transfer, struct segment *segment)
{
    struct ofi *ofi = ofi_of(transfer->endpoint);
    struct registration *registration = transfer->buffer ? &ofi->large.registration : &transfer->registration;
    struct fi_msg_rma message = {.msg_iov = &segment->local,
                                 .desc = &registration->descriptor,
                                 .iov_count = 1,
                                 .addr = transfer->endpoint->address,
                                 .rma_iov = &segment->remote,
                                 .rma_iov_count = 1,
                                 .context = segment};

    return was_accepted(transfer->write ? fi_writemsg(ofi->endpoint, &message, FI_COMPLETION | FI_DELIVERY_COMPLETE)
                                        : fi_readmsg(ofi->endpoint, &message, FI_COMPLETION),
                        transfer->endpoint);
}

/* Returns how many segments the provider took. */
static unsigned post_segments(struct transfer *transfer)
{
    unsigned count = 0;

    for (; transfer->posted < transfer->count; transfer->posted++, count++)
        if (!post_segment(transfer, &transfer->segments[transfer->posted]))
            return count;
    list_remove(&transfer->link);
    list_append(&ofi_of(transfer->endpoint)->running, &transfer->link);
    return count;
}

enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy)
{
    struct ofi *ofi = ofi_of(endpoint);
    size_t size = 0;

    for (size_t i = 0; i < copy->local_count; i++)
        size += copy->local[i].iov_len;
    if (size == 0)
        return MINIMPI_DONE;
    if (!address_resolve(endpoint))
        return MINIMPI_FAILED;

    size_t most = copy->local_count + copy->remote_count + size / ofi->info->ep_attr->max_msg_size;
    struct transfer *transfer =
        malloc(sizeof *transfer + most * sizeof(struct segment) + copy->local_count * sizeof(struct iovec));
    if (!transfer)
        return MINIMPI_FAILED;
    *transfer = (struct transfer){.endpoint = endpoint,
                                  .completion = copy->completion,
                                  .write = copy->write,
                                  .pieces = (struct iovec *)(void *)&transfer->segments[most]};
    list_append(&ofi->waiting, &transfer->link);
    transfer->endpoint->transfers++;

    enum minimpi_result result = ofi->registers_local ? register_local(transfer, copy, size) : MINIMPI_DONE;
    if (result != MINIMPI_DONE) {
        discard(transfer);
        return result;
    }
    cut(transfer, transfer->stage ? &(struct iovec){transfer->stage, size} : copy->local, remote, copy);
    post_segments(transfer);
    return MINIMPI_POSTED;
}

static void finish_segments(struct transfer *transfer, size_t count, int error)
{
    struct minimpi_completion *completion = transfer->completion;
    struct endpoint *endpoint = transfer->endpoint;

    if (error)
        transfer->error = error;
    else
        net_reached(&endpoint->base);
    transfer->finished += count;
    if (transfer->finished < transfer->count)
        return;
    error = transfer->error;
    if (transfer->stage && !transfer->write && !error)
        pass_stage(transfer);
    discard(transfer);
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
        discard(CONTAINER_OF(link, struct transfer, link));
    LIST_EACH (link, &ofi->running)
        discard(CONTAINER_OF(link, struct transfer, link));
}
