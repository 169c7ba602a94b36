/* Who held the others up. In a tree or a ring most ranks wait for a neighbour that is only waiting itself, so each wait
 * is followed to the rank at the end of its chain. */
#include "tools/profile/summary.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

/* Smaller parts of a rank's waiting stay with the rank that it saw: following all of them takes cubic time. */
#define FOLLOWED_PART 0.05

/* A rank's waiting, on one line or on all. */
struct link {
    double waiting, longest;
    int awaited; /* for the longest time */
};

struct chains {
    const struct summary *summary;
    struct link *on_line, *overall;
    double *times; /* by rank; zeros between uses */
};

static void note_waits(struct link links[], const struct line *line)
{
    for (size_t i = 0; i < line->wait_count; i++) {
        const struct wait *wait = &line->waits[i];

        if (wait->time > links[wait->rank].longest) {
            links[wait->rank].longest = wait->time;
            links[wait->rank].awaited = wait->awaited;
        }
    }
}

/* The first rank along the chain that has waited less than `little`, or NO_RANK if it runs in a circle. */
static int follow(const struct link links[], int rank, double little)
{
    int marked = rank;

    for (unsigned steps = 1; links[rank].waiting >= little && links[rank].longest > 0; steps++) {
        rank = links[rank].awaited;
        if (rank == marked)
            return NO_RANK;
        if ((steps & (steps - 1)) == 0)
            marked = rank;
    }
    return rank;
}

static int find_culprit(const struct chains *chains, const struct wait *wait)
{
    const struct rank *ranks = chains->summary->ranks;
    double waiting = chains->on_line[wait->rank].waiting;

    if (wait->time < FOLLOWED_PART * waiting)
        return wait->awaited;
    int culprit = follow(chains->on_line, wait->awaited, waiting / 2);
    if (culprit == NO_RANK)
        return wait->awaited;
    if (rank_computing(&ranks[culprit]) - rank_computing(&ranks[wait->rank]) >= waiting / 2)
        return culprit;
    /* It has not computed more, so it may have been held up on another line. */
    int behind = follow(chains->overall, culprit, chains->overall[wait->rank].waiting / 2);
    return behind == NO_RANK ? culprit : behind;
}

static int compare_blames(const void *a, const void *b)
{
    const struct blame *first = a, *second = b;

    return (first->time < second->time) - (first->time > second->time);
}

static void blame_line(const struct chains *chains, struct line *line)
{
    for (size_t i = 0; i < line->share_count; i++)
        chains->on_line[line->shares[i].rank].waiting = line->shares[i].waiting;
    note_waits(chains->on_line, line);
    for (size_t i = 0; i < line->wait_count; i++)
        chains->times[find_culprit(chains, &line->waits[i])] += line->waits[i].time;
    for (int rank = 0; rank < chains->summary->size; rank++) {
        if (chains->times[rank] > 0) {
            line->blames = tool_extend(line->blames, line->blame_count, sizeof *line->blames);
            line->blames[line->blame_count++] = (struct blame){rank, MIN(chains->times[rank], line->waiting)};
        }
        chains->times[rank] = 0;
        chains->on_line[rank] = (struct link){0};
    }
    if (line->blames)
        qsort(line->blames, line->blame_count, sizeof *line->blames, compare_blames);
}

void assign_blame(struct summary *summary)
{
    size_t size = (size_t)summary->size;
    struct chains chains = {summary, tool_allocate(size, sizeof(struct link)), tool_allocate(size, sizeof(struct link)),
                            tool_allocate(size, sizeof(double))};

    for (size_t rank = 0; rank < size; rank++)
        chains.overall[rank].waiting = summary->ranks[rank].waiting;
    for (size_t i = 0; i < summary->line_count; i++)
        note_waits(chains.overall, &summary->lines[i]);
    for (size_t i = 0; i < summary->line_count; i++)
        if (summary->lines[i].wait_count > 0)
            blame_line(&chains, &summary->lines[i]);
    free(chains.on_line);
    free(chains.overall);
    free(chains.times);
}
