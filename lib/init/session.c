/* Starting and ending sessions, and their process sets. */
#include "lib/core/session.h"
#include "lib/core/environment.h"
#include "lib/core/errhandler.h"
#include "lib/core/text.h"
#include "lib/init/lifetime.h"
#include "lib/p2p/p2p.h"

#include <stdio.h>
#include <strings.h>

/* Every level costs the same, so the session gets the one that it asks for, and otherwise the highest. */
static int choose_thread_level(struct session *session, const char *wanted)
{
    static const int levels[] = {MPI_THREAD_MULTIPLE, MPI_THREAD_SERIALIZED, MPI_THREAD_FUNNELED, MPI_THREAD_SINGLE};

    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (!wanted || strcasecmp(wanted, thread_level_name(levels[i])) == 0)
            return info_set(&session->hints, "thread_level", thread_level_name(levels[i]));
    return ERROR(MPI_ERR_INFO_VALUE,
                 "thread_level is \"%s\"; use MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED or "
                 "MPI_THREAD_MULTIPLE",
                 wanted);
}

static bool list_has(const char *list, const char *item)
{
    size_t length = strlen(item);

    for (const char *at = list; (at = strstr(at, item)); at++)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

/* The standard has a supported kind reported in the form in which it was asked for. */
static int choose_memory_kinds(struct session *session, const char *wanted)
{
    static const char *const restricted[] = {"mpi:alloc_mem", "mpi:win_allocate", "mpi:win_allocate_shared"};
    char kinds[128] = MEMORY_KINDS;

    for (size_t i = 0; wanted && i < COUNT_OF(restricted); i++)
        if (list_has(wanted, restricted[i]))
            snprintf(kinds + strlen(kinds), sizeof kinds - strlen(kinds), ",%s", restricted[i]);
    return info_set(&session->hints, MEMORY_KINDS_KEY, kinds);
}

static int start_session(struct session *session, MPI_Info info_handle)
{
    const struct info *info;

    TRY(info_find(info_handle, "info", &info));
    TRY(choose_thread_level(session, info_get(info, "thread_level")));
    TRY(choose_memory_kinds(session, info_get(info, MEMORY_KINDS_KEY)));
    return runtime_acquire(RUNTIME_SESSION);
}

static int create_session(MPI_Info info, struct errhandler *handler, MPI_Session *handle)
{
    TRY(check_pointer(handle, "session"));
    *handle = MPI_SESSION_NULL;

    struct session *session = object_new(sizeof *session, OBJECT_SESSION);
    if (!session)
        return ERROR_NO_MEMORY();
    list_init(&session->derived.comms);
    list_init(&session->derived.groups);
    errhandler_attach(&session->object, handler);
    int error = start_session(session, info);
    if (error == MPI_SUCCESS)
        *handle = session->object.handle;
    else
        session_release(session);
    return error;
}

/* Its errors go to the handler that the session would have had. */
static int init_session(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *handle)
{
    struct object unborn = {.handle = MPI_SESSION_NULL};
    struct errhandler *handler;

    TRY(errhandler_find(errhandler, OBJECT_SESSION, &handler));
    errhandler_attach(&unborn, handler);
    int error = create_session(info, handler, handle);
    if (error != MPI_SUCCESS)
        call_blame(&unborn);
    errhandler_attach(&unborn, NULL);
    return error;
}

static int finalize_session(struct session *session, MPI_Session *handle)
{
    session->object.handles = 0;
    bsend_buffer_close(&session->bsend_buffer);
    comm_stop_session(session);
    session_release(session);
    runtime_release(RUNTIME_SESSION);
    *handle = MPI_SESSION_NULL;
    return MPI_SUCCESS;
}

static int get_set_name(int n, int *size, char *name)
{
    if (n < 0 || n >= PROCESS_SETS)
        return ERROR(MPI_ERR_ARG, "n is %d, but the session has %d process sets", n, PROCESS_SETS);
    TRY(text_check_buffer(name, "pset_name", size, "pset_len"));
    text_hand_out(process_set_names[n], name, size);
    return MPI_SUCCESS;
}

static int find_set(const char *name, enum process_set *set)
{
    TRY(check_pointer(name, "pset_name"));
    if (process_set_lookup(name, set))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_ARG, "pset_name is \"%.128s\", but the process sets are %s and %s", name,
                 process_set_names[SET_WORLD], process_set_names[SET_SELF]);
}

static int describe_set(const char *name, MPI_Info *info_handle)
{
    struct info *info = NULL;
    enum process_set set;

    TRY(find_set(name, &set));
    int error = info_set_number(&info, "mpi_size", set == SET_WORLD ? runtime.size : 1);
    return info_give(info, error, info_handle);
}

static int group_of_set(struct session *session, const char *name, MPI_Group *group)
{
    enum process_set set;

    *group = MPI_GROUP_NULL;
    TRY(find_set(name, &set));

    struct group *members = set == SET_WORLD ? group_of_job(session) : group_of_self(session);
    if (!members)
        return ERROR_NO_MEMORY();
    *group = group_give(members);
    return MPI_SUCCESS;
}

#include "api/init/session.inc"
