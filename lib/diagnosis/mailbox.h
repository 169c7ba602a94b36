/* Our mpiexec's mailbox: an abstract socket of packets, on which each connection brings one letter. It needs nothing of
 * the library's state, so a rank can write from a signal handler, and before MPI_Init. minimpi-where writes there too.
 */
#ifndef LIB_DIAGNOSIS_MAILBOX_H
#define LIB_DIAGNOSIS_MAILBOX_H

#include "lib/diagnosis/wait_report.h"

#include <stdint.h>

/* The last part of its name. Under another launcher, the first rank of each node has such a socket for LETTER_WHERE. */
#define MAILBOX_ROLE "mailbox"

enum letter_kind {
    LETTER_WHERE,       /* `number` is a process, or 0 for any. If that is of this job, the answer is the report */
    LETTER_INTERRUPTED, /* the entry says where a signal has found the rank, which is about to die of it */
    LETTER_CRASHED,     /* the same for a fault, whose signal is `number` */
    LETTER_RECORD,      /* it brings a descriptor: a file of the rank's profile or trace, which `number` tells apart */
};

struct letter {
    enum letter_kind kind;
    int number;
    struct wait_report_entry entry; /* its rank is the sender's */
};

/* Finds the mailbox, which must be done before the next function is called. Returns false unless our own mpiexec has
 * started this process, or the rank that it descends from. */
bool mailbox_find(void);

/* Fills in the rank, and sends the letter. The descriptor may be -1. */
bool mailbox_send(struct letter *letter, int descriptor);

/* Returns a socket that does not block, or -1 and errno. */
int mailbox_listen(uint64_t token);

/* A process that has been stopped must not hold up one that writes to it. */
void mailbox_limit_sending(int socket);

/* The first line of the answer to a LETTER_WHERE. */
enum { WHERE_HEADLINE_MAX = 200 };
void where_headline(char text[WHERE_HEADLINE_MAX], pid_t process, const char *program, int size);

#endif
