/* What /proc says about the job's processes. Without a /proc of this PID namespace, none can be seen. */
#ifndef TOOLS_LAUNCH_INSPECT_H
#define TOOLS_LAUNCH_INSPECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t id, group;
    char name[16];
    bool is_stopped;
    unsigned threads;
    uint64_t ticks;                    /* of processor time, with that of the children that it has reaped */
    uint64_t blocked, ignored, caught; /* sets of signals; the first is the main thread's */
};

struct processes {
    struct process *entries; /* for the caller to free */
    size_t count;
};

bool proc_is_ours(void);

/* Returns false if it has ended. */
bool inspect(pid_t id, struct process *process);

/* Whether one of its threads is running, is ready to, or waits for a disk. */
bool inspect_is_active(pid_t id);

uint64_t inspect_pending_signals(pid_t id);

void processes_append(struct processes *processes, const struct process *process);

static inline uint64_t signal_bit(int signal)
{
    return (uint64_t)1 << (signal - 1);
}

#endif
