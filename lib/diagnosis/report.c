#include "lib/diagnosis/report.h"

#include "lib/coll/tag.h"
#include "lib/comm/context.h"
#include "lib/core/counters.h"
#include "lib/core/watch.h"
#include "lib/p2p/match.h"
#include "progress/notice.h"
#include "progress/settings.h"
#include "support/message.h"
#include "support/siphash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUPS_MAX = 256, LINES_MAX = 20, SAMPLED_CALLS = 256 };

struct range {
    int low, high;
};

/* Requests or objects from one place, or messages of one kind from one sender on one communicator. */
struct group_of_leaks {
    uintptr_t key[2];
    size_t count;
    uint64_t bytes;
    struct range ranks, tags;
    const void *example;
    struct call call; /* of one whose callers are known, if there is one */
};

struct tally {
    struct group_of_leaks groups[GROUPS_MAX];
    size_t group_count, total;
};

/* Finding a call's callers is too slow to do for each. So unless the user has asked for all leaks, it is done for the
 * first calls, and again whenever the live requests have doubled: a leak of any size then has some. */
static unsigned calls_to_sample;
static size_t requests_at_sampling;
static void (*say)(const struct notice *notice);

static bool lists_all(void)
{
    return settings.report == REPORT_ALL || settings.check;
}

static void note_callers(struct watched_call *call)
{
    if (call->function->makes_object && !settings.check) /* the checker finds the callers itself */
        call->origin = origin_find(call->function->name, call->site, true);
}

static void count_call(struct watched_call *call)
{
    (void)call;
    if (!lists_all() && --calls_to_sample == 0)
        calls_watch(WATCHER_OF_LEAKS, NULL);
}

static void sample_calls(void)
{
    static const struct watcher watcher = {note_callers, count_call};

    calls_to_sample = SAMPLED_CALLS;
    if (settings.report != REPORT_NONE)
        calls_watch(WATCHER_OF_LEAKS, &watcher);
}

static struct group_of_leaks leak_from(struct call call, const void *example)
{
    const void *place = lists_all() && call_origin(call) ? (const void *)call_origin(call) : call_address(call);
    /* A function's name has one address if the call was watched, and another if not. */
    uint64_t function = siphash((const unsigned char[SIPHASH_KEY_SIZE]){0}, call_name(call), strlen(call_name(call)));

    return (struct group_of_leaks){{function, (uintptr_t)place}, 1, .example = example, .call = call};
}

PRINTF(2) static void tell(const struct group_of_leaks *group, const char *format, ...)
{
    struct notice notice = {.text = ""};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    if (group)
        call_locate(group->call, &notice.place);
    say(&notice);
}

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
        if (call_origin(leak.call) && !call_origin(group->call))
            group->call = leak.call;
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
        tell(NULL, "%zu others were %s too", rest, fate);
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

    describe_range(ranks, sizeof ranks, "rank", group->ranks, MPI_ANY_SOURCE);
    describe_range(tags, sizeof tags, "tag", group->tags, MPI_ANY_TAG);
    if (request->peer_rank != MPI_UNDEFINED)
        snprintf(peer, sizeof peer, "%s %s, %s, ", request->route.peer ? "to" : "from", ranks, tags);
    tell(group, "%zu request%s from %s %s %s (%s%s)", group->count, group->count == 1 ? "" : "s",
         call_name(request->call), group->count == 1 ? "was" : "were", fate, peer,
         request->comm ? comm_describe(request->comm) : "no communicator");
}

static void report_requests(bool inactive, size_t lines, const char *fate)
{
    struct tally tally = {.total = 0};
    const struct request *request;

    for (uint32_t index = 0; (request = pool_next(&request_pool, &index));) {
        int rank = request->peer_rank, tag = rank == MPI_UNDEFINED ? 0 : request->route.envelope.tag;
        struct group_of_leaks leak = leak_from(request->call, request);

        leak.ranks = (struct range){rank, rank};
        leak.tags = (struct range){tag, tag};
        if (request->has_handle && (request->state == REQUEST_INACTIVE) == inactive)
            tally_add(&tally, leak);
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
    tell(NULL, "%zu message%s from rank %d %s %s (%s, %llu bytes, %s)", group->count, group->count == 1 ? "" : "s",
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
                                              .example = message});
    }
    tally_print(&tally, LINES_MAX, print_messages, "never received");
}

static void print_objects(const struct group_of_leaks *group, const char *fate)
{
    tell(group, "%zu %s%s %s, from %s", group->count, (const char *)group->example,
         group->count == 1 ? " was" : "s were", fate, call_name(group->call));
}

static void report_objects(enum object_kind kind)
{
    const struct id_table *table = &object_tables[kind];
    struct tally tally = {.total = 0};

    for (uint32_t i = 0; i < table->size; i++) {
        const struct object *object = id_table_at(table, i);

        if (object && object->handles > 0 &&
            !(kind == OBJECT_DATATYPE && datatype_is_permanent((const void *)object)) &&
            (void *)object != comm_of_parents)
            tally_add(&tally, leak_from(object->maker, strchr(object_noun(kind), ' ') + 1));
    }
    tally_print(&tally, settings.check ? GROUPS_MAX : LINES_MAX, print_objects, "never freed");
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
    static const enum object_kind kinds[] = {OBJECT_DATATYPE, OBJECT_COMM, OBJECT_GROUP,      OBJECT_OP,
                                             OBJECT_WINDOW,   OBJECT_INFO, OBJECT_ERRHANDLER, OBJECT_KEYVAL};
    size_t lines = settings.check ? GROUPS_MAX : LINES_MAX;

    calls_watch(WATCHER_OF_LEAKS, NULL);
    say = notice_keep;
    if (settings.report == REPORT_NONE)
        return;
    report_requests(false, lines, "never completed");
    report_messages();
    if (!lists_all())
        return;
    report_requests(true, lines, "inactive and never freed");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        report_objects(kinds[i]);
    if (settings.report == REPORT_ALL)
        report_traffic();
}

/* It says once that very many are alive, and where most come from. */
static void note_growth(size_t room)
{
    enum { SUSPICIOUS_REQUESTS = 1000000 };
    static bool has_warned;
    char fate[160];

    if (room >= 2 * requests_at_sampling) {
        requests_at_sampling = room;
        sample_calls();
    }
    if (has_warned || room <= SUSPICIOUS_REQUESTS || pool_used(&request_pool) <= SUSPICIOUS_REQUESTS)
        return;
    has_warned = true;
    say = notice_print;
    snprintf(fate, sizeof fate,
             "not completed yet, and more than %d are alive; each keeps its memory until a Wait or Test call",
             SUSPICIOUS_REQUESTS);
    if (settings.report != REPORT_NONE)
        report_requests(false, 1, fate);
}

void report_start(void)
{
    requests_at_sampling = 0;
    request_on_growth = note_growth;
    sample_calls();
}
