/* The standard's error classes, and the classes, codes and strings that the user adds. */
#include "lib/core/error_class.h"

#include "lib/core/call.h"

#include <stdlib.h>
#include <string.h>

#define CLASS(name, meaning)                                                                                           \
    {                                                                                                                  \
        name, #name, meaning                                                                                           \
    }

static const struct standard_class standard_classes[] = {
    CLASS(MPI_SUCCESS, "no error"),
    CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    CLASS(MPI_ERR_COUNT, "invalid count"),
    CLASS(MPI_ERR_TYPE, "invalid datatype"),
    CLASS(MPI_ERR_TAG, "invalid tag"),
    CLASS(MPI_ERR_COMM, "invalid communicator"),
    CLASS(MPI_ERR_RANK, "invalid rank"),
    CLASS(MPI_ERR_REQUEST, "invalid request"),
    CLASS(MPI_ERR_ROOT, "invalid root"),
    CLASS(MPI_ERR_GROUP, "invalid group"),
    CLASS(MPI_ERR_OP, "invalid operation"),
    CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    CLASS(MPI_ERR_ARG, "invalid argument"),
    CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    CLASS(MPI_ERR_TRUNCATE, "message longer than the receive buffer"),
    CLASS(MPI_ERR_OTHER, "error of no other class"),
    CLASS(MPI_ERR_INTERN, "internal error"),
    CLASS(MPI_ERR_PENDING, "request neither failed nor completed"),
    CLASS(MPI_ERR_IN_STATUS, "a request failed; its status has the error code"),
    CLASS(MPI_ERR_ACCESS, "permission denied"),
    CLASS(MPI_ERR_AMODE, "invalid file access mode"),
    CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    CLASS(MPI_ERR_BASE, "invalid base address"),
    CLASS(MPI_ERR_CONVERSION, "a data conversion function failed"),
    CLASS(MPI_ERR_DISP, "invalid displacement"),
    CLASS(MPI_ERR_DUP_DATAREP, "data representation already registered"),
    CLASS(MPI_ERR_FILE_EXISTS, "file exists"),
    CLASS(MPI_ERR_FILE_IN_USE, "file in use"),
    CLASS(MPI_ERR_FILE, "invalid file handle"),
    CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    CLASS(MPI_ERR_INFO_NOKEY, "info key not set"),
    CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    CLASS(MPI_ERR_INFO, "invalid info object"),
    CLASS(MPI_ERR_IO, "input or output failed"),
    CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    CLASS(MPI_ERR_NAME, "service name not published"),
    CLASS(MPI_ERR_NO_MEM, "out of memory"),
    CLASS(MPI_ERR_NOT_SAME, "arguments differ between the processes"),
    CLASS(MPI_ERR_NO_SPACE, "no space left"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    CLASS(MPI_ERR_PORT, "invalid port name"),
    CLASS(MPI_ERR_QUOTA, "quota exceeded"),
    CLASS(MPI_ERR_READ_ONLY, "read-only file"),
    CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached to the window"),
    CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    CLASS(MPI_ERR_RMA_RANGE, "access outside the window"),
    CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared"),
    CLASS(MPI_ERR_RMA_SYNC, "wrong synchronisation of a window"),
    CLASS(MPI_ERR_SERVICE, "invalid service name"),
    CLASS(MPI_ERR_SIZE, "invalid size"),
    CLASS(MPI_ERR_SPAWN, "processes could not be started"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    CLASS(MPI_ERR_WIN, "invalid window"),
    CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavour of window"),
    CLASS(MPI_ERR_PROC_ABORTED, "a peer process has aborted"),
    CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large to store"),
    CLASS(MPI_ERR_SESSION, "invalid session"),
    CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
    CLASS(MPI_ERR_ABI, "mismatch with the standard ABI"),
    CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot be initialised"),
    CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "not accessible now"),
    CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not initialised"),
    CLASS(MPI_T_ERR_NOT_SUPPORTED, "not supported"),
    CLASS(MPI_T_ERR_MEMORY, "out of memory"),
    CLASS(MPI_T_ERR_INVALID, "invalid argument"),
    CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item"),
    CLASS(MPI_T_ERR_INVALID_SESSION, "invalid performance session"),
    CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid handle"),
    CLASS(MPI_T_ERR_INVALID_NAME, "no variable or category has this name"),
    CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no more handles"),
    CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no more performance sessions"),
    CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can no longer be set"),
    CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable cannot be written or reset"),
    CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable cannot be started or stopped"),
    CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and reset at once"),
};

enum { FIRST_ADDED = MPI_ERR_LASTCODE + 1 };

/* Entry i is the class or code FIRST_ADDED + i. */
static struct added_code {
    int error_class; /* its own value in a class; MPI_SUCCESS while the entry is free */
    int codes;       /* that were added to this class */
    char *string;
} * added;
static int added_count, added_capacity;

/* A binary heap of the indices of free entries, with room for `added_capacity`. It has all below `added_count`. */
static int *free_heap;
static int free_count;

int error_last_used_code = MPI_ERR_LASTCODE;

const struct standard_class *standard_class(int error_class)
{
    for (size_t i = 0; i < COUNT_OF(standard_classes); i++)
        if (standard_classes[i].value == error_class)
            return &standard_classes[i];
    return NULL;
}

static struct added_code *lookup_added(int code)
{
    if (code < FIRST_ADDED || code - FIRST_ADDED >= added_count)
        return NULL;
    return added[code - FIRST_ADDED].error_class != MPI_SUCCESS ? &added[code - FIRST_ADDED] : NULL;
}

bool added_code_describe(int code, int *error_class, const char **string)
{
    const struct added_code *entry = lookup_added(code);

    if (!entry)
        return false;
    *error_class = entry->error_class;
    *string = entry->string ? entry->string : "";
    return true;
}

static int find_added(int code, const char *argument, struct added_code **entry)
{
    *entry = lookup_added(code);
    return *entry ? MPI_SUCCESS : ERROR(MPI_ERR_ARG, "%s is %d, which the program has not added", argument, code);
}

static void push_free(int index)
{
    int place = free_count++;

    for (; place > 0 && free_heap[(place - 1) / 2] > index; place = (place - 1) / 2)
        free_heap[place] = free_heap[(place - 1) / 2];
    free_heap[place] = index;
}

static int pop_free(void)
{
    int lowest = free_heap[0], last = free_heap[--free_count], place = 0;

    for (int child; (child = 2 * place + 1) < free_count; place = child) {
        child += child + 1 < free_count && free_heap[child + 1] < free_heap[child];
        if (last < free_heap[child])
            break;
        free_heap[place] = free_heap[child];
    }
    free_heap[place] = last;
    return lowest;
}

static int grow(void)
{
    int capacity = MAX(16, 2 * added_capacity);
    struct added_code *entries = realloc(added, (size_t)capacity * sizeof *entries);

    if (!entries)
        return ERROR_NO_MEMORY();
    added = entries;

    int *heap = realloc(free_heap, (size_t)capacity * sizeof *heap);
    if (!heap)
        return ERROR_NO_MEMORY();
    free_heap = heap;
    added_capacity = capacity;
    return MPI_SUCCESS;
}

/* Takes the lowest free value, so that processes that make the same calls get the same values. */
static int take_value(int *code)
{
    if (free_count > 0 && free_heap[0] >= added_count)
        free_count = 0;
    if (free_count == 0 && added_count == added_capacity)
        TRY(grow());

    int index = free_count > 0 ? pop_free() : added_count++;
    *code = FIRST_ADDED + index;
    added[index] = (struct added_code){.error_class = *code};
    error_last_used_code = MPI_ERR_LASTCODE + added_count;
    return MPI_SUCCESS;
}

static int give_value(int code, struct added_code *entry)
{
    if (entry->string)
        return ERROR(MPI_ERR_ARG, "%d still has a string; call MPI_Remove_error_string first", code);
    entry->error_class = MPI_SUCCESS;
    push_free(code - FIRST_ADDED);
    while (added_count > 0 && added[added_count - 1].error_class == MPI_SUCCESS)
        added_count--;
    error_last_used_code = MPI_ERR_LASTCODE + added_count;
    if (added_count == 0) {
        free(added);
        free(free_heap);
        added = NULL;
        free_heap = NULL;
        added_capacity = free_count = 0;
    }
    return MPI_SUCCESS;
}

static void count_codes(int error_class, int change)
{
    struct added_code *entry = lookup_added(error_class);

    if (entry)
        entry->codes += change;
}

static int add_class(int *error_class)
{
    TRY(check_pointer(error_class, "errorclass"));
    return take_value(error_class);
}

static int add_code(int error_class, int *code)
{
    const struct added_code *entry = lookup_added(error_class);

    if (entry ? entry->error_class != error_class : error_class == MPI_SUCCESS || !standard_class(error_class))
        return ERROR(MPI_ERR_ARG, "errorclass is %d, which is not an error class", error_class);
    TRY(check_pointer(code, "errorcode"));
    TRY(take_value(code));
    added[*code - FIRST_ADDED].error_class = error_class;
    count_codes(error_class, 1);
    return MPI_SUCCESS;
}

static int add_string(int code, const char *string)
{
    struct added_code *entry;

    TRY(find_added(code, "errorcode", &entry));
    TRY(check_pointer(string, "string"));
    if (strlen(string) >= MPI_MAX_ERROR_STRING)
        return ERROR(MPI_ERR_ARG, "string has %zu characters, and the limit is %d", strlen(string),
                     MPI_MAX_ERROR_STRING - 1);
    char *copy = strdup(string);
    if (!copy)
        return ERROR_NO_MEMORY();
    free(entry->string);
    entry->string = copy;
    return MPI_SUCCESS;
}

static int remove_class(int error_class)
{
    struct added_code *entry;

    TRY(find_added(error_class, "errorclass", &entry));
    if (entry->error_class != error_class)
        return ERROR(MPI_ERR_ARG, "errorclass is %d, which is a code and not a class", error_class);
    if (entry->codes > 0)
        return ERROR(MPI_ERR_ARG, "errorclass %d still has codes; call MPI_Remove_error_code first", error_class);
    return give_value(error_class, entry);
}

static int remove_code(int code)
{
    struct added_code *entry;

    TRY(find_added(code, "errorcode", &entry));
    int error_class = entry->error_class;
    if (error_class == code)
        return ERROR(MPI_ERR_ARG, "errorcode is %d, which is a class; call MPI_Remove_error_class", code);
    TRY(give_value(code, entry));
    count_codes(error_class, -1);
    return MPI_SUCCESS;
}

static int remove_string(int code)
{
    struct added_code *entry;

    TRY(find_added(code, "errorcode", &entry));
    if (!entry->string)
        return ERROR(MPI_ERR_ARG, "errorcode is %d, which has no string", code);
    free(entry->string);
    entry->string = NULL;
    return MPI_SUCCESS;
}

#include "api/core/error_class.inc"
