/* minimpi-profile: turns the records of a job's ranks, on standard input, into the profile and the trace that they ask
 * for. mpiexec or rank 0 runs it when the job ends: see lib/diagnosis/profile/outputs.h. */
#include "lib/diagnosis/profile/outputs.h"
#include "support/message.h"
#include "tools/profile/draft.h"
#include "tools/profile/reports.h"
#include "tools/profile/timeline.h"
#include "tools/tool.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A job that another has spawned, or that follows another in one launch, puts its own name before the ending. */
static char *choose_path(const char *value, const struct record_header *header, bool is_secondary)
{
    const char *ending = strrchr(value, '.');

    if (!ending || !(is_secondary || header->is_secondary))
        return tool_format("%s", value);
    return tool_format("%.*s-%08x%s", (int)(ending - value), value, (unsigned)header->job, ending);
}

/* In one write, so that it does not mix with what the ranks print. */
static void print_screen(const struct summary *summary)
{
    char *text;
    size_t size;
    FILE *stream = tool_require(open_memstream(&text, &size));

    write_screen(stream, summary);
    fclose(stream);
    message_write(text, size);
    free(text);
}

static void write_profile(struct summary *summary, const char *path)
{
    enum output_format format = output_format(path);
    struct draft draft;

    summary_finish(summary);
    print_screen(summary);
    if (format == FORMAT_SCREEN || !draft_open(&draft, "profile", path))
        return;
    (format == FORMAT_HTML ? write_page : write_json)(draft.stream, summary);
    draft_close(&draft, true);
}

/* `record` is the first. */
static void write_all(struct record *record, const char *profile, const char *trace)
{
    const struct trace_writer *writer = output_format(trace) == FORMAT_OTF2 ? otf2_writer : &json_writer;
    struct summary summary = {0};
    bool has_profile = output_format(profile) != FORMAT_NONE;
    bool has_trace = output_format(trace) != FORMAT_NONE && writer && writer->open(trace);
    int missing = record->header->job_size;

    do {
        if (has_profile)
            summary_add(&summary, record);
        if (has_trace)
            timeline_add(writer, record);
        missing--;
    } while (record_read(record));
    if (has_profile && record->has_ended)
        write_profile(&summary, profile);
    if (has_trace && record->has_ended && missing > 0)
        message_print("the trace lacks %d rank%s that gave no record", missing, missing == 1 ? "" : "s");
    if (has_trace)
        writer->close(record->has_ended);
    summary_clear(&summary);
    timeline_clear();
}

/* What ends the job must not end its report, which takes only as long as its input. The last two signals become writes
 * that fail, and so messages. */
static void announce_readiness(void)
{
    static const int ignored[] = {SIGINT, SIGTERM, SIGXFSZ, SIGPIPE};

    setsid();
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    putchar('\n');
    fflush(stdout);
}

int main(int count, char **arguments)
{
    bool is_secondary = count > 1 && strcmp(arguments[1], "--secondary") == 0;
    struct record record = {0};

    announce_readiness();
    if (record_read(&record)) {
        char *profile = choose_path(record.header->profile, record.header, is_secondary);
        char *trace = choose_path(record.header->trace, record.header, is_secondary);

        write_all(&record, profile, trace);
        free(profile);
        free(trace);
    }
    record_clear(&record);
    return EXIT_SUCCESS;
}
