/* Files that exist only in memory, for processes to share. They count against the limit on the size of files. */
#ifndef SUPPORT_MEMORY_FILE_H
#define SUPPORT_MEMORY_FILE_H

#include "support/descriptor.h"
#include "support/system.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static inline uint64_t memory_file_limit(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

/* Returns a descriptor, or -1 and errno. Pages exist once they are touched, and are zeros. */
static inline int memory_file_create(const char *name, uint64_t size)
{
    /* The kernel would raise SIGXFSZ. It looks at the limit only when a file grows, never when one is mapped. */
    if (size > memory_file_limit()) {
        errno = EFBIG;
        return -1;
    }
    int file = NEW_DESCRIPTOR(memfd_create(name, MFD_CLOEXEC));
    if (file >= 0 && ftruncate(file, (off_t)size) != 0)
        descriptor_close(&file);
    return file;
}

#endif
