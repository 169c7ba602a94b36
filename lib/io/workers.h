/* The background threads that carry out nonblocking accesses. There are none until the first, and each ends when it has
 * had nothing to do for a while. All is called with the lock held. */
#ifndef LIB_IO_WORKERS_H
#define LIB_IO_WORKERS_H

#include "support/list.h"

#include <stddef.h>

struct work {
    struct list link;
    void (*run)(struct work *work); /* with the lock held; it may wait, and free the work */
};

/* Its items start in order, and at most `width` run at once. */
struct work_queue {
    struct list items;
    size_t width, workers;
};

static inline void work_queue_init(struct work_queue *queue, size_t width)
{
    *queue = (struct work_queue){.items = LIST_EMPTY(queue->items), .width = width};
}

/* If the process may have no more threads, the work has run when this returns. */
void work_submit(struct work_queue *queue, struct work *work);

/* Waits until a number that workers count down is zero. */
void work_await(size_t *count);

/* Waits for all work. */
void work_finish(void);

/* The same, and then for the threads to end. */
void workers_stop(void);

#endif
