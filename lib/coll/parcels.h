/* Forwarding blocks whose sizes only their two ends know. Each travels as a parcel: a small one with its length and
 * contents, a large one as a notice that it follows directly. Parcels that go the same way share a message.
 *
 * All of these add steps. Where `parcels` may be NULL, that means that every block goes directly. */
#ifndef LIB_COLL_PARCELS_H
#define LIB_COLL_PARCELS_H

#include "lib/coll/algorithms.h"

/* Whether forwarding takes fewer steps than dealing with that many ranks directly. */
static inline bool parcels_pay_among(int ranks)
{
    return ranks >= 2 * BATCH;
}

/* Makes empty places for the parcels of the ranks from `first` to `end`. */
struct parcels *parcels_new(struct schedule *schedule, int first, int end);
void parcel_put(struct schedule *schedule, struct parcels *parcels, int rank, struct cursor block);

/* These move a rank's parcels along a tree: its subtree's up or down, or all of them down. Each ends with a wait. */
void parcels_gather(struct schedule *schedule, struct parcels *parcels, const struct tree *tree);
void parcels_scatter(struct schedule *schedule, struct parcels *parcels, const struct tree *tree);
void parcels_bcast(struct schedule *schedule, struct parcels *parcels, const struct tree *tree);

/* Between the ranks 0 of an intercommunicator: the parcels of each whole group go to the other. */
void parcels_swap(struct schedule *schedule, struct parcels *ours, struct parcels *theirs);

/* Gives every rank a parcel from each, in the place of its sender, on either kind of communicator. Returns NULL, having
 * added no step, if recent calls have shown that it does not pay. */
struct parcels *parcels_exchange(struct schedule *schedule, const struct blocks *send, const struct blocks *receive);

/* The two ends of a block's journey, once its parcel has been passed on. The first sends `data`, which is all or part
 * of a block of `block_size`, unless it was in the parcel. The second takes it from the parcel in `place`, or else from
 * `source`. */
void parcel_follow(struct schedule *schedule, struct parcels *parcels, int target, size_t block_size,
                   struct cursor data);
void parcel_take(struct schedule *schedule, struct parcels *parcels, int place, int source, struct cursor data);

#endif
