/* Notices: what a rank has to say about a place in the program. Like ones from the ranks of a node are printed as one:
 *
 *     minimpi: ranks 0-3: TEXT at PLACE
 *       OTHER at OTHER_PLACE
 *
 * All of this is called with the lock held, which it keeps. */
#ifndef PROGRESS_NOTICE_H
#define PROGRESS_NOTICE_H

#include "support/place.h"

/* It starts as zeros. Only the text is needed. */
struct notice {
    char text[768], other[200];
    struct place place, other_place;
};

/* Prints it now, for this rank alone. */
void notice_print(const struct notice *notice);

/* Keeps it until the process leaves its job. */
void notice_keep(const struct notice *notice);

/* For the reason why the job is about to be ended. It waits a moment for the notices of other ranks. */
void notice_last(const struct notice *notice);

/* For a process that leaves its job, before progress_close(). If all ranks are known to be leaving, the last one of the
 * node prints what they have kept. */
void notices_flush(bool do_all_leave);

#endif
