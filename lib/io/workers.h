/* The background threads that carry out nonblocking accesses. One starts when there is work and none is idle, and
 * stays until the runtime ends. All is called with the lock held. */
#ifndef LIB_IO_WORKERS_H
#define LIB_IO_WORKERS_H

#include "support/list.h"

#include <stddef.h>

struct work {
    struct list link;
    void (*run)(struct work *work); /* with the lock held; it may wait, and free the work */
};

/* Its items run one after the other. */
struct work_queue {
    struct list items; /* valid only while there is a worker, so that a queue of zeros is empty */
    size_t workers;    /* 0 or 1 */
};

/* It may release the lock. If the process may have no more threads, the work has run when this returns. */
void work_submit(struct work_queue *queue, struct work *work);

/* Waits until a number that workers count down is zero. */
void work_await(size_t *count);

/* Waits for all work, and then for the threads to end. */
void workers_stop(void);

#endif
