/* How many network contexts a job may use on a node, and which of its ranks get them. */
#ifndef TRANSPORTS_CONTEXTS_PLAN_H
#define TRANSPORTS_CONTEXTS_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#define NETWORK_CONTEXTS_UNLIMITED UINT32_MAX

/* ---- adapter.c ---- */

/* A node's active adapters of the kinds that have few contexts, taken together. All zeros if there are none. */
struct adapter {
    char name[32]; /* of the first */
    uint32_t contexts, free;
    uint32_t sharing; /* how many processes its library lets share one context */
};

struct adapter adapter_survey(void);

/* Whether a network, by its name in MINIMPI_NETWORK, would take contexts from the adapter. */
bool adapter_serves(const struct adapter *adapter, const char *network);

/* ---- plan.c: pure functions ---- */

struct budget {
    uint32_t contexts; /* or NETWORK_CONTEXTS_UNLIMITED */
    uint32_t sharing;
};

/* `limit` is the user's, or NETWORK_CONTEXTS_UNLIMITED. `adapter` is NULL if the network uses none. */
struct budget plan_budget(uint32_t limit, const struct adapter *adapter);

/* How many of a node's ranks open the network. These are owners; the others are their tenants. */
uint32_t plan_owner_count(struct budget budget, uint32_t ranks);

struct seat {
    uint32_t rank;  /* on the node */
    uint32_t place; /* grows along the topology, so that ranks with close numbers share caches */
    uint32_t owner; /* its own rank, if it is one */
};

/* Fills in the seats of all ranks from their places, given at least one owner. Rank 0 always is one. */
void plan_make(struct seat *seats, uint32_t ranks, uint32_t owners);

#endif
