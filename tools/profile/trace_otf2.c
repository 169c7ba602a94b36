/* A trace as an OTF2 archive, for Vampir and Scalasca: NAME.otf2, NAME.def and the folder NAME. It is written in a
 * folder of its own beside them, and moved when it is complete. */
#include "lib/diagnosis/profile/outputs.h"
#include "tools/profile/draft.h"
#include "tools/profile/otf2_definitions.h"
#include "tools/profile/timeline.h"
#include "tools/profile/words.h"
#include "tools/tool.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EVENT_CHUNK = 1 << 20, DEFINITION_CHUNK = 16 << 20, THREADS_MAX = UINT16_MAX + 1 };

struct thread {
    OTF2_EvtWriter *writer;
    uint64_t time; /* of its last event */
    bool is_off;
};

struct site_names {
    OTF2_RegionRef region;
    OTF2_StringRef place;
    bool is_collective; /* or the rest means nothing */
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

static const char *anchor;
static char *stem, *workplace, *draft_stem;
static OTF2_Archive *archive;
static OTF2_AttributeList *attributes;
static OTF2_ErrorCode first_error;
static uint64_t length;

/* Of the present rank. */
static struct thread *threads;
static unsigned thread_count;
static struct site_names *sites;
static OTF2_RegionRef program;
static uint64_t start;

static OTF2_ErrorCode note_error(void *unused, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode error, const char *format, va_list arguments)
{
    (void)unused, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (error > OTF2_SUCCESS && first_error == OTF2_SUCCESS)
        first_error = error;
    return error;
}

static OTF2_FlushType always_flush(void *unused, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                                   bool is_final)
{
    (void)unused, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* It removes only what an archive has, so a folder with anything else in it stays. */
static void remove_archive(const char *path)
{
    DIR *folder = opendir(path);

    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_file_of_archive(entry->d_name))
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
}

/* Returns an errno value. After one, it only removes the draft. */
static int move_part(const char *ending, int error)
{
    char *from = tool_format("%s%s", draft_stem, ending), *to = tool_format("%s%s", stem, ending);

    if (!error && !*ending)
        remove_archive(to);
    if (!error && rename(from, to) != 0)
        error = errno;
    if (error && unlink(from) != 0)
        remove_archive(from);
    free(from);
    free(to);
    return error;
}

static void finish(bool is_whole)
{
    int error = move_part(".otf2", move_part(".def", move_part("", first_error ? EIO : is_whole ? 0 : ECANCELED)));

    rmdir(workplace);
    if (error)
        tell_unwritten("trace", anchor, first_error ? OTF2_Error_GetDescription(first_error) : strerror(error));
    else
        tell_written("trace", anchor);
    free(stem);
    free(workplace);
    free(draft_stem);
}

static bool open_trace(const char *path)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};

    anchor = path;
    stem = tool_format("%.*s", (int)(strrchr(path, '.') - path), path);
    workplace = draft_name("trace", path);
    draft_stem = tool_format("%s/%s", workplace, basename(stem));
    OTF2_Error_RegisterCallback(note_error, NULL);
    archive = OTF2_Archive_Open(workplace, basename(stem), OTF2_FILEMODE_WRITE, EVENT_CHUNK, DEFINITION_CHUNK,
                                OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "minimpi " MINIMPI_VERSION);
    OTF2_Archive_OpenEvtFiles(archive);
    if (first_error) {
        finish(false);
        return false;
    }
    attributes = tool_require(OTF2_AttributeList_New());
    threads = tool_allocate(THREADS_MAX, sizeof *threads);
    return true;
}

/* Analyses want one call at the root of each thread's. */
static struct thread *find_thread(const struct record *record, unsigned number)
{
    for (; thread_count <= number; thread_count++) {
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, location_of(record->header->rank, thread_count));

        threads[thread_count] = (struct thread){tool_require(writer), start, false};
        OTF2_EvtWriter_Enter(writer, NULL, start, program);
    }
    return &threads[number];
}

/* Scalasca knows a function by its name, and not the large-count ones. */
static struct site_names define_site(const char *function, const char *place)
{
    const char *ending = strrchr(function, '_');
    size_t kept = ending && strcmp(ending, "_c") == 0 ? (size_t)(ending - function) : strlen(function);
    struct phrase name = phrase_of("%.*s", (int)kept, function);
    struct site_names site = {.region = define_region(name.text), .place = define_string(place)};

    site.is_collective = find_collective(name.text, &site.operation, &site.role);
    return site;
}

static void begin_rank(const struct record *record, uint64_t time)
{
    define_rank(record->header);
    sites = tool_allocate(record->site_count + 1, sizeof *sites);
    for (uint32_t i = 0; i < record->site_count; i++)
        sites[i] = define_site(record->sites[i]->function, record->site_names[i]);
    program = define_region(record->header->program);

    /* Analyses start their critical path in MPI_Init, and expect no rank to leave that before all have entered. */
    start = 0;
    struct thread *first = find_thread(record, 0);
    OTF2_EvtWriter_Enter(first->writer, NULL, 0, define_region("MPI_Init"));
    OTF2_EvtWriter_Leave(first->writer, NULL, time, define_region("MPI_Init"));
    first->time = start = time;
}

/* A replay would wait for ever for a message whose send is not in the trace. */
static void write_message(OTF2_EvtWriter *writer, const struct event *event, uint64_t time)
{
    OTF2_CommRef comm;
    int other = event->rank;

    find_comm(event, &comm, &other);
    uint32_t rank = (uint32_t)other, tag = (uint32_t)event->tag;
    if (event->kind == EVENT_SEND && event->request)
        OTF2_EvtWriter_MpiIsend(writer, NULL, time, rank, comm, tag, event->bytes, event->request);
    else if (event->kind == EVENT_SEND)
        OTF2_EvtWriter_MpiSend(writer, NULL, time, rank, comm, tag, event->bytes);
    else if (event->request && event->number)
        OTF2_EvtWriter_MpiIrecv(writer, NULL, time, rank, comm, tag, event->bytes, event->request);
    else if (event->request)
        OTF2_EvtWriter_MpiRequestCancelled(writer, NULL, time, event->request);
    else if (event->number)
        OTF2_EvtWriter_MpiRecv(writer, NULL, time, rank, comm, tag, event->bytes);
}

static void write_collective(const struct record *record, const struct event *event, uint64_t time,
                             const struct open_call *call)
{
    const struct thread *thread = &threads[event->thread];
    const struct site_names *site = call ? &sites[call->site] : NULL;
    OTF2_CommRef comm;

    if (!site || !site->is_collective || !find_comm(event, &comm, &(int){record->header->rank}))
        return;
    bool has_root = site->role == OTF2_REGION_ROLE_COLL_ONE2ALL || site->role == OTF2_REGION_ROLE_COLL_ALL2ONE;
    OTF2_EvtWriter_MpiCollectiveBegin(thread->writer, NULL, thread->time);
    OTF2_EvtWriter_MpiCollectiveEnd(thread->writer, NULL, time, site->operation, comm,
                                    has_root ? (uint32_t)event->rank : OTF2_UNDEFINED_UINT32, event->bytes,
                                    event->received);
}

/* Readers take a pause for a region of one thread, which must begin and end. MPI_Pcontrol is for the whole process. */
static void switch_thread(struct thread *thread, bool is_off, uint64_t time)
{
    if (thread->is_off != is_off)
        OTF2_EvtWriter_MeasurementOnOff(thread->writer, NULL, time,
                                        is_off ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
    thread->is_off = is_off;
}

static void write_event(const struct record *record, const struct event *event, uint64_t time,
                        const struct open_call *call)
{
    struct thread *thread = find_thread(record, event->thread);

    switch_thread(thread, event->kind == EVENT_PAUSE, time);
    switch (event->kind) {
    case EVENT_MEMBERS:
        define_members(event);
        return;
    case EVENT_ENTER:
        OTF2_AttributeList_AddStringRef(attributes, PLACE_ATTRIBUTE, sites[call->site].place);
        OTF2_EvtWriter_Enter(thread->writer, attributes, time, sites[call->site].region);
        break;
    case EVENT_LEAVE:
        OTF2_EvtWriter_Leave(thread->writer, NULL, time, sites[call->site].region);
        break;
    case EVENT_SEND:
    case EVENT_RECEIVE:
        write_message(thread->writer, event, time);
        break;
    case EVENT_POST:
        OTF2_EvtWriter_MpiIrecvRequest(thread->writer, NULL, time, event->request);
        break;
    case EVENT_SENT:
        OTF2_EvtWriter_MpiIsendComplete(thread->writer, NULL, time, event->request);
        break;
    case EVENT_CANCELLED:
        OTF2_EvtWriter_MpiRequestCancelled(thread->writer, NULL, time, event->request);
        break;
    case EVENT_COLLECTIVE:
        write_collective(record, event, time, call);
        break;
    default:
        break;
    }
    thread->time = time;
}

static void end_rank(const struct record *record, uint64_t time)
{
    for (unsigned i = 0; i < thread_count; i++) {
        uint64_t events = 0;

        switch_thread(&threads[i], false, time);
        OTF2_EvtWriter_Leave(threads[i].writer, NULL, time, program);
        OTF2_EvtWriter_GetNumberOfEvents(threads[i].writer, &events);
        OTF2_Archive_CloseEvtWriter(archive, threads[i].writer);
        define_location(record->header->rank, i, events);
    }
    thread_count = 0;
    length = MAX(length, time + 1);
    free(sites);
}

static void close_trace(bool is_whole)
{
    write_definitions(archive, length);
    OTF2_Archive_Close(archive);
    OTF2_AttributeList_Delete(attributes);
    free(threads);
    finish(is_whole);
}

const struct trace_writer *const otf2_writer =
    &(const struct trace_writer){open_trace, begin_rank, write_event, end_rank, close_trace};
