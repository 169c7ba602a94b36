/* Error handlers. A communicator, window or session keeps its own in `object.errhandler`, where NULL stands for
 * MPI_ERRORS_ARE_FATAL by default. So a new object needs no call here but to inherit, and its destructor releases. */
#ifndef LIB_CORE_ERRHANDLER_H
#define LIB_CORE_ERRHANDLER_H

#include "lib/core/error.h"
#include "lib/core/object.h"

/* Finds a handler that suits objects of `kind`, for calls that take one as an argument. It takes no reference. */
int errhandler_find(MPI_Errhandler handle, enum object_kind kind, struct errhandler **handler);

/* These accept NULL. The first returns its argument. */
struct errhandler *errhandler_retain(struct errhandler *handler);
void errhandler_release(struct errhandler *handler);

static inline void errhandler_attach(struct object *object, struct errhandler *handler)
{
    struct errhandler *old = object->errhandler;

    object->errhandler = errhandler_retain(handler);
    errhandler_release(old);
}

static inline void errhandler_inherit(struct object *child, const struct object *parent)
{
    errhandler_attach(child, parent->errhandler);
}

/* What MPI_FILE_NULL names. New files inherit its handler, which also hears of the errors that have no file. */
extern INTERNAL struct object null_file;

/* Whether the program has left a file's handler as it was at the start. */
bool errhandler_is_default_for_files(const struct object *file);

/* Any of the standard's four handler functions. It is converted back to its own type before it is called. */
typedef void errhandler_function(void);

/* Where an error goes. It is a copy, so it stays valid when the object and its handler are freed. */
struct error_target {
    void *handle; /* what the user's function is given */
    enum object_kind kind;
    errhandler_function *function; /* NULL for a predefined handler */
    bool is_fatal;
};

struct error_target errhandler_target_of(const struct object *object);

/* The target for a communicator, window, session or file handle, and that of MPI_COMM_SELF for any other value. */
struct error_target errhandler_target(const void *handle);

/* A fatal handler prints `cause` and ends the job. The user's is given `code`, with the lock released. Returns
 * `code`, which only a file's handler can change. */
int errhandler_invoke(struct error_target target, int code, int cause);

#endif
