/* Error codes. Functions in lib/ return MPI_SUCCESS or a code made here, and the entry point hands it to the error
 * handler. */
#ifndef LIB_CORE_ERROR_H
#define LIB_CORE_ERROR_H

#include "support/compiler.h"

#include <mpi.h>

/* A code is its class in the low bits, and above them the number of the slot that holds its text. */
enum { CLASS_BITS = 6, CLASS_MASK = (1 << CLASS_BITS) - 1, FIRST_SLOT = 16 };

/* Makes a code of this class whose MPI_Error_string is the current call's name and the text. The text names the
 * argument and its value, and what to change: "dest is 5, but the communicator has 2 ranks". */
PRINTF(2) COLD int error_format(int error_class, const char *format, ...);

/* The same, for a failure that is found later than the call that it belongs to. */
PRINTF(3) COLD int error_format_in(const char *call_name, int error_class, const char *format, ...);

COLD int error_no_memory(void);

/* Tells compilers and analysers that a new code is never MPI_SUCCESS. */
static inline int error_nonzero(int code)
{
    if (code == MPI_SUCCESS)
        __builtin_unreachable();
    return code;
}

#define ERROR(...) error_nonzero(error_format(__VA_ARGS__))
#define ERROR_NO_MEMORY() error_nonzero(error_no_memory())

static inline int check_pointer(const void *pointer, const char *argument)
{
    return LIKELY(pointer) ? MPI_SUCCESS : ERROR(MPI_ERR_ARG, "%s is NULL", argument);
}

static inline int check_count(MPI_Count count, const char *argument)
{
    return LIKELY(count >= 0) ? MPI_SUCCESS : ERROR(MPI_ERR_COUNT, "%s is %lld", argument, (long long)count);
}

/* Gives MPI_ERR_UNKNOWN for a number that is no code. */
int error_class_of(int code);

/* The class for a cause that a lower layer has put in words: MPI_ERR_NO_MEM if it says that memory ran out, else
 * `otherwise`. */
int error_class_of_cause(const char *cause, int otherwise);

#define ERROR_OF_CAUSE(cause) ERROR(error_class_of_cause(cause, MPI_ERR_OTHER), "%s", cause)

/* The text of a code, without the call, class and rank. Valid until many more codes have been made. */
const char *error_cause(int code);

/* Writes what MPI_Error_string gives for `code`. */
void error_describe(int code, char text[MPI_MAX_ERROR_STRING]);

/* Prints the line for `code` and ends the job. */
COLD _Noreturn void error_abort(int code);

#endif
