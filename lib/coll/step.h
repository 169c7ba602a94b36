/* What schedule.c, which performs steps, and recording.c, which keeps and replays them, share. */
#ifndef LIB_COLL_STEP_H
#define LIB_COLL_STEP_H

#include "lib/coll/schedule.h"

enum step_kind { STEP_SEND, STEP_PACED_SEND, STEP_RECEIVE, STEP_WAIT, STEP_COPY, STEP_REDUCE, STEP_LATE };

struct step {
    enum step_kind kind;
    struct cursor data; /* what is sent, or where a receive, copy or reduction puts its result */
    union {
        struct route route;        /* a receive has its pattern as the envelope */
        struct cursor operands[2]; /* a copy has one */
        struct {
            struct late_step step;
            struct comm *comm; /* with `tag`: the schedule's when the step was added */
            int tag;
        } late;
    };
};

/* Forgets the errors of an earlier run, and aborts this one if the communicator is broken. */
void schedule_begin_run(struct schedule *schedule);

/* Performs any step but a wait. */
void step_perform(struct schedule *schedule, const struct step *step);

void recording_add(struct schedule *schedule, const struct step *step);

/* Called when the last transfer under way has ended. */
void recording_resume(struct recording *recording);

/* The call that made the recording, for errors that are found after it. */
const char *recording_call_name(const struct recording *recording);

#endif
