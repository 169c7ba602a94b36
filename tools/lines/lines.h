/* minimpi-lines, the helper behind support/place.h. It answers each line of its input with one line. */
#ifndef TOOLS_LINES_LINES_H
#define TOOLS_LINES_LINES_H

#include <sys/types.h>

/* Each prints its answer, without the newline. */
void print_name(const char *place);
void print_sample(pid_t process);

#endif
