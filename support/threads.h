/* What the threads of this process are doing, as /proc shows it. */
#ifndef SUPPORT_THREADS_H
#define SUPPORT_THREADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

pid_t thread_id(void);

/* These surround code that opens libraries. The threads that appear meanwhile are taken to be theirs or ours, and so
 * never to run the program's code. */
void threads_expect(void);
void threads_adopt(void);

/* Whether, at one moment, every thread but the adopted and the `known` ones was in a wait with no time limit that only
 * another thread of this process can end, and not for a futex that `ends_soon`. `*count` is how many those were. */
bool threads_are_idle(const pid_t known[], size_t known_count, bool (*ends_soon)(uintptr_t futex), size_t *count);

#endif
