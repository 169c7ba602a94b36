/* The page's pictures, as SVG. Ranks are put into bins, so that a picture has the same size for any job. */
#include "tools/profile/reports.h"
#include "tools/tool.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 540, LEFT = 62, RIGHT = 18, TOP = 10, BOTTOM = 24, PLOT = WIDTH - LEFT - RIGHT };

struct bins {
    int size, ranks_each, count;
};

static struct bins bins_of(int size, int most)
{
    int each = (size + most - 1) / most;

    return (struct bins){size, each, (size + each - 1) / each};
}

static struct phrase as_bin(struct bins bins, int bin)
{
    int first = bin * bins.ranks_each, last = MIN(first + bins.ranks_each, bins.size) - 1;

    return first == last ? phrase_of("rank %d", first) : phrase_of("ranks %d-%d", first, last);
}

/* 1, 2 or 5 times a power of ten, and at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void open_picture(FILE *stream, const char *name, const char *label, int height)
{
    fprintf(stream, "<svg id=%s viewBox='0 0 %d %d' role=img aria-label='%s'>\n", name, WIDTH, height, label);
}

static void draw_text(FILE *stream, double x, double y, const char *anchor, const char *text)
{
    fprintf(stream, "<text x=%.1f y=%.1f text-anchor=%s>%s</text>\n", x, y, anchor, text);
}

static void draw_box(FILE *stream, const char *class, double x, double y, double width, double height)
{
    fprintf(stream, "<rect class=%s x=%.2f y=%.2f width=%.2f height=%.2f />", class, x, y, width, height);
}

/* Along the bottom, which is at `bottom`, and for a matrix along the left side too. */
static void label_ranks(FILE *stream, struct bins bins, double bottom, bool has_rows)
{
    int step = (int)round_step(MAX(bins.size / 10.0, 1));

    for (int rank = 0; rank < bins.size; rank += step) {
        double offset = (rank + 0.5) * PLOT / (bins.count * bins.ranks_each);

        draw_text(stream, LEFT + offset, bottom + 16, "middle", phrase_of("%d", rank).text);
        if (has_rows)
            draw_text(stream, LEFT - 8, TOP + offset + 4, "end", phrase_of("%d", rank).text);
    }
}

/* A mean would hide the one rank that the others wait for. */
static int busiest_in(const struct summary *summary, struct bins bins, int bin)
{
    int busiest = bin * bins.ranks_each;

    for (int rank = busiest; rank < MIN((bin + 1) * bins.ranks_each, bins.size); rank++)
        if (rank_computing(&summary->ranks[rank]) > rank_computing(&summary->ranks[busiest]))
            busiest = rank;
    return busiest;
}

static void draw_rank(FILE *stream, const struct rank *rank, int number, double x, double width, double y, double scale)
{
    static const char *const classes[] = {"computing", "moving", "waiting"};
    double times[] = {rank_computing(rank), rank->in_mpi - rank->waiting, rank->waiting};

    fprintf(stream, "<g><title>rank %d on ", number);
    write_html_text(stream, rank->host);
    fprintf(stream, ": computing %s, moving data %s, waiting %s</title>", as_time(times[0]).text,
            as_time(times[1]).text, as_time(times[2]).text);
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        y -= times[i] * scale;
        draw_box(stream, classes[i], x, y, width, times[i] * scale);
    }
    fputs("</g>\n", stream);
}

void draw_ranks(FILE *stream, const struct summary *summary)
{
    enum { HEIGHT = 150, BARS = 128 };
    struct bins bins = bins_of(summary->size, BARS);
    double longest = MAX(summary->elapsed.most, 1e-9), step = round_step(longest / 5);
    double pitch = (double)PLOT / bins.count, scale = HEIGHT / longest;

    open_picture(stream, "ranks", "Time by rank", TOP + HEIGHT + BOTTOM);
    for (int i = 0; i * step <= longest; i++) {
        double y = TOP + HEIGHT - i * step * scale;

        fprintf(stream, "<line x1=%d x2=%d y1=%.1f y2=%.1f />", LEFT, LEFT + PLOT, y, y);
        draw_text(stream, LEFT - 8, y + 4, "end", as_time(i * step).text);
    }
    for (int bin = 0; bin < bins.count; bin++) {
        int rank = busiest_in(summary, bins, bin);

        if (summary->ranks[rank].is_present)
            draw_rank(stream, &summary->ranks[rank], rank, LEFT + (bin + 0.1) * pitch, 0.8 * pitch, TOP + HEIGHT,
                      scale);
    }
    label_ranks(stream, bins, TOP + HEIGHT, false);
    fputs("</svg>\n", stream);
    if (bins.ranks_each > 1)
        fprintf(stream, "<p class=note>Each bar is the rank that computed longest among %d.</p>\n", bins.ranks_each);
}

static uint64_t count_sizes(const struct summary *summary, uint64_t counts[SIZE_CLASSES])
{
    uint64_t most = 0;

    for (size_t i = 0; i < summary->line_count; i++)
        for (unsigned k = 0; starts_messages(&summary->lines[i]) && k < SIZE_CLASSES; k++) {
            counts[k] += summary->lines[i].sizes[k];
            most = MAX(most, counts[k]);
        }
    return most;
}

void draw_sizes(FILE *stream, const struct summary *summary)
{
    enum { ROW = 20, LONGEST = PLOT - 90 };
    uint64_t counts[SIZE_CLASSES] = {0}, most = count_sizes(summary, counts);
    unsigned first = 0, end = SIZE_CLASSES;

    if (most == 0) {
        fputs("<p class=note>No data was moved.</p>\n", stream);
        return;
    }
    while (counts[first] == 0)
        first++;
    while (counts[end - 1] == 0)
        end--;
    fputs("<p class=note>Sends, collectives and accesses, from each size up to the next.</p>\n", stream);
    open_picture(stream, "sizes", "Messages by size", TOP + (int)(end - first) * ROW);
    for (unsigned i = first; i < end; i++) {
        double y = TOP + (i - first) * ROW, length = MAX(LONGEST * (double)counts[i] / (double)most, 1);

        draw_text(stream, LEFT - 8, y + 12, "end", as_bytes(class_start(i)).text);
        if (counts[i] == 0)
            continue;
        draw_box(stream, "moving", LEFT, y, length, ROW - 4);
        draw_text(stream, LEFT + length + 6, y + 12, "start", as_count(counts[i]).text);
    }
    fputs("</svg>\n", stream);
}

/* The scale is logarithmic, since faces, edges and corners of a halo differ by orders of magnitude. */
struct shades {
    uint64_t least, most;
};

static double opacity_of(struct shades shades, uint64_t bytes)
{
    double least = log1p((double)shades.least), range = log1p((double)shades.most) - least;

    return 1 - 0.85 * (log1p((double)shades.most) - log1p((double)bytes)) / MAX(range, log(4));
}

static struct shades fill_cells(const struct summary *summary, struct bins bins, struct flow cells[])
{
    struct shades shades = {UINT64_MAX, 0};

    for (size_t i = 0; i < summary->pair_count; i++) {
        const struct pair *pair = &summary->pairs[i];
        struct flow *cell = &cells[pair->from / bins.ranks_each * bins.count + pair->to / bins.ranks_each];

        cell->messages += pair->flow.messages;
        cell->bytes += pair->flow.bytes;
    }
    for (int i = 0; i < bins.count * bins.count; i++)
        if (cells[i].messages)
            shades = (struct shades){MIN(shades.least, cells[i].bytes), MAX(shades.most, cells[i].bytes)};
    return shades;
}

static void draw_cell(FILE *stream, struct bins bins, int from, int to, struct flow cell, double opacity)
{
    double pitch = (double)PLOT / bins.count, side = bins.count > 32 ? pitch : pitch - 1;

    fprintf(stream, "<g fill-opacity=%.2f><title>%s to %s: %s in %s message%s</title>", opacity,
            as_bin(bins, from).text, as_bin(bins, to).text, as_bytes(cell.bytes).text, as_count(cell.messages).text,
            cell.messages == 1 ? "" : "s");
    draw_box(stream, "moving", LEFT + to * pitch, TOP + from * pitch, side, side);
    fputs("</g>\n", stream);
}

static void explain_matrix(FILE *stream, struct bins bins, struct shades shades)
{
    fputs("<p class=note>Rows send to columns, without collectives.<br>", stream);
    if (bins.ranks_each > 1)
        fprintf(stream, "A cell has %d by %d ranks. ", bins.ranks_each, bins.ranks_each);
    if (shades.least < shades.most)
        fprintf(stream, "<span class='key moving' style=opacity:%.2f></span>%s to ", opacity_of(shades, shades.least),
                as_bytes(shades.least).text);
    fprintf(stream, "<span class='key moving'></span>%s</p>\n", as_bytes(shades.most).text);
}

void draw_matrix(FILE *stream, const struct summary *summary)
{
    enum { CELLS = 100 };
    struct bins bins = bins_of(summary->size, CELLS);

    if (summary->pair_count == 0) {
        fputs("<p class=note>There were no point-to-point messages or one-sided accesses.</p>\n", stream);
        return;
    }
    struct flow *cells = tool_allocate((size_t)bins.count * (size_t)bins.count, sizeof *cells);
    struct shades shades = fill_cells(summary, bins, cells);

    explain_matrix(stream, bins, shades);
    open_picture(stream, "matrix", "Bytes from each rank to each other", TOP + PLOT + BOTTOM);
    draw_box(stream, "panel", LEFT, TOP, PLOT, PLOT);
    for (int i = 0; i < bins.count * bins.count; i++)
        if (cells[i].messages)
            draw_cell(stream, bins, i / bins.count, i % bins.count, cells[i], opacity_of(shades, cells[i].bytes));
    label_ranks(stream, bins, TOP + PLOT, true);
    fputs("</svg>\n", stream);
    free(cells);
}
