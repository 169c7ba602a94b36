#ifndef TRANSPORTS_SHM_PAYLOAD_H
#define TRANSPORTS_SHM_PAYLOAD_H

#include "transports/shm/layout.h"

struct store_choice {
    uint32_t cost[2]; /* of ordinary and of streaming stores, in the latest trial */
    uint8_t frames;   /* since then */
    int8_t votes;     /* for streaming */
};

/* `choice` is kept for each peer, and apart for chunks that are warm. */
void payload_write(struct store_choice *choice, bool is_warm, char *payload, const struct minimpi_frame *frame);

#endif
