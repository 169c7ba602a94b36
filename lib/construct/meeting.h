/* Meetings: how the members of a group find each other when the rest of a parent takes no part, or there is no parent.
 * A meeting is a communicator that is made without any message. Its context, a reserved one, and its tags come from a
 * digest of the members and of the user's tag, so meetings that differ in either do not mix. */
#ifndef LIB_CONSTRUCT_MEETING_H
#define LIB_CONSTRUCT_MEETING_H

#include "lib/comm/comm.h"
#include "lib/comm/digest.h"

/* What digests start with. */
enum { MEETING_IN_PARENT = 1, MEETING_OF_GROUP, MEETING_OF_SIDE, MEETING_OF_LEADERS };

/* Local. This process must be a member. The caller releases the meeting after its collectives. */
int meeting_open(struct group *group, uint64_t digest, struct errhandler *handler, struct comm **meeting);

int meeting_check_stringtag(const char *stringtag);

/* For calls that take the handler of their own errors as an argument. The first retains it. The second sends `error`
 * there, releases it and returns `error`. */
int meeting_find_errhandler(MPI_Errhandler handle, struct errhandler **handler);
int meeting_report(struct errhandler *handler, int error);

#endif
