/* Cutting an access into frames at its origin. */
#ifndef LIB_WINDOW_PIECE_H
#define LIB_WINDOW_PIECE_H

#include "lib/window/access.h"

/* One frame of an access, before it is sent. */
struct piece {
    struct window_header header;
    const struct access *access;
    uint32_t stride_count;
    struct stride strides[FRAME_STRIDES_MAX];
};

/* Makes the next piece but for its header, and returns its size in the window. The access does not advance. */
size_t piece_cut(struct piece *piece, const struct access *access, size_t payload_max);

/* Once the caller has set the header, apart from its strides. Returns false if the transport has no room. */
bool piece_emit(struct piece *piece, struct peer *peer);

#endif
