/* One opening of the shared-memory transport. */
#ifndef TRANSPORTS_SHM_SHM_H
#define TRANSPORTS_SHM_SHM_H

#include "transports/shm/chunks.h"
#include "transports/shm/heap.h"

enum { WATCHED_MAX = 32 };

struct shm {
    const struct minimpi_host *host;
    struct minimpi_port *port;
    struct mailbox *mailbox; /* ours, like the pool */
    char *pool;
    unsigned doorbell_words;
    unsigned watched_count, polls;
    bool was_refused;   /* a send has said retry since the last poll */
    bool has_late_room; /* room has been reclaimed since then, which no peer will wake us for */
    bool was_quiet;     /* the last poll found nothing */
    bool is_armed;
    bool has_chores;      /* for the next poll: see watching_do_chores() */
    struct list settling; /* endpoints that were watched until lately, oldest first */
    uint64_t settled_at;  /* by when all stores have arrived that raced with our last change to a ring's flags, or 0 */
    uint32_t naps, tests;
    struct endpoint *watched[WATCHED_MAX];
    struct endpoint **endpoints; /* by place; NULL until first used */
    uint32_t places;
    struct endpoint *first;
    uint64_t token;
    struct segment segment;
    struct heap heap;
    struct stock *stocks; /* by side and class */
};

#endif
