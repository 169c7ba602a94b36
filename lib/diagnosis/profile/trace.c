/* A rank's events, in a file without a name. Only the chunk that is being filled is mapped. Its blocks are allocated
 * first, so that a full disk is an error here and not a SIGBUS later. */
#include "lib/core/runtime.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/profile/internal.h"
#include "lib/diagnosis/profile/outputs.h"
#include "support/memory_file.h"
#include "support/message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

/* A whole number of events, and of pages of any size up to 64 KiB. */
enum { CHUNK_EVENTS = 16 << 10, CHUNK = CHUNK_EVENTS * sizeof(struct event) };

/* The finished trace is up to this many times as large as its events. */
enum { GROWTH = 3 };

/* Tests that find nothing are one event, if the program does less than this between them. */
enum { MERGED_GAP_TICKS = 4096 };

enum { KNOWN_COMMS = 64 };

static struct event *chunk, *next;
static const struct record_site *failed_test; /* whose EVENT_LEAVE is at `last_leave`, in this chunk; or NULL */
static struct event *last_leave;
static uint64_t room_at_first;
static uint64_t known_comms[KNOWN_COMMS];

static uint64_t room_on_disk(void)
{
    struct statvfs facts;

    if (fstatvfs(recorder.files[RECORD_TRACE], &facts) != 0 || facts.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)facts.f_bavail * facts.f_frsize;
}

/* The trace's folder need exist only where rank 0 runs. */
int trace_open(void)
{
    const char *folder = getenv("TMPDIR");
    char elsewhere[PATH_MAX];
    int file = scratch_file_beside(recorder.header->trace);

    snprintf(elsewhere, sizeof elsewhere, "%s/", folder && *folder ? folder : "/tmp");
    if (file < 0 && (file = scratch_file_beside(elsewhere)) < 0)
        return ERROR(MPI_ERR_IO, "MINIMPI_TRACE: this host can write neither beside %s nor in %s: %s; set TMPDIR",
                     recorder.header->trace, elsewhere, resource_error(errno));
    recorder.files[RECORD_TRACE] = file;
    recorder.has_trace = true;
    room_at_first = room_on_disk();
    memset(known_comms, 0, sizeof known_comms);
    return MPI_SUCCESS;
}

static void unmap_chunk(void)
{
    if (chunk)
        munmap(chunk, CHUNK);
    chunk = next = NULL;
    failed_test = NULL;
}

void trace_close(void)
{
    unmap_chunk();
    descriptor_close(&recorder.files[RECORD_TRACE]);
}

/* Events that filled the disk could not be made into a trace, and would leave the program no room. A rank does not know
 * how many the others have written, but the disk shows it, unless the program is what fills that. */
static bool would_fill_disk(uint64_t size)
{
    uint64_t room = room_on_disk();

    return room < room_at_first / (GROWTH + 1) * GROWTH && room / GROWTH / (uint64_t)runtime.size < size;
}

/* Returns an errno value. */
static int map_chunk(void)
{
    uint64_t size = recorder.header->sizes[RECORD_TRACE];
    int file = recorder.files[RECORD_TRACE];

    /* The finished trace is one file for all ranks. */
    if (size + CHUNK > memory_file_limit() / (size ? GROWTH * (uint64_t)runtime.size : 1))
        return EFBIG;
    if (would_fill_disk(size))
        return ENOSPC;
    int error;
    while ((error = posix_fallocate(file, (off_t)size, CHUNK)) == EINTR)
        continue;
    void *memory = error ? NULL : mmap(NULL, CHUNK, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)size);
    if (memory == MAP_FAILED)
        return errno;
    chunk = next = memory;
    return error;
}

/* A quota shows only once it is used up. Then most of the events must go, or no trace could be made of any. */
static void give_room_back(void)
{
    uint64_t *size = &recorder.header->sizes[RECORD_TRACE];

    *size = *size / sizeof(struct event) / (GROWTH + 2) * sizeof(struct event);
    if (ftruncate(recorder.files[RECORD_TRACE], (off_t)*size) != 0)
        message_print("cannot shorten this rank's trace: %s", strerror(errno));
}

static COLD bool take_chunk(void)
{
    unmap_chunk();

    int error = map_chunk();
    if (!error)
        return true;
    if (error == EDQUOT)
        give_room_back();
    message_print("this rank's trace ends here, after %llu events, and the job goes on: %s; use MPI_Pcontrol to trace "
                  "less, or put %s elsewhere",
                  (unsigned long long)(recorder.header->sizes[RECORD_TRACE] / sizeof(struct event)),
                  error == ENOSPC  ? "the disk is too full for more"
                  : error == EFBIG ? "it has reached the limit on the size of files (ulimit -f)"
                                   : resource_error(error),
                  recorder.header->trace);
    recorder.header->is_trace_cut = true;
    recorder.is_tracing = false;
    return false;
}

static struct event *append(struct event event)
{
    if (recorder.header->is_trace_cut || ((!chunk || next == chunk + CHUNK_EVENTS) && !take_chunk()))
        return NULL;
    *next = event;
    recorder.header->sizes[RECORD_TRACE] += sizeof event;
    return next++;
}

void trace_write(struct event event)
{
    const struct calling_thread *caller = recorder.is_tracing ? caller_find() : NULL;

    if (!caller)
        return;
    event.thread = caller->number;
    if (!event.ticks)
        event.ticks = ticks_now();
    append(event);
}

/* Takes back the EVENT_ENTER of a test that has directly followed a like one, and lengthens that. */
static bool merge(const struct record_site *site, struct event leave)
{
    if (failed_test != site || next != last_leave + 2)
        return false;
    const struct event *enter = last_leave + 1;

    if (enter->thread != leave.thread || last_leave->thread != leave.thread || last_leave->number == UINT32_MAX ||
        ticks_between(last_leave->ticks, enter->ticks) > MERGED_GAP_TICKS)
        return false;
    next--;
    recorder.header->sizes[RECORD_TRACE] -= sizeof leave;
    last_leave->ticks = leave.ticks;
    last_leave->waited += leave.waited;
    last_leave->number++;
    return true;
}

/* Also after MPI_Pcontrol has turned the trace off meanwhile. */
void trace_leave(const struct calling_thread *caller, const struct record_site *site, uint64_t ticks,
                 bool is_failed_test)
{
    struct event leave = {.ticks = ticks,
                          .kind = EVENT_LEAVE,
                          .thread = caller->number,
                          .rank = caller->longest ? caller->awaited : NO_RANK,
                          .waited = caller->waited,
                          .number = 1};

    if (is_failed_test && merge(site, leave))
        return;
    last_leave = append(leave);
    failed_test = is_failed_test && last_leave ? site : NULL;
}

static void write_members(const struct comm *comm, uint64_t identity)
{
    for (int first = 0, end; first < comm->size; first = end) {
        int rank = rank_in_comm(comm, first);
        int stride = first + 1 < comm->size ? rank_in_comm(comm, first + 1) - rank : 1;

        end = comm->group->members ? first + 1 : comm->size;
        while (end < comm->size && rank_in_comm(comm, end) == rank + (end - first) * stride)
            end++;
        trace_write((struct event){.kind = EVENT_MEMBERS,
                                   .comm = identity,
                                   .number = (uint32_t)first,
                                   .rank = rank,
                                   .count = (uint64_t)(end - first),
                                   .stride = stride});
    }
}

static bool is_one_group(const struct comm *comm)
{
    return comm && !comm_is_inter(comm) && !comm->group->has_foreign;
}

uint64_t trace_comm(const struct comm *comm)
{
    if (!is_one_group(comm) || comm == comm_lookup(MPI_COMM_WORLD))
        return 0;
    uint64_t identity = comm_identity(comm), *known = &known_comms[identity % KNOWN_COMMS];

    if (*known != identity && recorder.is_tracing) {
        *known = identity;
        write_members(comm, identity);
    }
    return identity;
}

void trace_collective(const struct watched_call *call)
{
    const struct comm *comm = comm_lookup(call->comm);

    if (call->function->manner != CALL_BLOCKING || !is_one_group(comm))
        return;
    struct volume volume = volume_of_collective(call);
    trace_write((struct event){.kind = EVENT_COLLECTIVE,
                               .rank = call->root,
                               .bytes = volume.sent,
                               .received = volume.received,
                               .comm = trace_comm(comm)});
}
