/* The frames of one-sided communication. An origin sends requests and the target answers some of them.
 *
 * A request is complete in itself: a long operation is many of them, and each says where its own bytes go. So the
 * target keeps nothing about an operation. It serves requests in order, so an answer vouches for all earlier ones. */
#ifndef LIB_WINDOW_FRAME_H
#define LIB_WINDOW_FRAME_H

#include "progress/channel.h"

enum window_frame {
    /* The payload of these is their strides, then their data if they bring any. */
    FRAME_PUT = FRAME_KINDS_WINDOW,
    FRAME_GET,
    FRAME_ACCUMULATE, /* with MPI_NO_OP it brings no data */
    FRAME_SWAP,       /* its data is the new value, then the value to compare with */

    FRAME_DESCRIBE, /* fetches the struct description of the region at `offset` */
    FRAME_FLUSH,    /* does nothing but ask for an answer */
    FRAME_LOCK,     /* `offset` is the lock type, here and in the next two */
    FRAME_UNLOCK,
    FRAME_REMIND, /* the delay that ANSWER_LATER gave has passed */
    FRAME_POST,
    FRAME_COMPLETE,

    /* Between a rank and the keeper, about that rank's lock. They are not answered, and spend no credit. */
    FRAME_CLAIM,
    FRAME_LEND,
    FRAME_RECALL,
    FRAME_RETURN,

    FRAME_ANSWER,

    /* For a broken window; these two are sent out of turn. */
    FRAME_LEAVING, /* the sender wants its memory back; `offset` is its id for the window, and `size` the receiver's
                      rank */
    FRAME_LET_GO   /* the sender will not touch the receiver's memory again */
};

enum window_frame_flag {
    FRAME_ASKS = 1,      /* it must be answered */
    FRAME_FETCHES = 2,   /* the answer stands for `size` bytes of the origin's oldest unfinished operation */
    FRAME_WANTS_KEY = 4, /* in the description that it fetches */
    ANSWER_REFUSED = 8,  /* the bytes at `offset` are outside the window; nothing was written, and there is no data */
    ANSWER_GRANTED = 16, /* the origin holds the lock */
    ANSWER_LATER = 32,   /* send FRAME_REMIND in `offset` nanoseconds */
    FRAME_NESTED = 64,   /* the thread that waits for this lock holds an exclusive one in the window */
    FRAME_BY_SLOT = 128, /* the lock that this frees is not in the word; see slot.h */

    /* FRAME_DESCRIBE has other meanings for the last two. */
    FRAME_WANTS_NETWORK_KEY = 64, /* see atomic.h */
    FRAME_WANTS_SLOT = 128
};

struct window_header {
    uint8_t kind, flags;
    uint8_t op, element; /* an accumulate's predefined handles, by their lowest bytes */
    int32_t rank;        /* of the sender */
    uint64_t window;     /* the receiver's id for it */
    uint64_t offset;     /* of the bytes in the window, if there are no strides */
    uint32_t size;       /* of the bytes in the window */
    uint32_t strides;
    /* An answer repeats these two counts of the origin's, which wrap. */
    uint32_t sequence; /* the operations that are finished once this request has been served */
    uint32_t position; /* the credit that has been spent up to and including it */
};

/* `count` blocks of `size` bytes in the window, `step` apart. Offsets wrap, so that a step may go down. */
struct stride {
    uint64_t offset, step;
    uint32_t size, count;
};

enum { FRAME_DATA_MAX = 32 << 10, FRAME_STRIDES_MAX = 64 };

#endif
