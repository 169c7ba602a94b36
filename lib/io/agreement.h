/* Every collective call on a file begins its messages with an agreement, and ends with one where it can still fail. So
 * an error of one rank is an error on all, and ranks that are in different calls find that out. */
#ifndef LIB_IO_AGREEMENT_H
#define LIB_IO_AGREEMENT_H

#include "lib/io/file.h"

enum file_step {
    FILE_STEP_READ = FILE_READ,
    FILE_STEP_WRITE = FILE_WRITE,
    FILE_STEP_ORDER_READS,
    FILE_STEP_ORDER_WRITES,
    FILE_STEP_OPEN,
    FILE_STEP_CLOSE,
    FILE_STEP_SYNC,
    FILE_STEP_RESIZE,
    FILE_STEP_SET_VIEW,
    FILE_STEP_SET_INFO,
    FILE_STEP_SET_ATOMICITY,
    FILE_STEP_SEEK,
    FILE_STEPS
};

struct agenda {
    enum file_step step;
    const char *arguments; /* the names of those that must be the same on all ranks, or NULL, */
    uint64_t value;        /* and a number that stands for them */
    int largest;           /* becomes the largest that any rank has given */
};

/* Returns this rank's own error, or else one for that of the first rank that has one. */
int comm_agree(struct comm *comm, int error, struct agenda *agenda);

/* The same among a file's ranks. If the error loses data, the rank that it comes from complains. */
int file_agree(struct file *file, int error, struct agenda *agenda);

/* The same, and afterwards each rank sees what the others have written before. */
int file_agree_coherently(struct file *file, int error, struct agenda *agenda);

#endif
