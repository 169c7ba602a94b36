/* Receiving. Frames that one read brings whole are delivered from the inbox. The rest of one that it brings in part is
 * read straight to where the library wants it, or else to memory of its own. So a connection at rest has no buffer. */
#include "transports/tcp/tcp.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { INBOX_SIZE = 80 << 10 }; /* holds any eager message */

static bool is_valid(const struct tcp_endpoint *endpoint, const struct tcp_record *record)
{
    if (record->header_size == 0)
        return record->size == 0 && !record->wants_receipt && endpoint->output.receipts_due > 0;
    return record->header_size % 8 == 0 && record->header_size <= MINIMPI_HEADER_MAX && record->size <= TCP_PAYLOAD_MAX;
}

static void take_record(struct tcp_endpoint *endpoint, const struct tcp_record *record, const void *payload)
{
    if (UNLIKELY(record->header_size == 0)) {
        endpoint->output.receipts_due--;
        return;
    }
    endpoint->base.net->host->deliver(endpoint->base.peer, record + 1, record->header_size, payload, record->size);
    /* It follows whatever the frame has caused, such as a request to slow down. */
    if (UNLIKELY(record->wants_receipt))
        output_owe_receipt(endpoint);
}

/* For a frame whose head, and `size` bytes after that, have come. */
static void begin_payload(struct tcp_endpoint *endpoint, const struct tcp_record *record, size_t size)
{
    const struct minimpi_host *host = endpoint->base.net->host;
    const unsigned char *header = (const unsigned char *)(record + 1);
    struct tcp_input *input = &endpoint->input;

    memcpy(&input->head, record, sizeof *record + record->header_size);
    input->payload = host->place ? host->place(endpoint->base.peer, header, record->header_size, record->size) : NULL;
    input->is_placed = input->payload != NULL;
    if (!input->is_placed)
        input->payload = tcp_reallocate(tcp_of(endpoint), NULL, record->size);
    memcpy(input->payload, header + record->header_size, MIN(size, record->size));
    input->received = size;
}

void input_drop(struct tcp_input *input)
{
    if (!input->is_placed)
        free(input->payload);
    input->payload = NULL;
}

/* Takes the records in the inbox, and keeps what is left of the last. */
static unsigned take_inbox(struct tcp_endpoint *endpoint, size_t size)
{
    const unsigned char *next = (const unsigned char *)tcp_of(endpoint)->inbox;
    unsigned count = 0;

    for (; size >= sizeof(struct tcp_record); count++) {
        const struct tcp_record *record = (const void *)next;
        size_t head_size = sizeof *record + record->header_size, whole = head_size + round_up(record->size, 8);

        if (UNLIKELY(!is_valid(endpoint, record))) {
            connection_fail(endpoint, "what it has sent makes no sense");
            return count;
        }
        if (size < head_size)
            break;
        if (size < whole)
            begin_payload(endpoint, record, size - head_size);
        else
            take_record(endpoint, record, next + head_size);
        next += MIN(size, whole);
        size -= MIN(size, whole);
    }
    memcpy(&endpoint->input.head, next, size);
    endpoint->input.head_size = size;
    return count;
}

/* The kernel does not write to all that a program can, such as pages that its own signal handler unprotects. */
static COLD void stop_placing(struct tcp_endpoint *endpoint)
{
    struct tcp_input *input = &endpoint->input;
    void *own = tcp_reallocate(tcp_of(endpoint), NULL, input->head.record.size);

    input->payload = memcpy(own, input->payload, MIN(input->received, input->head.record.size));
    input->is_placed = false;
}

/* For a read that has brought nothing. */
static unsigned note_no_input(struct tcp_endpoint *endpoint, int error)
{
    if (LIKELY(error == EAGAIN || error == EINTR || error == ENOMEM))
        return 0;
    if (error == EFAULT && endpoint->input.payload && endpoint->input.is_placed) {
        stop_placing(endpoint);
        return 1;
    }
    error = error ? error : endpoint->error;
    connection_fail(endpoint, error ? strerror(error) : "it has closed the connection");
    return 0;
}

/* After a payload that is placed comes most likely another, which should not pass through the inbox. */
static unsigned read_payload(struct tcp_endpoint *endpoint)
{
    struct tcp_input *input = &endpoint->input;
    size_t size = input->head.record.size, missing = round_up(size, 8) - input->received;
    size_t done = MIN(input->received, size);
    uint64_t padding;
    struct iovec pieces[] = {{input->payload + done, size - done},
                             {&padding, missing - (size - done)},
                             {tcp_of(endpoint)->inbox, input->is_placed ? sizeof input->head : INBOX_SIZE}};
    ssize_t count = recvmsg(endpoint->socket, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)}, 0);

    if (count <= 0)
        return note_no_input(endpoint, count < 0 ? errno : 0);
    input->received += (size_t)count;
    if ((size_t)count < missing)
        return 1;
    take_record(endpoint, &input->head.record, input->payload);
    input_drop(input);
    return 1 + take_inbox(endpoint, (size_t)count - missing);
}

unsigned input_read(struct tcp_endpoint *endpoint)
{
    struct tcp *tcp = tcp_of(endpoint);
    size_t kept = endpoint->input.head_size;

    if (UNLIKELY(endpoint->state != CONNECTED))
        return 0;
    if (endpoint->input.payload)
        return read_payload(endpoint);
    if (UNLIKELY(!tcp->inbox))
        tcp->inbox = tcp_reallocate(tcp, NULL, INBOX_SIZE);

    ssize_t count = recv(endpoint->socket, (char *)tcp->inbox + kept, INBOX_SIZE - kept, 0);
    if (count <= 0)
        return note_no_input(endpoint, count < 0 ? errno : 0);
    memcpy(tcp->inbox, &endpoint->input.head, kept);

    unsigned frames = take_inbox(endpoint, kept + (size_t)count);
    return MAX(frames, 1);
}
