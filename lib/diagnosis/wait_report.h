/* The wait report, which says where ranks wait. The library and mpiexec both print it. */
#ifndef LIB_DIAGNOSIS_WAIT_REPORT_H
#define LIB_DIAGNOSIS_WAIT_REPORT_H

#include "lib/pmi/pmi_wire.h"
#include "support/compiler.h"
#include "support/place.h"
#include "support/rank_list.h"

#include <stdio.h>

enum { NO_PEER = -1, WAIT_REPORT_NOTES = 3, WAIT_REPORT_NOTE_MAX = 320 };

#define WAIT_REPORT_NOT_WAITING "running, or polling"
#define WAIT_REPORT_RUNNING "running" /* if its place is known, which then tells the two apart */

/* One wait of one rank. It holds no pointer, so it means the same in every process. */
struct wait_report_entry {
    int rank;
    int peer;    /* a rank, or NO_PEER. It is kept out of the text so that ranks that wait for a neighbour look alike */
    int peer_at; /* where in the text it belongs */
    char text[224];
    struct place place, origin; /* of the call, and of the request that it waits for */
    char notes[WAIT_REPORT_NOTES][WAIT_REPORT_NOTE_MAX];
};

PRINTF(2) void wait_report_append(struct wait_report_entry *entry, const char *format, ...);
void wait_report_append_peer(struct wait_report_entry *entry, int peer);

/* Does nothing if the entry has this note already, or has no room. */
PRINTF(2) void wait_report_note(struct wait_report_entry *entry, const char *format, ...);

/* Writes a line and then the entries, which are in order of rank, with like ones grouped. `socket` is a page's. */
void wait_report_write(int socket, const char *headline, const struct wait_report_entry entries[], size_t count);

static inline void wait_report_print(const char *headline, const struct wait_report_entry entries[], size_t count)
{
    wait_report_write(0, headline, entries, count);
}

/* For one that another process has sent: ends each of its texts. */
void wait_report_terminate(struct wait_report_entry *entry);

/* An entry, without its rank and with only its first note, as the fields of a PMI line. */
void wait_report_encode(const struct wait_report_entry *entry, char fields[PMI_LINE_MAX]);
bool wait_report_decode(const struct pmi_line *line, struct wait_report_entry *entry);

#endif
