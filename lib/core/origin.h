/* Where calls come from. An origin is one function called from one place, and lasts as long as the process is in its
 * job. All of this is called with the lock held. */
#ifndef LIB_CORE_ORIGIN_H
#define LIB_CORE_ORIGIN_H

#include "lib/core/call.h"
#include "support/place.h"

enum { TICKET_BITS = 43 };
#define TICKET_MASK ((UINT64_C(1) << TICKET_BITS) - 1)

struct origin {
    const char *function;     /* the PMPI_ name */
    const void *site;         /* the return address */
    uint32_t index;           /* from 0, in the order of their first calls */
    void *checker, *profiler; /* NULL at first, and for those two watchers */
};

/* For the call that this thread is in. Finding its callers takes a microsecond or two; without them it takes a few
 * nanoseconds. Under Python either also tells the script's lines apart, and releases the lock for that. NULL without
 * memory. */
struct origin *origin_find(const char *function, const void *site, bool with_callers);

/* The first time, this reads the process's memory map. */
const struct place *origin_place(struct origin *origin);

void origins_clear(void);

/* A watched call has a mark in place of its return address. These give NULL and 0 for any other. */
const void *origin_mark(const struct origin *origin, uint64_t ticket);
struct origin *call_origin(struct call call);
uint64_t call_ticket(struct call call);

/* The return address, of any call. */
const void *call_address(struct call call);

/* The place of any call, with its callers if they are known. */
void call_locate(struct call call, struct place *place);

/* The same for the call that this thread is in, whose callers are on its stack. It may release the lock. */
void call_locate_current(struct place *place);

#endif
