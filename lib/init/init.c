/* The world model: Init, Finalize, Abort and their queries. */
#include "lib/coll/coll.h"
#include "lib/core/environment.h"
#include "lib/dynamic/spawn.h"
#include "lib/init/lifetime.h"
#include "lib/io/io.h"
#include "lib/p2p/p2p.h"
#include "lib/p2p/pair.h"
#include "lib/pmi/launcher.h"
#include "support/message.h"

static bool is_initializing, is_finalizing;

static void stop_world(enum runtime_user user)
{
    runtime_release(user);
    comm_stop_world();
    parents_forget();
}

static int start_world(void)
{
    TRY(runtime_acquire(RUNTIME_WORLD));
    int error = comm_start_world();

    if (error == MPI_SUCCESS)
        error = parents_connect();
    if (error != MPI_SUCCESS)
        stop_world(RUNTIME_FAILED_WORLD);
    return error;
}

static int initialize(int required, int *provided)
{
    if (runtime.world == WORLD_FINALIZED)
        return ERROR(MPI_ERR_OTHER, "called after MPI_Finalize; use MPI_Session_init to start again");
    if (runtime.world == WORLD_RUNNING || is_initializing)
        return ERROR(MPI_ERR_OTHER, "MPI is initialized already");
    if (!thread_level_name(required))
        return ERROR(MPI_ERR_ARG, "required is %d, which is not one of the MPI_THREAD_ levels", required);

    is_initializing = true;
    int error = start_world();
    is_initializing = false;
    TRY(error);
    *provided = runtime.thread_level = required;
    runtime.main_thread = pthread_self();
    runtime.world = WORLD_RUNNING;
    return MPI_SUCCESS;
}

static bool is_settled(void *unused)
{
    (void)unused;
    return p2p_is_settled();
}

/* Other jobs take no part in the meetings, and may receive later. */
static bool has_served_other_jobs(void *unused)
{
    return is_settled(unused) && !groups_have_foreign(pair_has_open_sends);
}

/* After the first meeting every message or its RTS has been sent, and whatever will ever match has matched. After the
 * second, every matched message has arrived. */
static int settle_with_world(void)
{
    files_finish_operations();
    for (int meeting = 0; meeting < 2; meeting++) {
        progress_wait(is_settled, NULL);
        TRY(coll_final_barrier(comm_lookup(MPI_COMM_WORLD)));
        progress_poll();
    }
    progress_wait(has_served_other_jobs, NULL);
    return MPI_SUCCESS;
}

static int finalize(void)
{
    if (runtime.world != WORLD_RUNNING)
        return call_refuse();
    if (is_finalizing)
        return ERROR(MPI_ERR_OTHER, "called while MPI_Finalize is running");

    is_finalizing = true;
    int error = comm_delete_world_attributes();
    if (error == MPI_SUCCESS)
        error = settle_with_world();
    is_finalizing = false;
    TRY(error);
    stop_world(RUNTIME_WORLD);
    runtime.world = WORLD_FINALIZED;
    return MPI_SUCCESS;
}

/* It takes no lock, so that it works from a signal handler or beside a stuck thread. It always ends the whole job. */
static _Noreturn int abort_job(int errorcode)
{
    message_print("MPI_Abort: called with errorcode %d", errorcode);
    launcher_abort(errorcode);
}

#include "api/init/init.inc"
