/* What an owner and one tenant share: a ring of records in each direction, and a socket by which they wake each other
 * and learn of each other's end. */
#ifndef TRANSPORTS_CONTEXTS_PIPE_H
#define TRANSPORTS_CONTEXTS_PIPE_H

#include "support/compiler.h"
#include "support/list.h"
#include "transports/common.h"
#include "transports/contexts/relay.h"

#include <stdatomic.h>

enum { PIPE_PAYLOAD_MAX = 1 << 20, PIPE_CAPACITY = 2 * PIPE_PAYLOAD_MAX + 4096, PIPE_RECORDS_PER_POLL = 16 };

enum record_kind {
    RECORD_NONE,
    RECORD_WRAP,
    RECORD_FRAME,
    RECORD_ADDRESS, /* to the owner, before the first frame: the secret as its header, the address as its payload */
    RECORD_FORGET,  /* to the owner: disconnect */
    RECORD_RECEIPT, /* to the tenant: the network has taken this weight, a uint64_t */
    RECORD_LOSS,    /* to the tenant: the cause */
};

struct record {
    atomic_uint kind; /* written last */
    uint32_t header_size, size;
    uint32_t turn;            /* see struct pipe_end */
    struct minimpi_name name; /* of the remote process */
    unsigned char bytes[];    /* the header, then the payload */
};

/* A record outside a ring: `record` runs on past its end. */
struct kept_record {
    struct list link;
    uint64_t record[];
};

/* One direction. Offsets are multiples of a cache line, and the line after the last record says RECORD_NONE. */
struct pipe_end {
    _Alignas(CACHE_LINE) atomic_uint read_at;
    _Alignas(CACHE_LINE) atomic_bool is_reader_asleep, wants_room;
    /* Counts the times that the writer has turned to another process or kind of record. The reader can so tell whether
     * a record that it cannot pass on holds up any but its like. */
    _Alignas(CACHE_LINE) atomic_uint turn;
    atomic_uint forgets; /* how many RECORD_FORGET the writer has made, in the ring or not */
    _Alignas(CACHE_LINE) unsigned char ring[PIPE_CAPACITY];
};

struct pipe {
    const struct minimpi_host *host;
    struct pipe_end *out, *in;
    int socket;
    uint32_t write_at, known_read_at; /* in `out` */
    uint32_t read_at;                 /* in `in` */
    bool was_refused;                 /* since pipe_flush() began */
    struct list overflow;             /* struct kept_record, to be written in this order */
    size_t overflow_size;
};

/* Makes the shared memory. Returns its descriptor, or -1 and errno. */
int pipe_create(void);

/* Takes over the socket, unless it fails with errno. */
bool pipe_open(struct pipe *pipe, const struct minimpi_host *host, int socket, int memory, bool is_owner);
void pipe_close(struct pipe *pipe);

/* Returns false if there is no room. */
bool pipe_write(struct pipe *pipe, enum record_kind kind, struct minimpi_name name, const struct minimpi_frame *body);

/* The same, but keeps a copy until there is. */
void pipe_post(struct pipe *pipe, enum record_kind kind, struct minimpi_name name, const struct minimpi_frame *body);

/* Call in every poll. Returns how many copies it has written. */
unsigned pipe_flush(struct pipe *pipe);
void pipe_drop_overflow(struct pipe *pipe);

/* Call before a record for another process than the last, or of another kind. */
void pipe_turn(struct pipe *pipe);

/* Returns the next record, or NULL. It stays valid until pipe_release(). */
const struct record *pipe_peek(struct pipe *pipe);
void pipe_release(struct pipe *pipe, const struct record *record);

/* Asks to be woken by whatever the other side does from now on. Returns false if it has made room that was wanted. */
bool pipe_arm(struct pipe *pipe);
void pipe_disarm(struct pipe *pipe);

/* Whether the other side has closed the socket. This takes no wake-up from a thread that sleeps. */
bool pipe_is_broken(const struct pipe *pipe);

/* Empties the socket. Returns false if the other side has closed it. */
bool pipe_silence(struct pipe *pipe);

static inline struct minimpi_frame record_body(const struct record *record)
{
    return (struct minimpi_frame){.header = record->bytes,
                                  .header_size = record->header_size,
                                  .size = record->size,
                                  .data = record->bytes + record->header_size};
}

static inline const struct record *record_at(struct list *link)
{
    return (const struct record *)CONTAINER_OF(link, struct kept_record, link)->record;
}

/* Copies a record to the end of a queue, or frees one that is in a queue. Both keep count of the bytes. */
void record_keep(const struct pipe *pipe, struct list *queue, size_t *queue_size, enum record_kind kind,
                 struct minimpi_name name, const struct minimpi_frame *body);
void record_free(struct list *link, size_t *queue_size);

#endif
