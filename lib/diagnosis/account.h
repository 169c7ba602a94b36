/* What a process says about its long waits, and what the files of this folder share. Each process describes its own
 * state, and whichever writes a report compares the accounts. Ranks are those of the job unless named otherwise. */
#ifndef LIB_DIAGNOSIS_ACCOUNT_H
#define LIB_DIAGNOSIS_ACCOUNT_H

#include "lib/coll/schedule.h"
#include "lib/diagnosis/wait_report.h"
#include "lib/p2p/request.h"
#include "progress/stall.h"

enum { ACCOUNT_WAITS = 4, ACCOUNT_COMMS = 64, ACCOUNT_LOCKS = 64 };

/* What holds a wait up. One kind of wait, such as that for a request, may have several. */
enum obstacle {
    OBSTACLE_UNKNOWN, /* so it may end without a frame */
    OBSTACLE_RECEIVE,
    OBSTACLE_SEND,
    OBSTACLE_COLLECTIVE,
    OBSTACLE_LOCK,
    OBSTACLE_OTHER,
};

struct wait_account {
    enum obstacle obstacle;
    int peer;        /* whom it waits for, or NO_PEER */
    uint64_t object; /* a collective's communicator or a window's lock, by a number that all ranks share; or 0 */
    enum form form;
    uint32_t sequence;         /* how many collectives of that form came before this one */
    int members;               /* of its communicator */
    int tag;                   /* of its collective */
    int stray_rank, stray_tag; /* of a message that another kind of collective has sent in its place, or NO_PEER */
    int request_count;         /* those that are active, in a wait for an array */
    uint64_t retractable;      /* the RTS of a buffered send that waits for room and could fail instead, or 0 */
    bool is_on_world, is_between_groups, is_synchronous, is_large, has_near_miss, is_leaving;
    char call[40], operation[40]; /* such as MPI_Wait and MPI_Ibcast; the same in a blocking call */
    struct wait_report_entry entry;
};

/* How far a process has come in a communicator's collectives. */
struct position {
    uint64_t comm;
    struct series_position series[FORM_COUNT];
};

/* The number of a window's lock has the window in its upper half. The lower is 1 + the rank, or 0 for every rank. */
static inline bool locks_overlap(uint64_t first, uint64_t second)
{
    return first == second || (first >> 32 == second >> 32 && (!(uint32_t)first || !(uint32_t)second));
}

struct held_lock {
    uint64_t lock;
    bool is_exclusive;
};

/* It holds no pointer. Only what is counted is written, so that the other pages stay untouched. */
struct account {
    unsigned wait_count, position_count, lock_count;
    uint64_t retractable; /* that of one of its waits, shown or not */
    struct position positions[ACCOUNT_COMMS];
    struct held_lock locks[ACCOUNT_LOCKS];
    struct wait_account waits[ACCOUNT_WAITS];
};

_Static_assert(sizeof(struct account) <= ACCOUNT_MAX, "an account fits in a post");

/* NULL unless the process is in a long wait. */
static inline const struct account *account_in(const struct post *post)
{
    return post->posture == POSTURE_WAITING || post->posture == POSTURE_STUCK ? (const void *)post->account : NULL;
}

/* Negative if it is not known. */
static inline int root_of_collective(struct series_position position, uint32_t sequence)
{
    return position.root_given && collectives_between(sequence, position.root_given) == 1 ? position.root
                                                                                          : MPI_UNDEFINED;
}

/* pending.c */

/* Each returns the first for which `fits` is true, or NULL. */
const struct request *find_posted(bool (*fits)(const struct request *, void *), void *argument);
const struct request *find_rendezvous_send(bool (*fits)(const struct request *, void *), void *argument);

/* Goes through the communicators, starting with `*index` zero. */
const struct comm *next_comm(uint32_t *index);

/* The owner of one of our contexts, or NULL. */
const struct comm *comm_of_context(uint32_t context);

/* The other end of a send or receive. */
struct counterpart {
    const struct comm *comm; /* NULL if it is not known */
    int comm_rank;           /* negative if it is any, or not known */
    const struct peer *peer; /* NULL likewise */
};

struct counterpart counterpart_of(const struct route *route);

/* NO_PEER for NULL, and for a process of another job. */
int rank_in_job(const struct peer *peer);

/* The same number in every member. */
uint64_t comm_identity(const struct comm *comm);

/* describe.c */

/* Adds what the argument of one kind of wait shows. It names an obstacle only if nothing but a frame can end the wait.
 */
typedef void describer(struct wait_account *wait, const void *argument);

/* Returns whether only a frame can end the waits. */
bool describe_waits(const struct long_wait waits[], unsigned count, struct account *account);

/* last_words.c */

/* Whether the signal has a handler other than ours. */
bool program_handles(int signal);

/* doubt.c */

const char *find_doubt(const struct long_wait waits[], unsigned count);

/* diagnosis.c */

/* Writes the report of posts that are in order of rank. `socket` is a page's. */
void print_posts(int socket, const char *headline, const struct post posts[], uint32_t count, bool is_deadlocked);

/* inquiry.c */

void inquiries_open(void);
void inquiries_close(void);

/* near_miss.c */

/* These two add notes. */
void note_near_miss(struct wait_account *wait, struct envelope pattern);
void note_near_misses_of_others(struct wait_account *wait);

/* For a receive that is part of a collective. */
void find_stray_message(struct wait_account *wait, struct envelope pattern);

/* windows.c */

describer describe_target_opening, describe_window_lock, describe_window_completes;
void list_held_locks(struct account *account);
bool windows_have_flights(void);

/* What the user calls a communicator, or the window that it serves. */
const char *comm_label(const struct comm *comm);

/* causes.c */

struct node {
    const struct post *posts;
    uint32_t count;
    bool is_deadlocked;
    int *ranks; /* scratch, of that count */
};

/* Adds to the entry of one rank's wait what the other ranks' accounts show. */
void note_causes(const struct node *node, const struct wait_account *wait, struct wait_report_entry *entry);

/* retract.c */

void retractions_start(void);

/* Notes in the account that the buffered send of `user` has no room, if so. */
void consider_retraction(const struct request *user, struct wait_account *wait);
void forget_retraction(void);

/* At a standstill: makes one such send fail. Returns false if there is none. */
bool retract_one(const struct post posts[], uint32_t count);

#endif
