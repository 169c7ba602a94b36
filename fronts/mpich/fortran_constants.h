/* Fortran's handles and special constants in MPICH's ABI. */
#ifndef FRONTS_MPICH_FORTRAN_CONSTANTS_H
#define FRONTS_MPICH_FORTRAN_CONSTANTS_H

#define FORTRAN_CONVERSIONS(kind, type)                                                                                \
    static inline abi_##kind kind##_to_c(MPI_Fint handle)                                                              \
    {                                                                                                                  \
        return (abi_##kind)(intptr_t)handle;                                                                           \
    }                                                                                                                  \
    static inline MPI_Fint kind##_to_fortran(abi_##kind handle)                                                        \
    {                                                                                                                  \
        return (MPI_Fint)(intptr_t)handle;                                                                             \
    }

FOR_HANDLE_TYPES(FORTRAN_CONVERSIONS)

#define callback_to_c(frame, function) (function)

/* A predefined key is one more than in C, where they are odd. */
static inline int keyval_from_fortran(int keyval)
{
    return keyval_in(keyval > ABI_MPI_TAG_UB && keyval % 2 == 0 ? keyval - 1 : keyval);
}

/* The common blocks of mpif.h and mpi. */
extern EXPORTED struct mpipriv1 {
    MPI_Fint bottom, in_place;
    abi_status status_ignore;
} mpipriv1_;
extern EXPORTED struct mpipriv2 {
    abi_status statuses_ignore;
    MPI_Fint errcodes_ignore;
} mpipriv2_;
extern EXPORTED struct mpiprivc {
    char argvs_null, argv_null;
} mpiprivc_;
extern EXPORTED MPI_Fint unweighted __asm__("mpifcmb5_"),
    weights_empty __asm__("mpifcmb9_"), automatic __asm__("mpifcmba_");

/* The variables of mpi_f08. */
#define LINK_CONSTANT(name) f08_##name __asm__("__mpi_f08_link_constants_MOD_mpi_" #name)
extern EXPORTED abi_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
extern EXPORTED MPI_Fint MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE, LINK_CONSTANT(buffer_automatic),
    LINK_CONSTANT(errcodes_ignore), LINK_CONSTANT(unweighted), LINK_CONSTANT(weights_empty);
extern EXPORTED char LINK_CONSTANT(argv_null), LINK_CONSTANT(argvs_null);

static inline void *buffer_to_c(const void *address)
{
    if (address == &mpipriv1_.in_place || address == &MPIR_F08_MPI_IN_PLACE)
        return ABI_IN_PLACE;
    if (address == &automatic || address == &f08_buffer_automatic)
        return ABI_BUFFER_AUTOMATIC;
    return address == &mpipriv1_.bottom || address == &MPIR_F08_MPI_BOTTOM ? MPI_BOTTOM : (void *)address;
}

static inline void *buffer_to_fortran(void *address)
{
    return address == ABI_BUFFER_AUTOMATIC ? &f08_buffer_automatic : address;
}

static inline void *status_to_c(const void *address)
{
    bool is_ignored = address == &mpipriv1_.status_ignore || address == &mpipriv2_.statuses_ignore ||
                      address == &MPIR_F08_MPI_STATUS_IGNORE_OBJ || address == &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;

    return is_ignored ? ABI_STATUS_IGNORE : (void *)address;
}

static inline void *weight_to_c(const void *address)
{
    if (address == &unweighted || address == &f08_unweighted)
        return MPI_UNWEIGHTED;
    return address == &weights_empty || address == &f08_weights_empty ? MPI_WEIGHTS_EMPTY : (void *)address;
}

static inline void *error_to_c(void *address)
{
    return address == &mpipriv2_.errcodes_ignore || address == &f08_errcodes_ignore ? MPI_ERRCODES_IGNORE : address;
}

static inline bool is_no_argv(const char *address)
{
    return address == &mpiprivc_.argv_null || address == &mpiprivc_.argvs_null || address == &f08_argv_null ||
           address == &f08_argvs_null;
}

#endif
