#include "progress/wait_table.h"

#include "progress/jobs/job.h"
#include "support/siphash.h"
#include "transports/node.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POSTURES = POSTURE_GONE + 1, HEAD_SHARE = 64 };

enum sheaf_state { SHEAF_NONE, SHEAF_SHOWN, SHEAF_TAKEN, SHEAF_RETURNED };

/* The wait table starts with this, so that a look at all processes touches one page. */
struct head {
    atomic_bool is_claimed[WAIT_TABLE_TASKS];
    atomic_uint sheaves, leavers;
    struct {
        _Atomic uint64_t stamp; /* POSTURES times the number of changes, plus the posture */
        atomic_int process, sheaf_state;
    } members[]; /* by local rank */
};

/* Then come the sheets: by local rank, the frames sent to each local rank and a struct post. */
_Static_assert(HEAD_SHARE + sizeof(struct post) <= NODE_WAIT_TABLE_SHARE, "a sheet fits in the wait table");

static const struct minimpi_host *host;
static struct head *head;

void wait_table_open(const struct minimpi_host *job_host)
{
    host = job_host;
    head = node_transport.wait_table();
    atomic_store(&head->members[host->local_rank].process, getpid());
}

void wait_table_close(void)
{
    head = NULL;
}

uint32_t wait_table_size(void)
{
    return head ? host->local_size : 0;
}

int wait_table_rank(uint32_t local_rank)
{
    return (int)host->local_ranks[local_rank];
}

int wait_table_process(uint32_t local_rank)
{
    return atomic_load(&head->members[local_rank].process);
}

static uint64_t *sent_by(uint32_t local_rank)
{
    size_t sheet_size = node_wait_table_share(host->local_size) - HEAD_SHARE;

    return (void *)((char *)head + (size_t)host->local_size * HEAD_SHARE + local_rank * sheet_size);
}

static struct post *post_of(uint32_t local_rank)
{
    return (void *)(sent_by(local_rank) + host->local_size);
}

/* Sequentially consistent, so that of two processes that post and then look, one sees both posts. */
static void stamp(enum posture posture)
{
    _Atomic uint64_t *own = &head->members[host->local_rank].stamp;

    atomic_store(own, (atomic_load(own) / POSTURES + 1) * POSTURES + posture);
}

struct post *wait_table_edit(void)
{
    stamp(POSTURE_UNKNOWN);
    /* Pairs with the fence in has_stood(): whoever has read a change sees the new stamp. */
    atomic_thread_fence(memory_order_release);
    return post_of(host->local_rank);
}

static uint64_t weight_of(const struct peer *peer)
{
    uint64_t name[] = {own_job->id, (uint64_t)(peer - own_job->peers)};

    return siphash((const unsigned char[SIPHASH_KEY_SIZE]){0}, name, sizeof name) | 1;
}

void wait_table_publish(enum posture posture)
{
    struct post *post = wait_table_edit();

    post->delivered = post->balance = 0;
    for (const struct peer *peer = peers_afar; peer; peer = peer->next_afar)
        post->balance += peer->frames_sent * weight_of(peer) - peer->frames_taken * weight_of(own_peer);
    for (uint32_t rank = 0; rank < host->local_size; rank++) {
        struct node_frame_count count = node_transport.count_frames(rank);

        sent_by(host->local_rank)[rank] = count.sent;
        post->delivered += count.delivered;
    }
    stamp(posture);
}

enum posture wait_table_posture(uint32_t local_rank)
{
    return (enum posture)(atomic_load(&head->members[local_rank].stamp) % POSTURES);
}

bool peer_has_left(const struct peer *peer)
{
    return host->local_size == host->job_size && !peer_is_foreign(peer) &&
           wait_table_posture(peer_name(peer).rank) == POSTURE_GONE;
}

uint64_t wait_table_own_frames(void)
{
    uint64_t frames = 0;

    for (const struct peer *peer = peers_afar; peer; peer = peer->next_afar)
        frames += peer->frames_sent + peer->frames_taken;
    for (uint32_t rank = 0; rank < host->local_size; rank++) {
        struct node_frame_count count = node_transport.count_frames(rank);

        frames += count.sent + count.delivered;
    }
    return frames;
}

/* Whether a post has not changed since it had this stamp. */
static bool has_stood(uint32_t local_rank, uint64_t old_stamp)
{
    atomic_thread_fence(memory_order_acquire);
    return atomic_load(&head->members[local_rank].stamp) == old_stamp;
}

struct post *wait_table_copy(void)
{
    assert(host->local_size > 0);
    struct post *posts = calloc(host->local_size, sizeof *posts);

    for (uint32_t rank = 0; posts && rank < host->local_size; rank++) {
        uint64_t before = atomic_load(&head->members[rank].stamp);
        enum posture posture = (enum posture)(before % POSTURES);

        if (posture != POSTURE_UNKNOWN)
            memcpy(&posts[rank], post_of(rank), sizeof *posts);
        posts[rank].posture = posture;
        if (!has_stood(rank, before))
            memset(&posts[rank], 0, sizeof *posts);
        posts[rank].rank = wait_table_rank(rank);
        posts[rank].process = wait_table_process(rank);
    }
    return posts;
}

/* Zero unless all are STUCK or GONE, and one is STUCK. Stamps only grow, so the same sum means the same stamps. */
static uint64_t sum_of_still_stamps(void)
{
    bool is_one_stuck = false;
    uint64_t sum = 0;

    atomic_thread_fence(memory_order_acquire);
    for (uint32_t rank = 0; rank < host->local_size; rank++) {
        uint64_t value = atomic_load(&head->members[rank].stamp);

        if (value % POSTURES < POSTURE_STUCK)
            return 0;
        is_one_stuck |= value % POSTURES == POSTURE_STUCK;
        sum += value;
    }
    return is_one_stuck ? sum : 0;
}

static bool has_taken_all(uint32_t receiver)
{
    uint64_t sent = 0;

    for (uint32_t sender = 0; sender < host->local_size; sender++)
        sent += sent_by(sender)[receiver];
    return sent == post_of(receiver)->delivered;
}

struct post *wait_table_copy_standstill(void)
{
    uint64_t stamps = sum_of_still_stamps();

    if (!stamps)
        return NULL;
    for (uint32_t rank = 0; rank < host->local_size; rank++)
        if (wait_table_posture(rank) == POSTURE_STUCK && !has_taken_all(rank))
            return NULL;

    struct post *posts = wait_table_copy();
    if (sum_of_still_stamps() == stamps)
        return posts;
    /* Whoever has changed a post looks for itself. */
    free(posts);
    return NULL;
}

bool wait_table_claim(enum wait_table_task task)
{
    return !atomic_exchange(&head->is_claimed[task], true);
}

void wait_table_show_sheaf(const char *sheaf, size_t size)
{
    bool has_left = wait_table_posture(host->local_rank) == POSTURE_GONE;

    memcpy((has_left ? post_of(host->local_rank) : wait_table_edit())->account, sheaf, size);
    atomic_store(&head->members[host->local_rank].sheaf_state, SHEAF_SHOWN);
    atomic_fetch_add(&head->sheaves, 1);
}

const char *wait_table_take_sheaf(uint32_t local_rank)
{
    return atomic_compare_exchange_strong(&head->members[local_rank].sheaf_state, &(int){SHEAF_SHOWN}, SHEAF_TAKEN)
               ? post_of(local_rank)->account
               : NULL;
}

void wait_table_return_sheaf(uint32_t local_rank)
{
    atomic_store(&head->members[local_rank].sheaf_state, SHEAF_RETURNED);
}

bool wait_table_has_sheaf_returned(void)
{
    return atomic_load(&head->members[host->local_rank].sheaf_state) == SHEAF_RETURNED;
}

uint32_t wait_table_count_sheaves(void)
{
    return atomic_load(&head->sheaves);
}

uint32_t wait_table_count_leaver(void)
{
    return atomic_fetch_add(&head->leavers, 1) + 1;
}
