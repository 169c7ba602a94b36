/* The edge of the API. Each entry point is generated from api/functions.txt, and calls its body:
 *
 *     int PMPI_Comm_delete_attr(MPI_Comm comm, int comm_keyval)
 *     {
 *         CALL_ENTER();
 *         if (call_is_diverted())
 *             return watched_MPI_Comm_delete_attr(comm, comm_keyval);
 *         return call_leave(comm, attribute_delete(OBJECT_COMM, comm, comm_keyval));
 *     }
 *
 * The file that has the bodies includes their entry points at its end, so the compiler can make one function of both.
 * Bodies run with the lock held and return an error code. The library never calls its own MPI_ or PMPI_ functions. */
#ifndef LIB_CORE_CALL_H
#define LIB_CORE_CALL_H

#include "lib/core/error.h"
#include "lib/core/object.h"
#include "progress/lock.h"

/* Makes `name` a weak alias of its PMPI_ twin, so that a profiling library can replace it. */
#define TWIN(name)                                                                                                     \
    extern EXPORTED __typeof__(name) P##name;                                                                          \
    extern EXPORTED __typeof__(name)(name) __attribute__((weak, alias("P" #name)))

#define CALL_ENTER() call_enter(__func__, __builtin_return_address(0))

/* Runs `body` under the lock, for the functions that may be called before MPI_Init and after MPI_Finalize. An error
 * goes to the handler of `handle`, a communicator, window or session; with NULL or a bad handle to that of
 * MPI_COMM_SELF. */
#define CALL_ANY_TIME(handle, body) (CALL_ENTER(), call_leave(handle, body))

enum { NOTED_BUFFERS = 2 };

/* One variable, so that an entry point finds its address only once. */
struct calls_of_thread {
    struct call latest;
    const void *buffers[NOTED_BUFFERS]; /* of the latest call that had so many, for the report of a crash */
    struct call pass;                   /* lets a watched twin enter its function; see watch.h */
};

extern INTERNAL THREAD_LOCAL struct calls_of_thread this_thread;
#define current_call (this_thread.latest)

/* While a binding is making a call, where its own caller is; otherwise NULL. */
extern EXPORTED THREAD_LOCAL const void *minimpi_caller;
extern INTERNAL bool call_is_allowed; /* between Init and Finalize, or while a session is open */
extern INTERNAL bool calls_are_plain; /* they are allowed, and nobody watches them */

static inline const char *call_name(struct call call)
{
    return call.function ? call.function + 1 : "the progress engine";
}

/* The error for a call before MPI_Init or after MPI_Finalize. */
COLD int call_refuse(void);

/* Sends this call's error to the handler of `object` instead, for calls such as MPI_Wait that learn it on the way. The
 * object need not outlive the call. */
COLD void call_blame(const struct object *object);

/* Lets this call return a bare class, such as MPI_ERR_IN_STATUS, while handlers get `cause`. */
COLD void call_set_cause(int cause);

/* Whether an error of this call, which has no object but what it has blamed, would end the job. */
COLD bool call_error_is_fatal(void);

/* Releases the lock and invokes the error handler. Returns what the call should return. */
COLD int call_fail(const void *handle, int error);

static inline void call_enter(const char *function, const void *site)
{
    lock_acquire();
    current_call = (struct call){function, minimpi_caller ? minimpi_caller : site};
}

/* Whether the call is to go to its watched twin, which also refuses it unless the library is running. */
static inline bool call_is_diverted(void)
{
    if (LIKELY(calls_are_plain))
        return false;
    if (!this_thread.pass.function)
        return true;
    current_call = this_thread.pass;
    this_thread.pass.function = NULL;
    return false;
}

static inline int call_leave(const void *handle, int error)
{
    if (UNLIKELY(error != MPI_SUCCESS))
        return call_fail(handle, error);
    lock_release();
    return MPI_SUCCESS;
}

/* These two go around a user callback, which may call MPI itself. */
static inline struct call call_suspend(void)
{
    struct call call = current_call;

    lock_release();
    return call;
}

static inline void call_resume(struct call call)
{
    lock_acquire();
    current_call = call;
}

#endif
