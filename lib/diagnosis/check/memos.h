/* The checker's memos. Each has a head of a fixed size, which starts with a struct memo_head, and perhaps a rest. */
#ifndef LIB_DIAGNOSIS_CHECK_MEMOS_H
#define LIB_DIAGNOSIS_CHECK_MEMOS_H

#include "progress/channel.h"

enum check_memo {
    CHECK_MEMO_SPOT,
    CHECK_MEMO_CLOCK,
    CHECK_MEMO_MESSAGE,
    CHECK_MEMO_DISTRUST,
    CHECK_MEMO_TERMS,
    CHECK_MEMO_ACCESS,
    CHECK_MEMO_CLOSE,
    CHECK_MEMO_CLOSED,
    CHECK_MEMO_LOCK,
    CHECK_MEMO_START,
    CHECK_MEMOS
};

struct memo_head {
    uint32_t kind;
    int32_t clock; /* the sender's */
};

/* A Lamport clock, which ticks when a wildcard receive matches. See races.c. */
extern INTERNAL int32_t check_clock;

/* Runs under the rules for frame handlers. */
typedef void check_memo_handler(struct peer *peer, const void *head, const void *rest, size_t rest_size);

/* `head_size` is a multiple of 8. */
void check_memo_handle(enum check_memo kind, size_t head_size, check_memo_handler *handler);

/* Fills in `head`. */
void check_memo_send(struct peer *peer, enum check_memo kind, struct memo_head *head, size_t head_size,
                     const void *rest, size_t rest_size);

void check_memos_start(void);

/* Those that still arrive are dropped. */
void check_memos_stop(void);

/* Only such a peer is known to be checking too. */
static inline bool is_of_own_job(const struct peer *peer)
{
    return (uintptr_t)peer - (uintptr_t)own_job->peers < own_job->size * sizeof *peer;
}

static inline int job_rank_of(const struct peer *peer)
{
    return (int)(peer - own_job->peers);
}

#endif
