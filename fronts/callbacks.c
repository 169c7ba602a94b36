/* The library calls these, and they call the program's functions as its ABI has them. */
#include "fronts/adapters.h"
#include "fronts/arguments.h"

#include <stdatomic.h>
#include <stdlib.h>

void call_operation(procedure *function, void *in, void *inout, void *length, MPI_Datatype datatype)
{
    abi_datatype handle = datatype_out(datatype);
    MPI_Fint integer = int_of_handle(datatype);

    ((void (*)(void *, void *, void *, void *))function)(in, inout, length,
                                                         takes_integers(function) ? (void *)&integer : &handle);
}

void call_errhandler(procedure *function, enum object_kind kind, void *handle, int *code)
{
    union {
        abi_comm comm; /* or a window or a session, which are converted alike */
        abi_file file;
        MPI_Fint integer;
    } owner;
    int given = error_out(*code), left = given;

    if (takes_integers(function))
        owner.integer = int_of_handle(handle);
    else if (kind == OBJECT_FILE)
        owner.file = file_out(handle);
    else
        owner.comm = comm_out(handle);
    /* A handler may throw, or jump out of the call. */
    const void *caller = minimpi_caller;
    minimpi_caller = NULL;
    /* Open MPI adds the name of the call, and handlers print that. */
    ((void (*)(void *, int *, ...))function)(&owner, &left, "an MPI call", NULL);
    minimpi_caller = caller;
    if (left != given)
        *code = error_in(left);
}

/* The handles of communicators, datatypes and windows are converted alike. */
struct key {
    int (*copy)(abi_comm handle, int keyval, void *extra_state, void *value, void *copied, int *flag);
    int (*delete)(abi_comm handle, int keyval, void *value, void *extra_state);
    void *extra_state;
};

static int call_copy(void *handle, int keyval, void *state, void *value, void *copied, int *flag)
{
    const struct key *key = state;

    return error_in(key->copy(comm_out(handle), keyval, key->extra_state, value, copied, flag));
}

static int call_delete(void *handle, int keyval, void *value, void *state)
{
    const struct key *key = state;

    return error_in(key->delete (comm_out(handle), keyval, value, key->extra_state));
}

int make_keyval(const char *function, enum object_kind kind, procedure *copy, procedure *delete, int *keyval,
                void *extra_state)
{
    struct key *key = malloc(sizeof *key);

    if (!key)
        return fail_for_memory(function, NULL);
    *key = (struct key){(__typeof__(key->copy))copy, (__typeof__(key->delete))delete, extra_state};

    int code = minimpi_create_keyval(function, kind, copy ? (procedure *)call_copy : NULL,
                                     delete ? (procedure *)call_delete : NULL, keyval, key, KEY_OF_FRONT);
    if (code != MPI_SUCCESS)
        free(key);
    return code;
}

/* The predefined functions, where the ABI has them as symbols. */

static int duplicate(abi_comm handle, int keyval, void *extra_state, void *value, void **copied, int *flag)
{
    (void)handle, (void)keyval, (void)extra_state;
    *copied = value;
    *flag = true;
    return MPI_SUCCESS;
}

__attribute__((unused)) static int copy_nothing(abi_comm handle, int keyval, void *extra_state, void *value,
                                                void **copied, int *flag)
{
    (void)handle, (void)keyval, (void)extra_state, (void)value, (void)copied;
    *flag = false;
    return MPI_SUCCESS;
}

__attribute__((unused)) static int delete_nothing(void)
{
    return MPI_SUCCESS;
}

EXPORT_PREDEFINED_CALLBACKS(duplicate, copy_nothing, delete_nothing);

struct generalized {
    int (*query)(void *extra_state, abi_status *status);
    int (*release)(void *extra_state);
    int (*cancel)(void *extra_state, int complete);
    void *extra_state;
};

static int call_query(void *state, MPI_Status *own)
{
    const struct generalized *request = state;
    abi_status status = {0};

    status_store(&status, own);

    int given = status.MPI_ERROR, code = request->query(request->extra_state, &status);
    status_set(own, rank_in(status.MPI_SOURCE), tag_in(status.MPI_TAG), abi_status_bytes(&status));
    status_set_cancelled(own, abi_status_is_cancelled(&status));
    if (status.MPI_ERROR != given)
        own->MPI_ERROR = error_in(status.MPI_ERROR);
    return error_in(code);
}

static int call_release(void *state)
{
    struct generalized *request = state;
    int code = request->release ? request->release(request->extra_state) : MPI_SUCCESS;

    free(request);
    return error_in(code);
}

static int call_cancel(void *state, int complete)
{
    const struct generalized *request = state;

    return error_in(request->cancel(request->extra_state, complete));
}

int make_generalized(const char *function, procedure *query, procedure *release, procedure *cancel, void *extra_state,
                     MPI_Request *request)
{
    struct generalized *given = malloc(sizeof *given);

    if (!given)
        return fail_for_memory(function, NULL);
    *given = (struct generalized){(__typeof__(given->query))query, (__typeof__(given->release))release,
                                  (__typeof__(given->cancel))cancel, extra_state};

    int code = NATIVE(MPI_Grequest_start)(query ? call_query : NULL, call_release, cancel ? call_cancel : NULL, given,
                                          request);
    if (code != MPI_SUCCESS)
        free(given);
    return code;
}

struct datarep {
    procedure *read, *write, *extent;
    void *extra_state;
    struct datarep *next;
};

/* A representation is never removed. The list keeps leak checkers from reporting it. */
static _Atomic(struct datarep *) datareps;

#define CONVERSION(name, member, count_type)                                                                           \
    static int name(void *userbuf, MPI_Datatype datatype, count_type count, void *filebuf, MPI_Offset position,        \
                    void *state)                                                                                       \
    {                                                                                                                  \
        const struct datarep *datarep = state;                                                                         \
                                                                                                                       \
        return error_in(((int (*)(void *, abi_datatype, count_type, void *, MPI_Offset, void *))datarep->member)(      \
            userbuf, datatype_out(datatype), count, filebuf, position, datarep->extra_state));                         \
    }

CONVERSION(call_read, read, int)
CONVERSION(call_write, write, int)
CONVERSION(call_large_read, read, MPI_Count)
CONVERSION(call_large_write, write, MPI_Count)

static int call_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
    const struct datarep *datarep = state;

    return error_in(((int (*)(abi_datatype, MPI_Aint *, void *))datarep->extent)(datatype_out(datatype), extent,
                                                                                 datarep->extra_state));
}

int wrap_datarep(bool is_large, const char *function, const char *name, procedure *read, procedure *write,
                 procedure *extent, void *extra_state)
{
    struct datarep *state = malloc(sizeof *state);

    if (!state)
        return fail_for_memory(function, MPI_FILE_NULL);
    *state = (struct datarep){read, write, extent, extra_state, NULL};
    state->next = atomic_exchange(&datareps, state);
    if (is_large)
        return NATIVE(MPI_Register_datarep_c)(name, read ? call_large_read : NULL, write ? call_large_write : NULL,
                                              extent ? call_extent : NULL, state);
    return NATIVE(MPI_Register_datarep)(name, read ? call_read : NULL, write ? call_write : NULL,
                                        extent ? call_extent : NULL, state);
}
