/* Reads the ranks' records from standard input, one rank at a time. A program may have written over its own record, so
 * nothing in one is trusted. */
#ifndef TOOLS_PROFILE_INPUT_H
#define TOOLS_PROFILE_INPUT_H

#include "lib/diagnosis/profile/record.h"

/* It starts as zeros. What it points to is valid until the next is read. */
struct record {
    struct record_header *header;
    size_t size;
    struct record_site **sites;
    const char **site_names; /* of their places */
    uint32_t site_count;
    double tick;     /* in nanoseconds */
    uint64_t unread; /* bytes of its trace */
    struct ordered_map names;
    bool has_ended; /* the input is over, and was not cut short */
};

/* Returns false at the end. The record is sealed, and the calls that were under way count up to then. */
bool record_read(struct record *record);
void record_clear(struct record *record);

/* Goes through the items of one kind, starting with NULL. */
void *record_next_item(const struct record *record, enum item_kind kind, const void *previous);

/* The nanoseconds that a thread had been asleep in a wait when the record was sealed, which no item has. */
uint64_t record_last_wait(const struct record *record, const struct record_thread *thread);

/* Returns false at the end of this rank's trace. */
bool record_read_event(struct record *record, struct event *event);

static inline double record_seconds(const struct record *record, uint64_t ticks)
{
    return (double)ticks * record->tick / SECOND;
}

static inline bool record_has_rank(const struct record *record, int rank)
{
    return rank >= 0 && rank < record->header->job_size;
}

#endif
