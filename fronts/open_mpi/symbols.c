/* The variables of Open MPI's C library. A program may have its own copy of one, which must not be smaller. */
#include "fronts/front.h"

#define OBJECT(name) EXPORTED void *(name)[2];
FOR_OBJECTS(OBJECT)

/* For its library of C++ bindings, which writes to the first as it starts. */
EXPORTED void *ompi_mpi_errors_throw_exceptions[128];
OBJECT(ompi_errcode_intern_lastused)
OBJECT(ompi_errcodes_intern)
OBJECT(ompi_registered_datareps)

struct objects minimpi_objects;
_Atomic(struct fortran_callback *) minimpi_fortran_callbacks;

static void add_object(void *object, uintptr_t handle)
{
    minimpi_objects.by_handle[handle] = object;
    *place_of_object(object) = (struct hashed_object){object, (void *)handle};
}

__attribute__((constructor)) static void add_objects(void)
{
#define ADD(name, handle) add_object(name, handle);
    FOR_KNOWN_OBJECTS(ADD)
}

/* Fortran's common blocks. */
EXPORTED MPI_Fint mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_errcodes_ignore_, mpi_fortran_unweighted_,
    mpi_fortran_weights_empty_, mpi_fortran_status_ignore_, mpi_fortran_statuses_ignore_;
EXPORTED char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;

EXPORTED void *abi_f_status_ignore __asm__("MPI_F_STATUS_IGNORE") = &mpi_fortran_status_ignore_;
EXPORTED void *abi_f_statuses_ignore __asm__("MPI_F_STATUSES_IGNORE") = &mpi_fortran_statuses_ignore_;
EXPORTED void *abi_f08_status_ignore __asm__("MPI_F08_STATUS_IGNORE") = &mpi_fortran_status_ignore_;
EXPORTED void *abi_f08_statuses_ignore __asm__("MPI_F08_STATUSES_IGNORE") = &mpi_fortran_statuses_ignore_;
