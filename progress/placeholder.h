/* Transports that stand in for a peer's own, so that no sender has to ask whether it can be used. */
#ifndef PROGRESS_PLACEHOLDER_H
#define PROGRESS_PLACEHOLDER_H

#include "progress/peer.h"

enum placeholder {
    PLACEHOLDER_WAITING, /* the way to it is not open yet: every frame waits */
    PLACEHOLDER_LOST,    /* every frame is dropped */
    PLACEHOLDER_METERED, /* it is a tenant: see meter.c */
    PLACEHOLDER_KINDS,
};

void peer_use_placeholder(struct peer *peer, const struct path *path, enum placeholder kind);

#endif
