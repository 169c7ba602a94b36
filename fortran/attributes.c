/* Attributes are integers in Fortran: address-sized, or default ones in the calls of MPI-1. */
#include "fortran/adapters.h"

#include <stdlib.h>

/* The values and the state point to integers of either size. */
typedef void copy_procedure(MPI_Fint *handle, MPI_Fint *keyval, void *extra_state, void *in, void *out, MPI_Fint *flag,
                            MPI_Fint *ierror);
typedef void delete_procedure(MPI_Fint *handle, MPI_Fint *keyval, void *value, void *extra_state, MPI_Fint *ierror);

/* The predefined procedures, which programs may also call. */

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static void copy_nothing(MPI_Fint *handle, MPI_Fint *keyval, void *extra_state, void *in, void *out, MPI_Fint *flag,
                         MPI_Fint *ierror)
{
    *flag = false;
    *ierror = MPI_SUCCESS;
}

static void duplicate(MPI_Fint *handle, MPI_Fint *keyval, void *extra_state, void *in, void *out, MPI_Fint *flag,
                      MPI_Fint *ierror)
{
    *(MPI_Aint *)out = *(MPI_Aint *)in;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

static void duplicate_old(MPI_Fint *handle, MPI_Fint *keyval, void *extra_state, void *in, void *out, MPI_Fint *flag,
                          MPI_Fint *ierror)
{
    *(MPI_Fint *)out = *(MPI_Fint *)in;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

static void delete_nothing(MPI_Fint *handle, MPI_Fint *keyval, void *value, void *extra_state, MPI_Fint *ierror)
{
    *ierror = MPI_SUCCESS;
}

// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

EXPORT_CALLBACK(copy_nothing, mpi_null_copy_fn);
EXPORT_CALLBACK(copy_nothing, mpi_comm_null_copy_fn);
EXPORT_CALLBACK(copy_nothing, mpi_type_null_copy_fn);
EXPORT_CALLBACK(copy_nothing, mpi_win_null_copy_fn);
EXPORT_CALLBACK(duplicate_old, mpi_dup_fn);
EXPORT_CALLBACK(duplicate, mpi_comm_dup_fn);
EXPORT_CALLBACK(duplicate, mpi_type_dup_fn);
EXPORT_CALLBACK(duplicate, mpi_win_dup_fn);
EXPORT_CALLBACK(delete_nothing, mpi_null_delete_fn);
EXPORT_CALLBACK(delete_nothing, mpi_comm_null_delete_fn);
EXPORT_CALLBACK(delete_nothing, mpi_type_null_delete_fn);
EXPORT_CALLBACK(delete_nothing, mpi_win_null_delete_fn);

/* The extra state of a key, as the library has it. On a little-endian machine the address of an MPI_Aint also serves to
 * pass its low half. */
struct key {
    copy_procedure *copy;
    delete_procedure *delete;
    MPI_Aint extra_state;
    bool is_old;
};

static int call_copy(void *handle, int keyval, void *state, void *value, void *copied, int *flag)
{
    struct key *key = state;
    MPI_Fint owner = int_of_handle(handle), is_copied = false, code = MPI_SUCCESS;
    MPI_Aint in = (MPI_Aint)value, out = 0;

    key->copy(&owner, &keyval, &key->extra_state, &in, &out, &is_copied, &code);
    *(void **)copied = (void *)(key->is_old ? (MPI_Fint)out : out);
    *flag = is_copied;
    return error_in(code);
}

static int call_delete(void *handle, int keyval, void *value, void *state)
{
    struct key *key = state;
    MPI_Fint owner = int_of_handle(handle), code = MPI_SUCCESS;

    key->delete (&owner, &keyval, &(MPI_Aint){(MPI_Aint)value}, &key->extra_state, &code);
    return error_in(code);
}

int create_keyval(struct frame *frame, enum object_kind kind, procedure *copy, procedure *delete, int *keyval,
                  MPI_Aint extra_state, bool is_old)
{
    struct key wanted = {(copy_procedure *)copy, (delete_procedure *)delete, extra_state, is_old};
    /* The library's own duplication also keeps an attribute that C has set a pointer. */
    bool duplicates = wanted.copy == mpi_dup_fn_ || wanted.copy == mpi_comm_dup_fn_ || wanted.copy == mpi_type_dup_fn_;
    struct key *key = malloc(sizeof *key);

    if (!key)
        return error_out(fail_for_memory(frame->function, NULL));
    *key = wanted;

    int code =
        minimpi_create_keyval(frame->function, kind, duplicates ? (procedure *)MPI_COMM_DUP_FN : (procedure *)call_copy,
                              (procedure *)call_delete, keyval, key, KEY_OF_FORTRAN);
    if (code != MPI_SUCCESS)
        free(key);
    return error_out(code);
}

int set_attribute(struct frame *frame, enum object_kind kind, void *handle, int keyval, MPI_Aint value)
{
    return error_out(minimpi_set_attribute(frame->function, kind, handle, keyval, value));
}

/* C gets a pointer to each predefined attribute, except for the base of a window. */
static int get_predefined(enum object_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag)
{
    void *pointer;

    TRY(kind == OBJECT_COMM ? NATIVE(MPI_Comm_get_attr)(handle, keyval, &pointer, flag)
                            : NATIVE(MPI_Win_get_attr)(handle, keyval, &pointer, flag));
    if (keyval == MPI_WIN_BASE)
        *value = (MPI_Aint)pointer;
    else if (*flag)
        *value = keyval == MPI_WIN_SIZE ? *(MPI_Aint *)pointer : predefined_attribute_out(keyval, *(int *)pointer);
    return MPI_SUCCESS;
}

int get_attribute(struct frame *frame, enum object_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag)
{
    if ((kind == OBJECT_COMM && keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE) ||
        (kind == OBJECT_WINDOW && keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL))
        return error_out(get_predefined(kind, handle, keyval, value, flag));
    return error_out(minimpi_get_attribute(frame->function, kind, handle, keyval, value, flag));
}

int get_old_attribute(struct frame *frame, MPI_Comm comm, int keyval, MPI_Fint *value, int *flag)
{
    MPI_Aint whole = 0;

    TRY(get_attribute(frame, OBJECT_COMM, comm, keyval, &whole, flag));
    if (*flag)
        *value = (MPI_Fint)whole;
    return MPI_SUCCESS;
}
