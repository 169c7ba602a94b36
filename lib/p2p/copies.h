/* How a large message between two waiting ranks of a node moves: in frames, which both copy, or in one copy, half of
 * it by each side with a cross-memory call.
 *
 * Frames win while the data fits the second-level cache. Beyond it one copy on huge pages is twice as fast on some
 * processors and slower on others. It also leaves the buffers in the other core's cache, which the program pays for
 * afterwards. So the receiver times the program's whole pace, from one message to the next, and now and then tries the
 * other way for a few. */
#ifndef LIB_P2P_COPIES_H
#define LIB_P2P_COPIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum copy_way { COPY_UNTIMED, COPY_TWICE, COPY_ONCE };

/* `in_flight` is the number of large messages that are being received, this one included. */
enum copy_way copies_choose(const void *peer, size_t size, size_t in_flight);

/* For a message that was timed. `may_improve` says that its buffer is on the way to huge pages. */
void copies_note_end(const void *peer, size_t size, enum copy_way way, bool may_improve, uint64_t now);

#endif
