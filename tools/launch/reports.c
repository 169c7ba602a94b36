#include "tools/launch/reports.h"

#include "tools/launch/machine.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *describe_binding(const struct processors *processors)
{
    return processors ? machine_describe(processors) : tool_format("not bound");
}

void report_rank(FILE *stream, int rank, const struct program *program, const char *host, const char *detail)
{
    fprintf(stream, "rank %d (%s) on %s%s%s\n", rank, basename(program->arguments[0]), host, detail ? ": " : "",
            detail ? detail : "");
}

void report_process(int rank, const struct program *program, pid_t process)
{
    char detail[32];

    snprintf(detail, sizeof detail, "process %d", process);
    report_rank(stdout, rank, program, this_machine(), detail);
    fflush(stdout);
}

void report_exit_codes(const int statuses[], int first_rank, int count)
{
    printf(count > 1 ? "Exit codes of ranks %d-%d: " : "Exit code of rank %d: ", first_rank, first_rank + count - 1);
    for (int i = 0; i < count; i++)
        printf("%d%c", statuses[i], i + 1 < count ? ',' : '\n');
    fflush(stdout);
}

static void report_ranks(FILE *stream, const struct options *options, const struct layout *layout,
                         const struct processors *masks, bool runs_here)
{
    int rank = 0;

    for (const struct program *program = options->programs; rank < options->size; program++) {
        for (int end = rank + program->ranks; rank < end; rank++) {
            const char *host = runs_here ? this_machine() : layout->hosts.entries[layout->map.entries[rank]].host->name;
            char *detail = runs_here ? describe_binding(masks ? &masks[rank] : NULL) : NULL;

            report_rank(stream, rank, program, host, detail);
            free(detail);
        }
    }
}

static void report_pid(const char *path)
{
    bool is_file = strcmp(path, "-") != 0 && strcmp(path, "+") != 0;
    FILE *stream = is_file ? fopen(path, "we") : *path == '-' ? stdout : stderr;

    if (!stream || fprintf(stream, "%d\n", getpid()) < 0 || (is_file && fclose(stream) != 0))
        tool_fail(STATUS_USAGE, "cannot write %s: %s", path, strerror(errno));
}

void report_before_start(const struct options *options, const struct layout *layout, const struct processors *masks,
                         bool runs_here)
{
    const struct reports *reports = &options->reports;

    for (size_t i = 0; reports->allocation && i < layout->offered.count; i++)
        printf("%s slots=%d\n", layout->offered.entries[i].host->name, layout->offered.entries[i].slots);
    if (reports->topology)
        machine_print();
    if (reports->map)
        report_ranks(stdout, options, layout, masks, runs_here);
    if (reports->pid_file)
        report_pid(reports->pid_file);
    fflush(stdout);
    if (reports->bindings && (runs_here || reports->is_all))
        report_ranks(stderr, options, layout, masks, runs_here);
    if (reports->is_all)
        tool_finish();
}
