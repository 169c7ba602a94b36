/* The wait table: where each process of a node posts what it has long been waiting for, and from which any of them can
 * tell that the node has come to a standstill.
 *
 * A post says STUCK if only a frame can make its process do anything again, and it counts the frames that the process
 * had sent to each other one and had taken by then. Suppose that all are STUCK or GONE, and that each STUCK process has
 * taken as many frames as the posts say were sent to it. The first process to stir after its post would need a frame
 * that was sent before its sender's post and taken after its own, and there is none. So nobody will ever stir, however
 * slow any process is and however old its post. tests/diagnosis/standstill.pml checks this.
 *
 * For frames through a network a post has only a balance: each frame that the process has sent adds a weight that
 * belongs to its receiver, and each that it has taken subtracts its own. Weights are as good as random, so if the
 * balances of the whole job add up to zero in 64 bits, every process has taken all that was sent to it. Plain totals
 * would not do, since a frame that an old post lacks could hide one that is on its way. */
#ifndef PROGRESS_WAIT_TABLE_H
#define PROGRESS_WAIT_TABLE_H

#include "progress/peer.h"

#include <stdalign.h>

enum { ACCOUNT_MAX = 15 << 10 };

enum posture {
    POSTURE_UNKNOWN, /* it is not in a long wait */
    POSTURE_WAITING, /* it is, and something other than a frame may end that */
    POSTURE_STUCK,
    POSTURE_GONE, /* it has left the job for good */
};

struct post {
    enum posture posture; /* only in a copy */
    int rank, process;
    uint64_t delivered, balance;
    char doubt[96];                       /* why it is only WAITING */
    alignas(8) char account[ACCOUNT_MAX]; /* the layer above's, while it is WAITING or STUCK */
};

void wait_table_open(const struct minimpi_host *host);
void wait_table_close(void);

/* How many processes have a place in it, which is 0 while it is closed; and which ones. */
uint32_t wait_table_size(void);
int wait_table_rank(uint32_t local_rank);
int wait_table_process(uint32_t local_rank);

/* Withdraws this process's post, and returns it to be changed. */
struct post *wait_table_edit(void);

/* Fills in the counts and shows the post. */
void wait_table_publish(enum posture posture);

enum posture wait_table_posture(uint32_t local_rank);

/* Whether a rank of this job has left it for good, after sending its last frame. In a job on a network none does
 * before all have come that far. One that ends its last session and exits tells nobody in its job; those of other jobs
 * become lost instead. */
bool peer_has_left(const struct peer *peer);

/* All the frames that this process has sent and taken within the job. */
uint64_t wait_table_own_frames(void);

/* These two return a copy of every post, by local rank, for the caller to free; NULL without memory. The second also
 * returns NULL unless the posts show a standstill. */
struct post *wait_table_copy(void);
struct post *wait_table_copy_standstill(void);

enum wait_table_task {
    WAIT_TABLE_REPORT_DEADLOCK,
    WAIT_TABLE_REPORT_STALL,
    WAIT_TABLE_REPORT_FAILURE,
    WAIT_TABLE_TASKS
};

/* Returns true to the first caller on the node. */
bool wait_table_claim(enum wait_table_task task);

/* A process that is about to end shows a sheaf of notices in place of its account. One process takes it, which gets
 * NULL if there is none or another has, and returns it once it is printed. */
void wait_table_show_sheaf(const char *sheaf, size_t size);
const char *wait_table_take_sheaf(uint32_t local_rank);
void wait_table_return_sheaf(uint32_t local_rank);
bool wait_table_has_sheaf_returned(void);

/* How many have been shown, and how many processes have left, with this one. */
uint32_t wait_table_count_sheaves(void);
uint32_t wait_table_count_leaver(void);

#endif
