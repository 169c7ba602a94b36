/* The likely causes that show only when the accounts of several ranks are compared. */
#include "lib/diagnosis/account.h"
#include "lib/p2p/protocol.h"

#include <stdlib.h>
#include <string.h>

/* A question about the accounts of all ranks, on behalf of one wait. */
struct inquiry {
    const struct node *node;
    const struct wait_account *wait;
    struct wait_report_entry *entry;
    const char *operation;   /* for is_in_operation() */
    int root;                /* for has_given_root() */
    char who[RANK_LIST_MAX]; /* the ranks that select_ranks() found last */
    size_t count;
};

typedef bool question(const struct inquiry *inquiry, const struct account *account);

static bool select_ranks(struct inquiry *inquiry, question *fits)
{
    const struct node *node = inquiry->node;

    inquiry->count = 0;
    for (const struct post *post = node->posts; post < node->posts + node->count; post++)
        if (account_in(post) && fits(inquiry, account_in(post)))
            node->ranks[inquiry->count++] = post->rank;
    if (inquiry->count)
        rank_list_write(node->ranks, inquiry->count, inquiry->who);
    return inquiry->count > 0;
}

static const char *has_or_have(const struct inquiry *inquiry)
{
    return inquiry->count == 1 ? "has" : "have";
}

static int compare_rank(const void *rank, const void *post)
{
    return *(const int *)rank - ((const struct post *)post)->rank;
}

/* NULL for a rank that is not on this node. */
static const struct post *post_of(const struct node *node, int rank)
{
    return bsearch(&rank, node->posts, node->count, sizeof *node->posts, compare_rank);
}

static const struct wait_account *first_wait_of(const struct node *node, int rank)
{
    const struct post *post = post_of(node, rank);

    return post && account_in(post) ? account_in(post)->waits : NULL;
}

static bool is_finalizing(const struct wait_account *wait)
{
    return strcmp(wait->call, "MPI_Finalize") == 0;
}

static void note_finalized_peer(const struct inquiry *inquiry)
{
    const struct wait_account *wait = inquiry->wait, *other = first_wait_of(inquiry->node, wait->peer);
    const struct post *post = post_of(inquiry->node, wait->peer);

    if (post && !wait->is_leaving && (post->posture == POSTURE_GONE || (other && other->is_leaving)))
        wait_report_note(
            inquiry->entry, "rank %d has already finalized%s", wait->peer,
            wait->obstacle == OBSTACLE_COLLECTIVE ? ", after fewer collective calls than this rank has made" : "");
    else if (other && wait->obstacle != OBSTACLE_COLLECTIVE && wait->obstacle != OBSTACLE_LOCK && is_finalizing(other))
        wait_report_note(inquiry->entry, "rank %d has already called MPI_Finalize", wait->peer);
}

/* Finds the ranks that wait for each other in a circle through this one, all in the same way and for no reason that is
 * known already. */
static bool select_circle(struct inquiry *inquiry)
{
    const struct node *node = inquiry->node;
    const struct wait_account *wait = inquiry->wait;

    inquiry->count = 0;
    do {
        if (!wait || wait->obstacle != inquiry->wait->obstacle || wait->has_near_miss || inquiry->count == node->count)
            return false;
        node->ranks[inquiry->count++] = wait->peer;
        wait = first_wait_of(node, wait->peer);
    } while (wait != inquiry->wait);
    qsort(node->ranks, inquiry->count, sizeof *node->ranks, compare_uint32);
    rank_list_write(node->ranks, inquiry->count, inquiry->who);
    return true;
}

static void note_circle(struct inquiry *inquiry)
{
    const struct wait_account *wait = inquiry->wait;
    char reason[48] = "this send";

    if (!select_circle(inquiry))
        return;
    if (wait->obstacle == OBSTACLE_RECEIVE) {
        if (inquiry->count > 1)
            wait_report_note(inquiry->entry, "%s wait for each other: each receives before it sends", inquiry->who);
        return;
    }
    if (wait->is_synchronous)
        snprintf(reason, sizeof reason, "a synchronous send");
    else if (wait->is_large)
        snprintf(reason, sizeof reason, "a send of over %d bytes", EAGER_MAX);
    wait_report_note(inquiry->entry, "%s %s, and %s waits for its receive: use MPI_Sendrecv, or post MPI_Irecv first",
                     inquiry->who, inquiry->count > 1 ? "each send before they receive" : "sends to itself", reason);
}

static bool holds_lock(const struct inquiry *inquiry, const struct account *account, bool is_exclusive)
{
    for (unsigned i = 0; i < account->lock_count; i++)
        if (locks_overlap(account->locks[i].lock, inquiry->wait->object) &&
            account->locks[i].is_exclusive == is_exclusive)
            return true;
    return false;
}

static bool holds_exclusively(const struct inquiry *inquiry, const struct account *account)
{
    return holds_lock(inquiry, account, true);
}

static bool holds_shared(const struct inquiry *inquiry, const struct account *account)
{
    return holds_lock(inquiry, account, false);
}

static void note_lock_holders(struct inquiry *inquiry)
{
    if (select_ranks(inquiry, holds_exclusively))
        wait_report_note(inquiry->entry, "%s holds that lock exclusively, and has not unlocked it", inquiry->who);
    else if (select_ranks(inquiry, holds_shared))
        wait_report_note(inquiry->entry, "%s %s taken that lock as shared, and not unlocked it", inquiry->who,
                         has_or_have(inquiry));
}

/* NULL unless the account is of a member of the collective's communicator. */
static const struct position *position_in(const struct inquiry *inquiry, const struct account *account)
{
    for (unsigned i = 0; i < account->position_count; i++)
        if (account->positions[i].comm == inquiry->wait->object)
            return &account->positions[i];
    return NULL;
}

static bool is_member(const struct inquiry *inquiry, const struct account *account)
{
    return position_in(inquiry, account) != NULL;
}

static bool has_not_come(const struct inquiry *inquiry, const struct account *account)
{
    const struct position *position = position_in(inquiry, account);

    return position && collectives_between(inquiry->wait->sequence, position->series[inquiry->wait->form].started) <= 0;
}

static bool has_finalized_instead(const struct inquiry *inquiry, const struct account *account)
{
    return has_not_come(inquiry, account) && is_finalizing(account->waits);
}

/* A constructor's leader exchanges messages between its collectives. */
static bool is_leading(const struct inquiry *inquiry, const struct account *account)
{
    return has_not_come(inquiry, account) && account->waits->obstacle != OBSTACLE_COLLECTIVE &&
           strcmp(account->waits->operation, inquiry->wait->operation) == 0;
}

/* The account's wait in the collective that it has called in the place of ours, or NULL. */
static const struct wait_account *matching_wait(const struct inquiry *inquiry, const struct account *account)
{
    const struct wait_account *own = inquiry->wait;

    for (const struct wait_account *wait = account->waits; wait < account->waits + account->wait_count; wait++)
        if (wait->obstacle == OBSTACLE_COLLECTIVE && wait->object == own->object && wait->form != FORM_FINAL &&
            (wait->form == own->form ? collectives_between(wait->sequence, own->sequence) == 0
                                     : has_not_come(inquiry, account)))
            return wait;
    return NULL;
}

/* The large-count form of a call matches the plain one. */
static bool is_same_operation(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return (!*a || strcmp(a, "_c") == 0) && (!*b || strcmp(b, "_c") == 0);
}

static bool is_in_operation(const struct inquiry *inquiry, const struct account *account)
{
    const struct wait_account *wait = matching_wait(inquiry, account);

    return wait && is_same_operation(wait->operation, inquiry->operation);
}

static bool is_elsewhere(const struct inquiry *inquiry, const struct account *account)
{
    return is_member(inquiry, account) && !matching_wait(inquiry, account);
}

/* Negative if it is not known. */
static int root_in(const struct inquiry *inquiry, const struct account *account)
{
    const struct position *position = position_in(inquiry, account);

    return position ? root_of_collective(position->series[inquiry->wait->form], inquiry->wait->sequence)
                    : MPI_UNDEFINED;
}

static bool has_given_root(const struct inquiry *inquiry, const struct account *account)
{
    return root_in(inquiry, account) == inquiry->root;
}

static bool note_other_collective(struct inquiry *inquiry)
{
    for (const struct post *post = inquiry->node->posts; post < inquiry->node->posts + inquiry->node->count; post++) {
        const struct wait_account *other = account_in(post) ? matching_wait(inquiry, account_in(post)) : NULL;

        if (other && !is_same_operation(other->operation, inquiry->wait->operation)) {
            inquiry->operation = other->operation;
            select_ranks(inquiry, is_in_operation);
            wait_report_note(inquiry->entry, "different collectives: %s called %s at this point", inquiry->who,
                             other->operation);
            return true;
        }
    }
    if (inquiry->wait->stray_rank == NO_PEER)
        return false;
    if (tag_kind(inquiry->wait->stray_tag) == tag_kind(inquiry->wait->tag))
        wait_report_note(inquiry->entry, "different operations: rank %d gave %s, and rank %d %s", inquiry->entry->rank,
                         tag_describe_operation(inquiry->wait->tag), inquiry->wait->stray_rank,
                         tag_describe_operation(inquiry->wait->stray_tag));
    else
        wait_report_note(inquiry->entry, "different collectives: rank %d sent its part of %s at this point",
                         inquiry->wait->stray_rank, tag_describe(inquiry->wait->stray_tag));
    return true;
}

static int own_root(const struct inquiry *inquiry)
{
    return root_in(inquiry, account_in(post_of(inquiry->node, inquiry->entry->rank)));
}

static bool note_other_root(struct inquiry *inquiry)
{
    int own = own_root(inquiry);

    for (const struct post *post = inquiry->node->posts; post < inquiry->node->posts + inquiry->node->count; post++) {
        inquiry->root = account_in(post) ? root_in(inquiry, account_in(post)) : MPI_UNDEFINED;
        if (own >= 0 && inquiry->root >= 0 && inquiry->root != own) {
            select_ranks(inquiry, has_given_root);
            wait_report_note(inquiry->entry, "different roots: %s gave root %d", inquiry->who, inquiry->root);
            return true;
        }
    }
    return false;
}

/* For a deadlock in which all members are on this node, and all have come to the collective. */
static void note_disagreement(struct inquiry *inquiry)
{
    bool has_remote_root = inquiry->wait->is_between_groups && own_root(inquiry) >= 0;

    inquiry->root = MPI_ROOT;
    if (select_ranks(inquiry, is_elsewhere))
        wait_report_note(inquiry->entry, "%s %s gone past this point, so the calls differ in kind, root or count",
                         inquiry->who, has_or_have(inquiry));
    else if (has_remote_root && !select_ranks(inquiry, has_given_root))
        wait_report_note(inquiry->entry, "no rank gave MPI_ROOT, as the root must on an intercommunicator");
    else
        wait_report_note(inquiry->entry, "every member has called it, so their %scounts or datatypes differ",
                         has_remote_root ? "roots, " : "");
}

static void note_collective(struct inquiry *inquiry)
{
    const struct wait_account *wait = inquiry->wait;
    bool has_leader = select_ranks(inquiry, is_leading);

    if (note_other_collective(inquiry) || (!wait->is_between_groups && note_other_root(inquiry)))
        return;
    if (select_ranks(inquiry, has_finalized_instead)) {
        wait_report_note(inquiry->entry, "%s %s already called MPI_Finalize", inquiry->who, has_or_have(inquiry));
    } else if (wait->form == FORM_PERSISTENT) {
        if (select_ranks(inquiry, is_elsewhere))
            wait_report_note(inquiry->entry, "%s may not have started it", inquiry->who);
    } else if (select_ranks(inquiry, has_not_come)) {
        /* The lines of a report already show who is missing from MPI_COMM_WORLD. */
        if (!wait->is_on_world && !has_leader)
            wait_report_note(inquiry->entry, "%s %s not called it", inquiry->who, has_or_have(inquiry));
    } else if (inquiry->node->is_deadlocked && select_ranks(inquiry, is_member) &&
               inquiry->count == (size_t)wait->members) {
        note_disagreement(inquiry);
    }
}

void note_causes(const struct node *node, const struct wait_account *wait, struct wait_report_entry *entry)
{
    struct inquiry inquiry = {.node = node, .wait = wait, .entry = entry};

    note_finalized_peer(&inquiry);
    if (wait->obstacle == OBSTACLE_LOCK)
        note_lock_holders(&inquiry);
    else if (wait->obstacle == OBSTACLE_COLLECTIVE && wait->object && wait->form != FORM_FINAL)
        note_collective(&inquiry);
    else if (wait->obstacle == OBSTACLE_SEND || wait->obstacle == OBSTACLE_RECEIVE)
        note_circle(&inquiry);
}
