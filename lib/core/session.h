/* Sessions. Each is one user of the runtime. A group or communicator that derives from one holds a reference, so the
 * structure outlives MPI_Session_finalize, which calls comm_stop_session(). */
#ifndef LIB_CORE_SESSION_H
#define LIB_CORE_SESSION_H

#include "lib/core/error.h"
#include "lib/core/object.h"
#include "support/list.h"

/* The communicators and groups that derive from a session, or from the world model, and are freed at its end. */
struct derived_objects {
    struct list comms, groups;
};

struct session {
    struct object object; /* `handles` is zero once it is finalized */
    struct info *hints;   /* those in use */
    struct bsend_buffer *bsend_buffer;
    struct derived_objects derived;
};

static inline int session_find(MPI_Session handle, const char *argument, struct session **session)
{
    *session = object_find(handle, OBJECT_SESSION);
    return *session ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_SESSION, argument));
}

/* These accept NULL, which stands for the world model. The first returns its argument. */
struct session *session_retain(struct session *session);
void session_release(struct session *session);
struct derived_objects *session_derived(struct session *session);

/* Sets the key that tells which kinds of memory a session, or with NULL the world model, supports. */
int session_describe_memory(const struct session *session, struct info **info);

enum process_set { SET_WORLD, SET_SELF, PROCESS_SETS };

extern INTERNAL const char *const process_set_names[PROCESS_SETS];

/* Returns false for a name that is no process set. */
bool process_set_lookup(const char *name, enum process_set *set);

#endif
