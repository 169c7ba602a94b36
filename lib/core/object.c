#include "lib/core/object.h"

#include "lib/core/call.h"
#include "lib/core/front.h"

#include <inttypes.h>
#include <stdlib.h>

struct id_table object_tables[OBJECT_KINDS];
struct object_finders object_finders[OBJECT_KINDS];

static const struct kind {
    const char *noun, *null_name;
    int error_class;
    uintptr_t null, predefined_end; /* the ABI's range of predefined handles starts with the null one */
} kinds[OBJECT_KINDS] = {
    [OBJECT_COMM] = {"a communicator", "MPI_COMM_NULL", MPI_ERR_COMM, 0x100, 0x103},
    [OBJECT_GROUP] = {"a group", "MPI_GROUP_NULL", MPI_ERR_GROUP, 0x108, 0x10a},
    [OBJECT_DATATYPE] = {"a datatype", "MPI_DATATYPE_NULL", MPI_ERR_TYPE, 0x200, 0x300},
    [OBJECT_OP] = {"an operation", "MPI_OP_NULL", MPI_ERR_OP, 0x20, 0x3e},
    [OBJECT_INFO] = {"an info object", "MPI_INFO_NULL", MPI_ERR_INFO, 0x130, 0x132},
    [OBJECT_ERRHANDLER] = {"an error handler", "MPI_ERRHANDLER_NULL", MPI_ERR_ERRHANDLER, 0x140, 0x144},
    [OBJECT_SESSION] = {"a session", "MPI_SESSION_NULL", MPI_ERR_SESSION, 0x120, 0x121},
    [OBJECT_WINDOW] = {"a window", "MPI_WIN_NULL", MPI_ERR_WIN, 0x110, 0x111},
    [OBJECT_MESSAGE] = {"a message", "MPI_MESSAGE_NULL", MPI_ERR_REQUEST, 0x128, 0x12a},
    [OBJECT_REQUEST] = {"a request", "MPI_REQUEST_NULL", MPI_ERR_REQUEST, 0x180, 0x181},
    [OBJECT_KEYVAL] = {"an attribute key", "MPI_KEYVAL_INVALID", MPI_ERR_KEYVAL, 0, 0},
    [OBJECT_FILE] = {"a file", "MPI_FILE_NULL", MPI_ERR_FILE, 0x118, 0x119},
};

/* Returns 0 for a value that was never a handle. */
static unsigned kind_of(uintptr_t value)
{
    unsigned kind = (uint32_t)value >> ID_INDEX_BITS;

    if (value >> 32)
        return kind < OBJECT_KINDS ? kind : 0;
    for (kind = 1; kind < OBJECT_KINDS; kind++)
        if (value >= kinds[kind].null && value < kinds[kind].predefined_end)
            return kind;
    return 0;
}

const char *object_noun(enum object_kind kind)
{
    return kinds[kind].noun;
}

int object_register(struct object *object, enum object_kind kind)
{
    uint64_t id = id_table_add(&object_tables[kind], object);

    if (!id)
        return ERROR(MPI_ERR_NO_MEM, "out of memory for the handle of %s", kinds[kind].noun);
    *object = (struct object){.handle = handle_of_id(id, kind), .references = 1, .handles = 1, .maker = current_call};
    return MPI_SUCCESS;
}

void *object_new(size_t size, enum object_kind kind)
{
    struct object *object = calloc(1, size);

    if (object && object_register(object, kind) == MPI_SUCCESS)
        return object;
    free(object);
    return NULL;
}

void *object_hand_out(struct object *object)
{
    if (object->handles++ == 0)
        object->maker = current_call;
    object->references++;
    return object->handle;
}

void object_unregister(struct object *object)
{
    enum object_kind kind = kind_of((uintptr_t)object->handle);
    struct id_table *table = &object_tables[kind];

    id_table_remove(table, id_of_handle(object->handle, kind));
    if (table->used == 0)
        id_table_clear(table);
}

/* MPICH's predefined handles have 01 in the top bits of an int, and its null ones nothing below the kind. */
static const char *guess_origin(const void *handle)
{
    uint32_t low = (uint32_t)(uintptr_t)handle;
    bool is_int = (uintptr_t)handle == low;

    if (minimpi_front.convert_error)
        return " that minimpi has; if it is another ABI's, build the whole program for one MPI library";
    if (is_int && ((low >> 30 == 1 && (low & 0x3ff0000) == 0) || (low != 0 && low < 1 << 30 && low << 6 == 0)))
        return " here, but may be a handle of MPICH's ABI; compile with the mpi.h of the library that you link";
    return "";
}

int object_reject(const void *handle, enum object_kind kind, const char *argument)
{
    const struct kind *wanted = &kinds[kind];
    uintptr_t value = (uintptr_t)handle;
    /* The integer of a freed handle has lost its generation, but not its kind. */
    unsigned actual = value >> ID_INDEX_BITS == kind ? kind : kind_of(value);

    if (value == wanted->null)
        return ERROR(wanted->error_class, "%s is %s", argument, wanted->null_name);
    if (kind == OBJECT_COMM && (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF))
        return ERROR(MPI_ERR_COMM, "%s is %s, which exists only between MPI_Init and MPI_Finalize", argument,
                     handle == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    if (actual == kind && value >= PREDEFINED_HANDLES)
        return ERROR(wanted->error_class, "%s is %#" PRIxPTR ", %s that has been freed", argument, value, wanted->noun);
    if (actual && actual != kind)
        return ERROR(wanted->error_class, "%s is %#" PRIxPTR ", which is %s and not %s", argument, value,
                     kinds[actual].noun, wanted->noun);
    return ERROR(wanted->error_class, "%s is %#" PRIxPTR ", which is not %s%s", argument, value, wanted->noun,
                 guess_origin(handle));
}

void *object_handle_from_int(int value, enum object_kind kind)
{
    void *handle = (void *)(uintptr_t)(uint32_t)value;
    struct object *object = id_table_at(&object_tables[kind], (uint32_t)id_of_handle(handle, kind));

    return object ? object->handle : handle;
}

struct object *object_lookup(const void *handle, enum object_kind kind)
{
    return object_finders[kind].valid ? object_finders[kind].valid(handle) : object_find(handle, kind);
}

int object_find_argument(const void *handle, enum object_kind kind, struct object **object)
{
    static const char *const arguments[OBJECT_KINDS] = {
        [OBJECT_COMM] = "comm", [OBJECT_DATATYPE] = "datatype", [OBJECT_WINDOW] = "win", [OBJECT_SESSION] = "session"};

    *object = object_lookup(handle, kind);
    return *object ? MPI_SUCCESS : error_nonzero(object_reject(handle, kind, arguments[kind]));
}
