/* The ranks of a node in levels. A domain is a range of ranks that are close to each other: those of a cache, a NUMA
 * node, a package, and at the top all of them. Its children are the domains of the level below, or at level 0 single
 * ranks. Where the hardware would give a domain more than FAN_MAX children, there are levels in between.
 *
 * A position is a rank's index in the order that makes every domain a range. Like teams, a hierarchy takes no messages
 * to make, and is the same in every run with the same binding. */
#ifndef LIB_COLL_HIERARCHY_H
#define LIB_COLL_HIERARCHY_H

#include "lib/coll/choice.h"
#include "lib/coll/schedule.h"

enum { FAN_MAX = 16 };

struct range_of_ranks {
    int first, count; /* positions */
};

struct domain {
    int child_count, own_child;
    int borders[FAN_MAX + 1]; /* where each child starts, and where the last ends */
};

struct hierarchy {
    int size, position;      /* of this rank */
    int depth;               /* at least 1 */
    int smallest;            /* the fewest ranks that any domain has */
    int *ranks, *positions;  /* by position and by rank; NULL if the two are the same */
    struct domain domains[]; /* those that hold this rank, by level */
};

/* For the ranks of a schedule that is on one node. Where the hardware's order would break that of the schedule's
 * operation, the kind is BY_RANK. Returns NULL if it has failed the schedule. */
const struct hierarchy *hierarchy_find_slowly(struct schedule *schedule, enum algorithm kind);

static inline const struct hierarchy *hierarchy_find(struct schedule *schedule, enum algorithm kind)
{
    const struct hierarchy *known = schedule->origin->group->hierarchies[kind];

    return LIKELY(known && !known->ranks) ? known : hierarchy_find_slowly(schedule, kind);
}

static inline int rank_at(const struct hierarchy *hierarchy, int position)
{
    return hierarchy->ranks ? hierarchy->ranks[position] : position;
}

static inline int position_of(const struct hierarchy *hierarchy, int rank)
{
    return hierarchy->positions ? hierarchy->positions[rank] : rank;
}

static inline struct range_of_ranks domain_ranks(const struct domain *domain)
{
    return (struct range_of_ranks){domain->borders[0], domain->borders[domain->child_count] - domain->borders[0]};
}

static inline struct range_of_ranks child_ranks(const struct domain *domain, int child)
{
    return (struct range_of_ranks){domain->borders[child], domain->borders[child + 1] - domain->borders[child]};
}

/* Some ranks share `count` things out in order. These give the first thing of the rank at `position`, which may be one
 * past the last rank, and the position of the rank that has a thing. */
static inline size_t share_start(struct range_of_ranks ranks, size_t count, int position)
{
    return count * (size_t)(position - ranks.first) / (size_t)ranks.count;
}

static inline int share_holder(struct range_of_ranks ranks, size_t count, size_t thing)
{
    return ranks.first + (int)(((thing + 1) * (size_t)ranks.count - 1) / count);
}

#endif
