#include "lib/diagnosis/report.h"

#include "lib/coll/tag.h"
#include "lib/comm/context.h"
#include "lib/core/counters.h"
#include "lib/core/watch.h"
#include "lib/p2p/match.h"
#include "progress/notice.h"
#include "progress/settings.h"
#include "support/message.h"

#include <stdio.h>
#include <stdlib.h>

enum { GROUPS_MAX = 64, LINES_MAX = 20 };

struct range {
    int low, high;
};

/* Requests from one call site, or messages of one kind from one sender on one communicator. */
struct group_of_leaks {
    uintptr_t key[2];
    size_t count;
    uint64_t bytes;
    struct range ranks, tags;
    const void *example;
};

struct tally {
    struct group_of_leaks groups[GROUPS_MAX];
    size_t group_count, total;
};

static void widen(struct range *range, int value)
{
    range->low = MIN(range->low, value);
    range->high = MAX(range->high, value);
}

/* `leak` is a group of one. Those that fit in no group count only in the total. */
static void tally_add(struct tally *tally, struct group_of_leaks leak)
{
    struct group_of_leaks *group = tally->groups, *end = group + tally->group_count;

    tally->total++;
    while (group < end && (group->key[0] != leak.key[0] || group->key[1] != leak.key[1]))
        group++;
    if (group < end) {
        group->count++;
        group->bytes += leak.bytes;
        widen(&group->ranks, leak.ranks.low);
        widen(&group->tags, leak.tags.low);
    } else if (tally->group_count < GROUPS_MAX) {
        tally->groups[tally->group_count++] = leak;
    }
}

static int largest_first(const void *a, const void *b)
{
    size_t first = ((const struct group_of_leaks *)a)->count, second = ((const struct group_of_leaks *)b)->count;

    return (first < second) - (first > second);
}

static void tally_print(struct tally *tally, size_t lines, void (*print)(const struct group_of_leaks *, const char *),
                        const char *fate)
{
    size_t rest = tally->total;

    qsort(tally->groups, tally->group_count, sizeof *tally->groups, largest_first);
    for (size_t i = 0; i < MIN(lines, tally->group_count); i++) {
        print(&tally->groups[i], fate);
        rest -= tally->groups[i].count;
    }
    if (rest && lines > 1)
        message_print("%zu others were %s too", rest, fate);
}

static void describe_range(char *text, size_t size, const char *noun, struct range range, int wildcard)
{
    if (range.low == range.high && range.low >= 0)
        snprintf(text, size, "%s %d", noun, range.low);
    else if (range.low == range.high)
        snprintf(text, size, "%s %s", range.low == wildcard ? "any" : "no", noun);
    else if (range.low >= 0)
        snprintf(text, size, "%ss %d to %d", noun, range.low, range.high);
    else
        snprintf(text, size, "various %ss", noun);
}

static void print_requests(const struct group_of_leaks *group, const char *fate)
{
    const struct request *request = group->example;
    char ranks[48], tags[48], peer[128] = "";
    struct notice notice = {.text = ""};

    call_locate(request->call, &notice.place);
    describe_range(ranks, sizeof ranks, "rank", group->ranks, MPI_ANY_SOURCE);
    describe_range(tags, sizeof tags, "tag", group->tags, MPI_ANY_TAG);
    if (request->peer_rank != MPI_UNDEFINED)
        snprintf(peer, sizeof peer, "%s %s, %s, ", request->route.peer ? "to" : "from", ranks, tags);
    snprintf(notice.text, sizeof notice.text, "%zu request%s from %s %s %s (%s%s)", group->count,
             group->count == 1 ? "" : "s", call_name(request->call), group->count == 1 ? "was" : "were", fate, peer,
             request->comm ? comm_describe(request->comm) : "no communicator");
    notice_print(&notice);
}

static void report_requests(bool inactive, size_t lines, const char *fate)
{
    struct tally tally = {.total = 0};
    const struct request *request;

    for (uint32_t index = 0; (request = pool_next(&request_pool, &index));) {
        int rank = request->peer_rank, tag = rank == MPI_UNDEFINED ? 0 : request->route.envelope.tag;
        struct call call = request->call;

        if (request->has_handle && (request->state == REQUEST_INACTIVE) == inactive)
            tally_add(&tally,
                      (struct group_of_leaks){
                          {(uintptr_t)call.function, (uintptr_t)call.site}, 1, 0, {rank, rank}, {tag, tag}, request});
    }
    tally_print(&tally, lines, print_requests, fate);
}

static void print_messages(const struct group_of_leaks *group, const char *fate)
{
    struct envelope envelope = envelope_of(group->example);
    const struct comm *comm = comm_owning(envelope.context);
    char tags[64];

    if (context_is_collective(envelope.context))
        snprintf(tags, sizeof tags, "part of %s", tag_describe(envelope.tag));
    else
        describe_range(tags, sizeof tags, "tag", group->tags, MPI_ANY_TAG);
    message_print("%zu message%s from rank %d %s %s (%s, %llu bytes, %s)", group->count, group->count == 1 ? "" : "s",
                  envelope.source, group->count == 1 ? "was" : "were", fate, tags, (unsigned long long)group->bytes,
                  comm ? comm_describe(comm) : "a communicator that has been freed");
}

static void report_messages(void)
{
    struct tally tally = {.total = 0};

    LIST_EACH (link, &matcher.arrival_order) {
        const struct unexpected *message = CONTAINER_OF(link, struct unexpected, arrival);
        struct envelope envelope = envelope_of(message);
        uintptr_t kind = context_is_collective(envelope.context) ? tag_kind(envelope.tag) : 0;

        /* The greeting of a partitioned send that was never started is no message of the user's. */
        if (envelope.source >= 0)
            tally_add(&tally,
                      (struct group_of_leaks){{envelope.context, (uintptr_t)envelope.source * COLLECTIVE_LIMIT + kind},
                                              1,
                                              message->size,
                                              {envelope.source, envelope.source},
                                              {envelope.tag, envelope.tag},
                                              message});
    }
    tally_print(&tally, LINES_MAX, print_messages, "never received");
}

static void report_objects(enum object_kind kind, const char *noun)
{
    const struct id_table *table = &object_tables[kind];
    size_t count = 0;

    for (uint32_t i = 0; i < table->size; i++) {
        const struct object *object = id_table_at(table, i);

        count += object && object->handles > 0;
    }
    if (count)
        message_print("%zu %s%s never freed", count, noun, count == 1 ? " was" : "s were");
}

static void report_traffic(void)
{
    message_print(
        "sent %llu messages (%llu bytes), received %llu messages (%llu bytes), waited %.6f s, peak buffer use "
        "%llu bytes for buffered sends and %llu bytes for unexpected messages",
        (unsigned long long)counters.sent.messages, (unsigned long long)counters.sent.bytes,
        (unsigned long long)counters.received.messages, (unsigned long long)counters.received.bytes,
        (double)progress_time_waited() / SECOND, (unsigned long long)counters.bsend.peak,
        (unsigned long long)counters.unexpected.peak);
}

void report_at_end(void)
{
    if (settings.report == REPORT_NONE)
        return;
    report_requests(false, LINES_MAX, "never completed");
    report_messages();
    if (settings.report != REPORT_ALL)
        return;
    report_requests(true, LINES_MAX, "inactive and never freed");
    report_objects(OBJECT_DATATYPE, "datatype");
    report_objects(OBJECT_COMM, "communicator");
    report_objects(OBJECT_GROUP, "group");
    report_objects(OBJECT_OP, "operation");
    report_objects(OBJECT_WINDOW, "window");
    report_traffic();
}

void report_live_requests(size_t count)
{
    char fate[160];

    snprintf(fate, sizeof fate,
             "not completed yet, and more than %zu are alive; each keeps its memory until a Wait or Test call", count);
    if (settings.report != REPORT_NONE)
        report_requests(false, 1, fate);
}
