/* The target's side of the frames. */
#ifndef LIB_WINDOW_SERVE_H
#define LIB_WINDOW_SERVE_H

#include "lib/window/window.h"

/* Makes a new window ready for frames. */
void serve_start(struct window *window);
void serve_stop(struct window *window);

/* From now on no frame finds the window. */
void serve_forget(struct window *window);

/* Answers a request. `size` bytes of `data` go with it, and the origin finds `offset` beside the flags. */
void serve_answer(struct window *window, const struct window_header *request, unsigned flags, uint64_t offset,
                  const void *data, size_t size);

/* Sends a frame on behalf of a third rank, so it arrives even if both applications stay away. One to this process is
 * served after the current request. */
void serve_notify(struct target *receiver, enum window_frame kind, unsigned flags);

/* As target_of(), but it ends the job without memory. */
struct target *serve_partner(struct window *window, int rank);

#endif
