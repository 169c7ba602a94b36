/* What mpiexec prints about a job when it is asked to. */
#ifndef TOOLS_LAUNCH_REPORTS_H
#define TOOLS_LAUNCH_REPORTS_H

#include "tools/launch/layout.h"

#include <sys/types.h>

/* Prints the reports that come before any rank starts, and exits if they are all. `masks` may be NULL. Of a job that
 * does not run here, only the ranks themselves can tell their processors. */
void report_before_start(const struct options *options, const struct layout *layout, const struct processors *masks,
                         bool runs_here);

/* `processors` may be NULL. The text is for the caller to free. */
char *describe_binding(const struct processors *processors);

/* "rank 0 (heat) on node1: DETAIL", where that may be NULL. */
void report_rank(FILE *stream, int rank, const struct program *program, const char *host, const char *detail);

void report_process(int rank, const struct program *program, pid_t process);
void report_exit_codes(const int statuses[], int first_rank, int count);

#endif
