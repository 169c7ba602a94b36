/* A job of two in one process. Rank 1 is a mirror: what is sent to it comes back as if it had sent the same, so every
 * id in a frame is a live one. On the way, the input decides what is damaged, lost, repeated, refused or made up. */
#ifndef TESTS_FUZZ_MIRROR_H
#define TESTS_FUZZ_MIRROR_H

#include "tests/fuzz/fuzz.h"

/* The mirror takes its choices from here. Zeros, and so an empty input, leave the frames alone. */
extern struct input script;

/* Queues a frame that is all from the script. */
void mirror_invent_frame(void);

/* Says that a new call starts. One that then waits for a frame that will never come ends the input. */
void mirror_note_call(void);

#endif
