/* What the thread level forbids. These are for a thread's outermost call. */
#ifndef LIB_DIAGNOSIS_CHECK_THREADS_H
#define LIB_DIAGNOSIS_CHECK_THREADS_H

#include "lib/comm/comm.h"
#include "lib/core/watch.h"

/* `collective` is what collective_comm() gives. */
void thread_enter(struct watched_call *call, const struct comm *collective);
void thread_leave(void);

void threads_stop(void);

#endif
