#include "fortran/arguments.h"

#include <string.h>

#define ARRAY_CONVERSION(kind, type)                                                                                   \
    type *kind##s_to_c(struct frame *frame, const MPI_Fint values[], MPI_Count count)                                  \
    {                                                                                                                  \
        __typeof__(type) *converted = frame_allocate(frame, count, sizeof(type));                                      \
                                                                                                                       \
        for (MPI_Count i = 0; converted && i < count; i++)                                                             \
            converted[i] = kind##_to_c(values[i]);                                                                     \
        return converted;                                                                                              \
    }

#define old_aint_to_c(number) (number)

ARRAY_CONVERSION(datatype, abi_datatype)
ARRAY_CONVERSION(info, abi_info)
ARRAY_CONVERSION(request, abi_request)
ARRAY_CONVERSION(old_aint, MPI_Aint)

abi_datatype *datatypes_unset(struct frame *frame, MPI_Count count)
{
    abi_datatype *handles = frame_allocate(frame, count, sizeof(abi_datatype));

    for (MPI_Count i = 0; handles && i < count; i++)
        handles[i] = UNSET_HANDLE(datatype);
    return handles;
}

void datatypes_store(MPI_Fint places[], const abi_datatype handles[], MPI_Count count)
{
    for (MPI_Count i = 0; handles && i < count; i++)
        HANDLE_STORE(datatype, &places[i], handles[i]);
}

void requests_store(MPI_Fint places[], const abi_request handles[], MPI_Count count)
{
    for (MPI_Count i = 0; handles && i < count; i++)
        HANDLE_STORE(request, &places[i], handles[i]);
}

void indices_to_fortran(MPI_Fint indices[], int count)
{
    for (int i = 0; i < count; i++)
        indices[i]++;
}

static size_t length_without_padding(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

char *name_to_c(struct frame *frame, const char *text, size_t length)
{
    length = length_without_padding(text, length);

    char *copy = frame_allocate(frame, (MPI_Count)length + 1, 1);
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

char *string_to_c(struct frame *frame, const char *text, size_t length)
{
    char *name = name_to_c(frame, text, length);

    return name ? name + strspn(name, " ") : NULL;
}

/* The strings are `step` characters apart. A null pointer follows the last. */
static char **list_to_c(struct frame *frame, const char *texts, size_t length, size_t step, int count)
{
    char **list = frame_allocate(frame, (MPI_Count)count + 1, sizeof *list);

    for (int i = 0; list && i <= count; i++)
        list[i] = i < count ? string_to_c(frame, texts + (size_t)i * step, length) : NULL;
    return list;
}

char **strings_to_c(struct frame *frame, const char *texts, size_t length, int count)
{
    return list_to_c(frame, texts, length, length, count);
}

static char **row_to_c(struct frame *frame, const char *texts, size_t length, size_t step)
{
    int count = 0;

    while (length_without_padding(texts + (size_t)count * step, length) > 0)
        count++;
    return list_to_c(frame, texts, length, step, count);
}

char **argv_to_c(struct frame *frame, const char *texts, size_t length, bool is_significant)
{
    return is_significant && !is_no_argv(texts) ? row_to_c(frame, texts, length, length) : MPI_ARGV_NULL;
}

char ***argvs_to_c(struct frame *frame, const char *texts, size_t length, int count)
{
    char ***rows = count > 0 && !is_no_argv(texts) ? frame_allocate(frame, count, sizeof *rows) : MPI_ARGVS_NULL;

    for (int i = 0; rows && i < count; i++)
        rows[i] = row_to_c(frame, texts + (size_t)i * length, length, (size_t)count * length);
    return rows;
}

void string_store(char *place, size_t length, const char *text)
{
    size_t used = strnlen(text, length);

    memset(mempcpy(place, text, used), ' ', length - used);
}
