#include "transports/contexts/pipe.h"

#include "support/memory_file.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* An empty ring starts again from here on, so that only a burst touches its other pages. */
enum { EARLY_WRAP = 16 << 10 };

#define SHARED_SIZE (2 * sizeof(struct pipe_end))

int pipe_create(void)
{
    return memory_file_create("minimpi-relay", SHARED_SIZE);
}

bool pipe_open(struct pipe *pipe, const struct minimpi_host *host, int socket, int memory, bool is_owner)
{
    struct pipe_end *ends = mmap(NULL, SHARED_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);

    if (ends == MAP_FAILED)
        return false;
    *pipe = (struct pipe){.host = host, .out = &ends[is_owner], .in = &ends[!is_owner], .socket = socket};
    list_init(&pipe->overflow);
    return true;
}

void pipe_close(struct pipe *pipe)
{
    pipe_drop_overflow(pipe);
    munmap(MIN(pipe->out, pipe->in), SHARED_SIZE);
    shutdown(pipe->socket, SHUT_RDWR); /* a forked child may have a copy */
    descriptor_close(&pipe->socket);
}

/* ---- Records ---- */

static uint32_t length_of(uint32_t header_size, uint32_t size)
{
    return (uint32_t)round_up(sizeof(struct record) + header_size + size, CACHE_LINE);
}

static void fill(struct record *record, struct minimpi_name name, const struct minimpi_frame *body)
{
    record->header_size = body->header_size;
    record->size = body->size;
    record->name = name;
    if (body->header_size)
        memcpy(record->bytes, body->header, body->header_size);
    write_payload(record->bytes + body->header_size, body);
}

void record_keep(const struct pipe *pipe, struct list *queue, size_t *queue_size, enum record_kind kind,
                 struct minimpi_name name, const struct minimpi_frame *body)
{
    size_t length = length_of(body->header_size, body->size);
    struct kept_record *kept = require_memory(pipe->host, malloc(sizeof *kept + length), length, "a relayed frame");
    struct record *record = (struct record *)kept->record;

    atomic_init(&record->kind, kind);
    fill(record, name, body);
    list_append(queue, &kept->link);
    *queue_size += length;
}

void record_free(struct list *link, size_t *queue_size)
{
    *queue_size -= length_of(record_at(link)->header_size, record_at(link)->size);
    list_remove(link);
    free(CONTAINER_OF(link, struct kept_record, link));
}

static struct record *record_in(struct pipe_end *end, uint32_t offset)
{
    return (struct record *)(void *)(end->ring + offset);
}

/* ---- Waking ---- */

/* Follows a sequentially consistent store. Pairs with pipe_arm(): either it sees that store, or we see that it sleeps.
 */
static void wake(struct pipe *pipe)
{
    if (atomic_load(&pipe->out->is_reader_asleep) && atomic_exchange(&pipe->out->is_reader_asleep, false))
        TEMP_FAILURE_RETRY(send(pipe->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL));
}

bool pipe_arm(struct pipe *pipe)
{
    atomic_store(&pipe->in->is_reader_asleep, true);
    return !pipe->was_refused || atomic_load(&pipe->out->wants_room);
}

void pipe_disarm(struct pipe *pipe)
{
    atomic_store_explicit(&pipe->in->is_reader_asleep, false, memory_order_relaxed);
}

bool pipe_is_broken(const struct pipe *pipe)
{
    return poll(&(struct pollfd){.fd = pipe->socket}, 1, 0) == 1;
}

bool pipe_silence(struct pipe *pipe)
{
    ssize_t count;
    char byte;

    while ((count = recv(pipe->socket, &byte, 1, MSG_DONTWAIT)) > 0)
        continue;
    return count < 0 && (errno == EAGAIN || errno == EINTR);
}

/* ---- Writing ---- */

/* Finds `length` bytes, by what is known of the reader. */
static bool find_place(const struct pipe *pipe, uint32_t length, uint32_t *place)
{
    uint32_t write_at = pipe->write_at, read_at = pipe->known_read_at;

    *place = write_at;
    if (write_at < read_at)
        return write_at + length <= read_at;
    if (write_at + length <= PIPE_CAPACITY && (write_at != read_at || write_at < MAX(EARLY_WRAP, 2 * length)))
        return true;
    *place = 0;
    return length <= read_at;
}

static bool make_room(struct pipe *pipe, uint32_t length, uint32_t *place)
{
    if (pipe->write_at >= EARLY_WRAP)
        pipe->known_read_at = atomic_load_explicit(&pipe->out->read_at, memory_order_acquire);
    if (LIKELY(find_place(pipe, length, place)))
        return true;
    /* Pairs with pipe_release(): either we see the room, or it sees the wish. */
    atomic_store(&pipe->out->wants_room, true);
    pipe->known_read_at = atomic_load(&pipe->out->read_at);
    if (find_place(pipe, length, place))
        return true;
    pipe->was_refused = true;
    return false;
}

static bool write_record(struct pipe *pipe, enum record_kind kind, struct minimpi_name name,
                         const struct minimpi_frame *body)
{
    uint32_t length = length_of(body->header_size, body->size), place;

    if (!make_room(pipe, length + CACHE_LINE, &place))
        return false;

    struct record *record = record_in(pipe->out, place);
    atomic_store_explicit(&record_in(pipe->out, place + length)->kind, RECORD_NONE, memory_order_relaxed);
    fill(record, name, body);
    record->turn = atomic_load_explicit(&pipe->out->turn, memory_order_relaxed);
    /* Pairs with pipe_peek(): whoever sees the kind sees the record, and the end mark after it. */
    atomic_store(&record->kind, kind);
    if (place != pipe->write_at)
        atomic_store(&record_in(pipe->out, pipe->write_at)->kind, RECORD_WRAP);
    pipe->write_at = place + length;
    wake(pipe);
    return true;
}

bool pipe_write(struct pipe *pipe, enum record_kind kind, struct minimpi_name name, const struct minimpi_frame *body)
{
    return list_is_empty(&pipe->overflow) && write_record(pipe, kind, name, body);
}

void pipe_post(struct pipe *pipe, enum record_kind kind, struct minimpi_name name, const struct minimpi_frame *body)
{
    if (!pipe_write(pipe, kind, name, body))
        record_keep(pipe, &pipe->overflow, &pipe->overflow_size, kind, name, body);
}

unsigned pipe_flush(struct pipe *pipe)
{
    unsigned count = 0;

    pipe->was_refused = false;
    LIST_EACH (link, &pipe->overflow) {
        const struct record *record = record_at(link);
        struct minimpi_frame body = record_body(record);

        if (!write_record(pipe, record->kind, record->name, &body))
            break;
        record_free(link, &pipe->overflow_size);
        count++;
    }
    return count;
}

void pipe_drop_overflow(struct pipe *pipe)
{
    LIST_EACH (link, &pipe->overflow)
        record_free(link, &pipe->overflow_size);
}

void pipe_turn(struct pipe *pipe)
{
    atomic_fetch_add(&pipe->out->turn, 1);
    wake(pipe);
}

/* ---- Reading ---- */

const struct record *pipe_peek(struct pipe *pipe)
{
    const struct record *record = record_in(pipe->in, pipe->read_at);
    enum record_kind kind = atomic_load(&record->kind);

    if (kind != RECORD_WRAP)
        return kind == RECORD_NONE ? NULL : record;
    pipe->read_at = 0;
    return record_in(pipe->in, 0);
}

void pipe_release(struct pipe *pipe, const struct record *record)
{
    pipe->read_at += length_of(record->header_size, record->size);
    atomic_store(&pipe->in->read_at, pipe->read_at);
    if (atomic_load(&pipe->in->wants_room)) {
        atomic_store(&pipe->in->wants_room, false);
        wake(pipe);
    }
}
