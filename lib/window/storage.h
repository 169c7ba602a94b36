/* The memory that a window allocates: its control block, and for some flavours the user's data. Functions that return
 * int give an error code, and leave what they have got for storage_release(). */
#ifndef LIB_WINDOW_STORAGE_H
#define LIB_WINDOW_STORAGE_H

#include "lib/window/window.h"

/* Sets `window->control`, and gives the key by which local ranks map it. */
int storage_allocate_control(struct window *window, struct memory_key *key);

/* Sets `window->base` to `window->size` bytes, a multiple of `alignment`, which is a power of two. */
int storage_allocate_data(struct window *window, size_t alignment);

/* Once the members are known: refuses what this node's ranks together could never touch. */
int storage_check_sizes(const struct window *window);

/* Collective, once the members are known: sets the segment, base and control block of a contiguous shared window. It
 * may fail on some ranks only. */
int storage_share_segment(struct window *window);

void storage_release(struct window *window);

#endif
