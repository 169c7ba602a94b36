/* Bringing the runtime up and down. */
#include "lib/runtime/runtime.h"

#include "lib/coll/coll.h"
#include "lib/p2p/p2p.h"
#include "lib/runtime/launcher.h"
#include "lib/runtime/report.h"
#include "progress/start.h"
#include "support/message.h"
#include "support/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct runtime runtime;

static unsigned users;
static bool is_changing; /* the last user is leaving, and has released the lock to wait */

/* The process that has joined its job, or 0. Joining takes all the job's processes, but each may end and start its
 * sessions when it likes: so once there has been a session, it stays joined until it exits. */
static pid_t joined;
static bool has_had_session;

static int progress_failure(void)
{
    return ERROR(MPI_ERR_OTHER, "%s", progress_problem());
}

static int load_settings(void)
{
    char problem[300];

    if (!settings_load(problem, sizeof problem))
        return ERROR(MPI_ERR_ARG, "%s", problem);
    return MPI_SUCCESS;
}

static int join_node(const struct launch *launch, const struct minimpi_port *port)
{
    unsigned char address[MINIMPI_ADDRESS_MAX];
    size_t size = 0;

    if (launch->local_rank == 0 && launch->local_size > 1)
        TRY(launcher_put("node", port->address, port->address_size));
    TRY(launcher_fence());
    if (launch->local_rank != 0)
        TRY(launcher_get(launch->local_ranks[0], "node", address, sizeof address, &size));
    return progress_join(address, size) ? MPI_SUCCESS : progress_failure();
}

static int open_transports(const struct launch *launch)
{
    struct job_layout layout = {
        {launch->job, launch->rank}, launch->size, launch->local_size, launch->local_rank, launch->local_ranks};
    const struct minimpi_port *port;

    if (!progress_open(&layout, &port))
        return progress_failure();
    p2p_start();

    int error = join_node(launch, port);
    if (error != MPI_SUCCESS) {
        p2p_stop();
        progress_close();
    }
    return error;
}

static void leave_job(void)
{
    p2p_stop();
    progress_close();
    launcher_close();
    joined = 0;
}

static int join_job(void)
{
    struct launch launch;

    TRY(load_settings());
    TRY(launcher_open(&launch));
    runtime.rank = (int)launch.rank;
    runtime.size = (int)launch.size;
    runtime.application_number = launch.application_number;
    runtime.universe_size = launch.universe_size;
    message_set_rank(runtime.rank);
    message_on_fatal(runtime_abort);
    if (runtime.rank == 0)
        settings_warn_unknown();
    TRY(open_transports(&launch));
    joined = getpid();
    return MPI_SUCCESS;
}

int runtime_acquire(enum runtime_user user)
{
    while (is_changing)
        lock_yield();
    if (!joined)
        TRY(join_job());
    if (users == 0 && !engine_start())
        return progress_failure();
    if (runtime.world == WORLD_NOT_STARTED && user == RUNTIME_SESSION && users == 0)
        runtime.main_thread = pthread_self();
    has_had_session |= user == RUNTIME_SESSION;
    users++;
    call_is_allowed = true;
    return MPI_SUCCESS;
}

static bool has_delivered(void *unused)
{
    (void)unused;
    return users > 1 || p2p_has_delivered();
}

/* A forked child, or a process that exits with MPI still in use, must not tell the launcher that all is well. */
__attribute__((destructor)) static void leave_at_exit(void)
{
    if (joined != getpid())
        return;
    lock_acquire();
    if (users == 0) {
        report_at_end();
        leave_job();
    }
    lock_release();
}

void runtime_release(enum runtime_user user)
{
    /* MPI_Finalize has met the other processes, and so knows that what is left will never be received. */
    if (user == RUNTIME_SESSION)
        progress_wait(has_delivered, NULL);
    if (--users > 0)
        return;
    is_changing = true;
    call_is_allowed = false;
    engine_stop();
    coll_stop();
    datatype_stop();
    if (!has_had_session) {
        report_at_end();
        leave_job();
    }
    is_changing = false;
}

void runtime_abort(int status)
{
    fflush(NULL);
    launcher_abort(status);
}
