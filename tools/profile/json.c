/* The profile as data. docs/profiling.md describes the members. */
#include "tools/profile/reports.h"

#include <inttypes.h>

static const char *separator(size_t index)
{
    return index ? ", " : "";
}

static void write_member(FILE *stream, const char *before, const char *name, const char *text)
{
    fprintf(stream, "%s\"%s\": ", before, name);
    write_json_text(stream, text);
}

static void write_ranks(FILE *stream, const struct summary *summary)
{
    fputs("\"ranks\": [", stream);
    for (int i = 0, seen = 0; i < summary->size; i++) {
        const struct rank *rank = &summary->ranks[i];

        if (!rank->is_present)
            continue;
        fprintf(stream, "%s\n  {\"rank\": %d", seen++ ? "," : "", i);
        write_member(stream, ", ", "host", rank->host);
        fprintf(stream,
                ", \"elapsed\": %.9f, \"computing\": %.9f, \"moving\": %.9f, \"waiting\": %.9f, \"calls\": %" PRIu64
                ", \"bytes_sent\": %" PRIu64 ", \"bytes_received\": %" PRIu64 "}",
                rank->elapsed, rank_computing(rank), rank->in_mpi - rank->waiting, rank->waiting, rank->calls,
                rank->sent, rank->received);
    }
    fputs("],\n", stream);
}

static void write_sizes(FILE *stream, const struct line *line)
{
    fprintf(stream, ", \"messages\": %" PRIu64 ", \"smallest\": %" PRIu64 ", \"largest\": %" PRIu64 ", \"sizes\": [",
            line->messages, line->messages ? line->smallest : 0, line->largest);
    for (unsigned i = 0, seen = 0; i < SIZE_CLASSES; i++)
        if (line->sizes[i])
            fprintf(stream, "%s{\"from\": %" PRIu64 ", \"messages\": %" PRIu64 "}", separator(seen++), class_start(i),
                    line->sizes[i]);
    fputs("]", stream);
}

static void write_ranks_of_line(FILE *stream, const struct line *line)
{
    fputs(",\n   \"held_up_by\": [", stream);
    for (size_t i = 0; i < line->blame_count; i++)
        fprintf(stream, "%s{\"rank\": %d, \"time\": %.9f}", separator(i), line->blames[i].rank, line->blames[i].time);
    fputs("],\n   \"waits\": [", stream);
    for (size_t i = 0; i < line->wait_count; i++)
        fprintf(stream, "%s{\"rank\": %d, \"for\": %d, \"time\": %.9f}", separator(i), line->waits[i].rank,
                line->waits[i].awaited, line->waits[i].time);
    fputs("],\n   \"ranks\": [", stream);
    for (size_t i = 0; i < line->share_count; i++) {
        const struct share *share = &line->shares[i];

        fprintf(stream, "%s{\"rank\": %d, \"calls\": %" PRIu64 ", \"moving\": %.9f, \"waiting\": %.9f}", separator(i),
                share->rank, share->calls, share->time - share->waiting, share->waiting);
    }
    fputs("]", stream);
}

static void write_lines(FILE *stream, const struct summary *summary)
{
    fputs("\"lines\": [", stream);
    for (size_t i = 0; i < summary->line_count; i++) {
        const struct line *line = &summary->lines[i];

        write_member(stream, i ? ",\n  {" : "\n  {", "call", line->function);
        write_member(stream, ", ", "place", line->name);
        fprintf(stream,
                ", \"calls\": %" PRIu64 ", \"moving\": %.9f, \"waiting\": %.9f, \"bytes_sent\": %" PRIu64
                ", \"bytes_received\": %" PRIu64,
                line->calls, line->time - line->waiting, line->waiting, line->sent, line->received);
        write_sizes(stream, line);
        write_ranks_of_line(stream, line);
        fputc('}', stream);
    }
    fputs("],\n", stream);
}

static void write_findings(FILE *stream, const struct summary *summary)
{
    fputs("\"findings\": [", stream);
    for (size_t i = 0; i < summary->finding_count; i++) {
        const struct finding *finding = &summary->findings[i];

        write_member(stream, i ? ",\n  {" : "\n  {", "kind", finding->kind);
        fprintf(stream, ", \"rank\": %d", finding->rank);
        if (finding->line)
            fprintf(stream, ", \"line\": %td", finding->line - summary->lines);
        write_member(stream, ", ", "text", finding->text);
        fputc('}', stream);
    }
    fputs("],\n", stream);
}

static void write_pairs(FILE *stream, const struct summary *summary)
{
    fputs("\"pairs\": [", stream);
    for (size_t i = 0; i < summary->pair_count; i++) {
        const struct pair *pair = &summary->pairs[i];

        fprintf(stream, "%s\n  {\"from\": %d, \"to\": %d, \"messages\": %" PRIu64 ", \"bytes\": %" PRIu64 "}",
                i ? "," : "", pair->from, pair->to, pair->flow.messages, pair->flow.bytes);
    }
    fputs("]\n", stream);
}

void write_json(FILE *stream, const struct summary *summary)
{
    write_member(stream, "{\n\"format\": 1, ", "program", summary->program);
    fprintf(stream, ", \"size\": %d, \"hosts\": %d, \"finished\": %s, \"elapsed\": %.9f, \"imbalance\": %.6f,\n",
            summary->size, summary->hosts, summary->has_finished ? "true" : "false", summary->elapsed.most,
            summary_imbalance(summary) / 100);
    write_findings(stream, summary);
    write_ranks(stream, summary);
    write_lines(stream, summary);
    write_pairs(stream, summary);
    fputc('}', stream);
}
