/* The wait report, which says where ranks wait. The library and mpiexec both print it. */
#ifndef LIB_DIAGNOSIS_WAIT_REPORT_H
#define LIB_DIAGNOSIS_WAIT_REPORT_H

#include "lib/pmi/pmi_wire.h"
#include "support/compiler.h"
#include "support/symbol.h"

#include <stdio.h>

enum { NO_PEER = -1, WAIT_REPORT_NOTES = 3, WAIT_REPORT_NOTE_MAX = 320, RANK_LIST_MAX = 96 };

#define WAIT_REPORT_NOT_WAITING "running, or polling"

/* One wait of one rank. It holds no pointer, so it means the same in every process of a node. */
struct wait_report_entry {
    int rank;
    int peer;    /* a rank, or NO_PEER. It is kept out of the text so that ranks that wait for a neighbour look alike */
    int peer_at; /* where in the text it belongs */
    char text[224];
    struct site site; /* its path is empty if there is none */
    char notes[WAIT_REPORT_NOTES][WAIT_REPORT_NOTE_MAX];
};

PRINTF(2) void wait_report_append(struct wait_report_entry *entry, const char *format, ...);
void wait_report_append_peer(struct wait_report_entry *entry, int peer);

/* Does nothing if the entry has this note already, or has no room. */
PRINTF(2) void wait_report_note(struct wait_report_entry *entry, const char *format, ...);

/* Prints a line and then the entries, which are in order of rank, with like ones grouped. It writes them to standard
 * error all at once. */
void wait_report_print(const char *headline, const struct wait_report_entry entries[], size_t count);

/* Writes "rank 3" or "ranks 0-2,7" for ascending ranks, which may repeat. A long list is cut short. */
void wait_report_list_ranks(const int ranks[], size_t count, char text[RANK_LIST_MAX]);

/* An entry, without its rank and with only its first note, as the fields of a PMI line. */
void wait_report_encode(const struct wait_report_entry *entry, char fields[PMI_LINE_MAX]);
bool wait_report_decode(const struct pmi_line *line, struct wait_report_entry *entry);

#endif
