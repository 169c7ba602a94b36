/* For code that may end the process, or that cannot be set back after an input: each input gets a forked child. */
#ifndef TESTS_FUZZ_ISOLATE_H
#define TESTS_FUZZ_ISOLATE_H

#include "tests/fuzz/fuzz.h"

/* Runs `body` in a child, whose coverage counts as this process's. Any other end than the two clean ones is a finding:
 * that `body` returns, or that it calls isolate_finish(). */
void isolate(void (*body)(struct input input), struct input input);
_Noreturn void isolate_finish(void);

#endif
