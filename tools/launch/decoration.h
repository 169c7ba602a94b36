/* What options add to the ranks' lines: prefixes, or XML. */
#ifndef TOOLS_LAUNCH_DECORATION_H
#define TOOLS_LAUNCH_DECORATION_H

#include "tools/launch/seat.h"
#include "tools/launch/sinks.h"

void decoration_choose(const struct streams *streams);

/* Writes some of a rank's stream. `previous` is the byte before it in the file, or a newline. */
void decoration_write(struct sink *sink, const struct seat *seat, int stream, const char *bytes, size_t length,
                      char previous);

#endif
