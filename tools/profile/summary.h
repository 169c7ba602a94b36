/* The profile of a whole job. Times are in seconds. */
#ifndef TOOLS_PROFILE_SUMMARY_H
#define TOOLS_PROFILE_SUMMARY_H

#include "tools/profile/input.h"

/* Messages below this size cost about what an empty one does. */
enum { TINY_BYTES = 256 };

struct rank {
    bool is_present;
    int node;
    char *host;
    double elapsed, in_mpi, waiting;
    uint64_t calls, sent, received;
    bool uses_tcp_beside_device;
    int processor_count, first_processor;
    int node_ranks;                     /* in the first rank of a node: how many it has, */
    struct processors *node_processors; /* and where they may run */
};

/* One rank's part in a line. */
struct share {
    int rank;
    uint64_t calls, tiny_messages;
    double time, waiting;
};

struct wait {
    int rank, awaited;
    double time;
};

struct blame {
    int rank;
    double time;
};

/* One function, called from one line by any ranks. Its times are sums over them. */
struct line {
    char *function, *name;
    enum site_kind kind;
    uint64_t calls, sent, received;
    uint64_t messages, smallest, largest, sizes[SIZE_CLASSES];
    double time, waiting;
    struct share *shares; /* in the order of their ranks */
    struct wait *waits;
    struct blame *blames; /* the ranks that held the others up, the worst first */
    size_t share_count, wait_count, blame_count;
};

struct pair {
    int from, to;
    struct flow flow;
};

struct finding {
    const char *kind;
    char *text;
    int rank;                /* or NO_RANK */
    const struct line *line; /* or NULL */
};

/* Of one figure over the ranks. */
struct spread {
    double least, mean, most;
    int least_rank, most_rank;
};

/* It starts as zeros. */
struct summary {
    char *program;
    int size, present, hosts;
    bool has_finished, are_tables_full;
    struct rank *ranks;
    struct line *lines; /* once it is finished, the longest first */
    struct pair *pairs; /* then in order, and each only once */
    struct finding *findings;
    size_t line_count, pair_count, finding_count;
    struct spread elapsed, computing, in_mpi, moving, waiting;
    struct ordered_map line_numbers;
};

void summary_add(struct summary *summary, const struct record *record);
void summary_finish(struct summary *summary);
void summary_clear(struct summary *summary);

static inline double rank_computing(const struct rank *rank)
{
    return rank->elapsed - rank->in_mpi;
}

/* A message counts where it is sent, and not again where it is received or completed. */
static inline bool starts_messages(const struct line *line)
{
    return line->kind != SITE_RECEIVE && line->kind != SITE_COMPLETION;
}

/* The time of all ranks together. */
static inline double summary_total(const struct summary *summary)
{
    return summary->elapsed.mean * summary->present;
}

static inline double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* The share of the run that even computing would save, in percent. */
static inline double summary_imbalance(const struct summary *summary)
{
    return percent(summary->computing.most - summary->computing.mean, summary->elapsed.most);
}

/* blame.c */
void assign_blame(struct summary *summary);

/* findings.c */
void make_findings(struct summary *summary);

#endif
