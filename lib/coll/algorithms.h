/* The algorithms that collectives build on each other with. Each adds its steps to a schedule and ends with a wait.
 * choice.h says which is taken when. */
#ifndef LIB_COLL_ALGORITHMS_H
#define LIB_COLL_ALGORITHMS_H

#include "lib/coll/node.h"

/* The rank `distance` after or before this one, around the ring of `size` ranks. The distance is at most `size`. */
static inline int rank_after(int rank, int distance, int size)
{
    return rank < size - distance ? rank + distance : rank - (size - distance);
}

static inline int rank_before(int rank, int distance, int size)
{
    return rank >= distance ? rank - distance : rank + (size - distance);
}

/* The next of the distances 1, 2, 4 and so on, without overflow past `size`. */
static inline int doubled(int distance, int size)
{
    return distance < size - distance ? 2 * distance : size;
}

/* A tree of logarithmic depth from halving the ranks again and again. Every subtree is a range of ranks, wherever the
 * root is, so its blocks are consecutive and a reduction keeps the order of the ranks. */
struct subtree {
    int root, first, end;
};

struct tree {
    int parent; /* negative at the root */
    struct subtree own;
    int child_count;
    struct subtree children[31]; /* the largest first */
};

void tree_build(const struct comm *comm, int root, struct tree *tree);

/* Gives each rank the blocks of its subtree in `held`, which at the root is all of them. */
void tree_scatter(struct schedule *schedule, const struct tree *tree, const struct blocks *blocks, struct cursor held);

/* `count` consecutive blocks from `first` on, around the ring: one run of bytes, and a second if they wrap. */
static inline void blocks_around(const struct blocks *blocks, int first, int count, int size, struct cursor runs[2])
{
    int wrapped = MAX(count - (size - first), 0);

    runs[0] = blocks_range(blocks, first, first + (count - wrapped));
    runs[1] = blocks_range(blocks, 0, wrapped);
}

/* For messages that both sides know to be empty when they are. */
static inline void send_unless_empty(struct schedule *schedule, int rank, struct cursor data)
{
    if (length_of(data) > 0)
        schedule_send(schedule, rank, data);
}

static inline void receive_unless_empty(struct schedule *schedule, int rank, struct cursor data)
{
    if (length_of(data) > 0)
        schedule_receive(schedule, rank, data);
}

/* These are for intracommunicators. `all` has consecutive blocks, of which only the root needs more than the sizes. */
void barrier_steps(struct schedule *schedule);
void bcast_steps(struct schedule *schedule, struct cursor data, int root);
void gather_steps(struct schedule *schedule, struct cursor own, const struct blocks *all, int root);
void scatter_steps(struct schedule *schedule, const struct blocks *all, struct cursor own, int root);

/* Every rank has its own block in place. `complete_rank` has all of them already, and may be negative. */
void allgather_steps(struct schedule *schedule, const struct blocks *all, int complete_rank);

/* The same without its last wait, which is left to the caller. */
void allgather_begin(struct schedule *schedule, const struct blocks *all, int complete_rank);

/* `result` may start where `input` does, or be this rank's block of it. reduce_steps() uses it only at the root. */
void reduce_steps(struct schedule *schedule, struct cursor input, struct cursor result, int root);
void reduce_scatter_steps(struct schedule *schedule, const struct blocks *input, struct cursor result);

/* bcast_steps() and reduce_steps() among the members of a team, with the team's root. */
void bcast_in_team(struct schedule *schedule, struct team *team, struct cursor data);
void reduce_in_team(struct schedule *schedule, struct team *team, struct cursor input, struct cursor result);

/* Sends each rank its block and receives one from each, on either kind of communicator. `aggregated` has those that
 * have been forwarded, and may be NULL. */
struct aggregated_blocks;
void exchange_steps(struct schedule *schedule, const struct blocks *send, const struct blocks *receive,
                    struct aggregated_blocks *aggregated);

/* On an intercommunicator: the two ranks 0 swap their data, and the others do nothing. */
static inline void swap_across(struct schedule *schedule, struct cursor ours, struct cursor theirs)
{
    if (schedule->comm->rank == 0) {
        schedule_send(schedule, 0, ours);
        schedule_receive_and_wait(schedule, 0, theirs);
    }
}

/* On an intercommunicator: reduces each group's input, and gives the other group's rank 0 the result. */
void reduce_across(struct schedule *schedule, struct cursor input, struct cursor result);

/* On an intercommunicator: gives the data of this group's rank 0 to the rest of the group. */
void bcast_in_group(struct schedule *schedule, struct cursor data);

#endif
