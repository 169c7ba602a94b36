/* The callbacks of generalised requests and of data representations, whose Fortran forms take everything by address
 * and return their code in an argument. */
#include "fortran/adapters.h"

#include <stdatomic.h>
#include <stdlib.h>

static int fail_for_memory(struct frame *frame, const void *handle)
{
    frame_lacks_memory(frame);
    return frame_fail(frame, handle);
}

struct generalized {
    void (*query)(MPI_Aint *extra_state, MPI_Status *status, MPI_Fint *ierror);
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

static int call_query(void *argument, MPI_Status *status)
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
                      const MPI_Aint *extra_state, MPI_Request *request)
{
    struct generalized *given = malloc(sizeof *given);

    if (!given)
        return fail_for_memory(frame, NULL);
    *given = (struct generalized){(__typeof__(given->query))query, (__typeof__(given->release))release,
                                  (__typeof__(given->cancel))cancel, *extra_state, (MPI_Aint *)extra_state};

    int code = PMPI_Grequest_start(call_query, call_release, call_cancel, given, request);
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

EXPORT(convert_nothing, mpi_conversion_fn_null_);
EXPORT(convert_nothing, mpi_conversion_fn_null_c_);

static int convert(conversion_procedure *conversion, void *userbuf, MPI_Datatype datatype, MPI_Count count,
                   void *filebuf, MPI_Offset position, struct datarep *datarep)
{
    MPI_Fint handle = handle_to_fortran(datatype), code = MPI_SUCCESS;

    conversion(userbuf, &handle, &count, filebuf, &position, &datarep->extra_state, &code);
    return code;
}

#define CONVERSION(name, member, count_type)                                                                           \
    static int name(void *userbuf, MPI_Datatype datatype, count_type count, void *filebuf, MPI_Offset position,        \
                    void *state)                                                                                       \
    {                                                                                                                  \
        return convert(((struct datarep *)state)->member, userbuf, datatype, count, filebuf, position, state);         \
    }

CONVERSION(call_read, read, int)
CONVERSION(call_write, write, int)
CONVERSION(call_large_read, read, MPI_Count)
CONVERSION(call_large_write, write, MPI_Count)

static int call_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
    struct datarep *datarep = state;
    MPI_Fint handle = handle_to_fortran(datatype), code = MPI_SUCCESS;

    datarep->extent(&handle, extent, &datarep->extra_state, &code);
    return code;
}

static conversion_procedure *conversion_of(procedure *given)
{
    return given == mpi_conversion_fn_null_ || given == mpi_conversion_fn_null_c_ ? NULL
                                                                                  : (conversion_procedure *)given;
}

/* Returns NULL without memory. */
static struct datarep *new_datarep(procedure *read, procedure *write, procedure *extent, MPI_Aint extra_state)
{
    struct datarep *datarep = malloc(sizeof *datarep);

    if (datarep) {
        *datarep =
            (struct datarep){conversion_of(read), conversion_of(write), (extent_procedure *)extent, extra_state, NULL};
        datarep->next = atomic_exchange(&datareps, datarep);
    }
    return datarep;
}

int register_datarep(struct frame *frame, const char *datarep, procedure *read, procedure *write, procedure *extent,
                     const MPI_Aint *extra_state)
{
    struct datarep *state = new_datarep(read, write, extent, *extra_state);

    if (!state)
        return fail_for_memory(frame, MPI_FILE_NULL);
    return PMPI_Register_datarep(datarep, state->read ? call_read : MPI_CONVERSION_FN_NULL,
                                 state->write ? call_write : MPI_CONVERSION_FN_NULL, call_extent, state);
}

int register_datarep_c(struct frame *frame, const char *datarep, procedure *read, procedure *write, procedure *extent,
                       const MPI_Aint *extra_state)
{
    struct datarep *state = new_datarep(read, write, extent, *extra_state);

    if (!state)
        return fail_for_memory(frame, MPI_FILE_NULL);
    return PMPI_Register_datarep_c(datarep, state->read ? call_large_read : MPI_CONVERSION_FN_NULL_C,
                                   state->write ? call_large_write : MPI_CONVERSION_FN_NULL_C, call_extent, state);
}
