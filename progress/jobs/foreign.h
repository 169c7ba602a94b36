/* What job.c and link.c share: the records of other jobs and of their processes.
 *
 * Callbacks only note what has happened. One task acts on it, outside any poll of a transport, and only that task frees
 * a record. A job is remembered while a peer of it is held or a control connection leads to it, and so for as long as
 * it runs: two live processes never take their link down, and cannot disagree on whether they have one. */
#ifndef PROGRESS_JOBS_FOREIGN_H
#define PROGRESS_JOBS_FOREIGN_H

#include "progress/jobs/job.h"
#include "progress/progress.h"

enum { CAUSE_MAX = 400 };

struct foreign_job {
    struct job job;
    struct link **links; /* by rank; NULL until the process is heard of */
    size_t holds, connection_count;
    struct list changed;
    bool has_failed;       /* one of its processes has died, and so its launcher is ending the others */
    bool has_losses;       /* that the watchers have not heard of */
    char cause[CAUSE_MAX]; /* of the failure */
};

/* Our tie to one process of another job. */
struct link {
    struct foreign_job *job;
    struct peer *peer;
    struct contact_address contact;
    struct list lines; /* its connections: two if both sides dialled at once */
    struct list changed;
    struct way *way; /* how frames reach it, once it has said */
    int files[2];    /* which came with that */
    void *endpoint;
    bool is_local;
    bool is_met;    /* the library has its contact address, so the network is loaded if it needs one */
    bool is_wanted; /* by either side, for frames */
    bool has_sent_way, has_joined, is_joined_there, is_open;
    bool has_ended;
    char cause[CAUSE_MAX];
    char trouble[CAUSE_MAX]; /* why the network has given up on it, if it has */
};

/* job.c */

extern INTERNAL struct contact_address own_contact;

/* Returns NULL, with the cause in progress_problem(), if there is no memory or the contact address cannot be right. */
struct link *link_for_contact(const struct contact_address *contact);

/* NULL for a process that has not been heard of. */
struct link *link_find(struct minimpi_name name);

/* For a peer of another job. */
struct link *link_of(const struct peer *peer);

/* Has the task look at the link. */
void link_note_change(struct link *link);

/* Notes that the process is gone or cannot be reached; with `is_failure`, that its whole job is. */
PRINTF(3) void link_end(struct link *link, bool is_failure, const char *format, ...);

/* link.c */

/* Opens the listener, and completes `own_contact` with its address. */
bool links_open(void);
void links_close(void);

/* Says goodbye on its control connections, if it still has any. */
void link_free(struct link *link);

/* Makes sure that a control connection leads to the process. */
void link_dial(struct link *link);

/* Takes the steps towards an open way for frames that can be taken now. */
void link_advance(struct link *link);

/* Takes the process's last frames, marks it as lost, and gives back all that the link has open. */
void link_sever(struct link *link);

/* For a process that is leaving: starts to make sure that its frames have arrived, and tells whether they have. */
void link_flush(struct link *link);
bool link_is_flushed(const struct link *link);

#endif
