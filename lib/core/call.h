/* The edge of the API. Each entry point is generated from api/functions.txt, as one line that calls its body:
 *
 *     int PMPI_Comm_delete_attr(MPI_Comm comm, int comm_keyval)
 *     {
 *         return CALL(comm, attribute_delete(OBJECT_COMM, comm, comm_keyval));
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

/* Runs `body` under the lock, if the library is running. An error goes to the handler of `handle`, a communicator,
 * window or session; with NULL or a bad handle it goes to that of MPI_COMM_SELF. */
#define CALL(handle, body)                                                                                             \
    (call_enter(__func__, __builtin_return_address(0)),                                                                \
     call_leave(handle, LIKELY(call_is_allowed) ? (body) : call_refuse()))

/* The same, for the functions that may be called before MPI_Init and after MPI_Finalize. */
#define CALL_ANY_TIME(handle, body) (call_enter(__func__, __builtin_return_address(0)), call_leave(handle, body))

/* A call by the user, as reports name it. */
struct call {
    const char *function; /* the PMPI_ name */
    const void *site;     /* the return address */
};

extern INTERNAL THREAD_LOCAL struct call current_call;
/* While a binding is making a call, where its own caller is; otherwise NULL. */
extern EXPORTED THREAD_LOCAL const void *minimpi_caller;
extern INTERNAL bool call_is_allowed; /* between Init and Finalize, or while a session is open */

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
