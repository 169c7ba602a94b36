#include "support/threads.h"

#include "support/compiler.h"
#include "support/lines.h"
#include "support/system.h"

#include <dirent.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* A new thread has the name of the one that made it. */
#define MARK "minimpi"

enum { NAME_SIZE = 16, ADOPTED_MAX = 64 };

struct thread {
    pid_t id;
    uint64_t switches;
};

struct threads {
    struct thread *entries;
    size_t count;
};

static struct threads earlier; /* between threads_expect() and threads_adopt() */
static char own_name[NAME_SIZE];
static pid_t adopted[ADOPTED_MAX];
static size_t adopted_count;

pid_t thread_id(void)
{
    static THREAD_LOCAL pid_t id;

    return id ? id : (id = (pid_t)syscall(SYS_gettid));
}

static void read_of(pid_t thread, const char *name, char *text, size_t size)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    read_short_file(path, text, size);
}

/* It is empty if anything fails. */
static struct threads list_threads(void)
{
    DIR *folder = SPARING_STANDARD_DESCRIPTORS(opendir("/proc/self/task"));
    struct threads threads = {NULL, 0};

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct thread *longer = reallocarray(threads.entries, round_up(threads.count + 1, 64), sizeof *longer);

        if (!longer) {
            threads.count = 0;
            break;
        }
        threads.entries = longer;
        if (*entry->d_name != '.')
            threads.entries[threads.count++] = (struct thread){.id = (pid_t)strtol(entry->d_name, NULL, 10)};
    }
    if (folder)
        closedir(folder);
    return threads;
}

void threads_expect(void)
{
    earlier = list_threads();
    if (earlier.count <= 1)
        return;
    prctl(PR_GET_NAME, own_name);
    prctl(PR_SET_NAME, MARK);
}

/* The program's other threads may have made some meanwhile. Ours have the mark, or the name that UCX gives its own. */
static bool is_new_and_ours(pid_t thread)
{
    char name[NAME_SIZE + 1];

    for (size_t i = 0; i < earlier.count; i++)
        if (earlier.entries[i].id == thread)
            return false;
    if (earlier.count <= 1)
        return earlier.count == 1;
    read_of(thread, "comm", name, sizeof name);
    return strcmp(name, MARK "\n") == 0 || strcmp(name, "async\n") == 0;
}

void threads_adopt(void)
{
    struct threads now = list_threads();

    adopted_count = 0;
    for (size_t i = 0; i < now.count && adopted_count < ADOPTED_MAX; i++)
        if (is_new_and_ours(now.entries[i].id))
            adopted[adopted_count++] = now.entries[i].id;
    if (earlier.count > 1)
        prctl(PR_SET_NAME, own_name);
    free(now.entries);
    free(earlier.entries);
    earlier = (struct threads){NULL, 0};
}

/* The line is "START-END rw-p ...". */
static bool maps_privately(char *line, void *address)
{
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

    return start <= (uintptr_t)address && (uintptr_t)address < end && strlen(rest) > 4 && rest[4] == 'p';
}

/* The file says "running", or gives the number and the arguments of the system call that the thread sleeps in.
 * pthread_join() does not mark its futex as private, but that lies in private memory. */
static bool is_idle(pid_t thread, bool (*ends_soon)(uintptr_t futex))
{
    enum { ADDRESS, OPERATION, VALUE, TIME_LIMIT, ARGUMENTS };
    uintptr_t arguments[ARGUMENTS];
    char text[256], *rest;

    read_of(thread, "syscall", text, sizeof text);
    if (strtol(text, &rest, 10) != SYS_futex)
        return false;
    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = strtoull(rest, &rest, 16);

    int command = (int)arguments[OPERATION] & FUTEX_CMD_MASK;
    return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && !arguments[TIME_LIMIT] &&
           !ends_soon(arguments[ADDRESS]) &&
           (arguments[OPERATION] & FUTEX_PRIVATE_FLAG ||
            find_line("/proc/self/maps", maps_privately, (void *)arguments[ADDRESS]));
}

/* UINT64_MAX unless it sleeps. One that is being woken still shows the system call that it slept in. */
static uint64_t count_switches(pid_t thread)
{
    static const char field[] = "\nvoluntary_ctxt_switches:";
    char status[2 * SHORT_FILE_MAX];

    read_of(thread, "status", status, sizeof status);

    const char *found = strstr(status, field);
    return found && strstr(status, "\nState:\tS") ? strtoull(found + strlen(field), NULL, 10) : UINT64_MAX;
}

static bool is_among(pid_t id, const pid_t ids[], size_t count)
{
    while (count > 0 && ids[count - 1] != id)
        count--;
    return count > 0;
}

/* Idle threads may wake each other in turn, and each seem idle when it is looked at. So all are looked at twice: one
 * that has gone to sleep again has counted a switch, and one that has made a thread has been awake. */
bool threads_are_idle(const pid_t known[], size_t known_count, bool (*ends_soon)(uintptr_t futex), size_t *count)
{
    struct threads all = list_threads();
    bool are_idle = all.count > 0;

    *count = 0;
    for (size_t i = 0; are_idle && i < all.count; i++) {
        pid_t id = all.entries[i].id;

        if (id != thread_id() && !is_among(id, known, known_count) && !is_among(id, adopted, adopted_count)) {
            all.entries[(*count)++] = (struct thread){.id = id, .switches = count_switches(id)};
            are_idle = all.entries[*count - 1].switches != UINT64_MAX && is_idle(id, ends_soon);
        }
    }
    /* A thread may have made another, and gone to sleep or ended, between the listing and the first look. */
    struct threads later = are_idle ? list_threads() : (struct threads){NULL, 0};
    are_idle &= later.count == all.count;
    for (size_t i = 0; are_idle && i < *count; i++)
        are_idle =
            is_idle(all.entries[i].id, ends_soon) && count_switches(all.entries[i].id) == all.entries[i].switches;
    free(all.entries);
    free(later.entries);
    return are_idle;
}
