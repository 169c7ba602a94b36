#include "progress/notice.h"

#include "progress/wait_table.h"
#include "support/clock.h"
#include "support/message.h"
#include "support/rank_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXTS_PER_PLACE = 3, /* further ones are only counted in */
    GATHERING_MILLISECONDS = 50,
    PRINTING_MILLISECONDS = 8000, /* what the rank that prints for all may take */
};

/* A notice's four texts, as they lie one after the other in a sheaf. An empty first one ends the sheaf. */
enum { TEXT, OTHER, PLACE, OTHER_PLACE, PARTS };

struct entry {
    int rank;
    const char *parts[PARTS];
    bool is_printed;
};

static char kept[ACCOUNT_MAX];
static size_t kept_size;

static struct entry entry_of(const struct notice *notice)
{
    return (struct entry){
        message_rank(), {notice->text, notice->other, notice->place.text, notice->other_place.text}, false};
}

static bool keep(const struct notice *notice)
{
    struct entry entry = entry_of(notice);
    size_t size = kept_size;

    for (int part = 0; part < PARTS; part++)
        size += strlen(entry.parts[part]) + 1;
    if (size >= sizeof kept)
        return false;
    for (int part = 0; part < PARTS; part++)
        kept_size = (size_t)(stpcpy(kept + kept_size, entry.parts[part]) + 1 - kept);
    kept[kept_size] = '\0';
    return true;
}

/* Returns how many the sheaf has. Without `entries` it only counts them. */
static size_t read_sheaf(const char *sheaf, int rank, struct entry entries[])
{
    size_t count = 0;

    for (; *sheaf; count++) {
        struct entry entry = {.rank = rank};

        for (int part = 0; part < PARTS; part++, sheaf += strlen(sheaf) + 1)
            entry.parts[part] = sheaf;
        if (entries)
            entries[count] = entry;
    }
    return count;
}

static struct place place_of(const struct entry *entry, int part)
{
    struct place place;

    snprintf(place.text, sizeof place.text, "%s", entry->parts[part]);
    return place;
}

static bool is_at_same_place(const struct entry *a, const struct entry *b)
{
    return *a->parts[PLACE] && strcmp(a->parts[PLACE], b->parts[PLACE]) == 0 &&
           strcmp(a->parts[OTHER_PLACE], b->parts[OTHER_PLACE]) == 0;
}

static bool is_same(const struct entry *a, const struct entry *b)
{
    for (int part = 0; part < PARTS; part++)
        if (strcmp(a->parts[part], b->parts[part]) != 0)
            return false;
    return true;
}

/* Marks the entries from `first` on that are like it, and writes their ranks. */
static void take_like(struct entry *first, struct entry *end,
                      bool (*is_like)(const struct entry *, const struct entry *), int ranks[],
                      char text[RANK_LIST_MAX])
{
    size_t count = 0;

    for (struct entry *entry = first; entry < end; entry++) {
        if (!entry->is_printed && (entry == first || is_like(first, entry))) {
            entry->is_printed = true;
            ranks[count++] = entry->rank;
        }
    }
    rank_list_write(ranks, count, text);
}

static const char *name_of(struct ordered_map *names, const struct entry *entry, int part)
{
    struct place place = place_of(entry, part);

    return place_name(names, &place);
}

/* Prints an entry, and those after it that are about the same place. */
static void print_place(struct entry *first, struct entry *end, int ranks[], struct ordered_map *names)
{
    const char *name = name_of(names, first, PLACE), *other_name = name_of(names, first, OTHER_PLACE);
    struct page page = {.size = 0};
    char who[RANK_LIST_MAX];
    int texts = 0;

    for (struct entry *entry = first; entry < end; entry++) {
        if (entry->is_printed || (entry != first && !is_at_same_place(first, entry)))
            continue;
        take_like(entry, end, texts < TEXTS_PER_PLACE ? is_same : is_at_same_place, ranks, who);
        page_add(&page, "minimpi: %s%s%s%s%s", entry->rank < 0 ? "" : who, entry->rank < 0 ? "" : ": ",
                 texts < TEXTS_PER_PLACE ? entry->parts[TEXT] : "likewise, with other values,",
                 *name || texts > 0 ? " at " : "", texts > 0 ? "the same place" : name);
        if (texts++ == 0 && (*first->parts[OTHER] || *other_name))
            page_add(&page, "  %s%s%s", first->parts[OTHER], *other_name ? " at " : "", other_name);
    }
    page_flush(&page);
}

/* The entries are in order of rank. */
static void print_entries(struct entry entries[], size_t count, int ranks[])
{
    struct ordered_map names = {0};

    for (size_t i = 0; i < count; i++) {
        for (int part = PLACE; part <= OTHER_PLACE; part++) {
            struct place place = place_of(&entries[i], part);

            place_want(&names, &place);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!entries[i].is_printed)
            print_place(&entries[i], entries + count, ranks, &names);
    ordered_map_clear(&names);
}

void notice_print(const struct notice *notice)
{
    struct entry entry = entry_of(notice);

    print_entries(&entry, 1, &(int){0});
}

void notice_keep(const struct notice *notice)
{
    if (!keep(notice))
        notice_print(notice);
}

/* Prints the sheaves of the node that nobody has taken yet. */
static void print_sheaves(void)
{
    uint32_t size = wait_table_size();
    const char **sheaves = calloc(size, sizeof *sheaves);
    size_t count = 0;

    for (uint32_t i = 0; sheaves && i < size; i++)
        if ((sheaves[i] = wait_table_take_sheaf(i)))
            count += read_sheaf(sheaves[i], 0, NULL);

    struct entry *entries = calloc(count + 1, sizeof *entries), *end = entries;
    int *ranks = calloc(count + 1, sizeof *ranks);
    if (sheaves && entries && ranks) {
        for (uint32_t i = 0; i < size; i++)
            end += sheaves[i] ? read_sheaf(sheaves[i], wait_table_rank(i), end) : 0;
        print_entries(entries, count, ranks);
        for (uint32_t i = 0; i < size; i++)
            if (sheaves[i])
                wait_table_return_sheaf(i);
    }
    free(sheaves);
    free(entries);
    free(ranks);
}

void notice_last(const struct notice *notice)
{
    kept_size = 0;
    if (wait_table_size() <= 1 || !keep(notice)) {
        notice_print(notice);
        return;
    }
    wait_table_show_sheaf(kept, kept_size + 1);

    bool is_first = wait_table_claim(WAIT_TABLE_REPORT_FAILURE);
    for (int waited = 0; waited < (is_first ? GATHERING_MILLISECONDS : PRINTING_MILLISECONDS); waited++) {
        if (is_first ? wait_table_count_sheaves() == wait_table_size() : wait_table_has_sheaf_returned())
            break;
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    }
    if (is_first)
        print_sheaves();
    if (!wait_table_has_sheaf_returned())
        notice_print(notice);
    /* Those that have come meanwhile would be ended before they could speak. */
    if (is_first)
        print_sheaves();
}

void notices_flush(bool do_all_leave)
{
    if (kept_size)
        wait_table_show_sheaf(kept, kept_size + 1);
    kept_size = 0;
    if ((!do_all_leave || wait_table_count_leaver() == wait_table_size()) && wait_table_count_sheaves())
        print_sheaves();
}
