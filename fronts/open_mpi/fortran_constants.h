/* Fortran's handles and special constants in Open MPI's ABI. */
#ifndef FRONTS_OPEN_MPI_FORTRAN_CONSTANTS_H
#define FRONTS_OPEN_MPI_FORTRAN_CONSTANTS_H

#define FORTRAN_CONVERSIONS(kind, type)                                                                                \
    static inline abi_##kind kind##_to_c(MPI_Fint handle)                                                              \
    {                                                                                                                  \
        return handle_out(kind##_of_int(handle));                                                                      \
    }                                                                                                                  \
    static inline MPI_Fint kind##_to_fortran(abi_##kind handle)                                                        \
    {                                                                                                                  \
        return int_of_handle(handle_in(handle));                                                                       \
    }

FOR_HANDLE_TYPES(FORTRAN_CONVERSIONS)

procedure *callback_to_c(struct frame *frame, procedure *function);

#define keyval_from_fortran keyval_in

extern EXPORTED MPI_Fint mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_errcodes_ignore_,
    mpi_fortran_unweighted_, mpi_fortran_weights_empty_, mpi_fortran_status_ignore_, mpi_fortran_statuses_ignore_;
extern EXPORTED char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;

static inline void *buffer_to_c(const void *address)
{
    return address == &mpi_fortran_in_place_ ? MPI_IN_PLACE : address == &mpi_fortran_bottom_ ? NULL : (void *)address;
}

#define buffer_to_fortran(address) (address)

static inline void *status_to_c(const void *address)
{
    return address == &mpi_fortran_status_ignore_ || address == &mpi_fortran_statuses_ignore_ ? NULL : (void *)address;
}

static inline void *weight_to_c(const void *address)
{
    if (address == &mpi_fortran_unweighted_)
        return ABI_UNWEIGHTED;
    return address == &mpi_fortran_weights_empty_ ? ABI_WEIGHTS_EMPTY : (void *)address;
}

static inline void *error_to_c(void *address)
{
    return address == &mpi_fortran_errcodes_ignore_ ? MPI_ERRCODES_IGNORE : address;
}

static inline bool is_no_argv(const char *address)
{
    return address == &mpi_fortran_argv_null_ || address == &mpi_fortran_argvs_null_;
}

#endif
