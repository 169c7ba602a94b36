/* MPI_Pack and its relatives. Natively packed data is exactly what a message carries, with no header. */
#include "lib/core/call.h"
#include "lib/core/result.h"
#include "lib/datatype/external32.h"
#include "lib/datatype/overlap.h"

#include <stdlib.h>

enum representation { NATIVE, EXTERNAL32 };

/* The arguments of a call that packs or unpacks. */
struct transfer {
    enum direction direction;
    const void *buffer;
    MPI_Count count;
    MPI_Datatype datatype;
    const void *packed;
    MPI_Count packed_size;
    struct result position;
};

static const struct {
    struct buffer_names data;
    const char *packed, *packed_size;
} names[] = {
    [PACKING] = {{"inbuf", "incount", "datatype"}, "outbuf", "outsize"},
    [UNPACKING] = {{"outbuf", "outcount", "datatype"}, "inbuf", "insize"},
};

static int64_t item_size(const struct datatype *type, enum representation representation)
{
    return representation == NATIVE ? type->size : type->external_size;
}

/* Checks that the packed buffer has `size` bytes from `position` on. */
static int check_room(const struct transfer *transfer, int64_t position, int64_t size)
{
    const char *buffer_name = names[transfer->direction].packed, *size_name = names[transfer->direction].packed_size;

    if (transfer->packed_size < 0)
        return ERROR(MPI_ERR_ARG, "%s is %lld", size_name, (long long)transfer->packed_size);
    if (position < 0 || position > transfer->packed_size)
        return ERROR(MPI_ERR_ARG, "position is %lld, but %s is %lld", (long long)position, size_name,
                     (long long)transfer->packed_size);
    if (size > transfer->packed_size - position)
        return ERROR(MPI_ERR_TRUNCATE, "%s is %lld, but the data takes %lld bytes from position %lld", size_name,
                     (long long)transfer->packed_size, (long long)size, (long long)position);
    if (size && (!transfer->packed || transfer->packed == MPI_IN_PLACE))
        return ERROR(MPI_ERR_BUFFER, "%s is %s", buffer_name, transfer->packed ? "MPI_IN_PLACE" : "NULL");
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int convert(enum direction direction, enum representation representation, struct cursor *cursor,
                                 const struct datatype *type, char *packed)
{
    if (representation == EXTERNAL32)
        return external32_convert(direction, cursor, type, packed);
    if (direction == PACKING)
        cursor_pack(cursor, packed, cursor->size);
    else
        cursor_unpack(cursor, packed, cursor->size);
    return MPI_SUCCESS;
}

/* For data that is packed or unpacked onto itself. */
static NOINLINE int convert_through_copy(enum direction direction, enum representation representation,
                                         struct cursor cursor, const struct datatype *type, char *packed, size_t size)
{
    char *copy = malloc(size);

    if (!copy)
        return ERROR_NO_MEMORY();
    if (direction == UNPACKING)
        memcpy(copy, packed, size);
    int error = convert(direction, representation, &cursor, type, copy);

    if (direction == PACKING && error == MPI_SUCCESS)
        memcpy(packed, copy, size);
    free(copy);
    return error;
}

static inline bool is_in_place(const struct transfer *transfer, struct cursor data, struct cursor packed)
{
    if (!data.type)
        return cursors_overlap(data, packed);
    return (transfer->buffer == transfer->packed || transfer->buffer == packed.base) &&
           cursors_may_overlap(data, packed);
}

static int perform(const struct transfer *transfer, enum representation representation)
{
    struct cursor cursor;

    TRY(cursor_open(transfer->buffer, transfer->count, transfer->datatype, &names[transfer->direction].data, &cursor));
    TRY(check_pointer(transfer->position.value, "position"));

    const struct datatype *type = datatype_lookup(transfer->datatype);
    int64_t position = result_get(transfer->position), size = transfer->count * item_size(type, representation);

    TRY(check_room(transfer, position, size));
    if (size == 0)
        return MPI_SUCCESS;

    char *packed = (char *)transfer->packed + position;

    if (UNLIKELY(is_in_place(transfer, cursor, cursor_of_bytes(packed, (size_t)size))))
        TRY(convert_through_copy(transfer->direction, representation, cursor, type, packed, (size_t)size));
    else
        TRY(convert(transfer->direction, representation, &cursor, type, packed));
    return result_set(transfer->position, position + size);
}

static int get_packed_size(MPI_Count count, const struct datatype *type, enum representation representation,
                           struct result size)
{
    int64_t bytes;

    TRY(check_count(count, "incount"));
    return result_set(size,
                      __builtin_mul_overflow(count, item_size(type, representation), &bytes) ? MPI_UNDEFINED : bytes);
}

static int check_comm(MPI_Comm handle)
{
    struct object *comm;

    return object_find_argument(handle, OBJECT_COMM, &comm);
}

static int check_representation(const char *name)
{
    TRY(check_pointer(name, "datarep"));
    if (strcmp(name, "external32") != 0)
        return ERROR(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"%.64s\", but only \"external32\" is defined", name);
    return MPI_SUCCESS;
}

static int transfer_native(MPI_Comm comm, const struct transfer *transfer)
{
    TRY(check_comm(comm));
    return perform(transfer, NATIVE);
}

static int transfer_external(const char *representation, const struct transfer *transfer)
{
    TRY(check_representation(representation));
    return perform(transfer, EXTERNAL32);
}

static int get_native_size(MPI_Count count, const struct datatype *type, MPI_Comm comm, struct result size)
{
    TRY(check_comm(comm));
    return get_packed_size(count, type, NATIVE, size);
}

static int get_external_size(const char *representation, MPI_Count count, const struct datatype *type,
                             struct result size)
{
    TRY(check_representation(representation));
    return get_packed_size(count, type, EXTERNAL32, size);
}

#include "api/datatype/pack.inc"
