/* The memory of unexpected messages. All of it, bookkeeping too, is counted in counters.unexpected. */
#ifndef LIB_P2P_STORE_H
#define LIB_P2P_STORE_H

#include "lib/p2p/match.h"

void store_start(void);
void store_stop(void);

/* Returns a message with at least this capacity. An arrival cannot be refused, so without memory it draws on a reserve
 * while the senders are throttled, and when that is spent too it ends the job. */
struct unexpected *store_take(size_t capacity);
void store_give(struct unexpected *message);

#endif
