/* Locks that are taken through a device, without the target's processor.
 *
 * A device's atomics are not atomic with a processor's, and many devices have none. So such an origin leaves the lock
 * word alone. It has a slot: a byte of its own after the control block. It writes there what it wants, and then reads
 * the words and all slots. Whoever changes a word does so first, and then looks at the slots. Of two that clash at
 * least one sees the other, gives way, and joins the target's queue. */
#ifndef LIB_WINDOW_SLOT_H
#define LIB_WINDOW_SLOT_H

#include "lib/window/region.h"

/* ---- slab.c: control blocks with slots lie in memory that is registered once for many windows. ---- */

/* Registers the first slab, if the job's network has such a device. */
void slabs_start(void);
void slabs_stop(void);

/* CONTROL_SIZE bytes of zeros that local peers can map, or NULL. */
void *slab_take(void);

/* Returns false, and does nothing, for an address that did not come from slab_take(). */
bool slab_give(void *address);

/* Sets the key, and in the range the block's place. Returns false for any other address. */
bool slab_describe(const void *address, struct description *description);

/* ---- slot.c ---- */

/* What the slots add to the word `lock`, and to the word `all`. Call them after a change of that word. */
unsigned slots_scan_for_lock(const struct control *control);
unsigned slots_scan_for_all(const struct control *control);

static inline unsigned slots_lock(const struct control *control)
{
    return LIKELY(!atomic_load(&control->slot_count)) ? 0 : slots_scan_for_lock(control);
}

/* Returns whether the lock has been taken. If not, a FRAME_LOCK must follow, which empties the slot. */
bool slot_take(struct target *target, int type);

/* For a lock that slot_take() got, when our operations have finished. Returns false if the target must be told with a
 * FRAME_UNLOCK. */
bool slot_release(struct target *target);

void slot_forget(struct target *target);

/* As the target: gives an origin a slot, whose number from 1 is the description's `unit`, or 0 if there is none. */
void slot_describe(struct target *origin, struct description *description);

/* As the target: empties the origin's slot, if it has one. */
void slot_clear(struct target *origin);

#endif
