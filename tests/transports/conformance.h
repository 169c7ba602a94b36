/* What the files of the conformance suite share. */
#ifndef TESTS_TRANSPORTS_CONFORMANCE_H
#define TESTS_TRANSPORTS_CONFORMANCE_H

#include "tests/transports/host.h"

/* Of a copy, whose completion calls on_copied(). */
struct outcome {
    struct minimpi_completion completion;
    unsigned calls;
    int error;
};

extern unsigned open_loans; /* frames that were posted and have not completed */

/* Offers the next frame once, and returns whether it was taken. */
bool try_send(struct peer *peer);
void send_next(struct peer *peer);

/* Also waits for the open loans. */
void await_frames(uint32_t rank, uint32_t count);

void on_copied(struct minimpi_completion *completion, int error);

void check_rest(void);
void check_fates(void);
void check_churn(void);

#endif
