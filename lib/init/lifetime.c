#include "lib/init/lifetime.h"

#include "lib/coll/coll.h"
#include "lib/core/memory.h"
#include "lib/core/watch.h"
#include "lib/diagnosis/check/check.h"
#include "lib/diagnosis/diagnosis.h"
#include "lib/diagnosis/memo.h"
#include "lib/diagnosis/profile/profile.h"
#include "lib/diagnosis/report.h"
#include "lib/dynamic/name.h"
#include "lib/dynamic/port.h"
#include "lib/init/other_libraries.h"
#include "lib/io/io.h"
#include "lib/p2p/p2p.h"
#include "lib/pmi/launcher.h"
#include "lib/window/loss.h"
#include "lib/window/slot.h"
#include "progress/notice.h"
#include "progress/settings.h"
#include "progress/start.h"
#include "support/message.h"
#include "support/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_uint users; /* changed under the lock */
static bool is_leaving;   /* the last user is leaving, and has released the lock to wait */

/* The process that has joined its job, or 0. Joining takes all the job's processes, but each may end and start its
 * sessions when it likes: so once there has been a session, it stays joined until it exits. */
static pid_t joined;

static int load_settings(void)
{
    char problem[300];

    if (!settings_load(problem, sizeof problem))
        return ERROR(MPI_ERR_ARG, "%s", problem);
    return MPI_SUCCESS;
}

static int launcher_error(int error_class)
{
    return error_class == MPI_SUCCESS ? MPI_SUCCESS : ERROR(error_class, "%s", progress_problem());
}

static bool put(const char *key, const void *value, size_t size)
{
    return launcher_put(key, value, size) == MPI_SUCCESS;
}

static bool fence(void)
{
    return launcher_fence() == MPI_SUCCESS;
}

static bool get(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size)
{
    return launcher_get(rank, key, value, capacity, size) == MPI_SUCCESS;
}

static int open_transports(const struct launch *launch)
{
    static const struct key_value_store kvs = {put, fence, get};
    struct job_layout layout = {launch->rank,       launch->size,        launch->local_size,
                                launch->local_rank, launch->local_ranks, &kvs};

    datatype_start();
    comm_start(&p2p_comm_observer);
    p2p_start();
    diagnosis_start();
    check_start();
    if (progress_open(&layout))
        return MPI_SUCCESS;
    p2p_stop();
    return ERROR_OF_CAUSE(progress_problem());
}

static void leave_job(void)
{
    is_leaving = true;
    profile_stop();
    windows_leave();
    diagnosis_leave();
    coll_stop();
    progress_stop();
    p2p_prepare_report();
    report_at_end();
    notices_flush(!runtime.has_had_session);
    check_stop();
    memos_stop();
    p2p_stop();
    groups_release_foreign();
    windows_stop();
    progress_close();
    origins_clear();
    launcher_close();
    joined = 0;
    is_leaving = false;
}

/* A forked child, or a process that exits with MPI still in use, must not tell the launcher that all is well. */
static void leave_at_exit(void)
{
    /* Look before taking the lock: a signal handler may have called exit() inside a call that holds it. */
    if (joined != getpid() || users > 0)
        return;
    lock_acquire();
    if (users == 0)
        leave_job();
    lock_release();
}

static int join_job(void)
{
    struct launch launch;

    TRY(launcher_error(launcher_open(&launch)));
    runtime.rank = (int)launch.rank;
    runtime.size = (int)launch.size;
    runtime.application_number = launch.application_number;
    runtime.universe_size = launch.universe_size;
    runtime.parent_port = launch.parent_port;
    message_set_rank(runtime.rank);
    message_on_fatal(launcher_abort);
    if (runtime.rank == 0)
        settings_warn_unknown();
    TRY(profile_start());
    TRY(open_transports(&launch));
    slabs_start();
    diagnosis_joined();
    profile_joined();
    joined = getpid();
    return MPI_SUCCESS;
}

/* The other processes do not join twice, so after a failure they would never meet this one again. */
static int try_to_join(void)
{
    static char failure[MPI_MAX_ERROR_STRING];

    if (*failure)
        return ERROR(MPI_ERR_OTHER, "this process cannot join its job after an earlier failure: %s", failure);
    TRY(load_settings());
    TRY(other_libraries_check());

    threads_expect();
    int error = join_job();
    threads_adopt();
    if (error != MPI_SUCCESS && launcher_job_size() == 1)
        launcher_close();
    else if (error != MPI_SUCCESS)
        error_describe(error, failure);
    return error;
}

int runtime_acquire(enum runtime_user user)
{
    while (is_leaving)
        lock_yield();
    TRY(joined ? launcher_error(launcher_resume()) : try_to_join());
    if (runtime.world == WORLD_NOT_STARTED && user == RUNTIME_SESSION && users == 0)
        runtime.main_thread = pthread_self();
    /* After the network has loaded, so that this runs before the network's own handlers. */
    if (user == RUNTIME_SESSION && !runtime.has_had_session)
        runtime.has_had_session = atexit(leave_at_exit) == 0;
    users++;
    calls_allow(true);
    return MPI_SUCCESS;
}

static bool has_delivered(void *unused)
{
    (void)unused;
    return users > 1 || p2p_has_delivered();
}

/* Then the others need this process until all have left: its last frames move only while it polls. */
static bool uses_network(void)
{
    return runtime.size > 1 && (launcher_spans_nodes || !settings.shm);
}

void runtime_release(enum runtime_user user)
{
    /* MPI_Finalize has met the other processes, and so knows that what is left will never be received. */
    if (user == RUNTIME_SESSION)
        condition_wait(&(struct condition){WAIT_ALL_SENDS, has_delivered, NULL}, NULL);
    if (--users > 0)
        return;
    /* The job may then be left only at exit, and its watchers stay until that. */
    if (runtime.has_had_session)
        watch_end_early(MPI_SUCCESS);
    calls_allow(false);
    files_stop();
    names_stop();
    ports_close();
    coll_stop();
    memory_stop();
    datatype_stop();
    /* Leaving may wait for the others, who would wait for this process in turn. Its error or its exit ends them. */
    if (user == RUNTIME_FAILED_WORLD && runtime.size > 1)
        return;
    if (!runtime.has_had_session)
        leave_job();
    else if (!uses_network())
        launcher_pause();
}
