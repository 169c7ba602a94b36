/* A table of remote processes by name, as a tenant has it and as its owner has one for it. */
#ifndef TRANSPORTS_CONTEXTS_ROUTE_H
#define TRANSPORTS_CONTEXTS_ROUTE_H

#include "support/compiler.h"
#include "support/keyed_queue.h"

#include <minimpi/transport.h>
#include <stdlib.h>

/* The first member of what either side keeps for a process. */
struct route {
    struct keyed_node node;
    struct list link;
    struct minimpi_name name;
};

struct routes {
    struct keyed_queue table;
    struct list all;
};

static inline void routes_init(struct routes *routes)
{
    keyed_queue_init(&routes->table);
    list_init(&routes->all);
}

static inline void *route_find(const struct routes *routes, struct minimpi_name name)
{
    return *keyed_queue_place(&routes->table, (struct queue_key){name.job, name.rank});
}

/* Returns `size` bytes, zeros after the route, or NULL. */
static inline void *route_add(struct routes *routes, struct minimpi_name name, size_t size)
{
    struct route *route = calloc(1, size);

    if (route) {
        route->name = name;
        keyed_queue_add(&routes->table, (struct queue_key){name.job, name.rank}, &route->node);
        list_append(&routes->all, &route->link);
    }
    return route;
}

static inline void route_remove(struct routes *routes, struct route *route)
{
    keyed_queue_remove(&routes->table, &route->node);
    list_remove(&route->link);
    free(route);
}

static inline void routes_clear(struct routes *routes)
{
    LIST_EACH (link, &routes->all)
        free(CONTAINER_OF(link, struct route, link));
    list_init(&routes->all);
    keyed_queue_clear(&routes->table);
}

#endif
