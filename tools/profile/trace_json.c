/* A trace in the trace-event format, which Perfetto and chrome://tracing open. A rank is a process there. */
#include "tools/profile/draft.h"
#include "tools/profile/timeline.h"
#include "tools/profile/words.h"
#include "tools/tool.h"

#include <inttypes.h>
#include <stdlib.h>

/* The format counts microseconds. These are the arguments for MICROSECONDS. */
#define MICROSECONDS "%" PRIu64 ".%03u"
#define IN_MICROSECONDS(time) (time) / 1000, (unsigned)((time) % 1000)

static struct draft draft;
static bool has_events;
static unsigned named_threads;

static bool open_trace(const char *path)
{
    if (!draft_open(&draft, "trace", path))
        return false;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", draft.stream);
    return true;
}

/* Viewers take process and thread 0 for the kernel's own, and want the threads of all processes numbered apart. */
static void open_event(const struct record *record, const char *phase, const char *name, unsigned thread)
{
    const struct record_header *header = record->header;

    fprintf(draft.stream, "%s\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%" PRIu64 ",\"name\":", has_events ? "," : "", phase,
            header->rank + 1, (uint64_t)thread * (uint64_t)header->job_size + (uint64_t)header->rank + 1);
    write_json_text(draft.stream, name);
    has_events = true;
}

/* Perfetto puts the number of the process or thread after the name, so that does not end in one. */
static void write_name(const struct record *record, const char *what, unsigned thread, char *name)
{
    open_event(record, "M", what, thread);
    fputs(",\"args\":{\"name\":", draft.stream);
    write_json_text(draft.stream, name);
    fputs("}}", draft.stream);
    free(name);
}

static void begin_rank(const struct record *record, uint64_t time)
{
    (void)time;
    write_name(record, "process_name", 0, tool_format("rank %d (%s)", record->header->rank, record->header->host));
    open_event(record, "M", "process_sort_index", 0);
    fprintf(draft.stream, ",\"args\":{\"sort_index\":%d}}", record->header->rank);
    named_threads = 0;
}

/* The ranks have reckoned with a bounded size for each event. The end of a place says the most. */
static struct phrase shortened(const char *place)
{
    enum { SHOWN_MAX = 100 };
    int length = length_without_callers(place), cut = MAX(length - SHOWN_MAX, 0);

    return phrase_of("%s%.*s", cut ? "..." : "", length - cut, place + cut);
}

static void write_call(const struct record *record, const struct event *leave, uint64_t time,
                       const struct open_call *call)
{
    open_event(record, "X", record->sites[call->site]->function, leave->thread);
    fprintf(draft.stream,
            ",\"ts\":" MICROSECONDS ",\"dur\":" MICROSECONDS ",\"args\":{\"place\":", IN_MICROSECONDS(call->time),
            IN_MICROSECONDS(time - call->time));
    write_json_text(draft.stream, shortened(record->site_names[call->site]).text);
    if (leave->number > 1)
        fprintf(draft.stream, ",\"calls\":%" PRIu32, leave->number);
    if (leave->waited)
        fprintf(draft.stream, ",\"waited_us\":" MICROSECONDS, IN_MICROSECONDS(leave->waited));
    if (leave->waited && leave->rank != NO_RANK)
        fprintf(draft.stream, ",\"for_rank\":%d", leave->rank);
    fputs("}}", draft.stream);
}

/* One end of an arrow. It is a slice of its own inside the call, since Perfetto points an arrow away from the slice
 * that began first, and a receive often begins before its send. */
static void write_message(const struct record *record, const struct event *event, uint64_t time)
{
    bool is_send = event->kind == EVENT_SEND;

    open_event(record, "X", is_send ? "send" : "receive", event->thread);
    fprintf(draft.stream, ",\"ts\":" MICROSECONDS ",\"dur\":0,\"bind_id\":\"0x%x%08" PRIx32 "\"", IN_MICROSECONDS(time),
            (unsigned)(is_send ? record->header->rank : event->rank), event->number);
    if (is_send)
        fprintf(draft.stream, ",\"flow_out\":true,\"args\":{\"to\":%d,\"tag\":%d,\"bytes\":%" PRIu64 "}}", event->rank,
                event->tag, event->bytes);
    else
        fputs(",\"flow_in\":true}", draft.stream);
}

static void write_switch(const struct record *record, const struct event *event, uint64_t time)
{
    open_event(record, "i", "MPI_Pcontrol", event->thread);
    fprintf(draft.stream, ",\"ts\":" MICROSECONDS ",\"s\":\"t\",\"args\":{\"on\":%s}}", IN_MICROSECONDS(time),
            event->kind == EVENT_RESUME ? "true" : "false");
}

static void write_event(const struct record *record, const struct event *event, uint64_t time,
                        const struct open_call *call)
{
    for (; named_threads <= event->thread; named_threads++)
        write_name(record, "thread_name", named_threads,
                   named_threads ? tool_format("rank %d (thread %u)", record->header->rank, named_threads)
                                 : tool_format("rank %d (first thread)", record->header->rank));
    if (event->kind == EVENT_LEAVE)
        write_call(record, event, time, call);
    else if ((event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE) && event->number && call)
        write_message(record, event, time);
    else if (event->kind == EVENT_PAUSE || event->kind == EVENT_RESUME)
        write_switch(record, event, time);
}

static void close_trace(bool is_whole)
{
    fputs("\n]}", draft.stream);
    draft_close(&draft, is_whole);
}

const struct trace_writer json_writer = {open_trace, begin_rank, write_event, NULL, close_trace};
