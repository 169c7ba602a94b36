/* What the figures say plainly. docs/profiling.md gives the thresholds. */
#include "tools/profile/words.h"
#include "tools/tool.h"

#include <stdlib.h>

#define NOTABLE_PERCENT 10 /* of a rank's time */
#define NOTABLE_SECONDS 0.01
#define LATE_PERCENT 60  /* of a line's waiting, for one rank to be called late */
#define APART_PERCENT 70 /* its lead over the mean of the others, of that over the quickest */

enum { FLOOD_MESSAGES = 10000, FLOOD_RATE = 5000, FINDINGS_OF_A_KIND = 2 };

static void add(struct summary *summary, const char *kind, int rank, const struct line *line, char *text)
{
    summary->findings = tool_extend(summary->findings, summary->finding_count, sizeof *summary->findings);
    summary->findings[summary->finding_count++] = (struct finding){kind, text, rank, line};
}

static bool is_notable(const struct summary *summary, double seconds)
{
    return seconds >= NOTABLE_SECONDS && percent(seconds, summary->elapsed.most) >= NOTABLE_PERCENT;
}

static bool is_named(const struct summary *summary, int rank)
{
    for (size_t i = 0; i < summary->finding_count; i++)
        if (summary->findings[i].rank == rank)
            return true;
    return false;
}

static double mean_computing_without(const struct summary *summary, int rank)
{
    return (summary->computing.mean * summary->present - rank_computing(&summary->ranks[rank])) /
           MAX(summary->present - 1, 1);
}

/* How long each of the others has waited for the rank that is most to blame. */
static double mean_delay(const struct line *line)
{
    size_t waiters = line->share_count;

    for (size_t i = 0; i < line->share_count; i++)
        waiters -= line->shares[i].rank == line->blames->rank;
    return line->blames->time / (double)MAX(waiters, 1);
}

/* It must also stand apart by its computing. In an even exchange each rank waits for another and none is late, and
 * where the work grows from rank to rank, the fault is not the last one's. */
static bool has_late_rank(const struct summary *summary, const struct line *line)
{
    if (line->blame_count == 0 || !summary->ranks[line->blames->rank].is_present)
        return false;
    const struct blame *worst = line->blames;
    double computing = rank_computing(&summary->ranks[worst->rank]);
    double lead = computing - mean_computing_without(summary, worst->rank);
    double each = mean_delay(line);

    return percent(worst->time, line->waiting) >= LATE_PERCENT && is_notable(summary, each) && lead >= each / 4 &&
           percent(lead, computing - summary->computing.least) >= APART_PERCENT;
}

static void find_late_ranks(struct summary *summary)
{
    for (size_t i = 0, found = 0; i < summary->line_count && found < FINDINGS_OF_A_KIND; i++) {
        const struct line *line = &summary->lines[i];

        if (!has_late_rank(summary, line) || is_named(summary, line->blames->rank))
            continue;
        int rank = line->blames->rank;
        add(summary, "late rank", rank, line,
            tool_format("Rank %d is late: the others waited %s each for it in %s. It computed for %s, and they for %s.",
                        rank, as_time(mean_delay(line)).text, as_call(line).text,
                        as_time(rank_computing(&summary->ranks[rank])).text,
                        as_time(mean_computing_without(summary, rank)).text));
        found++;
    }
}

static void find_imbalance(struct summary *summary)
{
    const struct spread *computing = &summary->computing;
    const struct line *worst = NULL;

    for (size_t i = 0; i < summary->line_count; i++)
        if (!worst || summary->lines[i].waiting > worst->waiting)
            worst = &summary->lines[i];
    if (!worst || !is_notable(summary, computing->most - computing->mean) ||
        !is_notable(summary, summary->waiting.mean) || is_named(summary, computing->most_rank))
        return;
    add(summary, "imbalance", computing->most_rank, worst,
        tool_format("The work is uneven: rank %d computed for %s, and rank %d for %s. Most of the waiting is in %s. "
                    "Even shares would save up to %.0f%% of the run.",
                    computing->most_rank, as_time(computing->most).text, computing->least_rank,
                    as_time(computing->least).text, as_call(worst).text, summary_imbalance(summary)));
}

static const struct share *find_flooder(const struct summary *summary, const struct line *line)
{
    const struct share *most = line->shares;

    for (size_t i = 1; i < line->share_count; i++)
        if (line->shares[i].tiny_messages > most->tiny_messages)
            most = &line->shares[i];
    bool is_flood = most->tiny_messages >= FLOOD_MESSAGES &&
                    (double)most->tiny_messages >= FLOOD_RATE * summary->ranks[most->rank].elapsed;
    return is_flood && starts_messages(line) ? most : NULL;
}

static void find_floods(struct summary *summary)
{
    for (size_t i = 0, found = 0; i < summary->line_count && found < FINDINGS_OF_A_KIND; i++) {
        const struct line *line = &summary->lines[i];
        const struct share *share = find_flooder(summary, line);

        if (!share)
            continue;
        add(summary, "tiny messages", share->rank, line,
            tool_format("Many tiny messages: rank %d had %s of under %d bytes in %s. Fewer and larger ones "
                        "would cost less.",
                        share->rank, as_count(share->tiny_messages).text, TINY_BYTES, as_call(line).text));
        found++;
    }
}

static bool find_crowded_host(struct summary *summary)
{
    for (int i = 0; i < summary->size; i++) {
        const struct rank *first = &summary->ranks[i];
        int count = first->node_ranks ? CPU_COUNT_S(sizeof(struct processors), first->node_processors->sets) : 0;

        if (first->is_present && count > 0 && first->node_ranks > count) {
            add(summary, "shared cores", i, NULL,
                tool_format("Ranks share cores: %d of them ran on %d processor%s of %s, so they also waited for their "
                            "turns. Use fewer ranks, or give them more processors.",
                            first->node_ranks, count, count == 1 ? "" : "s", first->host));
            return true;
        }
    }
    return false;
}

/* Ranks that are far apart are seldom on one node, and comparing all would take quadratic time. */
static void find_shared_binding(struct summary *summary)
{
    enum { REACH = 1024 };

    for (int i = 0; i < summary->size; i++) {
        const struct rank *rank = &summary->ranks[i];

        for (int k = MAX(rank->node, i - REACH); rank->processor_count == 1 && k < i; k++) {
            const struct rank *other = &summary->ranks[k];

            if (other->node != rank->node || other->processor_count != 1 ||
                other->first_processor != rank->first_processor)
                continue;
            add(summary, "shared cores", i, NULL,
                tool_format("Ranks share cores: ranks %d and %d are both bound to processor %d of %s. See mpiexec "
                            "--report-bindings.",
                            k, i, rank->first_processor, rank->host));
            return;
        }
    }
}

static void find_unused_device(struct summary *summary)
{
    for (int i = 0; i < summary->size; i++)
        if (summary->ranks[i].uses_tcp_beside_device) {
            add(summary, "tcp", i, NULL,
                tool_format("Messages went over TCP, although %s has an RDMA device. Run minimpi-info there, and see "
                            "MINIMPI_NETWORK.",
                            summary->ranks[i].host));
            return;
        }
}

void make_findings(struct summary *summary)
{
    find_late_ranks(summary);
    find_imbalance(summary);
    find_floods(summary);
    if (!find_crowded_host(summary))
        find_shared_binding(summary);
    find_unused_device(summary);
}
