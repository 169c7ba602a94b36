/* Asking a transport for copies and updates. */
#ifndef LIB_WINDOW_COPY_H
#define LIB_WINDOW_COPY_H

#include "lib/window/region.h"

/* The most that one copy moves. Between two, other threads get the library's lock. */
enum { TRANSFER_PIECE = 4 << 20 };

/* A copy with its lists. */
struct cut {
    struct minimpi_copy copy;
    struct iovec pieces[MINIMPI_COPY_PIECES];
    struct minimpi_span spans[MINIMPI_COPY_PIECES];
};

/* Describes as many of the next `size` bytes as one copy takes, and returns how many. */
size_t copy_cut(struct cut *cut, const struct view *view, struct cursor local, struct cursor remote, size_t size,
                bool write);

/* Never answers MINIMPI_RETRY: it polls until the transport has room. */
enum minimpi_result copy_start(struct peer *peer, const struct minimpi_remote *remote, struct minimpi_copy *copy,
                               struct minimpi_completion *completion);

/* These two wait for the end, and return whether it was a good one. The second goes by the network, whatever the peer.
 */
bool copy_run(struct peer *peer, const struct minimpi_remote *remote, struct minimpi_copy copy);
bool update_run(void *endpoint, const struct minimpi_remote *remote, struct minimpi_update update);

#endif
