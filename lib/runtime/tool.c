/* The tool interface. It offers no variables, categories, events or sources, so every index, name and handle of one is
 * invalid. As the standard asks, its functions return their errors and call no handler. */
#include "lib/runtime/call.h"
#include "lib/runtime/environment.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int users;                /* calls of MPI_T_init_thread that MPI_T_finalize has not matched */
static struct id_table sessions; /* the performance sessions, which have no contents */

static int leave(int result)
{
    lock_release();
    return result;
}

#define TOOL_CALL(body) (lock_acquire(), leave(users > 0 ? (body) : MPI_T_ERR_NOT_INITIALIZED))

/* Defines a function whose whole body is `result`. */
#define TOOL(result, name, ...)                                                                                        \
    API(name, __VA_ARGS__)                                                                                             \
    {                                                                                                                  \
        return TOOL_CALL(result);                                                                                      \
    }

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

API(MPI_T_init_thread, int required, int *provided)
{
    if (!provided || !thread_level_name(required))
        return MPI_T_ERR_INVALID;
    *provided = required;
    lock_acquire();
    users++;
    return leave(MPI_SUCCESS);
}

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the standard fixes these signatures */
TOOL(give_zero(update_number), MPI_T_category_changed, int *update_number)
TOOL(give_zero(num_cat), MPI_T_category_get_num, int *num_cat)
TOOL(give_zero(num_cvar), MPI_T_cvar_get_num, int *num_cvar)
TOOL(give_zero(num_events), MPI_T_event_get_num, int *num_events)
TOOL(stop(), MPI_T_finalize, void)
TOOL(give_zero(num_pvar), MPI_T_pvar_get_num, int *num_pvar)
TOOL(give_zero(num_sources), MPI_T_source_get_num, int *num_sources)

TOOL(in_session(session, MPI_T_ERR_INVALID_INDEX), MPI_T_pvar_handle_alloc, MPI_T_pvar_session session, int pvar_index,
     void *obj_handle, MPI_T_pvar_handle *handle, int *count)
TOOL(in_session(session, MPI_T_ERR_INVALID_HANDLE), MPI_T_pvar_handle_free, MPI_T_pvar_session session,
     MPI_T_pvar_handle *handle)
TOOL(in_session(session, MPI_T_ERR_INVALID_HANDLE), MPI_T_pvar_read, MPI_T_pvar_session session,
     MPI_T_pvar_handle handle, void *buf)
TOOL(in_session(session, MPI_T_ERR_INVALID_HANDLE), MPI_T_pvar_readreset, MPI_T_pvar_session session,
     MPI_T_pvar_handle handle, void *buf)
TOOL(control(session, handle), MPI_T_pvar_reset, MPI_T_pvar_session session, MPI_T_pvar_handle handle)
TOOL(create_session(session), MPI_T_pvar_session_create, MPI_T_pvar_session *session)
TOOL(free_session(session), MPI_T_pvar_session_free, MPI_T_pvar_session *session)
TOOL(control(session, handle), MPI_T_pvar_start, MPI_T_pvar_session session, MPI_T_pvar_handle handle)
TOOL(control(session, handle), MPI_T_pvar_stop, MPI_T_pvar_session session, MPI_T_pvar_handle handle)
TOOL(in_session(session, MPI_T_ERR_INVALID_HANDLE), MPI_T_pvar_write, MPI_T_pvar_session session,
     MPI_T_pvar_handle handle, const void *buf)

TOOL(MPI_T_ERR_INVALID_NAME, MPI_T_category_get_index, const char *name, int *cat_index)
TOOL(MPI_T_ERR_INVALID_NAME, MPI_T_cvar_get_index, const char *name, int *cvar_index)
TOOL(MPI_T_ERR_INVALID_NAME, MPI_T_event_get_index, const char *name, int *event_index)
TOOL(MPI_T_ERR_INVALID_NAME, MPI_T_pvar_get_index, const char *name, int var_class, int *pvar_index)

TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_categories, int cat_index, int len, int indices[])
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_cvars, int cat_index, int len, int indices[])
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_events, int cat_index, int len, int indices[])
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_info, int cat_index, char *name, int *name_len, char *desc,
     int *desc_len, int *num_cvars, int *num_pvars, int *num_categories)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_num_events, int cat_index, int *num_events)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_pvars, int cat_index, int len, int indices[])
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_cvar_get_info, int cvar_index, char *name, int *name_len, int *verbosity,
     MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *scope)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_cvar_handle_alloc, int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle,
     int *count)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_event_get_info, int event_index, char *name, int *name_len, int *verbosity,
     MPI_Datatype array_of_datatypes[], MPI_Aint array_of_displacements[], int *num_elements, MPI_T_enum *enumtype,
     MPI_Info *info, char *desc, int *desc_len, int *bind)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_event_handle_alloc, int event_index, void *obj_handle, MPI_Info info,
     MPI_T_event_registration *event_registration)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_pvar_get_info, int pvar_index, char *name, int *name_len, int *verbosity,
     int *var_class, MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *readonly,
     int *continuous, int *atomic)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_source_get_info, int source_index, char *name, int *name_len, char *desc,
     int *desc_len, MPI_T_source_order *ordering, MPI_Count *ticks_per_second, MPI_Count *max_ticks, MPI_Info *info)
TOOL(MPI_T_ERR_INVALID_INDEX, MPI_T_source_get_timestamp, int source_index, MPI_Count *timestamp)

TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_handle_free, MPI_T_cvar_handle *handle)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_read, MPI_T_cvar_handle handle, void *buf)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_write, MPI_T_cvar_handle handle, const void *buf)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_enum_get_info, MPI_T_enum enumtype, int *num, char *name, int *name_len)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_enum_get_item, MPI_T_enum enumtype, int indx, int *value, char *name,
     int *name_len)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_callback_get_info, MPI_T_event_registration event_registration,
     MPI_T_cb_safety cb_safety, MPI_Info *info_used)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_callback_set_info, MPI_T_event_registration event_registration,
     MPI_T_cb_safety cb_safety, MPI_Info info)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_copy, MPI_T_event_instance event_instance, void *buffer)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_get_source, MPI_T_event_instance event_instance, int *source_index)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_get_timestamp, MPI_T_event_instance event_instance,
     MPI_Count *event_timestamp)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_free, MPI_T_event_registration event_registration, void *user_data,
     MPI_T_event_free_cb_function free_cb_function)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_get_info, MPI_T_event_registration event_registration,
     MPI_Info *info_used)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_set_info, MPI_T_event_registration event_registration, MPI_Info info)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_read, MPI_T_event_instance event_instance, int element_index, void *buffer)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_register_callback, MPI_T_event_registration event_registration,
     MPI_T_cb_safety cb_safety, MPI_Info info, void *user_data, MPI_T_event_cb_function event_cb_function)
TOOL(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_set_dropped_handler, MPI_T_event_registration event_registration,
     MPI_T_event_dropped_cb_function dropped_cb_function)
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
