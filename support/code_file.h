/* Which file a code address is in. It asks the kernel, since dladdr() and dl_iterate_phdr() wait for the loader's
 * locks.
 */
#ifndef SUPPORT_CODE_FILE_H
#define SUPPORT_CODE_FILE_H

#include <stdbool.h>
#include <stdint.h>

enum { CODE_PATH_MAX = 512 };

struct code_file {
    uintptr_t start, end; /* of the mapping that has the address */
    uintptr_t bias;       /* how far the loader has moved the file from the addresses that it was linked for */
    char path[CODE_PATH_MAX];
};

/* Returns false for code that is in no file. It may be called from a signal handler. */
bool code_file_find(uintptr_t address, struct code_file *file);

#endif
