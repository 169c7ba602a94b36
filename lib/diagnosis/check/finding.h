/* How the checker speaks. A finding ends the job; a note does not. Both name one or two spots. */
#ifndef LIB_DIAGNOSIS_CHECK_FINDING_H
#define LIB_DIAGNOSIS_CHECK_FINDING_H

#include "lib/core/watch.h"
#include "progress/peer.h"
#include "support/keyed_queue.h"

enum note {
    NOTE_RACE,
    NOTE_SIGNATURE,
    NOTE_VARIABLE,
    NOTE_UNRECEIVED,
    NOTE_ABANDONED,
    NOTE_OVERLAP,
    NOTE_CONFLICT,
    NOTE_MEMORY,
    NOTE_UNMATCHED
};

/* An origin of this rank, or one that another has told us of. It lasts until spots_stop(). */
struct spot {
    struct list link;
    const char *function;  /* the MPI_ name */
    int rank;              /* in the job */
    struct origin *origin; /* NULL if we have been told */
    unsigned notes;        /* a bit for each kind that it has had */

    unsigned fetches_awaited; /* see accesses.c */

    /* See variables.c. */
    unsigned examinations;
    size_t largest_examined;

    struct keyed_node node;
    char texts[]; /* of one that we have been told: its function and its place */
};

/* That of the call which this thread is beginning. It marks the call, and may release the lock. */
struct spot *spot_of_call(struct watched_call *call);

/* Without callers. */
struct spot *spot_of_site(const char *function, const void *site);

/* Returns the number by which the peer's spot_told() will find it. */
uint32_t spot_tell(struct peer *peer, const struct spot *spot);
struct spot *spot_told(struct peer *peer, uint32_t number);

void spots_start(void);
void spots_stop(void);

/* The text follows the name of the function at `here`. `there` may be NULL. */
PRINTF(3) COLD _Noreturn void finding(const struct spot *here, const struct spot *there, const char *format, ...);

/* Each spot gets one note of a kind. */
PRINTF(4) COLD void note(enum note kind, struct spot *here, const struct spot *there, const char *format, ...);

static inline bool has_note(const struct spot *spot, enum note kind)
{
    return spot->notes & 1U << kind;
}

/* Zeroed. A checker that went on without memory would raise false alarms, so this ends the job instead. */
void *check_allocate(size_t size);

#endif
