/* Regions, the pieces of this process's memory that a window exposes; and views, which are what an origin knows of a
 * target's regions. A window that is not dynamic has one region at offset 0, unless it is empty. */
#ifndef LIB_WINDOW_REGION_H
#define LIB_WINDOW_REGION_H

#include "lib/window/window.h"

/* What a target tells of one of its regions. The range is empty if there is none at the offset that was asked about. */
struct description {
    struct range range;
    uint64_t generation, unit;
    struct memory_key key;
};

struct view {
    struct range_node node;
    int references; /* the target's set has one, and so has each call that is using it */
    struct peer *peer;
    bool is_attached;
    bool has_failed; /* so copies are not tried again */
    struct minimpi_remote remote;
};

/* How the processes of this node reach each other's memory; NULL if they cannot. */
const struct minimpi_memory *local_memory(void);

static inline char *window_address(const struct window *window, uint64_t offset)
{
    return (char *)((uintptr_t)window->base + offset);
}

/* It touches nothing and tells no transport. Returns an error code. */
int region_add(struct window *window, uint64_t start, uint64_t size);

/* Whether regions, perhaps several, hold all of these bytes. */
bool regions_cover(const struct window *window, uint64_t start, uint64_t size);

/* The description has a key only if there is a `peer`, which is connected. The first call for a region and a peer's
 * transport registers it for all of that transport's peers. */
void region_describe(struct window *window, uint64_t offset, const struct peer *peer, struct description *description);

void regions_clear(struct window *window);

/* Sends another rank a FRAME_DESCRIBE with these flags, and waits. Returns an error code. */
int target_ask(struct target *target, uint64_t offset, unsigned flags, struct description *description);

/* Asks a target about the region at `offset`, and waits. Returns an error code. */
int target_describe(struct target *target, uint64_t offset, bool wants_key, struct description *description);

/* Adds the view of a region that the target has described, in place of any that it overlaps. NULL without memory. */
struct view *view_add(struct target *target, struct range range, const struct memory_key *key);

/* Finds a view that holds all these bytes, and takes no reference. If none is known it asks the target, and waits. The
 * view that it gives then holds the first byte but perhaps not all, or is NULL if no region holds that. */
int view_find(struct target *target, uint64_t start, uint64_t size, struct view **view);

/* The same, but it always asks. */
int view_ask(struct target *target, uint64_t start, bool wants_key, struct view **view);

/* Whether the target could detach a region without this process seeing it. */
static inline bool views_go_stale(const struct target *target)
{
    return target->window->flavor == MPI_WIN_FLAVOR_DYNAMIC && !target->control;
}

void view_release(struct view *view);
void views_forget(struct target *target);

#endif
