/* mpiexec's side of the mailbox: see lib/diagnosis/mailbox.h. */
#ifndef TOOLS_LAUNCH_LETTERS_H
#define TOOLS_LAUNCH_LETTERS_H

#include <stdint.h>

/* Returns a descriptor that is readable when letters_serve() has something to do. */
int letters_open(uint64_t token);

/* Takes all that have come. */
void letters_serve(void);

#endif
