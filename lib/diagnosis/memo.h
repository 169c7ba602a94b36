/* Memos: what the ranks of one job tell each other beside the program's messages. A memo may have any size, never
 * waits, and arrives in order with all other frames to its peer, which may be this process. */
#ifndef LIB_DIAGNOSIS_MEMO_H
#define LIB_DIAGNOSIS_MEMO_H

#include "progress/peer.h"

enum memo_topic {
    MEMO_SURVEY, /* survey.c's. It alone is no sign of life: sending or taking one never ends a standstill */
    MEMO_CHECK,
    MEMO_PROFILE,
    MEMO_TOPICS
};

/* Runs under the rules for frame handlers. The bytes are aligned to 8, and valid only during the call. */
typedef void memo_handler(struct peer *peer, const void *bytes, size_t size);

/* Before the job is joined. A memo with no handler ends the job, and says that the ranks' settings differ. */
void memo_handle(enum memo_topic topic, memo_handler *handler);

/* The memo is the two parts, one after the other. To have it read while the peer's application is away, call
 * channel_await() next. */
void memo_send(struct peer *peer, enum memo_topic topic, const void *head, size_t head_size, const void *rest,
               size_t rest_size);

void memos_start(void);
void memos_stop(void);

#endif
