/* Sending. A frame goes to the socket at once, with three exceptions: a small one that is sent from inside poll() goes
 * at the end of that poll(), one that is late in a burst goes in the next, and what the socket cannot take yet goes
 * when it can. A connection keeps at most one frame, or QUEUE_MAX bytes of small ones, and at rest has no buffer. */
#include "transports/tcp/tcp.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { COPY_MAX = 4 << 10, QUEUE_MAX = 32 << 10, FIRST_CAPACITY = 512 };

/* Sockets take megabytes that the peer has not seen, which would all arrive after it has asked us to slow down. So a
 * record now and then asks for a receipt, and only a few of those may be missing. A frame weighs what its receiver may
 * need to keep it, and nothing if it has a completion, since that one has been asked for. */
enum { WEIGHT_PER_RECEIPT = 128 << 10, RECEIPTS_MAX = 5, FRAME_WEIGHT = 128 };

static const uint64_t zeros;

static size_t queued(const struct tcp_output *output)
{
    return output->end - output->start;
}

static bool has_loan(const struct tcp_output *output)
{
    return output->loan.iov_len + output->padding > 0;
}

/* Returns where to write the next `size` bytes. */
static unsigned char *extend(struct tcp_endpoint *endpoint, size_t size)
{
    struct tcp_output *output = &endpoint->output;

    if (output->end + size > output->capacity) {
        /* What is written next keeps its alignment. */
        size_t spent = output->start / 8 * 8, used = output->end - spent;

        if (spent)
            memmove(output->bytes, output->bytes + spent, used);
        output->start -= spent;
        output->end = used;
        output->capacity = MAX(2 * used + size, FIRST_CAPACITY);
        output->bytes = tcp_reallocate(tcp_of(endpoint), output->bytes, output->capacity);
    }
    output->end += size;
    return output->bytes + output->end - size;
}

static void free_bytes(struct tcp_output *output)
{
    free(output->bytes);
    output->bytes = NULL;
    output->start = output->end = output->capacity = 0;
}

static void copy_loan(struct tcp_endpoint *endpoint)
{
    struct tcp_output *output = &endpoint->output;
    size_t size = output->loan.iov_len + output->padding;
    size_t gap = queued(output) ? 0 : round_up(size, 8) - size; /* so that the next record is aligned */
    unsigned char *place = extend(endpoint, gap + size) + gap;

    output->start += gap;
    memcpy(place, output->loan.iov_base, output->loan.iov_len);
    memset(place + output->loan.iov_len, 0, output->padding);
    output->loan.iov_len = output->padding = 0;
}

static void hold(struct tcp_endpoint *endpoint)
{
    if (!endpoint->link.next)
        list_append(&tcp_of(endpoint)->held, &endpoint->link);
}

static void unhold(struct tcp_endpoint *endpoint)
{
    if (endpoint->link.next)
        list_remove(&endpoint->link);
    endpoint->link = (struct list){0};
}

static void advance(struct tcp_output *output, size_t count)
{
    size_t own = MIN(count, queued(output)), lent = MIN(count - own, output->loan.iov_len);

    output->start += own;
    if (lent)
        output->loan = (struct iovec){(char *)output->loan.iov_base + lent, output->loan.iov_len - lent};
    output->padding -= count - own - lent;
    if (!queued(output))
        free_bytes(output);
}

static ssize_t write_all(int socket, const struct tcp_output *output)
{
    void *own = output->bytes ? output->bytes + output->start : NULL;
    struct iovec pieces[] = {{own, queued(output)}, output->loan, {(void *)&zeros, output->padding}};

    if (!has_loan(output))
        return send(socket, own, queued(output), MSG_NOSIGNAL);
    return sendmsg(socket, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)}, MSG_NOSIGNAL);
}

/* After a failure the peer's last frames may still be unread, so the end of the connection is left to the input. */
static COLD void note_failure(struct tcp_endpoint *endpoint, int error)
{
    if (error == EFAULT && has_loan(&endpoint->output)) {
        copy_loan(endpoint); /* the kernel does not read all that a program can */
    } else if (error != EAGAIN && error != EINTR && !is_shortage(error)) {
        endpoint->error = error;
        shutdown(endpoint->socket, SHUT_RDWR);
    }
}

/* Gives the socket as much as it takes. Returns whether that was anything. */
static bool flush(struct tcp_endpoint *endpoint)
{
    struct tcp_output *output = &endpoint->output;
    ssize_t count = queued(output) || has_loan(output) ? write_all(endpoint->socket, output) : 0;

    unhold(endpoint);
    if (LIKELY(count >= 0))
        advance(output, (size_t)count);
    else
        note_failure(endpoint, errno);

    bool is_full = queued(output) || has_loan(output);
    if (UNLIKELY(is_full != output->is_full)) {
        output->is_full = is_full;
        readiness_update(endpoint);
    }
    return count > 0;
}

static bool is_flowing(const struct tcp_endpoint *endpoint)
{
    return endpoint->state == CONNECTED && !endpoint->output.is_full;
}

static void pay_receipts(struct tcp_endpoint *endpoint)
{
    struct tcp_output *output = &endpoint->output;
    size_t size = output->receipts_owed * sizeof(struct tcp_record);

    if (LIKELY(!size) || has_loan(output))
        return;
    memset(extend(endpoint, size), 0, size);
    output->receipts_owed = 0;
    if (is_flowing(endpoint))
        hold(endpoint);
}

void output_owe_receipt(struct tcp_endpoint *endpoint)
{
    endpoint->output.receipts_owed++;
    pay_receipts(endpoint);
}

unsigned output_resume(struct tcp_endpoint *endpoint)
{
    struct tcp_output *output = &endpoint->output;
    struct minimpi_completion *completion = output->completion;
    bool has_moved = endpoint->state == CONNECTED && flush(endpoint);

    if (endpoint->state != CONNECTED || has_loan(output))
        return has_moved;
    pay_receipts(endpoint);
    output->completion = NULL;
    if (completion)
        completion->call(completion, 0);
    return has_moved || completion;
}

unsigned outputs_release(struct tcp *tcp)
{
    unsigned count = 0;

    LIST_EACH (link, &tcp->held)
        count += flush(CONTAINER_OF(link, struct tcp_endpoint, link));
    return count;
}

void output_drop(struct tcp_endpoint *endpoint)
{
    unhold(endpoint);
    free_bytes(&endpoint->output);
    endpoint->output = (struct tcp_output){.completion = endpoint->output.completion};
}

static bool has_room(const struct tcp_endpoint *endpoint, const struct minimpi_frame *frame)
{
    const struct tcp_output *output = &endpoint->output;

    if (UNLIKELY(endpoint->base.is_lost || endpoint->base.trouble || endpoint->error))
        return false;
    if (!frame->completion && output->receipts_due == RECEIPTS_MAX)
        return false;
    return is_flowing(endpoint) ||
           (!output->completion && queued(output) + sizeof(struct tcp_head) + frame->size <= QUEUE_MAX);
}

static bool asks_for_receipt(struct tcp_output *output, const struct minimpi_frame *frame)
{
    output->unconfirmed += frame->completion ? 0 : frame->size + FRAME_WEIGHT;
    if (LIKELY(output->unconfirmed < WEIGHT_PER_RECEIPT))
        return false;
    output->unconfirmed = 0;
    output->receipts_due++;
    return true;
}

/* Returns where the `room` after the header starts. */
static unsigned char *add_head(struct tcp_endpoint *endpoint, const struct minimpi_frame *frame, size_t room)
{
    struct tcp_record record = {(uint16_t)frame->header_size, asks_for_receipt(&endpoint->output, frame), frame->size};
    unsigned char *place = extend(endpoint, sizeof record + frame->header_size + room);

    memcpy(place, &record, sizeof record);
    memcpy(place + sizeof record, frame->header, frame->header_size);
    return place + sizeof record + frame->header_size;
}

static void send_copy(struct tcp_endpoint *endpoint, const struct minimpi_frame *frame)
{
    size_t room = round_up(frame->size, 8);
    unsigned char *payload = add_head(endpoint, frame, room);

    if (room)
        memset(payload + room - 8, 0, 8);
    write_payload(payload, frame);
    if (!is_flowing(endpoint))
        return;
    if (queued(&endpoint->output) < QUEUE_MAX && (tcp_of(endpoint)->is_polling || net_may_wait(&endpoint->base, frame)))
        hold(endpoint);
    else
        flush(endpoint);
}

static enum minimpi_result send_in_place(struct tcp_endpoint *endpoint, const struct minimpi_frame *frame)
{
    struct tcp_output *output = &endpoint->output;

    add_head(endpoint, frame, 0);
    output->loan = (struct iovec){(void *)frame->data, frame->size};
    output->padding = round_up(frame->size, 8) - frame->size;
    flush(endpoint);
    if (!has_loan(output))
        return MINIMPI_DONE;
    output->completion = frame->completion;
    if (frame->completion)
        return MINIMPI_POSTED;
    copy_loan(endpoint);
    return MINIMPI_DONE;
}

enum minimpi_result output_send(struct tcp_endpoint *endpoint, const struct minimpi_frame *frame)
{
    enum minimpi_result result = MINIMPI_DONE;

    if (!has_room(endpoint, frame))
        return MINIMPI_RETRY;
    if (frame->size > COPY_MAX && !frame->pack && is_flowing(endpoint))
        result = send_in_place(endpoint, frame);
    else
        send_copy(endpoint, frame);
    net_note_send(endpoint->base.net, false);
    return result;
}
