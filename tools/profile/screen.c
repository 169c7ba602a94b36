/* The profile as one screen of text. */
#include "support/message.h"
#include "tools/profile/reports.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

enum { SCREEN_LINES = 8, COLUMNS = 8, WRAP_COLUMN = 100 };

static void write_spread(FILE *stream, const struct summary *summary, const char *name, const struct spread *spread)
{
    fprintf(stream, "  %-14s %5.1f%% %9s %9s %-13s %9s (rank %d)\n", name, percent(spread->mean, summary->elapsed.mean),
            as_time(spread->mean).text, as_time(spread->least).text, phrase_of("(rank %d)", spread->least_rank).text,
            as_time(spread->most).text, spread->most_rank);
}

static void write_times(FILE *stream, const struct summary *summary)
{
    fprintf(stream, "\n  %-14s %6s %9s %9s %-13s %9s\n", "time of a rank", "", "mean", "least", "", "most");
    write_spread(stream, summary, "computing", &summary->computing);
    write_spread(stream, summary, "in MPI", &summary->in_mpi);
    write_spread(stream, summary, "  moving data", &summary->moving);
    write_spread(stream, summary, "  waiting", &summary->waiting);
    fprintf(stream, "  %-14s %5.1f%%\n", "imbalance", summary_imbalance(summary));
}

static void write_row(FILE *stream, const struct phrase cells[COLUMNS], const int widths[COLUMNS])
{
    for (int i = 0; i < COLUMNS - 1; i++)
        fprintf(stream, "  %*s", widths[i], cells[i].text);
    fprintf(stream, "  %s\n", cells[COLUMNS - 1].text);
}

static void fill_row(struct phrase cells[COLUMNS], const struct summary *summary, const struct line *line)
{
    const struct phrase row[COLUMNS] = {phrase_of("%.1f%%", percent(line->time, summary_total(summary))),
                                        as_mean_time(summary, line->time - line->waiting),
                                        as_mean_time(summary, line->waiting),
                                        as_culprit(line),
                                        as_count(line->calls),
                                        as_volume(line),
                                        as_sizes(line),
                                        as_call(line)};

    memcpy(cells, row, sizeof row);
}

static void write_lines(FILE *stream, const struct summary *summary)
{
    struct phrase rows[1 + SCREEN_LINES][COLUMNS] = {
        {{"time"}, {"moving"}, {"waiting"}, {"for"}, {"calls"}, {"bytes"}, {"sizes"}, {"call"}}};
    int widths[COLUMNS] = {0};
    size_t count = 0;

    for (; count < MIN(summary->line_count, SCREEN_LINES); count++)
        fill_row(rows[1 + count], summary, &summary->lines[count]);
    for (size_t row = 0; row <= count; row++)
        for (int i = 0; i < COLUMNS; i++)
            widths[i] = MAX(widths[i], (int)strlen(rows[row][i].text));
    fputc('\n', stream);
    for (size_t row = 0; row <= count; row++)
        write_row(stream, rows[row], widths);
    if (count < summary->line_count)
        fprintf(stream, "  and %zu more, which --profile=FILE.html shows\n", summary->line_count - count);
}

static void write_wrapped(FILE *stream, char *text)
{
    int column = fprintf(stream, "  *");

    make_printable(text);
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");

        if (column + 1 + length > WRAP_COLUMN)
            column = fprintf(stream, "\n   ") - 1;
        column += fprintf(stream, " %.*s", length, word);
        word += length;
    }
    fputc('\n', stream);
}

void write_screen(FILE *stream, const struct summary *summary)
{
    struct phrase caveat = as_caveat(summary);
    char *program = tool_format("%s", summary->program);

    make_printable(program);
    fprintf(stream, "minimpi: profile of %s: %s\n", program, as_job(summary).text);
    free(program);
    if (*caveat.text)
        fprintf(stream, "  %s\n", caveat.text);
    write_times(stream, summary);
    if (summary->line_count > 0)
        write_lines(stream, summary);
    if (summary->finding_count > 0)
        fputc('\n', stream);
    for (size_t i = 0; i < summary->finding_count; i++) {
        char *text = tool_format("%s", summary->findings[i].text);

        write_wrapped(stream, text);
        free(text);
    }
}
