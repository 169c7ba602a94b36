/* Puts the events of all ranks on one clock, and hands them to the writer of a format. */
#ifndef TOOLS_PROFILE_TIMELINE_H
#define TOOLS_PROFILE_TIMELINE_H

#include "tools/profile/input.h"

/* A rank's events come in the order of their times, which are nanoseconds from just before the job began. Each
 * EVENT_LEAVE has had its EVENT_ENTER, whose site and time are in `call`; for other events that is the call which the
 * thread is in, or NULL. Sites and ranks are valid. */
struct open_call {
    uint32_t site;
    uint64_t time;
};

struct trace_writer {
    bool (*open)(const char *path); /* says why it fails */
    void (*begin_rank)(const struct record *record, uint64_t time);
    void (*write)(const struct record *record, const struct event *event, uint64_t time, const struct open_call *call);
    void (*end_rank)(const struct record *record, uint64_t time); /* may be NULL */
    void (*close)(bool is_whole);                                 /* or else an earlier file stays */
};

/* NULL in the program that is not linked with OTF2. */
extern const struct trace_writer *const otf2_writer;
extern const struct trace_writer json_writer;

/* Reads the rest of this rank's record. */
void timeline_add(const struct trace_writer *writer, struct record *record);
void timeline_clear(void);

#endif
