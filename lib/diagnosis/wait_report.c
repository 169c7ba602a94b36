#include "lib/diagnosis/wait_report.h"

#include "support/message.h"
#include "support/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANGES_MAX = 5,
    GROUPS_PER_SITE = 4,
    NOTES_PER_GROUP = 4,
    NEIGHBOURS_MIN = 3, /* fewer ranks than this are clearer with a line each */
    COLUMN_MAX = 96,
    WIRE_BLANK = '\x1f',
};

/* What the members of a group have in common. */
enum likeness { SAME_PEER, SAME_DISTANCE, SAME_CALL };

struct wait_report {
    const struct wait_report_entry *entries;
    size_t count;
    struct placing {
        size_t leader; /* the first entry of its group; `count` until it has one */
        enum likeness likeness;
    } * placings;
    int *ranks; /* scratch */
};

void wait_report_append(struct wait_report_entry *entry, const char *format, ...)
{
    size_t length = strlen(entry->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(entry->text + length, sizeof entry->text - length, format, arguments);
    va_end(arguments);
    make_printable(entry->text);
}

void wait_report_append_peer(struct wait_report_entry *entry, int peer)
{
    entry->peer = peer;
    entry->peer_at = (int)strlen(entry->text);
}

void wait_report_note(struct wait_report_entry *entry, const char *format, ...)
{
    char note[WAIT_REPORT_NOTE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    make_printable(note);
    for (int i = 0; i < WAIT_REPORT_NOTES; i++) {
        if (!*entry->notes[i] || strcmp(entry->notes[i], note) == 0) {
            snprintf(entry->notes[i], WAIT_REPORT_NOTE_MAX, "%s", note);
            return;
        }
    }
}

void wait_report_list_ranks(const int ranks[], size_t count, char text[RANK_LIST_MAX])
{
    int length = snprintf(text, RANK_LIST_MAX, "rank%s ", ranks[0] == ranks[count - 1] ? "" : "s");
    int ranges = 0, left_out = 0;

    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] - ranks[last] <= 1)
            last++;
        if (++ranges > RANGES_MAX || length > RANK_LIST_MAX / 2)
            left_out += ranks[last] - ranks[first] + 1;
        else if (ranks[first] == ranks[last])
            length += snprintf(text + length, RANK_LIST_MAX - (size_t)length, "%s%d", first ? "," : "", ranks[first]);
        else
            length += snprintf(text + length, RANK_LIST_MAX - (size_t)length, "%s%d-%d", first ? "," : "", ranks[first],
                               ranks[last]);
    }
    if (left_out)
        snprintf(text + length, RANK_LIST_MAX - (size_t)length, " and %d more", left_out);
}

/* The text starts with the names of one call or two, and goes on with the arguments. */
static int call_length(const struct wait_report_entry *entry)
{
    size_t length = strcspn(entry->text, " ,");

    if (starts_with(entry->text + length, " for MPI_"))
        length += strlen(" for ") + strcspn(entry->text + length + strlen(" for "), " ,");
    return (int)length;
}

static bool are_alike(const struct wait_report_entry *a, const struct wait_report_entry *b, enum likeness likeness)
{
    if (a->site.offset != b->site.offset || strcmp(a->site.path, b->site.path) != 0)
        return false;
    if (likeness == SAME_CALL && *a->site.path)
        return strncmp(a->text, b->text, (size_t)call_length(a) + 1) == 0;
    if (strcmp(a->text, b->text) != 0)
        return false;
    if (likeness != SAME_DISTANCE)
        return a->peer == b->peer;
    return a->peer != NO_PEER && b->peer != NO_PEER && a->peer - a->rank == b->peer - b->rank;
}

static bool may_join(const struct wait_report *report, size_t index, size_t leader, enum likeness likeness)
{
    return report->placings[index].leader == report->count &&
           are_alike(&report->entries[leader], &report->entries[index], likeness);
}

static size_t count_alike(const struct wait_report *report, size_t leader, enum likeness likeness)
{
    size_t count = 0;

    for (size_t i = leader; i < report->count; i++)
        count += may_join(report, i, leader, likeness);
    return count;
}

static enum likeness choose_likeness(const struct wait_report *report, size_t leader)
{
    size_t exact = count_alike(report, leader, SAME_PEER), shifted = count_alike(report, leader, SAME_DISTANCE);
    int earlier_groups = 0;

    for (size_t i = 0; i < leader; i++)
        earlier_groups +=
            report->placings[i].leader == i && are_alike(&report->entries[i], &report->entries[leader], SAME_CALL);
    if (earlier_groups >= GROUPS_PER_SITE && count_alike(report, leader, SAME_CALL) > MAX(exact, shifted))
        return SAME_CALL;
    return shifted > exact && shifted >= NEIGHBOURS_MIN ? SAME_DISTANCE : SAME_PEER;
}

static void form_groups(struct wait_report *report)
{
    for (size_t i = 0; i < report->count; i++)
        report->placings[i].leader = report->count;
    for (size_t leader = 0; leader < report->count; leader++) {
        if (report->placings[leader].leader != report->count)
            continue;
        enum likeness likeness = choose_likeness(report, leader);

        for (size_t i = leader; i < report->count; i++)
            if (may_join(report, i, leader, likeness))
                report->placings[i] = (struct placing){leader, likeness};
    }
}

/* A group's line up to its call site. */
struct head {
    char text[RANK_LIST_MAX + sizeof((struct wait_report_entry *)0)->text + 48];
    int indent;
    size_t members;
};

static void make_head(const struct wait_report *report, size_t leader, struct head *head)
{
    const struct wait_report_entry *entry = &report->entries[leader];
    enum likeness likeness = report->placings[leader].likeness;
    char ranks[RANK_LIST_MAX], peer[32] = "";

    head->members = 0;
    for (size_t i = leader; i < report->count; i++)
        if (report->placings[i].leader == leader)
            report->ranks[head->members++] = report->entries[i].rank;
    wait_report_list_ranks(report->ranks, head->members, ranks);
    head->indent = (int)strlen(ranks) + 2;
    if (likeness == SAME_DISTANCE)
        snprintf(peer, sizeof peer, entry->peer == entry->rank ? "itself" : "own rank%+d", entry->peer - entry->rank);
    else if (entry->peer != NO_PEER)
        snprintf(peer, sizeof peer, "rank %d", entry->peer);
    if (likeness == SAME_CALL)
        snprintf(head->text, sizeof head->text, "%s  %.*s with other arguments", ranks, call_length(entry),
                 entry->text);
    else
        snprintf(head->text, sizeof head->text, "%s  %.*s%s%s", ranks, entry->peer_at, entry->text, peer,
                 entry->text + entry->peer_at);
}

static bool has_note(const struct wait_report_entry *entry, const char *note)
{
    for (int i = 0; i < WAIT_REPORT_NOTES; i++)
        if (strcmp(entry->notes[i], note) == 0)
            return true;
    return false;
}

/* Gives the ranks of a group that have a note, or none if it has come up before `first` or in an earlier group. */
static size_t find_bearers(const struct wait_report *report, size_t first, const char *note)
{
    size_t leader = report->placings[first].leader, count = 0;

    for (size_t i = 0; i < report->count; i++) {
        if (report->placings[i].leader > leader || !has_note(&report->entries[i], note))
            continue;
        if (i < first || report->placings[i].leader < leader)
            return 0;
        report->ranks[count++] = report->entries[i].rank;
    }
    return count;
}

/* Whole lines, as many as a pipe takes in one piece. A stream would need the lock on stdio's list. */
struct page {
    char text[PIPE_BUF];
    size_t size;
};

static void flush(struct page *page)
{
    message_write(page->text, page->size);
    page->size = 0;
}

PRINTF(2) static void print(struct page *page, const char *format, ...)
{
    char line[sizeof page->text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    size_t length = strlen(line);
    if (page->size + length > sizeof page->text)
        flush(page);
    memcpy(page->text + page->size, line, length);
    page->size += length;
}

static void print_notes(struct page *page, const struct wait_report *report, size_t leader, const struct head *head)
{
    int printed = 0;

    for (size_t i = leader; i < report->count; i++) {
        for (int n = 0; report->placings[i].leader == leader && n < WAIT_REPORT_NOTES && printed < NOTES_PER_GROUP;
             n++) {
            const char *note = report->entries[i].notes[n];
            size_t bearers = *note ? find_bearers(report, i, note) : 0;
            char ranks[RANK_LIST_MAX];

            if (bearers == 0)
                continue;
            wait_report_list_ranks(report->ranks, bearers, ranks);
            if (bearers == head->members)
                print(page, "  %*s%s\n", head->indent, "", note);
            else
                print(page, "  %*sfor %s: %s\n", head->indent, "", ranks, note);
            printed++;
        }
    }
}

static void print_group(struct page *page, const struct wait_report *report, size_t leader, int column)
{
    const struct site *site = &report->entries[leader].site;
    struct symbol symbol;
    struct head head;

    make_head(report, leader, &head);
    if (*site->path) {
        symbol_resolve(site, &symbol);
        make_printable(symbol.place);
        make_printable(symbol.file);
        print(page, "  %-*s   at %s (%s)\n", column, head.text, symbol.place, symbol.file);
    } else {
        print(page, "  %s\n", head.text);
    }
    print_notes(page, report, leader, &head);
}

static void print_groups(struct page *page, const struct wait_report *report)
{
    struct head head;
    size_t column = 0;

    for (size_t i = 0; i < report->count; i++) {
        if (report->placings[i].leader != i || !*report->entries[i].site.path)
            continue;
        make_head(report, i, &head);
        column = MAX(column, MIN(strlen(head.text), COLUMN_MAX));
    }
    for (size_t i = 0; i < report->count; i++)
        if (report->placings[i].leader == i)
            print_group(page, report, i, (int)column);
}

void wait_report_print(const char *headline, const struct wait_report_entry entries[], size_t count)
{
    struct wait_report report = {entries, count, calloc(count + 1, sizeof *report.placings),
                                 calloc(count + 1, sizeof(int))};
    struct page page = {.size = 0};

    print(&page, "%s\n", headline);
    if (report.placings && report.ranks) {
        form_groups(&report);
        print_groups(&page, &report);
    }
    flush(&page);
    free(report.placings);
    free(report.ranks);
}

static void encode_text(char fields[PMI_LINE_MAX], const char *name, const char *text)
{
    char *field = fields + strlen(fields);

    snprintf(field, PMI_LINE_MAX - (size_t)(field - fields), " %s=%s", name, text);
    make_printable(field);
    for (char *blank = field + 1; (blank = strchr(blank, ' '));)
        *blank = WIRE_BLANK;
}

void wait_report_encode(const struct wait_report_entry *entry, char fields[PMI_LINE_MAX])
{
    snprintf(fields, PMI_LINE_MAX, "peer=%d at=%d offset=%llx", entry->peer, entry->peer_at,
             (unsigned long long)entry->site.offset);
    encode_text(fields, "text", entry->text);
    encode_text(fields, "path", entry->site.path);
    encode_text(fields, "name", entry->site.name);
    encode_text(fields, "note", entry->notes[0]);
}

static void decode_text(const struct pmi_line *line, const char *name, char *text, size_t size)
{
    snprintf(text, size, "%s", pmi_text(line, name));
    for (char *blank = text; (blank = strchr(blank, WIRE_BLANK));)
        *blank = ' ';
    make_printable(text);
}

bool wait_report_decode(const struct pmi_line *line, struct wait_report_entry *entry)
{
    *entry = (struct wait_report_entry){.site.offset = strtoull(pmi_text(line, "offset"), NULL, 16)};
    decode_text(line, "text", entry->text, sizeof entry->text);
    decode_text(line, "path", entry->site.path, sizeof entry->site.path);
    decode_text(line, "name", entry->site.name, sizeof entry->site.name);
    decode_text(line, "note", entry->notes[0], sizeof entry->notes[0]);
    return pmi_parse_number(pmi_text(line, "peer"), &entry->peer) && entry->peer >= NO_PEER &&
           pmi_parse_number(pmi_text(line, "at"), &entry->peer_at) && (size_t)entry->peer_at <= strlen(entry->text);
}
