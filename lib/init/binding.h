/* What the binding of another language or ABI needs from the library besides the C API. A binding is a shared library
 * of its own from the same build, so these names are exported; but they are no interface for programs. */
#ifndef LIB_INIT_BINDING_H
#define LIB_INIT_BINDING_H

#include "lib/core/attribute.h"
#include "lib/core/front.h"

#include <mpi.h>
#include <sys/uio.h>

/* The integers of the common block `minimpi_constants_`. api/fortran_modules.py declares the same. */
enum special_constant {
    SPECIAL_STATUS_IGNORE,
    SPECIAL_STATUSES_IGNORE = MPI_F_STATUS_SIZE,
    SPECIAL_BOTTOM = 2 * MPI_F_STATUS_SIZE,
    SPECIAL_IN_PLACE,
    SPECIAL_BUFFER_AUTOMATIC,
    SPECIAL_ERRCODES_IGNORE,
    SPECIAL_UNWEIGHTED,
    SPECIAL_WEIGHTS_EMPTY,
    SPECIAL_ARGV_NULL,
    SPECIAL_ARGVS_NULL,
    SPECIAL_CONSTANTS
};

/* These fail as a call of `function` would, which is a PMPI_ name. */

EXPORTED int minimpi_fail(const char *function, const void *handle, int error_class, const char *text);

/* See attribute.h. */
EXPORTED int minimpi_create_keyval(const char *function, enum object_kind kind, void (*copy)(void),
                                   void (*delete)(void), int *keyval, void *extra_state, enum key_maker maker);
EXPORTED int minimpi_set_attribute(const char *function, enum object_kind kind, void *handle, int keyval,
                                   MPI_Aint value);
EXPORTED int minimpi_get_attribute(const char *function, enum object_kind kind, void *handle, int keyval,
                                   MPI_Aint *value, int *flag);

/* The requests that these integers name, in one turn with the lock. It leaves those that are not NULL. */
EXPORTED void minimpi_requests_from_ints(const int values[], MPI_Request handles[], size_t count);

/* These tell how to convert the arguments of a call, and leave it to that call to reject a bad handle. */

/* For a bad handle the rank is MPI_UNDEFINED and the rest is zero. */
struct comm_shape {
    int rank, peers, indegree, outdegree;
};

EXPORTED struct comm_shape minimpi_comm_shape(MPI_Comm handle);

/* The size is zero for a handle that is bad or not committed. */
struct datatype_shape {
    MPI_Count size, extent, true_lower_bound, true_extent;
    MPI_Datatype element;   /* the type of all its values; MPI_DATATYPE_NULL for a mix */
    MPI_Count element_size; /* 1 for a mix */
};

EXPORTED struct datatype_shape minimpi_datatype_shape(MPI_Datatype handle);

/* Lists where the bytes of `count` items are, as offsets, from the packed `*position`, which it advances. Returns how
 * many runs it has listed, which is zero at the end. */
EXPORTED size_t minimpi_datatype_runs(MPI_Datatype handle, MPI_Count count, size_t *position, struct iovec *runs,
                                      size_t capacity);

/* An escort follows the request of a collective, in whichever language that is started, completed or freed. Its
 * functions run under the lock, and call no MPI. */
struct escort_calls {
    void (*starting)(void *argument); /* only for MPI_Start */
    void (*ended)(void *argument);    /* once each time, before the user learns of the end */
    void (*freed)(void *argument);
};

/* Returns NULL without memory. Until it is attached, it belongs to the caller, who may free() it. */
EXPORTED struct escort *minimpi_escort_new(const struct escort_calls *calls);
EXPORTED void minimpi_escort_attach(struct escort *escort, MPI_Request handle, void *argument);

#endif
