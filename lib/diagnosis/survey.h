/* A survey asks every node of a job about its wait table. The question goes down a tree of the nodes' first ranks, and
 * the answers come up it one by one, so only the rank that asks keeps any state. No process but those takes part, and
 * a survey changes no post. All of this runs under the rules for frame handlers. */
#ifndef LIB_DIAGNOSIS_SURVEY_H
#define LIB_DIAGNOSIS_SURVEY_H

#include "progress/wait_table.h"

enum question {
    QUESTION_STANDSTILL,  /* whether the whole job stands still */
    QUESTION_POSTS,       /* for the report of that */
    QUESTION_WHEREABOUTS, /* the same, and the account of a process that is not in a long wait is a struct place */
    QUESTIONS
};

struct findings {
    bool is_standstill;
    struct post *posts; /* by rank. `process` is 0 where no answer has come */
};

/* Returns false if that question is still out, the process is leaving, or memory is short. Otherwise `conclude` is
 * called once, perhaps at once. The findings are valid only during that. */
bool survey_start(enum question question, void (*conclude)(const struct findings *findings));

/* Concludes with the answers so far. The question stays out until the others have come. */
void survey_cut_short(enum question question);

void surveys_start(void);

/* Collective over the job. Afterwards no question is on its way, which a process that has left could not take. */
void surveys_stop(void);

#endif
