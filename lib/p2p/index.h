/* Indexes that find an unexpected message by something other than its whole envelope, in constant amortised time.
 *
 * An arrival does nothing for them. Each holds a prefix of the messages in their order of arrival: a search that finds
 * nothing there goes on through the rest, and adds those that it passes over. So no index looks at a message twice,
 * but for one that has been found and left, and a program pays only for the kinds of search that it makes. */
#ifndef LIB_P2P_INDEX_H
#define LIB_P2P_INDEX_H

#include "lib/p2p/match.h"

enum index_kind { BY_CONTEXT, BY_SOURCE, BY_TAG, BY_RTS, INDEX_KINDS };

/* The index that serves a pattern with a wildcard, whose key there is key_of(pattern). */
static inline enum index_kind index_for(struct envelope pattern)
{
    return pattern.tag != MPI_ANY_TAG ? BY_TAG : pattern.source != MPI_ANY_SOURCE ? BY_SOURCE : BY_CONTEXT;
}

void index_start(void);
void index_stop(void);

/* Returns the oldest message with this key, or NULL. */
struct unexpected *index_find(enum index_kind kind, struct queue_key key);

/* Returns the next oldest message with the same key, or NULL. */
struct unexpected *index_next(enum index_kind kind, struct unexpected *message);

/* For a message that has entries, and has just left the order of arrival: its link still names its neighbours. */
void index_remove(struct unexpected *message);

#endif
