/* Attaching, flushing and detaching the buffers of buffered sends. */
#include "lib/core/result.h"
#include "lib/core/session.h"
#include "lib/p2p/bsend.h"

#include <stdlib.h>

struct bsend_buffer *process_buffer;

static struct list buffers = LIST_EMPTY(buffers);

static int attach(struct bsend_buffer **place, void *address, MPI_Count size)
{
    if (address == MPI_BUFFER_AUTOMATIC)
        size = 0;
    if (size < 0)
        return ERROR(MPI_ERR_ARG, "size is %lld", (long long)size);
    if (!address && size > 0)
        return ERROR(MPI_ERR_BUFFER, "buffer is NULL, and size is %lld", (long long)size);
    if (*place)
        return ERROR(MPI_ERR_BUFFER,
                     "cannot attach %lld bytes: %s buffer of %zu bytes is attached already; detach it first",
                     (long long)size, (*place)->address == MPI_BUFFER_AUTOMATIC ? "an automatic" : "a", (*place)->size);

    struct bsend_buffer *buffer = *place = malloc(sizeof *buffer);
    if (!buffer)
        return ERROR_NO_MEMORY();
    *buffer = (struct bsend_buffer){.owner = place, .address = address, .size = (size_t)size};
    space_init(&buffer->space, address, buffer->size, bsend_note_move);
    list_init(&buffer->messages);
    list_init(&buffer->waiting);
    list_init(&buffer->flushes);
    list_init(&buffer->alarm.link);
    list_append(&buffers, &buffer->link);
    return MPI_SUCCESS;
}

/* A flush sends nothing, so its request's `posted` is free to hold its place and the number that it waits for. */
void bsend_review_flushes(struct bsend_buffer *buffer)
{
    LIST_EACH (link, &buffer->flushes) {
        struct request *flush = CONTAINER_OF(link, struct request, posted.node.same_key);

        if (flush->posted.order > bsend_oldest(buffer))
            return;
        list_remove(link);
        request_complete(flush);
    }
}

static void start_flush(struct bsend_buffer *buffer, struct request *flush)
{
    if (!buffer) {
        request_complete(flush);
        return;
    }
    flush->posted.order = buffer->started;
    list_append(&buffer->flushes, &flush->posted.node.same_key);
    bsend_review_flushes(buffer);
}

static const struct request_class flush_class = {.is_flush = true};

static int flush_and_wait(struct bsend_buffer *buffer)
{
    struct request flush;

    request_init(&flush);
    flush.class = &flush_class;
    start_flush(buffer, &flush);
    return request_wait(&flush);
}

static void destroy(struct bsend_buffer *buffer)
{
    *buffer->owner = NULL;
    list_remove(&buffer->link);
    list_remove(&buffer->alarm.link);
    free(buffer);
}

void bsend_buffer_close(struct bsend_buffer **buffer)
{
    while (*buffer && !list_is_empty(&(*buffer)->messages))
        flush_and_wait(*buffer);
    if (*buffer)
        destroy(*buffer);
}

void bsend_stop(void)
{
    LIST_EACH (link, &buffers) {
        struct bsend_buffer *buffer = CONTAINER_OF(link, struct bsend_buffer, link);

        bsend_drop_messages(buffer);
        destroy(buffer);
    }
}

/* With nothing attached it gives NULL and 0. */
static int detach(struct bsend_buffer **place, void *address, struct result size)
{
    TRY(result_set(size, *place ? (int64_t)(*place)->size : 0));
    *(void **)address = *place ? (*place)->address : NULL;
    bsend_buffer_close(place);
    return MPI_SUCCESS;
}

static int flush_nonblocking(struct bsend_buffer *buffer, struct comm *comm, MPI_Request *handle)
{
    struct request *flush = request_new(&flush_class, comm);

    if (!flush)
        return ERROR_NO_MEMORY();
    request_hand_out(flush, handle);
    start_flush(buffer, flush);
    return MPI_SUCCESS;
}

#include "api/p2p/bsend_buffer.inc"
