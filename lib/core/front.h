/* What differs inside the library when a front gives it another ABI (see fronts/). A process has one ABI, so the front
 * sets these once, as it is loaded. */
#ifndef LIB_CORE_FRONT_H
#define LIB_CORE_FRONT_H

#include "lib/core/object.h"

#include <mpi.h>

/* Any procedure of the user's. Each is converted to its own type before it is called. */
typedef void procedure(void);

struct front {
    int bsend_overhead, default_darg, max_port_name;
    /* The rest is NULL without a front. This one runs under the lock. */
    int (*convert_error)(int code);
    /* These call what the user gave to MPI_Op_create or its large form, and to MPI_Comm_create_errhandler or its like.
     */
    void (*call_operation)(procedure *function, void *in, void *inout, void *length, MPI_Datatype datatype);
    void (*call_errhandler)(procedure *function, enum object_kind kind, void *handle, int *code);
};

extern EXPORTED struct front minimpi_front;

#endif
