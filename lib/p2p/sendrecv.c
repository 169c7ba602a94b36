/* Sendrecv and its replacing and nonblocking forms. */
#include "lib/core/status.h"
#include "lib/core/watch.h"
#include "lib/datatype/overlap.h"
#include "lib/p2p/arguments.h"
#include "support/capacity.h"

#include <stdlib.h>

static const struct argument_names sent = {{"sendbuf", "sendcount", "sendtype"}, "dest", "sendtag"};
static const struct argument_names received = {{"recvbuf", "recvcount", "recvtype"}, "source", "recvtag"};
static const struct argument_names replaced = {{"buf", "count", "datatype"}, "dest", "sendtag"};
static const struct argument_names replacing = {{"buf", "count", "datatype"}, "source", "recvtag"};

struct arguments {
    const void *send_buffer;
    MPI_Count send_count;
    MPI_Datatype send_type;
    int dest, send_tag;
    void *receive_buffer;
    MPI_Count receive_count;
    MPI_Datatype receive_type;
    int source, receive_tag;
    MPI_Comm comm;
    bool replaces;
};

struct exchange {
    struct request send, receive;
    void *copy;              /* of the data to send, if the receive overwrites it */
    struct request *request; /* the user's, in the nonblocking forms */
    unsigned unfinished;     /* of the two halves */
};

/* Only the first byte counts: programs give generous counts, which may reach over the data to send. */
static inline bool overwrites(const struct operation *receive, const struct operation *send)
{
    struct cursor first = {receive->cursor.base, receive->cursor.type, 0, MIN(receive->cursor.size, 1)};

    return cursors_overlap(first, send->cursor) && send->rank != MPI_PROC_NULL && receive->rank != MPI_PROC_NULL;
}

static ALWAYS_INLINE int check(const struct arguments *given, struct operation *send, struct operation *receive)
{
    TRY(check_send(given->send_buffer, given->send_count, given->send_type, given->dest, given->send_tag, given->comm,
                   given->replaces ? &replaced : &sent, send));
    TRY(check_receive(given->receive_buffer, given->receive_count, given->receive_type, given->source,
                      given->receive_tag, given->comm, given->replaces ? &replacing : &received, receive));
    if (!given->replaces && UNLIKELY(overwrites(receive, send)) && given->send_buffer != given->receive_buffer &&
        send->cursor.base != receive->cursor.base)
        return error_nonzero(overlap_reject(send->cursor, &sent.data, receive->cursor, &received.data,
                                            "use separate memory, or MPI_Sendrecv_replace"));
    return MPI_SUCCESS;
}

/* Whether the message that arrives could land on the data to send. */
static inline bool needs_copy(const struct arguments *given, const struct operation *send,
                              const struct operation *receive)
{
    return (given->send_buffer == given->receive_buffer || cursors_overlap(send->cursor, receive->cursor)) &&
           receive->rank != MPI_PROC_NULL && cursors_may_overlap(send->cursor, receive->cursor);
}

/* Starts both halves, on requests that are ready, or nothing if it fails. */
static ALWAYS_INLINE int start(struct exchange *exchange, struct operation *send, const struct operation *receive,
                               const struct arguments *given, enum send_mode mode)
{
    bool is_sent =
        send->rank == MPI_PROC_NULL || (mode == SEND_STANDARD && send_in_one_frame(&send->route, &send->cursor));
    size_t size = send->cursor.size;

    exchange->copy = NULL;
    if (!is_sent && needs_copy(given, send, receive)) {
        exchange->copy = malloc(size);
        if (!exchange->copy)
            return ERROR(MPI_ERR_NO_MEM, "out of memory for a copy of the %zu bytes to send%s", size,
                         memory_limits(size));
        cursor_pack(&send->cursor, exchange->copy, size);
        send->cursor = cursor_of_bytes(exchange->copy, size);
    }
    if (receive->rank == MPI_PROC_NULL)
        complete_with_no_peer(&exchange->receive);
    else
        receive_start(&exchange->receive, receive->route.envelope, &receive->cursor);
    if (is_sent)
        request_complete(&exchange->send);
    else
        send_start(&exchange->send, &send->route, &send->cursor, mode);
    return MPI_SUCCESS;
}

static int error_of(const struct exchange *exchange)
{
    return exchange->receive.error != MPI_SUCCESS ? exchange->receive.error : exchange->send.error;
}

static ALWAYS_INLINE int exchange_and_wait(const struct arguments *given, enum send_mode mode, MPI_Status *status)
{
    struct operation send, receive;
    struct exchange exchange;

    TRY(check(given, &send, &receive));
    request_init(&exchange.send);
    request_init(&exchange.receive);
    TRY(start(&exchange, &send, &receive, given, mode));
    request_wait(&exchange.receive);
    request_wait(&exchange.send);
    free(exchange.copy);
    status_set(status, exchange.receive.source, exchange.receive.tag, exchange.receive.bytes);
    return error_of(&exchange);
}

static enum send_mode watched_mode(void)
{
    return watched_call && watched_call->is_synchronous ? SEND_SYNCHRONOUS : SEND_STANDARD;
}

static NOINLINE int exchange_plainly(const struct arguments *given, MPI_Status *status)
{
    return exchange_and_wait(given, SEND_STANDARD, status);
}

static COLD NOINLINE int exchange_watched(const struct arguments *given, MPI_Status *status)
{
    return exchange_and_wait(given, watched_mode(), status);
}

/* The entry point has just made the same test, so the compiler can leave this one out. */
static ALWAYS_INLINE int exchange_blocking(const struct arguments *given, MPI_Status *status)
{
    return LIKELY(calls_are_plain) ? exchange_plainly(given, status) : exchange_watched(given, status);
}

static void finish_half(struct request *half)
{
    struct exchange *exchange = half->owner;
    struct request *request = exchange->request;

    if (--exchange->unfinished > 0)
        return;
    request->source = exchange->receive.source;
    request->tag = exchange->receive.tag;
    request->bytes = exchange->receive.bytes;
    request->is_cancelled = exchange->receive.is_cancelled;
    request->error = error_of(exchange);
    request_complete(request);
}

/* The status can only say whether the receive was cancelled, so the send goes on unless it was. */
static int cancel_exchange(struct request *request)
{
    struct exchange *exchange = request->data;

    TRY(cancel_receive(&exchange->receive));
    return exchange->receive.is_cancelled ? cancel_send(&exchange->send) : MPI_SUCCESS;
}

static int destroy_exchange(struct request *request)
{
    struct exchange *exchange = request->data;

    if (exchange->send.type)
        datatype_release(exchange->send.type);
    free(exchange->copy);
    free(exchange);
    return MPI_SUCCESS;
}

static const struct request_class nonblocking_exchange = {.cancel = cancel_exchange, .destroy = destroy_exchange};

static void prepare_half(struct exchange *exchange, struct request *half)
{
    request_init(half);
    half->on_complete = finish_half;
    half->owner = exchange;
}

static int exchange_nonblocking(const struct arguments *given, MPI_Request *handle)
{
    struct operation send, receive;

    TRY(check(given, &send, &receive));
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return ERROR_NO_MEMORY();
    int error = operation_request(&receive, &nonblocking_exchange, handle, &exchange->request);
    if (error != MPI_SUCCESS) {
        free(exchange);
        return error;
    }
    exchange->request->data = exchange;
    exchange->unfinished = 2;
    prepare_half(exchange, &exchange->send);
    prepare_half(exchange, &exchange->receive);
    exchange->send.type = send.cursor.type;
    cursor_retain(&send.cursor);
    error = start(exchange, &send, &receive, given, LIKELY(calls_are_plain) ? SEND_STANDARD : watched_mode());
    if (error != MPI_SUCCESS) {
        request_free(exchange->request);
        *handle = MPI_REQUEST_NULL;
    }
    return error;
}

#define TWO_BUFFERS                                                                                                    \
    &(struct arguments)                                                                                                \
    {                                                                                                                  \
        sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source, recvtag, comm, false        \
    }
#define ONE_BUFFER                                                                                                     \
    &(struct arguments)                                                                                                \
    {                                                                                                                  \
        buf, count, datatype, dest, sendtag, buf, count, datatype, source, recvtag, comm, true                         \
    }

#include "api/p2p/sendrecv.inc"
