/* What the command-line tools share. */
#ifndef TOOLS_TOOL_H
#define TOOLS_TOOL_H

#include "support/compiler.h"

#include <stdint.h>

enum { STATUS_USAGE = 2, STATUS_TIMEOUT = 124, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL = 128 };

/* Prints "TOOL: TEXT" on standard error. */
PRINTF(1) void tool_warn(const char *format, ...);

/* The same, and exits with `status`. */
PRINTF(2) _Noreturn void tool_fail(int status, const char *format, ...);

/* From now on those two send the bare text to this socket instead, while it takes it; -1 undoes that. */
void tool_divert(int socket);

/* Exits with success, unless standard output could not be written. */
_Noreturn void tool_finish(void);

/* These fail the tool when memory runs out: the first if it is given NULL. */
void *tool_require(void *memory);
void *tool_allocate(size_t count, size_t size);
PRINTF(1) char *tool_format(const char *format, ...);

/* Makes room for the element after the first `count` of an array that starts as NULL and grows only here. */
void *tool_extend(void *array, size_t count, size_t size);

/* What a shell makes of a status from wait(). */
int status_of(int wait_status);

/* The timeout that makes poll() wait until a moment of clock_now(), which may be NEVER. */
int milliseconds_until(uint64_t moment);

#endif
