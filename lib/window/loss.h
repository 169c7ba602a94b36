/* A window that has lost a rank that it needs is broken as a whole, like its communicator. Its memory may hold half an
 * update and its locks a dead holder, so from then on no epoch or lock of either kind counts and every call fails. */
#ifndef LIB_WINDOW_LOSS_H
#define LIB_WINDOW_LOSS_H

#include "lib/window/window.h"

/* Finds the windows that losses have broken. */
void windows_review(void);

/* For a process that leaves MPI: breaks the windows with other jobs in which it still holds a lock. */
void windows_leave(void);

/* Just before the transports close: deregisters the memory of the windows that the program has not freed. */
void windows_stop(void);

/* Takes the place of the last barrier on a broken window. It has window_destroy() called once no survivor can touch the
 * memory any more, and waits for that if the memory is the user's. */
void window_abandon(struct window *window);

/* Serves FRAME_LEAVING or FRAME_LET_GO. The window may be NULL, if it has gone here or never was. */
void window_serve_parting(struct window *window, struct peer *peer, const struct window_header *header);

/* Answers the FRAME_LEAVING of a target, if that is due and we no longer touch its memory. */
void target_let_go(struct target *target);

/* Whether a frame for a window that is not there may be a survivor's late one. */
extern INTERNAL bool has_abandoned_window;

#endif
