/* Strings that go to the user. */
#ifndef LIB_CORE_TEXT_H
#define LIB_CORE_TEXT_H

#include "lib/core/error.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Writes at most `limit` characters, and a terminator after them. */
static inline void text_copy(char *buffer, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);

    memcpy(buffer, text, length);
    buffer[length] = '\0';
}

/* Moves `*text` past a byte-order mark and blanks, and returns the length of the rest without its trailing blanks. */
static inline size_t text_trim(const char **text)
{
    static const char mark[] = "\xEF\xBB\xBF", blanks[] = " \t\r\n";

    take_word(text, mark);
    *text += strspn(*text, blanks);

    size_t length = strlen(*text);
    while (length > 0 && strchr(blanks, (*text)[length - 1]))
        length--;
    return length;
}

/* Replaces an object's name, which is NULL or allocated, by as much of `text` as fits, without trailing blanks. */
static inline int text_set_name(char **name, const char *text)
{
    size_t length = strnlen(text, MPI_MAX_OBJECT_NAME - 1);

    while (length > 0 && text[length - 1] == ' ')
        length--;
    char *copy = strndup(text, length);
    if (!copy)
        return ERROR_NO_MEMORY();
    free(*name);
    *name = copy;
    return MPI_SUCCESS;
}

/* The end of MPI_Comm_get_name and its like. */
static inline int text_get_name(const char *text, char *name, const char *argument, int *length)
{
    TRY(check_pointer(name, argument));
    TRY(check_pointer(length, "resultlen"));
    text_copy(name, text, MPI_MAX_OBJECT_NAME - 1);
    *length = (int)strlen(name);
    return MPI_SUCCESS;
}

/* Checks a buffer whose size is an argument too. With a size of zero the user only asks what size it takes. */
static inline int text_check_buffer(const char *buffer, const char *argument, const int *size,
                                    const char *size_argument)
{
    TRY(check_pointer(size, size_argument));
    if (*size < 0)
        return ERROR(MPI_ERR_ARG, "%s is %d", size_argument, *size);
    return *size > 0 ? check_pointer(buffer, argument) : MPI_SUCCESS;
}

/* Writes what fits into such a buffer, and sets `*size` to what the whole text takes, with its terminator. */
static inline void text_hand_out(const char *text, char *buffer, int *size)
{
    if (*size > 0)
        text_copy(buffer, text, (size_t)*size - 1);
    *size = (int)strlen(text) + 1;
}

#endif
