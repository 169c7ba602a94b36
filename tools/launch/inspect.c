#include "tools/launch/inspect.h"

#include "lib/pmi/pmi_wire.h"
#include "support/message.h"
#include "support/system.h"
#include "tools/tool.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STAT_MAX = 1024, STATUS_MAX = 4096 };

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { PARENT = 4, GROUP = 5, FIRST_TIME = 14, LAST_TIME = 17, THREADS = 20, BLOCKED = 32, IGNORED, CAUGHT, FIELDS };

/* The numbers in another namespace's /proc name other processes. */
bool proc_is_ours(void)
{
    char name[16] = "";
    int process;

    return readlink("/proc/self", name, sizeof name - 1) > 0 && pmi_parse_number(name, &process) && process == getpid();
}

/* "PID (NAME) STATE PARENT ...", where the name may itself hold parentheses. Ends the text after the name, and returns
 * where the state is, or NULL. */
static char *read_stat(const char *path, char text[STAT_MAX])
{
    read_short_file(path, text, STAT_MAX);

    char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < strlen(") S "))
        return NULL;
    *name_end = '\0';
    return name_end + strlen(") ");
}

bool inspect(pid_t id, struct process *process)
{
    char path[32], text[STAT_MAX];
    uint64_t fields[FIELDS];

    snprintf(path, sizeof path, "/proc/%d/stat", id);
    char *state = proc_is_ours() ? read_stat(path, text) : NULL;
    if (!state)
        return false;

    char *next = state + 1;
    for (int field = PARENT; field < FIELDS; field++)
        fields[field] = strtoull(next, &next, 10);
    *process = (struct process){.id = id,
                                .group = (pid_t)fields[GROUP],
                                .is_stopped = *state == 'T',
                                .threads = (unsigned)fields[THREADS],
                                .blocked = fields[BLOCKED],
                                .ignored = fields[IGNORED],
                                .caught = fields[CAUGHT]};
    for (int field = FIRST_TIME; field <= LAST_TIME; field++)
        process->ticks += fields[field];
    snprintf(process->name, sizeof process->name, "%.15s", text + strcspn(text, "(") + 1);
    make_printable(process->name);

    /* A main thread that has ended before the others is a zombie too. */
    return !strchr("ZX", *state) || process->threads > 1;
}

bool inspect_is_active(pid_t id)
{
    char path[64], text[STAT_MAX];
    bool is_active = false;
    int thread;

    snprintf(path, sizeof path, "/proc/%d/task", id);
    DIR *threads = opendir(path);
    if (!threads)
        return false;
    for (const struct dirent *entry; !is_active && (entry = readdir(threads));) {
        if (pmi_parse_number(entry->d_name, &thread)) {
            snprintf(path, sizeof path, "/proc/%d/task/%d/stat", id, thread);
            const char *state = read_stat(path, text);
            is_active = state && strchr("RD", *state);
        }
    }
    closedir(threads);
    return is_active;
}

uint64_t inspect_pending_signals(pid_t id)
{
    static const char field[] = "\nShdPnd:";
    char path[32], status[STATUS_MAX];

    snprintf(path, sizeof path, "/proc/%d/status", id);
    read_short_file(path, status, sizeof status);

    const char *found = strstr(status, field);
    return found && proc_is_ours() ? strtoull(found + strlen(field), NULL, 16) : 0;
}

void processes_append(struct processes *processes, const struct process *process)
{
    processes->entries = tool_extend(processes->entries, processes->count, sizeof *process);
    processes->entries[processes->count++] = *process;
}
