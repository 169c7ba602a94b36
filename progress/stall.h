/* Long waits. A process whose wait has become long posts it in the node's wait table, and whoever completes a
 * standstill there acts on it. This layer knows when; an observer in the layer above knows what the waits mean. */
#ifndef PROGRESS_STALL_H
#define PROGRESS_STALL_H

#include "progress/peer.h"
#include "progress/sleepers.h"
#include "progress/wait_table.h"

enum { LONG_WAITS_MAX = 64 };

/* The arguments of a condition_wait_until(), and who made it. */
struct long_wait {
    const struct condition *condition;
    void *argument;
    uint64_t deadline;
    struct wait_owner caller;
};

/* Its functions run under the rules for frame handlers, in any thread. A doubt is a literal that says why something
 * other than a frame may yet move this process, or NULL if nothing can. */
struct stall_observer {
    /* Names the calling thread's call. */
    const void *(*identify)(void);
    /* Says where that was made, in memory from malloc(), or NULL. This one may release the lock. */
    void *(*locate)(void);
    /* Writes the account of this process's waits. Returns a doubt that lasts as long as the waits. */
    const char *(*describe)(const struct long_wait waits[], unsigned count, void *account);
    /* Returns a doubt that may pass by itself. */
    const char *(*doubt)(const struct long_wait waits[], unsigned count);
    /* The account is no longer true. */
    void (*withdraw)(void);
    /* Ends the job, or sends a frame that gets it going again. */
    void (*end_standstill)(const struct post posts[], uint32_t count);
    /* For rank 0 of a job that uses a network, again and again while its node stands still. */
    void (*ask_other_nodes)(void);
    /* This process has gone MINIMPI_STALL_SECONDS without progress. */
    void (*report_stall)(const void *account, uint32_t local_size);
};

void stall_observe(const struct stall_observer *observer);

/* A peer that has left the job while frames wait for room on the way to it, or NULL. */
struct peer *stall_deserter(void);

/* Whether the job's frames may go through a network, so that no node can tell a standstill alone. */
bool stall_spans_network(void);

/* wait_table_copy_standstill(), and NULL too while one of the processes is stopped or traced. */
struct post *stall_copy_standstill(void);

/* Before this process sends a frame without having got one, which its post denies. */
void stall_stir(void);

/* ---- For this layer only ---- */

struct loop;

/* The present time, when a wait began, and since when nothing has happened. */
struct wait_times {
    uint64_t now, began, idle_since;
};

void stall_open(const struct minimpi_host *job_host, const struct loop *waiting_loop);
struct wait_owner stall_identify(const struct waiter *waiter);

/* For an application thread that is about to sleep: notes its place once its wait has become long. Returns whether it
 * has just done so, and may have released the lock. Otherwise it lowers `*deadline` to when it will be time to. */
bool stall_locate(struct wait_times times, uint64_t *deadline);

/* For a thread that has found nothing to do and has joined the sleepers. Returns when it must look again. */
uint64_t stall_look(struct wait_times times);

/* A wait that has slept is over. */
void stall_withdraw(void);

/* This process will send and take no more frames. */
void stall_leave(void);

#endif
