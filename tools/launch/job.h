/* The job's ranks, and the judgement of when it is over and with what status. */
#ifndef TOOLS_LAUNCH_JOB_H
#define TOOLS_LAUNCH_JOB_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum membership { NEVER_JOINED, JOINED, LEFT };

enum phase {
    RUNNING,     /* also after a failure that ends nothing, and while only leftovers run */
    INTERRUPTED, /* it has been asked to end, and takes its time */
    ENDING,      /* SIGKILL is near */
};

/* How a signal has come: sent to the supervisor, passed on by mpiexec's first process, or that after a key press. */
enum signal_route { DIRECT, RELAYED, KEYBOARD };

struct rank {
    int number, program_number;
    const char *name;
    pid_t process; /* mpiexec's child, which may be a wrapper; 0 unless it is running */
    pid_t member;  /* the process that last joined as this rank, or 0 */
    int status;    /* as a shell would give it, once the process has ended */
    enum membership membership;
    int rounds;     /* how often it has joined */
    bool is_paused; /* it has LEFT its last session, and the others may expect it in another */
    bool has_aborted, is_in_barrier;
    uint64_t waits_since;          /* in MPI or in the barrier; 0 unless it does */
    struct connection *connection; /* or NULL */
};

struct job {
    struct rank *ranks;
    int size, running, in_barrier;
    enum phase phase;
    int status;
    int spawned_status;    /* of the first spawned job to fail where its parents could not notice */
    bool failed_after_mpi; /* the rank that failed had finalized */
    bool was_interrupted;  /* by a signal or the timeout */
    char verdict[1024];    /* why the job failed; empty while it has not */
};

extern struct job job;

void job_create(int size, double timeout);

/* The value of --grace. */
void job_limit_grace(double seconds);

bool job_has_member(pid_t process);

/* Ends the job, if it is still RUNNING. `rank` may be NULL. */
PRINTF(3) void job_fail(const struct rank *rank, int status, const char *format, ...);

/* What can happen to a job. */
void job_rank_exited(struct rank *rank, int wait_status);
void job_rank_vanished(struct rank *rank); /* its connection closed while it was joined or paused */
void job_rank_aborted(struct rank *rank, int code);
void job_barrier_started(void);
void job_signalled(int signal, enum signal_route route);
void job_kill(void);

/* The mpiexec of a job that a rank has spawned. Only an interruption ends it, and this job lasts until it is gone. */
void job_spawned_started(pid_t launcher);
void job_spawned_ended(pid_t launcher);

/* Takes the steps that are due, and returns when the next one will be. */
uint64_t job_advance(void);

/* Also if the signal has only reached the ranks so far. */
bool job_is_interrupted(void);

/* Whether the time has come to kill whatever is left. */
bool job_is_over(void);

/* For how long the reader of the last output may take nothing before that is dropped; it may be NEVER. */
uint64_t job_patience_with_reader(void);

#endif
