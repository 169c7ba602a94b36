/* The callbacks of generalised requests and of data representations, whose Fortran forms take everything by address
 * and return their code in an argument. */
#include "fortran/adapters.h"

#include <stdatomic.h>
#include <stdlib.h>

struct generalized {
    void (*query)(MPI_Aint *extra_state, abi_status *status, MPI_Fint *ierror);
    void (*release)(MPI_Aint *extra_state, MPI_Fint *ierror);
    void (*cancel)(MPI_Aint *extra_state, MPI_Fint *complete, MPI_Fint *ierror);
    MPI_Aint extra_state;
    MPI_Aint *variable; /* that it came from */
};

/* The standard makes the state a value, so its variable may be gone by now. But other libraries pass the variable
 * itself, and programs whose callbacks change the state expect to see that there. */
static void keep_state(struct generalized *request, MPI_Aint before, MPI_Aint state)
{
    if (state != before)
        *request->variable = request->extra_state = state;
}

static int call_query(void *argument, abi_status *status)
{
    struct generalized *request = argument;
    MPI_Aint before = request->extra_state, state = before;
    MPI_Fint code = MPI_SUCCESS;

    request->query(&state, status, &code);
    keep_state(request, before, state);
    return code;
}

static int call_release(void *argument)
{
    struct generalized *request = argument;
    MPI_Aint before = request->extra_state, state = before;
    MPI_Fint code = MPI_SUCCESS;

    request->release(&state, &code);
    keep_state(request, before, state);
    free(request);
    return code;
}

static int call_cancel(void *argument, int complete)
{
    struct generalized *request = argument;
    MPI_Aint before = request->extra_state, state = before;
    MPI_Fint code = MPI_SUCCESS;

    request->cancel(&state, &complete, &code);
    keep_state(request, before, state);
    return code;
}

int start_generalized(struct frame *frame, procedure *query, procedure *release, procedure *cancel,
                      const MPI_Aint *extra_state, abi_request *request)
{
    struct generalized *given = malloc(sizeof *given);

    if (!given)
        return error_out(fail_for_memory(frame->function, NULL));
    *given = (struct generalized){(__typeof__(given->query))query, (__typeof__(given->release))release,
                                  (__typeof__(given->cancel))cancel, *extra_state, (MPI_Aint *)extra_state};

    int code =
        ABI(PMPI_Grequest_start)(CALLBACK(call_query), CALLBACK(call_release), CALLBACK(call_cancel), given, request);
    if (code != MPI_SUCCESS)
        free(given);
    return code;
}

/* On a little-endian machine the address of a large count also serves to pass a default one. */
typedef void conversion_procedure(void *userbuf, MPI_Fint *datatype, MPI_Count *count, void *filebuf,
                                  MPI_Offset *position, MPI_Aint *extra_state, MPI_Fint *ierror);
typedef void extent_procedure(MPI_Fint *datatype, MPI_Aint *extent, MPI_Aint *extra_state, MPI_Fint *ierror);

struct datarep {
    conversion_procedure *read, *write;
    extent_procedure *extent;
    MPI_Aint extra_state;
    struct datarep *next;
};

/* A representation is never removed. The list keeps leak checkers from reporting it. */
static _Atomic(struct datarep *) datareps;

/* MPI_CONVERSION_FN_NULL is known by its address, and never called. */
static void convert_nothing(void)
{
}

EXPORT_CALLBACK(convert_nothing, mpi_conversion_fn_null);
EXPORT_CALLBACK(convert_nothing, mpi_conversion_fn_null_c);

static int convert(conversion_procedure *conversion, void *userbuf, abi_datatype datatype, MPI_Count count,
                   void *filebuf, MPI_Offset position, struct datarep *datarep)
{
    MPI_Fint handle = datatype_to_fortran(datatype), code = MPI_SUCCESS;

    conversion(userbuf, &handle, &count, filebuf, &position, &datarep->extra_state, &code);
    return code;
}

#define CONVERSION(name, member, count_type)                                                                           \
    static int name(void *userbuf, abi_datatype datatype, count_type count, void *filebuf, MPI_Offset position,        \
                    void *state)                                                                                       \
    {                                                                                                                  \
        return convert(((struct datarep *)state)->member, userbuf, datatype, count, filebuf, position, state);         \
    }

CONVERSION(call_read, read, int)
CONVERSION(call_write, write, int)
CONVERSION(call_large_read, read, MPI_Count)
CONVERSION(call_large_write, write, MPI_Count)

static int call_extent(abi_datatype datatype, MPI_Aint *extent, void *state)
{
    struct datarep *datarep = state;
    MPI_Fint handle = datatype_to_fortran(datatype), code = MPI_SUCCESS;

    datarep->extent(&handle, extent, &datarep->extra_state, &code);
    return code;
}

static conversion_procedure *conversion_of(procedure *given)
{
    return given == mpi_conversion_fn_null_ || given == mpi_conversion_fn_null_c_ ? NULL
                                                                                  : (conversion_procedure *)given;
}

int add_datarep(bool is_large, struct frame *frame, const char *name, procedure *read, procedure *write,
                procedure *extent, const MPI_Aint *extra_state)
{
    struct datarep *state = malloc(sizeof *state);

    if (!state)
        return error_out(fail_for_memory(frame->function, MPI_FILE_NULL));
    *state =
        (struct datarep){conversion_of(read), conversion_of(write), (extent_procedure *)extent, *extra_state, NULL};
    state->next = atomic_exchange(&datareps, state);
    if (is_large)
        return ABI(PMPI_Register_datarep_c)(name, state->read ? CALLBACK(call_large_read) : NULL,
                                            state->write ? CALLBACK(call_large_write) : NULL, CALLBACK(call_extent),
                                            state);
    return ABI(PMPI_Register_datarep)(name, state->read ? CALLBACK(call_read) : NULL,
                                      state->write ? CALLBACK(call_write) : NULL, CALLBACK(call_extent), state);
}
