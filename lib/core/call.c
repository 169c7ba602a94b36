/* What happens at the edge of the API when a call fails. */
#include "lib/core/call.h"

#include "lib/core/errhandler.h"
#include "lib/core/front.h"
#include "lib/core/runtime.h"

struct runtime runtime;
struct front minimpi_front = {
    .bsend_overhead = MPI_BSEND_OVERHEAD, .default_darg = MPI_DISTRIBUTE_DFLT_DARG, .max_port_name = MPI_MAX_PORT_NAME};
THREAD_LOCAL struct calls_of_thread this_thread;
THREAD_LOCAL const void *minimpi_caller;
bool call_is_allowed, calls_are_plain;

/* What a call has said about its failure. It names the call, so that the calls that succeed need not clear it. */
static THREAD_LOCAL struct failure {
    struct call call;
    struct error_target target; /* its handle is NULL if nothing was blamed */
    int cause;
} failure;

static bool failure_is_current(void)
{
    return failure.call.function == current_call.function && failure.call.site == current_call.site;
}

static struct failure *current_failure(void)
{
    if (!failure_is_current())
        failure = (struct failure){.call = current_call};
    return &failure;
}

int call_refuse(void)
{
    if (runtime.world == WORLD_FINALIZED)
        return ERROR(MPI_ERR_OTHER, "called after MPI_Finalize");
    if (runtime.size > 0)
        return ERROR(MPI_ERR_OTHER, "called before MPI_Init, and after the last MPI_Session_finalize");
    return ERROR(MPI_ERR_OTHER, "called before MPI_Init");
}

void call_blame(const struct object *object)
{
    if (object)
        current_failure()->target = errhandler_target_of(object);
}

void call_set_cause(int cause)
{
    current_failure()->cause = cause;
}

bool call_error_is_fatal(void)
{
    struct error_target target = current_failure()->target;

    return (target.handle ? target : errhandler_target(NULL)).is_fatal;
}

int call_fail(const void *handle, int error)
{
    struct failure known = {0};

    if (failure_is_current()) {
        known = failure;
        failure = (struct failure){0};
    }
    int cause = known.cause != MPI_SUCCESS ? known.cause : error;

    /* In place of MPI_ERR_IN_STATUS, the standard gives a handler the code of the request that failed. */
    int code = errhandler_invoke(known.target.handle ? known.target : errhandler_target(handle),
                                 error == MPI_ERR_IN_STATUS ? cause : error, cause);
    lock_release();
    return error == MPI_ERR_IN_STATUS ? error : code;
}
