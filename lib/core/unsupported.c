/* The body of the functions that the API table marks as missing. They link, and fail. */
#include "lib/core/call.h"

#include "lib/core/errhandler.h"
#include "support/message.h"

#include <string.h>

static int refuse(const char *feature)
{
    int error = ERROR(MPI_ERR_UNSUPPORTED_OPERATION, "not implemented: minimpi has no %s", feature);

    /* Errors on files are returned by default, and few programs look: they would lose their output and not know. */
    if (strcmp(feature, "MPI-IO") == 0 && !errhandler_target(MPI_FILE_NULL).is_fatal)
        message_print("%s: %s (MPI_ERR_UNSUPPORTED_OPERATION)", call_name(current_call), error_cause(error));
    return error;
}

#include "api/core/unsupported.inc"
