/* Forwarding blocks whose sizes only their two ends know. They are aggregated: those that go the same way share a
 * message, in which a small one has its length and contents, and a large one a notice that it follows directly.
 *
 * All of these add steps. Where `aggregated` may be NULL, that means that every block goes directly. */
#ifndef LIB_COLL_AGGREGATED_BLOCKS_H
#define LIB_COLL_AGGREGATED_BLOCKS_H

#include "lib/coll/algorithms.h"

/* Makes empty places for the aggregated blocks of the ranks from `first` to `end`. */
struct aggregated_blocks *aggregated_new(struct schedule *schedule, int first, int end);
void aggregated_put(struct schedule *schedule, struct aggregated_blocks *aggregated, int rank, struct cursor block);

/* These move a rank's aggregated blocks along a tree: its subtree's up or down, or all of them down. Each ends with a
 * wait. */
void aggregated_gather(struct schedule *schedule, struct aggregated_blocks *aggregated, const struct tree *tree);
void aggregated_scatter(struct schedule *schedule, struct aggregated_blocks *aggregated, const struct tree *tree);
void aggregated_bcast(struct schedule *schedule, struct aggregated_blocks *aggregated, const struct tree *tree);

/* Between the ranks 0 of an intercommunicator: the aggregated blocks of each whole group go to the other. */
void aggregated_swap(struct schedule *schedule, struct aggregated_blocks *ours, struct aggregated_blocks *theirs);

/* Gives every rank a block from each, in the place of its sender, on either kind of communicator. Returns NULL, having
 * added no step, if recent calls have shown that it does not pay. */
struct aggregated_blocks *aggregated_exchange(struct schedule *schedule, const struct blocks *send,
                                              const struct blocks *receive);

/* The two ends of a block's journey, once the aggregated blocks have been passed on. The first sends `data`, which is
 * all or part of a block of `block_size`, unless it was aggregated. The second takes it from `place`, or else from
 * `source`. */
void aggregated_follow(struct schedule *schedule, struct aggregated_blocks *aggregated, int target, size_t block_size,
                       struct cursor data);
void aggregated_take(struct schedule *schedule, struct aggregated_blocks *aggregated, int place, int source,
                     struct cursor data);

#endif
