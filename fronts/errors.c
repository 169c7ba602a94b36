/* Programs for Open MPI compare a code with a class, and both ABIs keep the codes below their last one to themselves.
 * So a front gives bare classes, and remembers for each the code that has the text. */
#include "fronts/adapters.h"

#include <stdio.h>

/* A number that is no code in the ABI comes back as it went in, from this far below zero. */
enum { STRANGE = INT_MIN, STRANGE_END = INT_MIN / 2, CLASSES_MAX = 128 };

static _Thread_local short latest[CLASS_MASK + 1];

int minimpi_error_in(int code)
{
    if (code > ABI_MPI_ERR_LASTCODE)
        return (int)((unsigned)code - ABI_MPI_ERR_LASTCODE + MPI_ERR_LASTCODE);
    return code < 0 ? code : class_in(code, STRANGE + code);
}

int minimpi_error_out(int code)
{
    if (code > MPI_ERR_LASTCODE)
        return (int)((unsigned)code - MPI_ERR_LASTCODE + ABI_MPI_ERR_LASTCODE);
    if (code < 0)
        return code < STRANGE_END ? code - STRANGE : code;

    bool has_text = code >= FIRST_SLOT << CLASS_BITS && code < MPI_ERR_LASTCODE;
    int own = has_text ? code & CLASS_MASK : code;
    int converted = class_out(own, own == MPI_ERR_ERRHANDLER ? ABI_MPI_ERR_ARG : ABI_MPI_ERR_OTHER);
    if (has_text)
        latest[class_in(converted, 0)] = (short)code;
    return converted;
}

/* The ABI has classes that minimpi never gives, such as those of fault tolerance. */
int classify_error(int code, int *error_class)
{
    if (code >= STRANGE + CLASSES_MAX || !error_class)
        return NATIVE(MPI_Error_class)(code, error_class);
    *error_class = code;
    return MPI_SUCCESS;
}

int describe_error(int code, char *text, int *length)
{
    TRY(NATIVE(MPI_Error_string)(code > 0 && code <= CLASS_MASK && latest[code] ? latest[code] : code, text, length));
    if (code < STRANGE_END)
        *length = sprintf(text, "error code %d, which minimpi does not have", error_out(code));
    return MPI_SUCCESS;
}
