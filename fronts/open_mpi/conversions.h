/* In Open MPI's ABI a predefined handle is the address of an exported object, which is even. Any other handle is ours,
 * whose bit 31 is free, with its low half shifted to make it odd. No handle is ever followed. */
#ifndef FRONTS_OPEN_MPI_CONVERSIONS_H
#define FRONTS_OPEN_MPI_CONVERSIONS_H

enum { LAST_PREDEFINED = 0x2ff, OBJECT_HASH_BITS = 9 };

extern EXPORTED struct objects {
    struct abi_object *by_handle[LAST_PREDEFINED + 1];
    struct hashed_object {
        const struct abi_object *object; /* NULL ends a chain */
        void *handle;
    } hashed[1 << OBJECT_HASH_BITS];
} minimpi_objects;

/* Where it is, or belongs. */
static inline struct hashed_object *place_of_object(const struct abi_object *object)
{
    size_t index = (uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - OBJECT_HASH_BITS);

    while (UNLIKELY(minimpi_objects.hashed[index].object != object) && minimpi_objects.hashed[index].object)
        index = (index + 1) % COUNT_OF(minimpi_objects.hashed);
    return &minimpi_objects.hashed[index];
}

/* An address that is no object of ours goes to the library as it is, which can then say what it is. */
static inline void *handle_in(struct abi_object *object)
{
    uintptr_t value = (uintptr_t)object;

    if (value & 1)
        return (void *)(value >> 32 << 32 | (uint32_t)value >> 1);
    void *handle = place_of_object(object)->handle;
    return LIKELY(handle) ? handle : object;
}

static inline struct abi_object *handle_out(const void *handle)
{
    uintptr_t value = (uintptr_t)handle;

    if (value <= LAST_PREDEFINED && minimpi_objects.by_handle[value])
        return minimpi_objects.by_handle[value];
    return (struct abi_object *)(value >> 32 << 32 | (uint32_t)(value << 1 | 1));
}

#define CONVERSIONS(kind, type)                                                                                        \
    static inline type kind##_in(abi_##kind handle)                                                                    \
    {                                                                                                                  \
        return handle_in(handle);                                                                                      \
    }                                                                                                                  \
    static inline abi_##kind kind##_out(type handle)                                                                   \
    {                                                                                                                  \
        return handle_out(handle);                                                                                     \
    }

FOR_HANDLE_TYPES(CONVERSIONS)

/* `own` may be NULL. */
static inline void requests_in(MPI_Request own[], const abi_request requests[], MPI_Count count)
{
    for (MPI_Count i = 0; own && i < count; i++)
        own[i] = handle_in(requests[i]);
}

/* MPI_BOTTOM and MPI_IN_PLACE are as ours. */
#define buffer_in(buffer) (buffer)
#define buffer_out(buffer) (buffer)

static inline int *weight_in(const int *weights)
{
    return weights == ABI_UNWEIGHTED      ? MPI_UNWEIGHTED
           : weights == ABI_WEIGHTS_EMPTY ? MPI_WEIGHTS_EMPTY
                                          : (int *)weights;
}

static inline uint64_t abi_status_bytes(const abi_status *status)
{
    return status->bytes;
}

static inline bool abi_status_is_cancelled(const abi_status *status)
{
    return status->is_cancelled;
}

static inline void abi_status_set(abi_status *status, uint64_t bytes, bool is_cancelled)
{
    status->bytes = bytes;
    status->is_cancelled = is_cancelled;
}

/* The operations and error handlers that have come from Fortran, and so need other handles than C's. */
extern EXPORTED _Atomic(struct fortran_callback {
    procedure *function;
    struct fortran_callback *next;
} *) minimpi_fortran_callbacks;

static inline bool takes_integers(procedure *function)
{
    const struct fortran_callback *callback = minimpi_fortran_callbacks;

    while (callback && callback->function != function)
        callback = callback->next;
    return callback;
}

#endif
