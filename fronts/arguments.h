/* What the generated entry points are made of. */
#ifndef FRONTS_ARGUMENTS_H
#define FRONTS_ARGUMENTS_H

#include "fronts/front.h"
#include "lib/core/status.h"

#define ABI_TWIN(name) extern __typeof__(abi_P##name) abi_##name __attribute__((weak, alias("P" #name)))
#define ABI_ALIAS(name, other)                                                                                         \
    extern EXPORTED __typeof__(abi_P##name)(other) __attribute__((weak, alias("P" #name)));                            \
    extern EXPORTED __typeof__(abi_P##name) P##other __attribute__((alias("P" #name)))

/* Reports are to name the program's place, which Fortran's binding may have given already. */
#define FRONT_ENTER() front_enter(__builtin_return_address(0))

static inline const void *front_enter(const void *caller)
{
    const void *outer = minimpi_caller;

    minimpi_caller = outer ? outer : caller;
    return outer;
}

static inline int front_leave(const void *outer, int code)
{
    minimpi_caller = outer;
    return error_out(code);
}

/* NULL stays NULL, for the library to refuse. */
#define FRAME_ARRAY(frame, type, given, count) ((given) ? frame_allocate(frame, count, sizeof(type)) : NULL)

/* Each of these takes or gives NULL for a status that is ignored. */

static inline bool is_ignored(const abi_status *status)
{
    return (uintptr_t)status <= (uintptr_t)ABI_STATUS_IGNORE;
}

static inline MPI_Status *status_unset(const abi_status *status, MPI_Status *own)
{
    own->MPI_SOURCE = own->MPI_ERROR = UNSET;
    return is_ignored(status) ? NULL : own;
}

/* Stores what the library has set. */
static inline void status_store(abi_status *status, const MPI_Status *own)
{
    if (own && own->MPI_SOURCE != UNSET) {
        status->MPI_SOURCE = rank_out(own->MPI_SOURCE);
        status->MPI_TAG = tag_out(own->MPI_TAG);
        abi_status_set(status, status_bytes(own), status_is_cancelled(own));
    }
    if (own && own->MPI_ERROR != UNSET)
        status->MPI_ERROR = error_out(own->MPI_ERROR);
}

/* These two leave the source, the tag and the error as the ABI has them. */
static inline MPI_Status *status_copy_in(const abi_status *status, MPI_Status *own)
{
    if (is_ignored(status))
        return NULL;
    *own = (MPI_Status){status->MPI_SOURCE, status->MPI_TAG, status->MPI_ERROR, {0}};
    status_set_bytes(own, abi_status_bytes(status));
    status_set_cancelled(own, abi_status_is_cancelled(status));
    return own;
}

static inline void status_copy_out(abi_status *status, const MPI_Status *own)
{
    if (!own)
        return;
    status->MPI_SOURCE = own->MPI_SOURCE;
    status->MPI_TAG = own->MPI_TAG;
    status->MPI_ERROR = own->MPI_ERROR;
    abi_status_set(status, status_bytes(own), status_is_cancelled(own));
}

static inline MPI_Status *statuses_unset(struct frame *frame, const abi_status statuses[], int count)
{
    MPI_Status *own = is_ignored(statuses) ? NULL : frame_allocate(frame, count, sizeof *own);

    for (int i = 0; own && i < count; i++)
        status_unset(&statuses[i], &own[i]);
    return own;
}

static inline void statuses_store(abi_status statuses[], const MPI_Status own[], int count)
{
    for (int i = 0; own && i < count; i++)
        status_store(&statuses[i], &own[i]);
}

/* Of a buffer that has been detached. */
static inline void address_out(void *place)
{
    void **address = place;

    *address = buffer_out(*address);
}

/* Writes at most `room` bytes. `length` may be NULL. */
static inline void string_out(char *string, const char *own, size_t room, int *length)
{
    size_t used = strnlen(own, room - 1);

    *(char *)mempcpy(string, own, used) = '\0';
    if (length)
        *length = (int)used;
}

#endif
