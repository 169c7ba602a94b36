#include "tools/profile/summary.h"

#include "tools/profile/words.h"
#include "tools/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only some sites have callers, such as inlined ones. A line keeps them while all its sites agree. */
static size_t find_line(struct summary *summary, const struct record_site *site, const char *name)
{
    int length = length_without_callers(name);
    char *key = tool_format("%s %.*s", site->function, length, name), number[24];
    const char *known = ordered_map_get(&summary->line_numbers, key);
    size_t index = known ? strtoul(known, NULL, 10) : summary->line_count;

    if (!known) {
        snprintf(number, sizeof number, "%zu", index);
        tool_require(ordered_map_set(&summary->line_numbers, key, number) ? key : NULL);
        summary->lines = tool_extend(summary->lines, summary->line_count++, sizeof *summary->lines);
        summary->lines[index] = (struct line){.function = tool_format("%s", site->function),
                                              .name = tool_format("%s", name),
                                              .kind = site->kind,
                                              .smallest = UINT64_MAX};
    } else if (strcmp(summary->lines[index].name, name) != 0) {
        summary->lines[index].name[length] = '\0';
    }
    free(key);
    return index;
}

/* A compiler may make several sites of one line. */
static struct share *find_share(struct line *line, int rank)
{
    if (line->share_count == 0 || line->shares[line->share_count - 1].rank != rank) {
        line->shares = tool_extend(line->shares, line->share_count, sizeof *line->shares);
        line->shares[line->share_count++] = (struct share){.rank = rank};
    }
    return &line->shares[line->share_count - 1];
}

static void add_site(struct line *line, struct rank *rank, const struct record *record, const struct record_site *site)
{
    struct share *share = find_share(line, record->header->rank);
    double time = record_seconds(record, site->ticks), waiting = MIN((double)site->waited / SECOND, time);

    for (unsigned i = 0; i < SIZE_CLASSES; i++) {
        line->sizes[i] += site->sizes[i];
        line->messages += site->sizes[i];
        share->tiny_messages += i < size_class(TINY_BYTES) ? site->sizes[i] : 0;
    }
    line->smallest = MIN(line->smallest, site->smallest);
    line->largest = MAX(line->largest, site->largest);
    line->calls += site->calls;
    line->sent += site->sent;
    line->received += site->received;
    line->time += time;
    line->waiting += waiting;
    share->calls += site->calls;
    share->time += time;
    share->waiting += waiting;
    rank->calls += site->calls;
    rank->sent += site->kind == SITE_COMPLETION ? 0 : site->sent;
    rank->received += site->kind == SITE_COMPLETION ? 0 : site->received;
    rank->waiting = MIN(rank->waiting + waiting, rank->in_mpi);
}

static void add_wait(struct line *line, const struct record *record, int awaited, uint64_t nanoseconds)
{
    if (!record_has_rank(record, awaited) || nanoseconds == 0)
        return;
    line->waits = tool_extend(line->waits, line->wait_count, sizeof *line->waits);
    line->waits[line->wait_count++] = (struct wait){record->header->rank, awaited, (double)nanoseconds / SECOND};
}

static void add_sites(struct summary *summary, const struct record *record)
{
    size_t *lines = tool_allocate(record->site_count + 1, sizeof *lines);

    for (uint32_t i = 0; i < record->site_count; i++) {
        lines[i] = find_line(summary, record->sites[i], record->site_names[i]);
        add_site(&summary->lines[lines[i]], &summary->ranks[record->header->rank], record, record->sites[i]);
    }
    for (const struct record_wait *wait = NULL; (wait = record_next_item(record, ITEM_WAIT, wait));)
        if (wait->site < record->site_count)
            add_wait(&summary->lines[lines[wait->site]], record, wait->rank, wait->nanoseconds);
    for (const struct record_thread *thread = NULL; (thread = record_next_item(record, ITEM_THREAD, thread));)
        if (thread->began)
            add_wait(&summary->lines[lines[thread->site]], record, thread->awaited, record_last_wait(record, thread));
    free(lines);
}

static void add_pair(struct summary *summary, int from, int to, struct flow flow)
{
    if (flow.messages == 0)
        return;
    summary->pairs = tool_extend(summary->pairs, summary->pair_count, sizeof *summary->pairs);
    summary->pairs[summary->pair_count++] = (struct pair){from, to, flow};
}

static void add_processors(struct rank *rank, struct rank *first, const struct processors *allowed)
{
    if (first->node_ranks++ == 0)
        first->node_processors = tool_allocate(1, sizeof *allowed);
    CPU_OR_S(sizeof *allowed, first->node_processors->sets, first->node_processors->sets, allowed->sets);
    rank->processor_count = CPU_COUNT_S(sizeof *allowed, allowed->sets);
    while (rank->processor_count > 0 && !processors_have(allowed, rank->first_processor))
        rank->first_processor++;
}

static void add_rank(struct summary *summary, const struct record *record)
{
    const struct record_header *header = record->header;
    struct rank *rank = &summary->ranks[header->rank];

    rank->is_present = true;
    rank->node = header->node;
    rank->host = tool_format("%s", header->host);
    rank->elapsed = record_seconds(record, header->measured.ticks);
    rank->in_mpi = MIN(record_seconds(record, header->in_mpi.ticks), rank->elapsed);
    rank->uses_tcp_beside_device = header->has_rdma_device && strcmp(header->network, "tcp") == 0;
    summary->present++;
    summary->hosts += summary->ranks[header->node].node_ranks == 0;
    summary->has_finished &= header->has_finished != 0;
    summary->are_tables_full |= header->are_tables_full != 0;
    add_processors(rank, &summary->ranks[header->node], &header->processors);
}

void summary_add(struct summary *summary, const struct record *record)
{
    const struct record_header *header = record->header;

    if (!summary->ranks) {
        summary->program = tool_format("%s", header->program);
        summary->size = header->job_size;
        summary->ranks = tool_allocate((size_t)summary->size, sizeof *summary->ranks);
        summary->has_finished = true;
    }
    if (header->job_size != summary->size || summary->ranks[header->rank].is_present)
        return;
    add_rank(summary, record);
    add_sites(summary, record);
    for (const struct record_pair *pair = NULL; (pair = record_next_item(record, ITEM_PAIR, pair));)
        if (record_has_rank(record, pair->rank)) {
            add_pair(summary, header->rank, pair->rank, pair->sent);
            add_pair(summary, pair->rank, header->rank, pair->fetched);
        }
}

static int compare_pairs(const void *a, const void *b)
{
    const struct pair *first = a, *second = b;

    return first->from != second->from ? first->from - second->from : first->to - second->to;
}

/* What one rank has sent to another and what the other has fetched from it are one flow. */
static void merge_pairs(struct summary *summary)
{
    size_t count = 0;

    if (summary->pairs)
        qsort(summary->pairs, summary->pair_count, sizeof *summary->pairs, compare_pairs);
    for (size_t i = 0; summary->pairs && i < summary->pair_count; i++) {
        const struct pair *pair = &summary->pairs[i];

        if (count > 0 && compare_pairs(pair, &summary->pairs[count - 1]) == 0) {
            summary->pairs[count - 1].flow.messages += pair->flow.messages;
            summary->pairs[count - 1].flow.bytes += pair->flow.bytes;
        } else {
            summary->pairs[count++] = *pair;
        }
    }
    summary->pair_count = count;
}

static void clear_line(struct line *line)
{
    free(line->function);
    free(line->name);
    free(line->shares);
    free(line->waits);
    free(line->blames);
}

static int compare_lines(const void *a, const void *b)
{
    const struct line *first = a, *second = b;

    return (first->time < second->time) - (first->time > second->time);
}

/* A site may have been called only while MPI_Pcontrol had turned the profile off. */
static void order_lines(struct summary *summary)
{
    size_t count = 0;

    for (size_t i = 0; i < summary->line_count; i++) {
        if (summary->lines[i].calls || summary->lines[i].messages)
            summary->lines[count++] = summary->lines[i];
        else
            clear_line(&summary->lines[i]);
    }
    summary->line_count = count;
    if (count > 0)
        qsort(summary->lines, count, sizeof *summary->lines, compare_lines);
}

static void spread_add(struct spread *spread, int rank, double value, int seen)
{
    if (seen == 0 || value < spread->least) {
        spread->least = value;
        spread->least_rank = rank;
    }
    if (seen == 0 || value > spread->most) {
        spread->most = value;
        spread->most_rank = rank;
    }
    spread->mean += (value - spread->mean) / (seen + 1);
}

void summary_finish(struct summary *summary)
{
    for (int i = 0, seen = 0; i < summary->size; i++) {
        const struct rank *rank = &summary->ranks[i];

        if (!rank->is_present)
            continue;
        spread_add(&summary->elapsed, i, rank->elapsed, seen);
        spread_add(&summary->computing, i, rank_computing(rank), seen);
        spread_add(&summary->in_mpi, i, rank->in_mpi, seen);
        spread_add(&summary->moving, i, rank->in_mpi - rank->waiting, seen);
        spread_add(&summary->waiting, i, rank->waiting, seen++);
    }
    merge_pairs(summary);
    order_lines(summary);
    assign_blame(summary);
    make_findings(summary);
}

void summary_clear(struct summary *summary)
{
    for (int i = 0; i < summary->size; i++) {
        free(summary->ranks[i].host);
        free(summary->ranks[i].node_processors);
    }
    for (size_t i = 0; i < summary->line_count; i++)
        clear_line(&summary->lines[i]);
    for (size_t i = 0; i < summary->finding_count; i++)
        free(summary->findings[i].text);
    free(summary->program);
    free(summary->ranks);
    free(summary->lines);
    free(summary->pairs);
    free(summary->findings);
    ordered_map_clear(&summary->line_numbers);
}
