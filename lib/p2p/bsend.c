/* Buffered messages. */
#include "lib/p2p/bsend.h"

#include "lib/core/front.h"
#include "lib/core/session.h"
#include "lib/p2p/arguments.h"
#include "progress/settings.h"
#include "support/capacity.h"
#include "support/message.h"

#include <stdlib.h>

#define PATIENCE (10 * SECOND)

enum {
    ADMISSION_MISSES = 16,             /* waiting messages that are too large before the rest are left for next time */
    HOPEFUL_BYTES_PER_NANOSECOND = 32, /* so that hoping for the receiver costs well under a copy */
};

struct buffered {
    struct request send;
    struct list link;
    struct list waiting; /* link; empty unless it waits for room */
    struct space_block block;
    struct bsend_buffer *buffer;
    struct request *user; /* completes when the user's memory is free; NULL from then on */
    uint64_t user_id;     /* in the pool of requests, where that may outlive `user`; zero for MPI_Bsend */
    uint64_t number;
    bool is_cancelled; /* and the outcome is open, so the user's request is active even if the message is stored */
};

/* The rest of the overhead is for malloc and for the rendezvous. */
_Static_assert(sizeof(struct buffered) <= MPI_BSEND_OVERHEAD - 160, "the bookkeeping fits in the overhead");

static size_t charge_for(size_t size)
{
    return size + (size_t)minimpi_front.bsend_overhead;
}

static bool is_automatic(const struct bsend_buffer *buffer)
{
    return buffer->address == MPI_BUFFER_AUTOMATIC;
}

static bool has_room(const struct bsend_buffer *buffer, size_t size)
{
    return is_automatic(buffer) || charge_for(size) <= buffer->size - buffer->charged;
}

static struct buffered *message_of(const struct list *link)
{
    return CONTAINER_OF(link, struct buffered, link);
}

uint64_t bsend_oldest(const struct bsend_buffer *buffer)
{
    return list_is_empty(&buffer->messages) ? buffer->started : message_of(buffer->messages.next)->number;
}

void bsend_note_move(struct space_block *block)
{
    send_move(&CONTAINER_OF(block, struct buffered, block)->send, block->bytes, false);
}

/* The user's request, unless it has been freed or started again since the message was stored. */
static struct request *request_of(const struct buffered *message)
{
    struct request *user = message->user ? message->user : pool_find(&request_pool, message->user_id);

    return user && user->data == message ? user : NULL;
}

/* Returns false if there is no room. */
static bool store(struct buffered *message)
{
    struct bsend_buffer *buffer = message->buffer;
    struct request *user = message->user;
    size_t size = message->send.bytes;

    if (!has_room(buffer, size))
        return false;
    if (!is_automatic(buffer))
        space_take(&buffer->space, &message->block, size);
    buffer->charged += charge_for(size);
    level_raise(&counters.bsend, charge_for(size));
    send_move(&message->send, message->block.bytes, true);
    list_detach(&message->waiting);
    message->user = NULL;
    if (!message->is_cancelled)
        request_complete(user);
    return true;
}

static void admit_waiting(struct bsend_buffer *buffer)
{
    int misses = 0;

    LIST_EACH (link, &buffer->waiting)
        if (!store(CONTAINER_OF(link, struct buffered, waiting)) && ++misses == ADMISSION_MISSES)
            return;
}

static void discard(struct buffered *message)
{
    struct bsend_buffer *buffer = message->buffer;

    if (!message->user) {
        buffer->charged -= charge_for(message->send.bytes);
        counters.bsend.now -= charge_for(message->send.bytes);
        if (!is_automatic(buffer))
            space_give(&buffer->space, &message->block);
    }
    if (is_automatic(buffer))
        free(message->block.bytes);
    list_remove(&message->link);
    list_remove(&message->waiting);
    free(message);
}

void bsend_drop_messages(struct bsend_buffer *buffer)
{
    LIST_EACH (link, &buffer->messages)
        discard(message_of(link));
}

static COLD void check_unheard(int error)
{
    char text[MPI_MAX_ERROR_STRING];

    if (error_class_of(error) == MPI_ERR_PROC_ABORTED)
        return;
    error_describe(error, text);
    message_fatal("a buffered message was lost: %s", text);
}

static void on_departure(struct request *send)
{
    struct buffered *message = CONTAINER_OF(send, struct buffered, send);
    struct bsend_buffer *buffer = message->buffer;
    struct request *user = request_of(message);
    bool was_stored = !message->user, is_awaited = user && user->state == REQUEST_ACTIVE;

    if (user)
        user->data = NULL;
    if (is_awaited) {
        user->error = send->error;
        user->is_cancelled = send->is_cancelled;
        user->is_given_up = send->is_given_up;
    } else if (send->error != MPI_SUCCESS) {
        check_unheard(send->error);
    }
    discard(message);
    if (is_awaited)
        request_complete(user);
    if (was_stored)
        admit_waiting(buffer);
    bsend_review_flushes(buffer);
}

/* What is in a buffer, for messages to the user. */
struct contents {
    size_t count, needed;
    int main_rank; /* the destination of more than half of the stored bytes, if there is one */
    size_t main_bytes;
};

static struct contents survey(const struct bsend_buffer *buffer)
{
    struct contents contents = {0};
    size_t lead = 0;

    LIST_EACH (link, &buffer->messages) {
        const struct buffered *message = message_of(link);
        size_t charge = charge_for(message->send.bytes);

        contents.needed += charge;
        if (message->user)
            continue;
        contents.count++;
        if (message->send.peer_rank == contents.main_rank) {
            lead += charge;
        } else if (lead >= charge) {
            lead -= charge;
        } else {
            contents.main_rank = message->send.peer_rank;
            lead = charge - lead;
        }
    }
    LIST_EACH (link, &buffer->messages)
        if (!message_of(link)->user && message_of(link)->send.peer_rank == contents.main_rank)
            contents.main_bytes += charge_for(message_of(link)->send.bytes);
    return contents;
}

static void complain(struct alarm *alarm)
{
    struct bsend_buffer *buffer = CONTAINER_OF(alarm, struct bsend_buffer, alarm);

    if (list_is_empty(&buffer->waiting))
        return;
    const struct buffered *first = CONTAINER_OF(buffer->waiting.next, struct buffered, waiting);
    struct contents contents = survey(buffer);

    buffer->has_complained = true;
    message_print("%s of %zu bytes to rank %d has waited %d s for space: the attached buffer of %zu bytes holds %zu "
                  "messages that have not been received, %zu bytes of it for rank %d; a buffer of %zu bytes would do",
                  call_name(first->send.call), first->send.bytes, first->send.peer_rank, (int)(PATIENCE / SECOND),
                  buffer->size, contents.count, contents.main_bytes, contents.main_rank, contents.needed);
}

const struct request *bsend_user_of(const struct request *send)
{
    return CONTAINER_OF(send, struct buffered, send)->user;
}

int bsend_deadlock_error(const struct request *send)
{
    const struct bsend_buffer *buffer = CONTAINER_OF(send, struct buffered, send)->buffer;
    struct contents contents = survey(buffer);

    return error_format_in(call_name(send->call), MPI_ERR_BUFFER,
                           "deadlock: every rank is waiting, so there will never be space for %zu bytes to rank %d: "
                           "the attached buffer of %zu bytes holds %zu messages that have not been received, %zu bytes "
                           "of it for rank %d; attach at least %zu bytes",
                           send->bytes, send->peer_rank, buffer->size, contents.count, contents.main_bytes,
                           contents.main_rank, contents.needed);
}

static void wait_for_room(struct buffered *message)
{
    struct bsend_buffer *buffer = message->buffer;

    if (list_is_empty(&buffer->waiting) && !buffer->has_complained)
        progress_set_alarm(&buffer->alarm, clock_now() + PATIENCE, complain);
    list_append(&buffer->waiting, &message->waiting);
}

/* A receiver that is ready saves us the copy. Gives it a moment, and another for as long as the message moves. */
static void hope_for_receiver(struct request *user)
{
    for (size_t left = SIZE_MAX; !request_has_ended(user);) {
        const struct request *send = &((struct buffered *)user->data)->send;

        if (cursor_remaining(&send->cursor) == left)
            return;
        left = cursor_remaining(&send->cursor);
        condition_wait_until(&request_end, user, clock_now() + left / HOPEFUL_BYTES_PER_NANOSECOND);
    }
}

static int find_buffer(const struct operation *send, struct bsend_buffer **buffer)
{
    const struct comm *comm = send->comm;
    size_t size = send->cursor.size;

    *buffer = comm->bsend_buffer;
    if (!*buffer && comm->session)
        *buffer = comm->session->bsend_buffer;
    if (!*buffer)
        *buffer = process_buffer;
    if (!*buffer)
        return ERROR(MPI_ERR_BUFFER,
                     "no buffer is attached (0 bytes), and a message of %zu bytes needs %zu; call MPI_Buffer_attach",
                     size, charge_for(size));
    if (!is_automatic(*buffer) && charge_for(size) > (*buffer)->size)
        return ERROR(MPI_ERR_BUFFER,
                     "a message of %zu bytes needs %zu with MPI_BSEND_OVERHEAD, but the attached buffer has only %zu",
                     size, charge_for(size), (*buffer)->size);
    return MPI_SUCCESS;
}

static int check_room(const struct bsend_buffer *buffer, size_t size)
{
    if (settings.bsend == BSEND_WAIT)
        return MPI_SUCCESS;
    /* What a receiver has asked for is as good as gone, so let it go first. */
    while (!has_room(buffer, size) && progress_poll())
        continue;
    if (has_room(buffer, size))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_BUFFER,
                 "a message of %zu bytes needs %zu, but %zu of the attached %zu hold messages that have not been "
                 "received; attach %zu bytes, or unset MINIMPI_BSEND to wait for space",
                 size, charge_for(size), buffer->charged, buffer->size, buffer->charged + charge_for(size));
}

/* An automatic buffer takes its memory first, while failing still loses nothing. The pages stay untouched if the
 * message leaves without them. */
static int message_new(struct bsend_buffer *buffer, size_t size, struct buffered **result)
{
    struct buffered *message = *result = malloc(sizeof *message);
    char *bytes = message && is_automatic(buffer) ? malloc(MAX(size, 1)) : NULL;

    if (!message || (is_automatic(buffer) && !bytes)) {
        free(message);
        return ERROR(MPI_ERR_NO_MEM, "out of memory for a buffered message of %zu bytes%s", size, memory_limits(size));
    }
    message->block.bytes = bytes;
    message->buffer = buffer;
    message->number = buffer->started++;
    list_append(&buffer->messages, &message->link);
    list_init(&message->waiting);
    request_init(&message->send);
    message->send.on_complete = on_departure;
    return MPI_SUCCESS;
}

int bsend_start(struct request *user, const struct operation *send, bool may_linger)
{
    struct bsend_buffer *buffer;
    struct buffered *message;

    if (send->rank == MPI_PROC_NULL) {
        complete_with_no_peer(user);
        return MPI_SUCCESS;
    }
    TRY(find_buffer(send, &buffer));
    if (send_in_one_frame(&send->route, &send->cursor)) {
        request_complete(user);
        return MPI_SUCCESS;
    }
    TRY(check_room(buffer, send->cursor.size));
    TRY(message_new(buffer, send->cursor.size, &message));
    may_linger &= buffer->charged == 0 && send->route.peer != own_peer;
    message->user = user;
    message->user_id = user->has_handle ? pool_id(&user->item) : 0;
    message->is_cancelled = false;
    message->send.peer_rank = send->rank;
    user->data = message;
    send_start(&message->send, &send->route, &send->cursor, SEND_BUFFERED);
    if (may_linger)
        hope_for_receiver(user);
    if (user->data && !store(message))
        wait_for_room(message);
    return MPI_SUCCESS;
}

int cancel_bsend(struct request *user)
{
    struct buffered *message = user->data;

    cancel_if_given_up(user);
    if (!message)
        return MPI_SUCCESS;
    if (user->state == REQUEST_COMPLETE) {
        user->state = REQUEST_ACTIVE;
        completions.unreaped--;
    }
    message->is_cancelled = true;
    return cancel_send(&message->send);
}

void bsend_note_claim(struct request *send)
{
    struct buffered *message = CONTAINER_OF(send, struct buffered, send);

    message->is_cancelled = false;
    if (!message->user)
        request_complete(request_of(message));
}

static const struct request_class nonblocking_bsend = {.cancel = cancel_bsend};

static int bsend_blocking(const void *data, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    struct operation send;
    struct request request;

    TRY(check_send(data, count, datatype, dest, tag, comm, &send_names, &send));
    request_init(&request);
    TRY(bsend_start(&request, &send, true));
    return request_wait(&request);
}

static int bsend_nonblocking(const void *data, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                             MPI_Request *handle)
{
    struct operation send;
    struct request *request;

    TRY(check_send(data, count, datatype, dest, tag, comm, &send_names, &send));
    TRY(operation_request(&send, &nonblocking_bsend, handle, &request));
    int error = bsend_start_cancellable(request, &send);
    if (error != MPI_SUCCESS) {
        request_free(request);
        *handle = MPI_REQUEST_NULL;
    }
    return error;
}

#include "api/p2p/bsend.inc"
