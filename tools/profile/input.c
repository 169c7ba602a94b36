#include "tools/profile/input.h"

#include "lib/diagnosis/profile/outputs.h"
#include "tools/tool.h"

#include <stdio.h>
#include <stdlib.h>

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

enum { TABLES_MAX = 1 << 30, RANKS_MAX = 1 << 24 };

void *record_next_item(const struct record *record, enum item_kind kind, const void *previous)
{
    static const uint32_t sizes[] = {[ITEM_SITE] = sizeof(struct record_site),
                                     [ITEM_THREAD] = sizeof(struct record_thread),
                                     [ITEM_PAIR] = sizeof(struct record_pair),
                                     [ITEM_WAIT] = sizeof(struct record_wait)};
    char *start = (char *)record->header;
    size_t offset = previous ? (size_t)((const char *)previous - start) + sizes[kind] : sizeof *record->header;

    while (offset + sizeof(struct item) <= record->size) {
        struct item *item = (void *)(start + offset);

        if (item->kind == 0 || item->kind >= COUNT_OF(sizes) || sizes[item->kind] > record->size - offset)
            break;
        if (item->kind == kind)
            return item;
        offset += sizes[item->kind];
    }
    return NULL;
}

static void list_sites(struct record *record)
{
    for (struct record_site *site = NULL; (site = record_next_item(record, ITEM_SITE, site));) {
        TERMINATE(site->function);
        TERMINATE(site->place.text);
        site->kind %= SITE_KINDS;
        place_want(&record->names, &site->place);
        record->sites = tool_extend(record->sites, record->site_count, sizeof(struct record_site *));
        record->sites[record->site_count++] = site;
    }
    record->site_names = tool_allocate(record->site_count + 1, sizeof(char *));
    for (uint32_t i = 0; i < record->site_count; i++) {
        const char *name = place_name(&record->names, &record->sites[i]->place);

        record->site_names[i] = *name ? name : "an unknown place";
    }
}

static void stop(struct stopwatch *stopwatch, uint64_t end)
{
    if (stopwatch->since)
        stopwatch->ticks += ticks_between(stopwatch->since, end);
}

uint64_t record_last_wait(const struct record *record, const struct record_thread *thread)
{
    if (!thread->began || thread->idle_at < thread->began)
        return 0;
    return (uint64_t)((double)ticks_between(thread->idle_at, record->header->end.ticks) * record->tick);
}

static void close_call(struct record *record, const struct record_thread *thread)
{
    struct record_site *site = record->sites[thread->site];

    site->ticks += ticks_between(thread->began, record->header->end.ticks);
    site->waited += record_last_wait(record, thread);
}

/* Only mpiexec brings records that are not sealed: those of its own host, whose ranks have just been ended. */
static void seal(struct record *record)
{
    static struct moment job_end;
    struct record_header *header = record->header;

    if (!job_end.ticks)
        job_end = moment_now();
    if (!header->end.ticks)
        header->end = job_end;
    record->tick = (double)(header->end.clock - header->start.clock) /
                   (double)MAX(ticks_between(header->start.ticks, header->end.ticks), 1);
    stop(&header->measured, header->end.ticks);
    stop(&header->in_mpi, header->end.ticks);
}

static bool is_sound(struct record_header *header)
{
    TERMINATE(header->network);
    TERMINATE(header->host);
    TERMINATE(header->program);
    TERMINATE(header->profile);
    TERMINATE(header->trace);
    return header->magic == RECORD_MAGIC && header->job_size <= RANKS_MAX && header->rank < header->job_size &&
           header->node >= 0 && header->node <= header->rank;
}

static void forget_rank(struct record *record)
{
    free(record->header);
    free(record->sites);
    free(record->site_names);
    record->header = NULL;
    record->sites = NULL;
    record->site_names = NULL;
    record->site_count = 0;
}

static bool read_tables(struct record *record)
{
    uint64_t sizes[RECORD_FILES] = {0};

    while (record_read_event(record, &(struct event){0}))
        continue;
    forget_rank(record);
    if (fread(sizes, sizeof sizes, 1, stdin) != 1 || sizes[RECORD_TABLES] > TABLES_MAX) {
        record->has_ended = sizes[RECORD_TABLES] == FEED_END;
        return false;
    }
    record->size = sizes[RECORD_TABLES];
    record->unread = sizes[RECORD_TRACE];
    record->header = tool_allocate(1, MAX(record->size, sizeof *record->header));
    return fread(record->header, 1, record->size, stdin) == record->size;
}

bool record_read(struct record *record)
{
    do {
        if (!read_tables(record))
            return false;
    } while (!is_sound(record->header));
    seal(record);
    list_sites(record);
    for (struct record_thread *thread = NULL; (thread = record_next_item(record, ITEM_THREAD, thread));) {
        if (thread->site >= record->site_count)
            thread->began = 0;
        if (thread->began)
            close_call(record, thread);
    }
    return true;
}

void record_clear(struct record *record)
{
    forget_rank(record);
    ordered_map_clear(&record->names);
}

bool record_read_event(struct record *record, struct event *event)
{
    size_t size = MIN(record->unread, sizeof *event);

    record->unread -= size;
    return size > 0 && fread_unlocked(event, 1, size, stdin) == sizeof *event;
}
