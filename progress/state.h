/* What the files of this layer share. */
#ifndef PROGRESS_STATE_H
#define PROGRESS_STATE_H

#include "progress/channel.h"
#include "progress/progress.h"
#include "progress/stall.h"
#include "progress/start.h"

#include <stdatomic.h>

/* An open transport. */
struct path {
    const struct minimpi_transport *transport; /* NULL while it is not open */
    struct minimpi_port port;
};

static inline void path_close(struct path *path)
{
    if (path->transport)
        path->transport->close();
    path->transport = NULL;
}

struct progress {
    uint32_t *attendance;
    bool is_dispatching;  /* inside a handler or an outgoing's resume */
    bool has_news;        /* a peer has become blocked or awaited since a sleeper last armed and woke peers */
    unsigned polling;     /* application threads that wait and are awake */
    unsigned asleep;      /* those that sleep */
    struct list sleepers; /* struct waiter, the engine's too */
    struct list blocked;  /* peers with a backlog or bulk */
    struct list awaited;  /* peers that may need waking */
    struct list alarms;
    struct list tasks;
    unsigned task_count, running_tasks;
    uint64_t waited; /* nanoseconds */
    /* Written under the lock, and read by the engine without it. */
    atomic_uint work;       /* see progress_work_begin() */
    atomic_uint visits;     /* grows whenever the application polls */
    unsigned network_skips; /* polls in a row that have left the network out */
    unsigned engine_polls;
    struct path local, network;
    bool is_network_shared; /* the job's processes opened it together, to reach each other */
};

extern INTERNAL struct progress progress;

enum poller { APPLICATION, ENGINE };
enum { ENGINE_POLLS_PER_WATCH = 256 };

/* network.c */

void network_init(struct minimpi_host *job_host, const struct key_value_store *job_kvs);

/* For a job that needs a network: the steps before its first fence, up to and with its second, and once the engine
 * runs. */
bool network_propose(void);
bool network_join(void);
void network_watch(void);

/* What to tell another job: the name of the network that is open or set, without a folder. Empty if any will do. */
void network_label(char *label, size_t size);

/* Makes sure that a network is open, in this process alone, and that it is the one with another job's label. */
bool network_load(const char *label);

const unsigned char *network_secret(void);

/* From now on the key-value store is left alone, and so no new peer can be reached. */
void network_refuse_newcomers(void);

/* peer.c */

bool peers_open(const struct minimpi_host *host);
void peers_close(void);
void *peer_accept(struct minimpi_name name, void *endpoint);

/* Gives a peer its transport, which is the path's or a placeholder for it, or changes it. What is queued stays. */
void peer_use(struct peer *peer, const struct path *path, const struct minimpi_transport *transport, void *endpoint);

/* placeholder.c */

enum placeholder {
    PLACEHOLDER_WAITING, /* the way to it is not open yet: every frame waits */
    PLACEHOLDER_LOST,    /* every frame is dropped */
    PLACEHOLDER_METERED, /* it is a tenant: see meter.c */
    PLACEHOLDER_KINDS,
};

void peer_use_placeholder(struct peer *peer, const struct path *path, enum placeholder kind);

/* jobs/job.c */

/* Waits until other jobs have all that was sent to them. */
void jobs_leave(void);
void jobs_close(void);

/* jobs/link.c: for processes of other jobs */

void link_connect(struct peer *peer);
bool link_is_local(const struct peer *peer);
int link_find_address(struct minimpi_name name, void *address, size_t *size);
const unsigned char *link_find_secret(struct minimpi_name name);
void link_describe(struct minimpi_name name, char *text, size_t size);
void link_lose(struct minimpi_name name, const char *cause);

/* channel.c */

void channel_deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size);

/* Resumes what is queued for the blocked peers. Returns whether anything moved. */
bool channels_resume(void);

/* Wakes the engines of the awaited peers that are away, or with `insist` of all that have frames to take. */
void channels_wake(bool insist);
void channels_close(void);

/* progress.c */

bool tasks_are_ready(enum poller poller);
bool tasks_run(enum poller poller);

/* Rings the alarms that are due. Returns the time of the next one, or NEVER. */
uint64_t alarms_ring(uint64_t now);

/* wait.c */

/* progress_wait_until() for the engine, which spins and yields only briefly. `*was_busy` is set if anything moved. */
bool engine_wait_until(bool (*done)(void *argument), uint64_t deadline, bool *was_busy);

/* sleep.c */

struct waiter {
    const struct condition *condition;
    void *argument;
    uint64_t deadline;
    enum poller poller;
};

bool sleep_open(void);
void sleep_close(void);

/* The present time, when a wait began, and since when nothing has happened. */
struct wait_times {
    uint64_t now, began, idle_since;
};

/* Sleeps until there may be something to do. Returns whether it really slept. */
bool waiter_sleep(const struct waiter *waiter, uint64_t next_alarm, struct wait_times times);

/* Gives up to `capacity` of the application's sleepers, and returns how many there are. */
unsigned sleepers_list(struct long_wait waits[], unsigned capacity);

/* Wakes the sleepers that are done, and one if a task waits. Returns whether there are any sleepers. */
bool sleepers_review(void);

/* For a thread that stops waiting: makes sure that the sleepers have a watcher and a timekeeper. */
void sleepers_hand_over(void);

/* watch.c, jobs/listener.c and jobs/control_connection.c */

/* Readable when watches_poll() has something to do; -1 before the first watch. */
int watches_descriptor(void);

/* Serves the watches that are ready. Returns whether there were any. */
bool watches_poll(void);

/* These close what their owners have left open, and call nobody. The watches come last. */
void listeners_close(void);
void control_connections_close(void);
void watches_close(void);

/* stall.c */

void stall_open(const struct minimpi_host *job_host);
const void *stall_identify(void);

/* For a thread that has found nothing to do and has joined the sleepers. Returns when it must look again. */
uint64_t stall_look(struct wait_times times);

/* A wait that has slept is over. */
void stall_withdraw(void);

/* This process will send and take no more frames. */
void stall_leave(void);

/* engine.c */

bool engine_start(void);

/* Releases the lock for a moment. */
void engine_stop(void);

/* Tells the engine that there is a new descriptor: the network's, or that of the watches. */
void engine_refresh(void);

/* Tells the engine that `progress.work` is no longer zero. */
void engine_notice_work(void);

static inline void counter_add(atomic_uint *counter, int amount)
{
    /* Only the lock's holder writes, so this needs no atomic addition. */
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount, memory_order_relaxed);
}

/* A network poll may be a system call, which local frames that have just arrived should seldom have to wait for. */
static inline bool poll_transports(void)
{
    enum { NETWORK_SKIPS_MAX = 8 };
    bool is_busy = progress.local.transport->poll() > 0;

    if (LIKELY(!progress.network.transport) || (is_busy && ++progress.network_skips <= NETWORK_SKIPS_MAX))
        return is_busy;
    progress.network_skips = 0;
    return progress.network.transport->poll() > 0 || is_busy;
}

/* One round of everything. Returns whether anything happened. */
static inline bool poll_once(enum poller poller)
{
    if (poller == APPLICATION)
        counter_add(&progress.visits, 1);
    progress.is_dispatching = true;
    bool is_busy = poll_transports();
    if (UNLIKELY(!list_is_empty(&progress.blocked)))
        is_busy |= channels_resume();
    progress.is_dispatching = false;
    /* An engine that is kept busy never gets to sleep on the watches. */
    if (poller == ENGINE && ++progress.engine_polls % ENGINE_POLLS_PER_WATCH == 0)
        is_busy |= watches_poll();
    if (UNLIKELY(!list_is_empty(&progress.tasks)))
        is_busy |= tasks_run(poller);
    if (UNLIKELY(!list_is_empty(&progress.sleepers)))
        sleepers_review();
    return is_busy;
}

#endif
