/* The life of a rank's record. The library only records, and tools/profile writes the reports. Our own mpiexec is given
 * the files at the start, and so has them however the job ends. Under another launcher, see gather.c. */
#include "lib/diagnosis/profile/profile.h"

#include "lib/core/runtime.h"
#include "lib/diagnosis/mailbox.h"
#include "lib/diagnosis/profile/internal.h"
#include "lib/diagnosis/profile/outputs.h"
#include "progress/path.h"
#include "support/message.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool is_paused; /* by MPI_Pcontrol, which may be called before MPI_Init */
static bool has_mailbox, has_recorded;

static void take_memo(struct peer *peer, const void *bytes, size_t size)
{
    uint32_t kind;

    if (size < sizeof kind || peer_is_foreign(peer) || !recorder.header)
        return;
    memcpy(&kind, bytes, sizeof kind);
    (kind <= NOTE_RETRACTION ? arrows_take : kind <= NOTE_PONG ? clocks_take : gather_take)(peer, bytes, size);
}

static int take_output(enum output output, const char *name, const char *value, char resolved[SETTING_TEXT_MAX])
{
    char problem[OUTPUT_PROBLEM_MAX];

    if (runtime.rank == 0 && !output_check(output, value, problem))
        return ERROR(MPI_ERR_ARG, "%s is \"%.200s\", %s", name, value, problem);
    if (!output_resolve(value, resolved))
        snprintf(resolved, SETTING_TEXT_MAX, "%s", value);
    return MPI_SUCCESS;
}

static int prepare(void)
{
    struct record_header *header = recorder.header;

    header->rank = runtime.rank;
    header->job_size = runtime.size;
    header->epoch = clock_now();
    TRY(take_output(OUTPUT_PROFILE, "MINIMPI_PROFILE", settings.profile, header->profile));
    TRY(take_output(OUTPUT_TRACE, "MINIMPI_TRACE", settings.trace, header->trace));
    if (strcmp(header->profile, header->trace) == 0)
        return ERROR(MPI_ERR_ARG, "the profile and the trace are both to be %.200s; give them a file each",
                     header->trace);
    if (output_format(header->trace) != FORMAT_NONE)
        TRY(trace_open());
    has_mailbox = mailbox_find();
    return has_mailbox || gather_start() ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

static void release(void)
{
    gather_stop();
    arrows_stop();
    volumes_stop();
    trace_close();
    tables_close();
}

int profile_start(void)
{
    if (recorder.header)
        release();
    if (output_format(settings.profile) == FORMAT_NONE && output_format(settings.trace) == FORMAT_NONE)
        return MPI_SUCCESS;
    arrows_start();
    volumes_start();

    int error = tables_open();
    if (error == MPI_SUCCESS)
        error = prepare();
    if (error == MPI_SUCCESS)
        memo_handle(MEMO_PROFILE, take_memo);
    else if (recorder.header)
        release();
    return error;
}

static void describe_process(struct record_header *header)
{
    header->job = own_job->id;
    header->is_secondary = runtime.parent_port || has_recorded;
    while (header->node < header->rank && !peer_is_local(&own_job->peers[header->node]))
        header->node++;
    gethostname(header->host, sizeof header->host - 1);
    snprintf(header->program, sizeof header->program, "%s", program_invocation_short_name);
    processors_allowed(0, &header->processors);
    if (paths.network.transport) {
        snprintf(header->network, sizeof header->network, "%s", paths.network.transport->name);
        header->has_rdma_device = has_rdma_device();
    }
}

static void hand_to_mpiexec(void)
{
    for (int file = 0; file < RECORD_FILES && recorder.files[file] >= 0; file++) {
        struct letter letter = {.kind = LETTER_RECORD, .number = record_letter_number(own_job->id, file)};

        if (!mailbox_send(&letter, recorder.files[file])) {
            message_print("this rank will be missing from the profile or trace: cannot reach mpiexec: %s",
                          resource_error(errno));
            return;
        }
    }
}

static void switch_to(bool is_on)
{
    struct stopwatch *measured = &recorder.header->measured;
    uint64_t now = ticks_now();

    *measured = is_on ? (struct stopwatch){measured->ticks, now}
                      : (struct stopwatch){measured->ticks + ticks_between(measured->since, now), 0};
    recorder.is_on = is_on;
    recorder.is_tracing = is_on && recorder.has_trace && !recorder.header->is_trace_cut;
}

/* Another rank may have aborted already, and so have had this record sealed. */
void profile_joined(void)
{
    struct record_header *header = recorder.header;

    if (!header)
        return;
    describe_process(header);
    has_recorded = true;
    if (!has_mailbox) {
        clocks_compare(&header->readings[0]);
        rescue_start();
    }
    header->start = moment_now();
    header->magic = RECORD_MAGIC;
    if (has_mailbox)
        hand_to_mpiexec();
    if (header->end.ticks)
        header->end = header->start;
    else if (!calls_start())
        message_fatal("out of memory for the profile or trace (MPI_ERR_NO_MEM)");
    else if (!is_paused)
        switch_to(true);
}

static void stop_recording(void)
{
    if (recorder.header->end.ticks)
        return;
    calls_stop();
    recorder.is_on = recorder.is_tracing = false;
    recorder.header->end = moment_now();
}

void profile_seal(void)
{
    stop_recording();
    recorder.is_sealed = true;
}

void profile_stop(void)
{
    if (!recorder.header)
        return;
    recorder.header->has_finished = !recorder.is_sealed;
    stop_recording();
    if (!has_mailbox) {
        if (!recorder.is_sealed)
            clocks_compare(&recorder.header->readings[1]);
        gather(false);
        rescue_stop();
    }
    release();
}

/* The standard has level 2 flush buffers, and this record is always up to date. */
static int control(int level)
{
    lock_acquire();
    is_paused = level == 2 ? is_paused : level == 0;
    if (recorder.header && recorder.header->magic && !recorder.header->end.ticks && recorder.is_on == is_paused) {
        trace_write((struct event){.kind = EVENT_PAUSE});
        switch_to(!is_paused);
        trace_write((struct event){.kind = EVENT_RESUME});
    }
    lock_release();
    return MPI_SUCCESS;
}

#include "api/diagnosis/profile/profile.inc"
