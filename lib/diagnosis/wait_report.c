#include "lib/diagnosis/wait_report.h"

#include "support/message.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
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
    int *ranks;         /* scratch */
    const char **names; /* of the entries' places */
    struct ordered_map known_names;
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

/* The text starts with the names of one call or two, and goes on with the arguments. */
static int call_length(const struct wait_report_entry *entry)
{
    size_t length = strcspn(entry->text, " ,");

    if (starts_with(entry->text + length, " for MPI_"))
        length += strlen(" for ") + strcspn(entry->text + length + strlen(" for "), " ,");
    return (int)length;
}

static bool are_alike(const struct wait_report *report, size_t first, size_t second, enum likeness likeness)
{
    const struct wait_report_entry *a = &report->entries[first], *b = &report->entries[second];

    if (strcmp(report->names[first], report->names[second]) != 0)
        return false;
    if (likeness == SAME_CALL && *report->names[first])
        return strncmp(a->text, b->text, (size_t)call_length(a) + 1) == 0;
    if (strcmp(a->text, b->text) != 0)
        return false;
    if (likeness != SAME_DISTANCE)
        return a->peer == b->peer;
    return a->peer != NO_PEER && b->peer != NO_PEER && a->peer - a->rank == b->peer - b->rank;
}

static bool may_join(const struct wait_report *report, size_t index, size_t leader, enum likeness likeness)
{
    return report->placings[index].leader == report->count && are_alike(report, leader, index, likeness);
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
        earlier_groups += report->placings[i].leader == i && are_alike(report, i, leader, SAME_CALL);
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
    rank_list_write(report->ranks, head->members, ranks);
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
            rank_list_write(report->ranks, bearers, ranks);
            if (bearers == head->members)
                page_add(page, "  %*s%s", head->indent, "", note);
            else
                page_add(page, "  %*sfor %s: %s", head->indent, "", ranks, note);
            printed++;
        }
    }
}

static void print_group(struct page *page, struct wait_report *report, size_t leader, int column)
{
    const char *name = report->names[leader], *callers = strstr(name, PLACE_CALLERS);
    const char *origin = place_name(&report->known_names, &report->entries[leader].origin);
    struct head head;

    make_head(report, leader, &head);
    if (*name)
        page_add(page, "  %-*s   %s%.*s", column, head.text, starts_with(name, PLACE_IN_CALL) ? "" : "at ",
                 (int)(callers ? (size_t)(callers - name) : strlen(name)), name);
    else
        page_add(page, "  %s", head.text);
    if (callers)
        page_add(page, "  %*s%s", head.indent, "", callers + strlen(", "));
    if (*origin)
        page_add(page, "  %*sthe request is from %s", head.indent, "", origin);
    print_notes(page, report, leader, &head);
}

static void print_groups(struct page *page, struct wait_report *report)
{
    struct head head;
    size_t column = 0;

    for (size_t i = 0; i < report->count; i++) {
        if (report->placings[i].leader != i || !*report->names[i])
            continue;
        make_head(report, i, &head);
        column = MAX(column, MIN(strlen(head.text), COLUMN_MAX));
    }
    for (size_t i = 0; i < report->count; i++)
        if (report->placings[i].leader == i)
            print_group(page, report, i, (int)column);
}

static void name_places(struct wait_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        place_want(&report->known_names, &report->entries[i].place);
        place_want(&report->known_names, &report->entries[i].origin);
    }
    for (size_t i = 0; i < report->count; i++)
        report->names[i] = place_name(&report->known_names, &report->entries[i].place);
}

void wait_report_write(int socket, const char *headline, const struct wait_report_entry entries[], size_t count)
{
    struct wait_report report = {.entries = entries,
                                 .count = count,
                                 .placings = calloc(count + 1, sizeof *report.placings),
                                 .ranks = calloc(count + 1, sizeof *report.ranks),
                                 .names = calloc(count + 1, sizeof *report.names)};
    struct page page = {.socket = socket};

    page_add(&page, "%s", headline);
    if (report.placings && report.ranks && report.names) {
        name_places(&report);
        form_groups(&report);
        print_groups(&page, &report);
    }
    page_flush(&page);
    ordered_map_clear(&report.known_names);
    free(report.placings);
    free(report.ranks);
    free(report.names);
}

void wait_report_terminate(struct wait_report_entry *entry)
{
    entry->text[sizeof entry->text - 1] = entry->place.text[PLACE_MAX - 1] = entry->origin.text[PLACE_MAX - 1] = '\0';
    for (int i = 0; i < WAIT_REPORT_NOTES; i++)
        entry->notes[i][WAIT_REPORT_NOTE_MAX - 1] = '\0';
}

static void encode_text(char fields[PMI_LINE_MAX], const char *name, const char *text)
{
    char *field = fields + strlen(fields);

    snprintf(field, PMI_LINE_MAX - (size_t)(field - fields), " %s=%s", name, text);
    for (char *letter = field + 1; *letter; letter++)
        *letter = *letter == ' ' ? WIRE_BLANK : *letter;
}

void wait_report_encode(const struct wait_report_entry *entry, char fields[PMI_LINE_MAX])
{
    snprintf(fields, PMI_LINE_MAX, "peer=%d at=%d", entry->peer, entry->peer_at);
    encode_text(fields, "text", entry->text);
    encode_text(fields, "place", entry->place.text);
    encode_text(fields, "origin", entry->origin.text);
    encode_text(fields, "note", entry->notes[0]);
}

static void decode_text(const struct pmi_line *line, const char *name, char *text, size_t size)
{
    snprintf(text, size, "%s", pmi_text(line, name));
    for (char *blank = text; (blank = strchr(blank, WIRE_BLANK));)
        *blank = ' ';
}

bool wait_report_decode(const struct pmi_line *line, struct wait_report_entry *entry)
{
    *entry = (struct wait_report_entry){.peer = NO_PEER};
    decode_text(line, "text", entry->text, sizeof entry->text);
    decode_text(line, "place", entry->place.text, sizeof entry->place.text);
    decode_text(line, "origin", entry->origin.text, sizeof entry->origin.text);
    decode_text(line, "note", entry->notes[0], sizeof entry->notes[0]);
    return pmi_parse_number(pmi_text(line, "peer"), &entry->peer) && entry->peer >= NO_PEER &&
           pmi_parse_number(pmi_text(line, "at"), &entry->peer_at) && (size_t)entry->peer_at <= strlen(entry->text);
}
