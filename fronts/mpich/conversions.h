/* In MPICH's ABI a handle is its integer, also where it has the type of a pointer. */
#ifndef FRONTS_MPICH_CONVERSIONS_H
#define FRONTS_MPICH_CONVERSIONS_H

#define CONVERSIONS(kind, type)                                                                                        \
    static inline type kind##_in(abi_##kind handle)                                                                    \
    {                                                                                                                  \
        return kind##_of_int((int)(intptr_t)handle);                                                                   \
    }                                                                                                                  \
    static inline abi_##kind kind##_out(type handle)                                                                   \
    {                                                                                                                  \
        /* The first is what every wait gives back. */                                                                 \
        return (abi_##kind)(intptr_t)((void *)handle == MPI_REQUEST_NULL ? ABI_MPI_REQUEST_NULL                        \
                                                                         : int_of_handle(handle));                     \
    }

FOR_HANDLE_TYPES(CONVERSIONS)

/* `own` may be NULL. */
static inline void requests_in(MPI_Request own[], const abi_request requests[], MPI_Count count)
{
    if (!own || count <= 0)
        return;
    for (MPI_Count i = 0; i < count; i++)
        own[i] = requests[i] == ABI_MPI_REQUEST_NULL ? MPI_REQUEST_NULL : NULL;
    minimpi_requests_from_ints(requests, own, (size_t)count);
}

static inline void *buffer_in(const void *buffer)
{
    if (LIKELY((uintptr_t)buffer < (uintptr_t)ABI_BUFFER_AUTOMATIC))
        return (void *)buffer;
    return buffer == ABI_IN_PLACE ? MPI_IN_PLACE : MPI_BUFFER_AUTOMATIC;
}

static inline void *buffer_out(void *buffer)
{
    return buffer == MPI_BUFFER_AUTOMATIC ? ABI_BUFFER_AUTOMATIC : buffer;
}

/* MPI_UNWEIGHTED and MPI_WEIGHTS_EMPTY are variables, to which symbols.c gives the library's values. */
#define weight_in(weights) (weights)

static inline uint64_t abi_status_bytes(const abi_status *status)
{
    return (uint64_t)(status->count_high_and_cancelled >> 1) << 32 | status->count_low;
}

static inline bool abi_status_is_cancelled(const abi_status *status)
{
    return status->count_high_and_cancelled & 1;
}

static inline void abi_status_set(abi_status *status, uint64_t bytes, bool is_cancelled)
{
    status->count_low = (unsigned)bytes;
    status->count_high_and_cancelled = (unsigned)(bytes >> 32) << 1 | is_cancelled;
}

/* Whether a callback is Fortran's, and so needs other handles than C's. */
#define takes_integers(function) false

#endif
