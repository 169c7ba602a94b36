/* Buffered send.
 *
 * A message starts on its way from the user's memory, like any other, so it keeps its order and a receiver that asks
 * for it gets it. Only what has not left when the call must return is copied to the buffer. If there is no room, the
 * message goes on waiting in the user's memory, and its request with it.
 *
 * Each message is charged its size plus MPI_BSEND_OVERHEAD, which pays for its bookkeeping, kept outside the buffer. */
#ifndef LIB_P2P_BSEND_H
#define LIB_P2P_BSEND_H

#include "lib/p2p/p2p.h"
#include "support/space.h"

struct bsend_buffer {
    struct list link;            /* among all attached buffers */
    struct bsend_buffer **owner; /* where it is attached */
    void *address;               /* the user's, or MPI_BUFFER_AUTOMATIC */
    size_t size;
    size_t charged;
    struct space space;
    struct list messages; /* struct buffered: all that have not left, oldest first */
    struct list waiting;  /* those of them that have no room yet */
    struct list flushes;  /* requests that wait for messages to leave, oldest first */
    uint64_t started;     /* messages, ever */
    struct alarm alarm;   /* for a wait that has become long */
    bool has_complained;
};

extern INTERNAL struct bsend_buffer *process_buffer;

/* bsend_buffer.c */

/* Forgets every attached buffer, and the messages in them that nobody has received. */
void bsend_stop(void);

/* Completes the flushes that the departure of a message has ended. */
void bsend_review_flushes(struct bsend_buffer *buffer);

/* bsend.c */

void bsend_note_move(struct space_block *block);

/* The number, counted by `started`, of the oldest message that has not left. */
uint64_t bsend_oldest(const struct bsend_buffer *buffer);
void bsend_drop_messages(struct bsend_buffer *buffer);

/* For a send in SEND_BUFFERED mode: the user's request while the message has no room, and otherwise NULL. */
const struct request *bsend_user_of(const struct request *send);

/* For such a send that a probe has matched, so that cancelling it has failed. */
void bsend_note_claim(struct request *send);

/* The error for such a send if room will never come. */
int bsend_deadlock_error(const struct request *send);

#endif
