/* The profile as one page, which needs no other file and has no script. */
#include "tools/profile/reports.h"

enum { OPEN_LINES = 12, PAGE_LINES = 500 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root{color-scheme:light dark;--ink:#1c2430;--faint:#5d6878;--rule:#dde2e9;--paper:#fff;--panel:#f4f6f9;"
    "--computing:#b4c3d6;--moving:#1f6fc4;--waiting:#e8821e}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--faint:#9aa5b4;--rule:#333b47;--paper:#14181e;"
    "--panel:#1d232c;--computing:#4d5d73;--moving:#5aa2ee}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1120px;"
    "margin:20px auto;padding:0 20px}\n"
    "h1{font-size:22px;margin:0;overflow-wrap:anywhere}h2{font-size:16px;margin:22px 0 4px}\n"
    "p{margin:2px 0 6px}.note,th,.place{color:var(--faint)}\n"
    ".finding{background:var(--panel);border-left:4px solid var(--waiting);padding:7px 12px;margin:8px 0;"
    "overflow-wrap:anywhere}\n"
    ".columns{display:flex;flex-wrap:wrap;gap:0 40px}.columns>section{flex:1 1 420px}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th{font-weight:400}td,th{padding:4px 8px;text-align:right;white-space:nowrap;"
    "border-bottom:1px solid var(--rule)}\n"
    "td:first-child,th:first-child{text-align:left;padding-left:0}\n"
    "td.call{white-space:normal;overflow-wrap:anywhere;min-width:260px}summary{cursor:pointer;margin:8px 0}\n"
    ".bar{display:inline-flex;width:90px;height:10px;margin-left:8px}\n"
    ".key{display:inline-block;width:10px;height:10px;margin-right:6px}\n"
    ".computing{fill:var(--computing);background:var(--computing)}\n"
    ".moving{fill:var(--moving);background:var(--moving)}.waiting{fill:var(--waiting);background:var(--waiting)}\n"
    "svg{width:100%;display:block}text{fill:var(--faint);font-size:12px}line{stroke:var(--rule)}\n"
    ".panel{fill:var(--panel)}svg g:hover{opacity:.7}\n"
    "</style>\n";

static void write_heading(FILE *stream, const struct summary *summary)
{
    fputs(head, stream);
    fputs("<title>Profile of ", stream);
    write_html_text(stream, summary->program);
    fputs("</title>\n<h1>Profile of ", stream);
    write_html_text(stream, summary->program);
    fprintf(stream, "</h1>\n<p class=note>%s. %s</p>\n", as_job(summary).text, as_caveat(summary).text);
    for (size_t i = 0; i < summary->finding_count; i++) {
        fputs("<p class=finding>", stream);
        write_html_text(stream, summary->findings[i].text);
        fputs("</p>\n", stream);
    }
}

static void write_spread(FILE *stream, const struct summary *summary, const char *label, const struct spread *spread)
{
    fprintf(
        stream,
        "<tr><td>%s<td>%.1f%%<td>%s<td>%s <span class=note>(rank %d)</span><td>%s <span class=note>(rank %d)</span>\n",
        label, percent(spread->mean, summary->elapsed.mean), as_time(spread->mean).text, as_time(spread->least).text,
        spread->least_rank, as_time(spread->most).text, spread->most_rank);
}

static void write_times(FILE *stream, const struct summary *summary)
{
    fputs("<h2>Time of a rank</h2>\n<table id=times><tr><th><th>share<th>mean<th>least<th>most\n", stream);
    write_spread(stream, summary, "<span class='key computing'></span>computing", &summary->computing);
    write_spread(stream, summary, "<span class='key moving'></span>moving data", &summary->moving);
    write_spread(stream, summary, "<span class='key waiting'></span>waiting", &summary->waiting);
    write_spread(stream, summary, "in MPI", &summary->in_mpi);
    fprintf(stream,
            "</table>\n<p class=note>Imbalance: even work would save up to %.1f%% of the "
            "run.</p>\n",
            summary_imbalance(summary));
}

static void write_line(FILE *stream, const struct summary *summary, const struct line *line)
{
    double moving = line->time - line->waiting, longest = summary->lines->time;

    fputs("<tr><td class=call><b>", stream);
    write_html_text(stream, line->function);
    fputs("</b> <span class=place>", stream);
    write_html_text(stream, line->name);
    fprintf(stream,
            "</span><td>%.1f%%<span class=bar><span class=moving style=width:%.1f%%></span>"
            "<span class=waiting style=width:%.1f%%></span></span><td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n",
            percent(line->time, summary_total(summary)), percent(moving, longest), percent(line->waiting, longest),
            as_mean_time(summary, moving).text, as_mean_time(summary, line->waiting).text, as_culprit(line).text,
            as_count(line->calls).text, as_volume(line).text, as_sizes(line).text);
}

static void write_table(FILE *stream, const struct summary *summary, size_t first, size_t end)
{
    fputs("<div class=wide><table class=lines><tr><th>call<th style=text-align:center>time<th>moving<th>waiting<th>for"
          "<th>calls<th>bytes<th>sizes\n",
          stream);
    for (size_t i = first; i < MIN(end, summary->line_count); i++)
        write_line(stream, summary, &summary->lines[i]);
    fputs("</table></div>\n", stream);
}

static void write_lines(FILE *stream, const struct summary *summary)
{
    fputs("<h2>Source lines</h2>\n<p class=note>Times are the mean of a rank; calls and bytes are totals.</p>\n",
          stream);
    write_table(stream, summary, 0, OPEN_LINES);
    if (summary->line_count <= OPEN_LINES)
        return;
    fprintf(stream, "<details><summary>%zu more</summary>\n", MIN(summary->line_count, PAGE_LINES) - OPEN_LINES);
    write_table(stream, summary, OPEN_LINES, PAGE_LINES);
    if (summary->line_count > PAGE_LINES)
        fprintf(stream, "<p class=note>--profile=FILE.json has all %zu.</p>\n", summary->line_count);
    fputs("</details>\n", stream);
}

void write_page(FILE *stream, const struct summary *summary)
{
    write_heading(stream, summary);
    fputs("<div class=columns><section>\n", stream);
    write_times(stream, summary);
    fputs("</section><section><h2>Time by rank</h2>\n", stream);
    draw_ranks(stream, summary);
    fputs("</section></div>\n", stream);
    write_lines(stream, summary);
    fputs("<div class=columns><section><h2>Who sends to whom</h2>\n", stream);
    draw_matrix(stream, summary);
    fputs("</section><section><h2>Sizes</h2>\n", stream);
    draw_sizes(stream, summary);
    fputs("</section></div>\n</html>", stream);
}
