/* The algorithms for the ranks of one node. They go by the levels of a hierarchy, and through an arena.
 *
 * Reductions also work with messages, where `arena` is NULL. Either way, and whatever the size, each domain combines
 * its children's sums from the last to the first. So the bits do not depend on the form, or on when an arena was made.
 */
#ifndef LIB_COLL_NODE_H
#define LIB_COLL_NODE_H

#include "lib/coll/arena.h"
#include "lib/coll/blocks.h"
#include "lib/coll/choice.h"
#include "lib/coll/hierarchy.h"
#include "lib/coll/teams.h"
#include "progress/settings.h"

enum { ALL_RANKS = -1 }; /* as a root */

/* Whether a schedule's present ranks are such: several ranks of a user's intracommunicator, all that it has on this
 * node. Those of other jobs keep to messages, whose waits end when a job is lost. */
static inline bool is_on_node(struct schedule *schedule)
{
    const struct comm *comm = schedule->origin;
    enum collective kind = tag_kind(schedule->tag);

    if (kind == COLLECTIVE_INTERNAL || kind == COLLECTIVE_OPENING || schedule->comm->size == 1 || comm_is_inter(comm) ||
        comm->group->has_foreign || !settings.shm)
        return false;
    return schedule->team ? schedule->team->is_node : !teams_are_possible() || teams_are_one(schedule);
}

/* NULL unless the schedule can use one. All ranks call this at the same points, with the same size. */
static inline struct arena *arena_find(struct schedule *schedule, size_t size)
{
    if (schedule->form != FORM_BLOCKING || !is_on_node(schedule))
        return NULL;
    return LIKELY(schedule->origin->arena) ? schedule->origin->arena : arena_open_if_due(schedule, size);
}

/* The hierarchy for a message or block of this size. */
static inline const struct hierarchy *hierarchy_for(struct schedule *schedule, size_t size)
{
    return hierarchy_find(schedule, choose(CHOICE_LEVELS, 0, schedule->comm->size, size));
}

/* Sets `*result` to the sum of some operands in their order. It may be the place of any of them. */
void node_combine(struct schedule *schedule, const struct cursor operands[], int count, const struct cursor *result);

/* Whole pieces go up a tree, and for ALL_RANKS down again. With no data that is a barrier. */
void node_reduce_whole(struct schedule *schedule, struct arena *arena, const struct cursor *input,
                       const struct cursor *result, int root);

/* In each domain, every rank sums one slice of each piece. */
void node_reduce_sliced(struct schedule *schedule, struct arena *arena, struct cursor input, struct cursor result,
                        int root);

/* For at most FAN_MAX ranks, which each sum their own block. */
void node_reduce_scatter(struct schedule *schedule, struct arena *arena, const struct blocks *input,
                         struct cursor result);

/* These need an arena. `send` is `receive` itself for MPI_IN_PLACE. */
void node_bcast(struct schedule *schedule, struct arena *arena, struct cursor data, int root);
void node_allgather(struct schedule *schedule, struct arena *arena, struct cursor own, const struct blocks *all,
                    size_t total);
void node_alltoall(struct schedule *schedule, struct arena *arena, const struct blocks *send,
                   const struct blocks *receive);

/* The circumstances of a reduction that the choice of its algorithm depends on. */
static inline unsigned reduction_traits(struct schedule *schedule, size_t size)
{
    const struct reduction *reduction = &schedule->reduction;
    bool commutes = reduction->op->is_commutative;
    /* Without commutativity, dividing by messages takes a step for each rank, which only large blocks pay for. */
    bool divides = size > reduction->unit && (commutes || size >= (size_t)schedule->comm->size * LARGE_BLOCK);

    return (commutes ? COMMUTES : 0) | (divides ? DIVIDES : 0) |
           (reduction->unit <= NODE_ITEM_MAX && is_on_node(schedule) ? ON_NODE : 0);
}

/* Operands are cut at multiples of this, so that an element meets the same instructions wherever the cuts are. */
static inline size_t granule_of(const struct reduction *reduction)
{
    return reduction_fit(reduction, 256);
}

#endif
