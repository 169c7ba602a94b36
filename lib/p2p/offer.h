/* A send that has been offered, for the two files that work on it: offer.c and withdraw.c. */
#ifndef LIB_P2P_OFFER_H
#define LIB_P2P_OFFER_H

#include "lib/p2p/protocol.h"

struct offer {
    struct pool_item item;
    struct request *request; /* its cursor stands at the next byte to send */
    struct peer *peer;       /* held */
    unsigned holds;          /* reasons why the buffer is in use: the receiver's part, ours, and posted operations */
    bool awaits_receiver, is_sending, is_exposed, is_attached;
    bool owes_rest;    /* the receiver could not read what lies before `from` */
    uint64_t receiver; /* the id of its transfer */
    uint64_t from, to; /* the range to send */
    void *exposure;
    struct minimpi_remote remote; /* the receive buffer */
    struct minimpi_completion completion;
    struct outgoing outgoing; /* for its WITHDRAW before an ASK, and for the data after one */

    /* See withdraw.c. */
    bool is_withdrawn, is_withdrawal_queued;
    bool is_cancelled; /* the user has asked, and the receiver has not answered */
    bool is_deserted;  /* besides, the receiver has been seen to have left */
    bool owns_request; /* which is a stand-in for the user's */
    struct list link;  /* while `is_cancelled` */
};

/* offer.c */

/* Ends the job unless the id names an offer to this peer that still awaits its answer. */
struct offer *offer_find_awaiting(struct peer *peer, uint64_t id);

/* The receiver is done with the buffer. This may complete the request and free the offer. */
void offer_stop_awaiting(struct offer *offer);

/* Takes away the receiver's access to the buffer. */
void offer_conceal(struct offer *offer);

/* withdraw.c */

/* For an offer that has been matched or is over. */
void withdrawal_drop(struct offer *offer);

/* Ends an offer that no receive has matched or ever will. Unless the user has cancelled it, its request has an error.
 */
void withdrawal_finish(struct offer *offer);

#endif
