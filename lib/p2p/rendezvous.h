/* The sender's state of a rendezvous, for the files that work on it: rendezvous.c, withdraw.c and loss.c. */
#ifndef LIB_P2P_RENDEZVOUS_H
#define LIB_P2P_RENDEZVOUS_H

#include "lib/p2p/protocol.h"

struct rendezvous {
    struct pool_item item;
    struct request *request; /* its cursor stands at the next byte to send */
    struct peer *peer;       /* held */
    unsigned holds;          /* reasons why the buffer is in use: the receiver's part, ours, and posted operations */
    bool awaits_receiver, is_sending, is_registered, is_attached;
    bool owes_rest;    /* the receiver could not read what lies before `from` */
    uint64_t receiver; /* the id of its transfer */
    uint64_t from, to; /* the range to send */
    void *registration;
    struct minimpi_remote remote; /* the receive buffer */
    struct minimpi_completion completion;
    struct outgoing outgoing; /* for its WITHDRAW before a CTS, and for the data after one */

    /* See withdraw.c. */
    bool is_withdrawn, is_withdrawal_queued;
    bool is_cancelled; /* the user has asked, and the receiver has not answered */
    bool is_deserted;  /* besides, the receiver has been seen to have left */
    bool owns_request; /* which is a stand-in for the user's */
    struct list link;  /* while `is_cancelled` */
};

/* rendezvous.c */

/* Ends the job unless the id names a rendezvous with this peer that still awaits its answer. */
struct rendezvous *rendezvous_find_awaiting(struct peer *peer, uint64_t id);

/* The receiver is done with the buffer. This may complete the request and free the rendezvous. */
void rendezvous_stop_awaiting(struct rendezvous *rendezvous);

/* Takes away the receiver's access to the buffer. */
void rendezvous_deregister(struct rendezvous *rendezvous);

/* withdraw.c */

/* For a rendezvous that has been matched or is over. */
void withdrawal_drop(struct rendezvous *rendezvous);

/* Ends a rendezvous that no receive will ever match. Unless the user has cancelled it, its request has an error. */
void withdrawal_finish(struct rendezvous *rendezvous);

#endif
