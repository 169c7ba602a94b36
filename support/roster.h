/* The table of a report that says where ranks wait. The library and mpiexec both print it. */
#ifndef SUPPORT_ROSTER_H
#define SUPPORT_ROSTER_H

#include "support/compiler.h"
#include "support/pmi_wire.h"
#include "support/symbol.h"

#include <stdio.h>

enum { NO_PEER = -1, ROSTER_NOTES = 3, ROSTER_NOTE_MAX = 320, RANK_LIST_MAX = 96 };

#define ROSTER_NOT_WAITING "running, or polling"

/* One wait of one rank. It holds no pointer, so it means the same in every process of a node. */
struct roster_entry {
    int rank;
    int peer;    /* a rank, or NO_PEER. It is kept out of the text so that ranks that wait for a neighbour look alike */
    int peer_at; /* where in the text it belongs */
    char text[224];
    struct site site; /* its path is empty if there is none */
    char notes[ROSTER_NOTES][ROSTER_NOTE_MAX];
};

PRINTF(2) void roster_append(struct roster_entry *entry, const char *format, ...);
void roster_append_peer(struct roster_entry *entry, int peer);

/* Does nothing if the entry has this note already, or has no room. */
PRINTF(2) void roster_note(struct roster_entry *entry, const char *format, ...);

/* Prints a line and then the entries, which are in order of rank, with like ones grouped. It writes them to standard
 * error all at once. */
void roster_report(const char *headline, const struct roster_entry entries[], size_t count);

/* Writes "rank 3" or "ranks 0-2,7" for ascending ranks, which may repeat. A long list is cut short. */
void roster_list_ranks(const int ranks[], size_t count, char text[RANK_LIST_MAX]);

/* An entry, without its rank and with only its first note, as the fields of a PMI line. */
void roster_encode(const struct roster_entry *entry, char fields[PMI_LINE_MAX]);
bool roster_decode(const struct pmi_line *line, struct roster_entry *entry);

#endif
