/* The tool interface. It offers no variables, categories, events or sources, so every index, name and handle of one is
 * invalid. As the standard asks, its functions return their errors and call no handler. */
#include "lib/core/call.h"
#include "lib/core/environment.h"

static int users;                /* calls of MPI_T_init_thread that MPI_T_finalize has not matched */
static struct id_table sessions; /* the performance sessions, which have no contents */

static int leave(int result)
{
    lock_release();
    return result;
}

#define TOOL_CALL(body) (lock_acquire(), leave(users > 0 ? (body) : MPI_T_ERR_NOT_INITIALIZED))

static int stop(void)
{
    if (--users == 0)
        id_table_clear(&sessions);
    return MPI_SUCCESS;
}

static int give_zero(int *number)
{
    if (!number)
        return MPI_T_ERR_INVALID;
    *number = 0;
    return MPI_SUCCESS;
}

static int create_session(MPI_T_pvar_session *session)
{
    if (!session)
        return MPI_T_ERR_INVALID;

    uint64_t id = id_table_add(&sessions, &sessions);
    *session = (MPI_T_pvar_session)(uintptr_t)id;
    return id ? MPI_SUCCESS : MPI_T_ERR_OUT_OF_SESSIONS;
}

/* Returns `result` if the session is valid. */
static int in_session(MPI_T_pvar_session session, int result)
{
    return id_table_find(&sessions, (uintptr_t)session) ? result : MPI_T_ERR_INVALID_SESSION;
}

static int free_session(MPI_T_pvar_session *session)
{
    if (!session)
        return MPI_T_ERR_INVALID;
    TRY(in_session(*session, MPI_SUCCESS));
    id_table_remove(&sessions, (uintptr_t)*session);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

/* Starting, stopping or resetting all of no variables succeeds. */
static int control(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return in_session(session, handle == MPI_T_PVAR_ALL_HANDLES ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE);
}

static int start(int required, int *provided)
{
    if (!provided || !thread_level_name(required))
        return MPI_T_ERR_INVALID;
    *provided = required;
    lock_acquire();
    users++;
    return leave(MPI_SUCCESS);
}

#include "api/core/tool.inc"
