/* The client of whatever started this process: a launcher that speaks PMI-1 or PMIx, or nothing, which makes a job of
 * one. Functions that return int give an error class, and leave the cause in progress_problem(). This chapter is below
 * the one that makes error codes, because a fatal error goes to the launcher even before MPI_Init. */
#ifndef LIB_PMI_LAUNCHER_H
#define LIB_PMI_LAUNCHER_H

#include "support/compiler.h"

#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct launch {
    uint32_t rank, size;
    int application_number, universe_size;
    uint32_t local_rank, local_size;
    const uint32_t *local_ranks; /* the ranks on this node, ascending; valid until launcher_close() */
    const char *parent_port;     /* NULL unless the job was spawned */
};

/* May be called again after launcher_close(), where the launcher allows; the keys of the earlier use are then gone. */
int launcher_open(struct launch *launch);

/* Publishes up to MINIMPI_ADDRESS_MAX bytes under this rank and `key`, for others to read after the next fence. */
int launcher_put(const char *key, const void *value, size_t size);

/* Waits, asleep, until every process of the job has called it. */
int launcher_fence(void);

/* Not for a job of one, which keeps no values. */
int launcher_get(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size);

/* Whether the job is on more than one node, and a number that two ranks share if they are on the same one. It may be a
 * hash, which two nodes can share too. Every process sees the same sets of ranks, and needs no round trip. */
extern INTERNAL bool launcher_spans_nodes;
uint32_t launcher_node_of(uint32_t rank);

/* Before the first launcher_open() this is what the environment says, or 0 if only the launcher knows. */
int launcher_job_size(void);

/* Service names. These do nothing under a launcher that keeps none, and `port` stays empty if the key is unknown. */
void launcher_publish(const char *key, const char *port);
void launcher_lookup(const char *key, char port[MPI_MAX_PORT_NAME]);
void launcher_unpublish(const char *key);

struct launcher_program {
    char path[PATH_MAX], directory[PATH_MAX]; /* both absolute */
    char **arguments;                         /* those after the program's name */
    int argument_count, count;
    const char *hosts, *host_file; /* may be NULL */
    char **variables;              /* NAME=VALUE, to be set for it */
    int variable_count;
};

/* Has the launcher start a job with `port_entry` in its environment. Returns false if it cannot, or if this node
 * is the only place for the job anyway. Not every launcher tells when the job has ended. */
bool launcher_spawn(const struct launcher_program programs[], int count, const char *port_entry, uint64_t *job);
bool launcher_has_ended(uint64_t job);

/* Finds the file of minimpi's own mpiexec, if that has started this process. */
bool launcher_own_program(char path[PATH_MAX]);

/* Whether our own mpiexec says that a signal has asked the job to end. It then sees to the rest. */
bool launcher_is_interrupted(void);

/* Tells our own mpiexec where this process waits, as wait_report_encode() gives it, or with NULL that it no longer
 * does. */
void launcher_tell_wait(const char *fields);

/* Tells the launcher that this process may now end in any way, also by _exit() or exec. Until it resumes, it may only
 * close or abort. */
void launcher_pause(void);
int launcher_resume(void);

/* Tells the launcher that this process has finished with MPI, and so may end in any way. */
void launcher_close(void);

/* Flushes the streams that can be, and ends the whole job with this status, whatever locks are held. It works at any
 * time, also before launcher_open(). */
_Noreturn void launcher_abort(int status);

/* Unless it is NULL, launcher_abort() calls this first. The caller may or may not hold the lock. */
extern INTERNAL void (*launcher_before_abort)(void);

/* The same for a fatal error, but a process that has finalized and left its job ends only itself. */
_Noreturn void launcher_fail(int status, bool has_finalized);

#endif
