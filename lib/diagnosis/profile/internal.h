/* What the files of the recorder share. Everything is called with the lock held unless it says otherwise. Ranks are
 * those of the job; a process of another job is NO_RANK. */
#ifndef LIB_DIAGNOSIS_PROFILE_INTERNAL_H
#define LIB_DIAGNOSIS_PROFILE_INTERNAL_H

#include "lib/core/watch.h"
#include "lib/diagnosis/memo.h"
#include "lib/diagnosis/profile/record.h"
#include "lib/p2p/request.h"
#include "progress/jobs/job.h"

/* What a site's calls need besides their time. Persistent forms only describe what MPI_Start will do. */
enum role {
    ROLE_PLAIN,
    ROLE_SEND,
    ROLE_RECEIVE,
    ROLE_EXCHANGE,
    ROLE_MATCHED_RECEIVE,
    ROLE_COLLECTIVE,
    ROLE_PERSISTENT_COLLECTIVE,
    ROLE_ONE_SIDED,
    ROLE_FILE,
    ROLE_START,
    ROLE_WAIT,
    ROLE_TEST,
    ROLE_LOOK, /* a test that completes nothing */
    ROLE_FREE,
    ROLES
};

struct recorder {
    struct record_header *header; /* of the mapped tables; NULL without a profile or trace */
    struct record_pair **pairs;   /* by rank */
    int files[RECORD_FILES];
    bool is_on;      /* neither paused nor ended */
    bool is_sealed;  /* nothing in the files will change */
    bool has_trace;  /* it was asked for, and so the ranks tell each other of their messages */
    bool is_tracing; /* events are written now */
};

extern INTERNAL struct recorder recorder;

/* A thread that has made calls. */
struct calling_thread {
    struct record_thread *record;
    uint16_t number;
    /* In its present call, for the trace. */
    uint64_t waited, longest;
    int awaited;
    /* Waiting for which no rank is known until the next frame has come: see waiting.c. */
    uint64_t unsettled;
    struct record_site *unsettled_site;
    const void *unsettled_subject;
};

static inline int rank_of_peer(const struct peer *peer)
{
    return peer_is_foreign(peer) ? NO_RANK : (int)(peer - own_job->peers);
}

/* Accepts any arguments. */
static inline int rank_in_comm(const struct comm *comm, int rank)
{
    return comm && rank >= 0 && rank < comm->remote_size ? rank_of_peer(comm_peer(comm, rank)) : NO_RANK;
}

static inline struct record_site *site_of_request(const struct request *request)
{
    const struct origin *origin = call_origin(request->call);

    return origin ? origin->profiler : NULL;
}

/* The first word of each memo. */
enum note_kind { NOTE_MESSAGE, NOTE_RETRACTION, NOTE_PING, NOTE_PONG, NOTE_STATE, NOTE_FETCH, NOTE_PIECE };

/* tables.c. The functions that give an item return NULL once there is no more room. */

int tables_open(void);
void tables_close(void);
void *tables_add(enum item_kind kind, size_t size);
struct record_wait *tables_find_wait(const struct record_site *site, int rank);
struct record_pair *tables_add_pair(int rank);

static inline struct record_pair *tables_find_pair(int rank)
{
    return rank == NO_RANK ? NULL : LIKELY(recorder.pairs[rank]) ? recorder.pairs[rank] : tables_add_pair(rank);
}

/* calls.c */

bool calls_start(void);
void calls_stop(void);

/* NULL without memory. */
struct calling_thread *caller_find(void);

/* profile.c: ends the record. It may be called again. */
void profile_seal(void);

/* volumes.c: counts the bytes */

struct volume {
    uint64_t sent, received;
};

/* By role, for a call that has succeeded. NULL if there is nothing to count. */
typedef void volume_counter(const struct watched_call *call, struct record_site *site);
extern INTERNAL volume_counter *const volume_counters[ROLES];

void volumes_count_receipt(struct record_site *site, uint64_t size);
void volumes_count_completion(struct record_site *site, const struct request *request);
uint64_t volume_of_send(const struct watched_call *call);
struct volume volume_of_collective(const struct watched_call *call);

/* For a persistent collective, when it is made and freed. */
void volumes_remember(const struct watched_call *call);
void volumes_forget(uint64_t ticket);

void volumes_start(void);
void volumes_stop(void);

/* waiting.c */

void waiting_note_idle(const struct condition *condition, void *argument, uint64_t nanoseconds);
void waiting_note_match(const struct request *request);
void waiting_note_failed_test(struct calling_thread *caller, const struct watched_call *call, uint64_t ticks);
void waiting_settle(struct calling_thread *caller);

/* trace.c */

int trace_open(void);
void trace_close(void);

/* Fills in the thread, and the time if that is zero. Does nothing unless `is_tracing`. */
void trace_write(struct event event);
void trace_collective(const struct watched_call *call);
void trace_leave(const struct calling_thread *caller, const struct record_site *site, uint64_t ticks,
                 bool is_failed_test);

/* Gives the `comm` of events, after writing its members if need be. Accepts NULL. */
uint64_t trace_comm(const struct comm *comm);

/* arrows.c: the trace's messages */

void arrows_start(void);
void arrows_stop(void);
void arrows_begin(const struct watched_call *call, enum role role);
void arrows_end(const struct watched_call *call, enum role role);
void arrows_match(const struct request *request, enum role role, struct envelope envelope, size_t size);
void arrows_claim(MPI_Message handle, struct envelope envelope);
void arrows_reap(const struct request *request);
memo_handler arrows_take;

/* clocks.c */

/* Measures this node's clock against that of rank 0, if this is the rank to do so. */
void clocks_compare(struct clock_reading *reading);
memo_handler clocks_take;

/* gather.c: under a launcher that is not ours, rank 0 fetches the records */

bool gather_start(void);
void gather_stop(void);

/* Returns once the files are written, or rank 0 is found not to answer. With `is_urgent` the job is about to be ended,
 * and the caller is the rescuer. */
void gather(bool is_urgent);
memo_handler gather_take;

/* rescue.c: gathers when such a job is aborted or interrupted */

void rescue_start(void);

/* It releases the lock, and waits for a rescue that has begun. */
void rescue_stop(void);

/* It needs no lock. */
void rescue_wake(void);

#endif
