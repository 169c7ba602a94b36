/* A window as an origin: the accesses whose buffers are pending, and the targets that have been told of any. */
#ifndef LIB_DIAGNOSIS_CHECK_ACCESSES_H
#define LIB_DIAGNOSIS_CHECK_ACCESSES_H

#include "lib/diagnosis/check/exposure.h"
#include "lib/diagnosis/check/record.h"

enum { ALL_TARGETS = INT32_MIN };

struct accesses {
    struct window *window;
    struct list pending; /* struct record */
    size_t pending_count;
    struct list told;          /* see accesses.c */
    const struct spot *latest; /* of those since the last fence, in its epoch; or NULL */
};

void accesses_init(struct accesses *accesses, struct window *window);
void accesses_clear(struct accesses *accesses);

/* Before the call: compares the signatures of its origin and its target. */
void access_prepare(const struct watched_call *call, struct record *record);

/* After it has succeeded. This takes the record over. */
void access_add(struct accesses *accesses, const struct watched_call *call, struct record *record);

/* Frees the record of a pending access. */
void access_drop(struct record *record);

/* Tells a target of a lock or a start. */
void accesses_tell(struct accesses *accesses, int rank, enum check_memo kind, const struct watched_call *call,
                   const struct spot *spot);

/* Before a call that completes accesses: waits until the targets have heard of them, and have closed what is to be
 * closed. So they have before anything that the call lets another rank do. */
void accesses_close(struct accesses *accesses, int rank, enum closing closing);

/* Likewise before it, so that what the call itself lands or lets others land is not taken for a change. */
void accesses_complete(struct accesses *accesses, int rank);

void accesses_start(void);
void accesses_stop(void);

#endif
