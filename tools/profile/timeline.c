#include "tools/profile/timeline.h"

#include "tools/tool.h"

#include <stdlib.h>

enum { DEPTH_MAX = 16, THREADS_MAX = UINT16_MAX + 1 };

struct node_clock {
    struct clock_reading first, last;
};

struct stack_of_calls {
    unsigned depth; /* calls beyond DEPTH_MAX are left out */
    struct open_call calls[DEPTH_MAX];
};

static struct node_clock *clocks; /* by the first rank of each node */
static int clock_count;
static double epoch;
static struct stack_of_calls *stacks; /* by thread */
static unsigned thread_count;

/* Clocks drift, evenly enough for a line through two readings. */
static double on_common_clock(const struct record_header *header, double clock)
{
    struct node_clock node = header->node < clock_count ? clocks[header->node] : (struct node_clock){0};

    if (!node.first.clock || node.last.clock <= node.first.clock)
        return clock + (double)(node.first.clock ? node.first.lead : node.last.lead);
    double part = (clock - (double)node.first.clock) / (double)(node.last.clock - node.first.clock);
    return clock + (double)node.first.lead + part * (double)(node.last.lead - node.first.lead);
}

static uint64_t time_of(const struct record *record, uint64_t ticks)
{
    const struct record_header *header = record->header;
    uint64_t since_start = ticks_between(header->start.ticks, MIN(ticks, header->end.ticks));
    double time = on_common_clock(header, (double)header->start.clock + (double)since_start * record->tick) - epoch;

    return time > 0 && time < (double)INT64_MAX ? (uint64_t)time : 0;
}

static void note_clock(const struct record_header *header)
{
    bool is_first = !clocks;

    if (is_first) {
        clock_count = header->job_size;
        clocks = tool_allocate((size_t)clock_count, sizeof *clocks);
        stacks = tool_allocate(THREADS_MAX, sizeof *stacks);
    }
    if (header->rank < clock_count)
        clocks[header->rank] = (struct node_clock){header->readings[0], header->readings[1]};
    if (is_first)
        epoch = on_common_clock(header, (double)header->epoch);
}

static bool is_sound(const struct record *record, const struct event *event)
{
    switch (event->kind) {
    case EVENT_ENTER:
        return event->site < record->site_count;
    case EVENT_LEAVE:
        return stacks[event->thread].depth > 0;
    case EVENT_SEND:
    case EVENT_RECEIVE:
    case EVENT_MEMBERS:
        return record_has_rank(record, event->rank);
    default:
        return event->kind != EVENT_NONE && event->kind <= EVENT_RESUME;
    }
}

static void pass_on(const struct trace_writer *writer, const struct record *record, const struct event *event,
                    uint64_t time)
{
    struct stack_of_calls *stack = &stacks[event->thread];

    thread_count = MAX(thread_count, event->thread + 1U);
    if (event->kind == EVENT_ENTER && stack->depth++ < DEPTH_MAX)
        stack->calls[stack->depth - 1] = (struct open_call){event->site, time};
    if (stack->depth <= DEPTH_MAX)
        writer->write(record, event, time, stack->depth ? &stack->calls[stack->depth - 1] : NULL);
    stack->depth -= event->kind == EVENT_LEAVE;
}

void timeline_add(const struct trace_writer *writer, struct record *record)
{
    note_clock(record->header);

    uint64_t time = time_of(record, record->header->start.ticks);
    writer->begin_rank(record, time);
    for (struct event event; record_read_event(record, &event);)
        if (is_sound(record, &event)) {
            uint64_t own_time = time_of(record, event.ticks);

            time = MAX(time, own_time);
            pass_on(writer, record, &event, time);
        }
    if (!record->header->is_trace_cut)
        time = MAX(time, time_of(record, record->header->end.ticks));
    for (unsigned thread = 0; thread < thread_count; thread++)
        while (stacks[thread].depth > 0)
            pass_on(writer, record, &(struct event){.kind = EVENT_LEAVE, .thread = (uint16_t)thread, .rank = NO_RANK},
                    time);
    if (writer->end_rank)
        writer->end_rank(record, time);
}

void timeline_clear(void)
{
    free(clocks);
    free(stacks);
}
