/* Node-aware collectives run the ordinary algorithms on two teams: the ranks of this node, and one leader from each
 * node. Teams need no contexts and no messages to make: each rank derives them from the launcher's placement. */
#ifndef LIB_COLL_TEAMS_H
#define LIB_COLL_TEAMS_H

#include "lib/coll/schedule.h"
#include "lib/pmi/launcher.h"

struct team {
    struct comm view;                 /* what an algorithm sees: only the rank and the sizes are set */
    struct comm *whole;               /* that the team is a part of */
    const struct rank_table *members; /* ranks of `whole` */
    int root;                         /* the member that leads this node, or that leads the root's node */
    int root_in_whole;                /* which counts instead of the one in `members` */
    bool is_node;
};

struct teams {
    struct team node, leaders;
    bool is_leader;
};

/* Asked first, so that a job on one node pays for nothing else. */
static inline bool teams_are_possible(void)
{
    return UNLIKELY(launcher_spans_nodes);
}

/* No launcher knows where the members of several jobs are, so they count as one node. */
uint32_t teams_node_of(const struct group *group, int rank);

/* The group keeps it. NULL without memory. */
const struct placement *teams_placement(struct group *group);

/* Returns whether teams pay, and are allowed by the schedule's operation; all ranks get the same answer. A node's
 * leader is its first rank, but `root` leads its own. */
bool teams_find(struct schedule *schedule, int root, struct teams *teams);

/* Whether all ranks of the schedule's communicator, which is no team's view, are on this node. */
bool teams_are_one(struct schedule *schedule);

static inline int team_rank_in_whole(const struct team *team, int rank)
{
    return rank == team->root ? team->root_in_whole : (int)rank_table_at(team->members, (uint32_t)rank);
}

static inline int schedule_rank_in_whole(const struct schedule *schedule, int rank)
{
    return schedule->team ? team_rank_in_whole(schedule->team, rank) : rank;
}

/* Between these two, a schedule's ranks are the team's. */
static inline void schedule_enter_team(struct schedule *schedule, struct team *team)
{
    schedule->team = team;
    schedule->comm = &team->view;
}

static inline void schedule_leave_team(struct schedule *schedule)
{
    schedule->comm = schedule->team->whole;
    schedule->team = NULL;
}

#endif
