/* Point-to-point messages. A memo goes ahead of each and announces its signature and its spot. Messages with one
 * envelope are matched in the order in which they were sent, so the receiver keeps a queue for each envelope. */
#ifndef LIB_DIAGNOSIS_CHECK_MESSAGES_H
#define LIB_DIAGNOSIS_CHECK_MESSAGES_H

#include "lib/diagnosis/check/record.h"

/* A message that has not been matched yet. */
struct announcement {
    struct keyed_node node;
    struct list link; /* in order of arrival */
    struct envelope envelope;
    struct peer *peer;
    struct spot *spot; /* NULL in one that stands for all later messages with its envelope, and says nothing of them */
    struct summary summary;
    uint64_t digest;
    enum sending mode;
};

/* Fills in the record's `send` and `receive`. */
void message_prepare(struct watched_call *call, struct record *record);

/* Just before the operation starts. */
void message_start(struct record *record);

/* The message that was announced may never come. */
void message_retract(struct record *record);

/* After a test or probe that found nothing. */
void messages_note_futile_test(void);

/* For the observer of the point-to-point chapter. */
void message_matched(struct request *request, struct envelope envelope, size_t size);
void message_claimed(MPI_Message handle, struct envelope envelope);

void messages_start(void);
void messages_stop(void);

#endif
