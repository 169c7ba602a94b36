/* The thread that runs the loop while the application is away. */
#ifndef PROGRESS_ENGINE_H
#define PROGRESS_ENGINE_H

#include "progress/loop.h"

enum { ENGINE_POLLS_PER_WATCH = 256 };

bool engine_start(const struct loop *waiting_loop);

/* Releases the lock for a moment. */
void engine_stop(void);

/* Tells the engine that there is a new descriptor: the network's, or that of the watches. */
void engine_refresh(void);

/* Tells the engine that the loop's `work` is no longer zero. */
void engine_notice_work(void);

#endif
