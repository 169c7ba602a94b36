/* The standard's error classes, and the classes, codes and strings that the user adds. */
#include "lib/core/error_class.h"

#include "lib/core/call.h"

#include <stdlib.h>
#include <string.h>

static const struct standard_class standard_classes[] = {
#include "api/core/error_classes.inc"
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

static int add_code(int error_class, int *code)
{
    const struct added_code *entry = lookup_added(error_class);

    if (entry ? entry->error_class != error_class : error_class == MPI_SUCCESS || !standard_class(error_class))
        return ERROR(MPI_ERR_ARG, "errorclass is %d, which is not an error class", error_class);
    TRY(take_value(code));
    added[*code - FIRST_ADDED].error_class = error_class;
    count_codes(error_class, 1);
    return MPI_SUCCESS;
}

static int add_string(int code, const char *string)
{
    struct added_code *entry;

    TRY(find_added(code, "errorcode", &entry));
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
