/* The protocol's state for this process and one peer. It starts as zeros. */
#ifndef LIB_P2P_PAIR_H
#define LIB_P2P_PAIR_H

#include "progress/peer.h"

struct pair_state {
    struct request *receive;    /* where the rest of the eager message that is arriving goes: here, */
    struct unexpected *message; /* or here */
    uint32_t missing;           /* bytes of it */
    uint32_t rendezvous_sends;  /* our rendezvous sends to it that are not finished */
    bool is_throttling;         /* it has asked us to send only envelopes */
    bool is_throttled;          /* we have asked the same of it */
    bool has_sent_unexpected;
    struct peer *next_throttled;
};

static inline struct pair_state *pair_with(const struct peer *peer)
{
    _Static_assert(sizeof(struct pair_state) <= sizeof peer->protocol_state, "struct peer has too little room");
    return (void *)peer->protocol_state;
}

/* Whether a large message to it still needs this process. */
static inline bool pair_has_open_sends(const struct peer *peer)
{
    return pair_with(peer)->rendezvous_sends > 0;
}

#endif
