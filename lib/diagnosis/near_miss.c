/* Messages that have arrived, and that a receive would have matched but for one thing. */
#include "lib/comm/context.h"
#include "lib/diagnosis/account.h"
#include "lib/p2p/match.h"

/* Long queues are not searched to their end. */
enum { MESSAGES_MAX = 4096, OTHER_RECEIVES_MAX = 64 };

/* From the least likely to be a mistake to the most. */
enum miss { MISS_NONE, MISS_SOURCE, MISS_COMM, MISS_TAG };

struct near_miss {
    enum miss miss;
    const struct unexpected *message;
};

static enum miss compare(struct envelope pattern, const struct peer *source, const struct unexpected *message)
{
    struct envelope envelope = envelope_of(message);
    bool has_tag = pattern.tag == MPI_ANY_TAG || pattern.tag == envelope.tag;
    bool has_source = pattern.source == MPI_ANY_SOURCE || source == message->peer;

    if (context_is_collective(envelope.context) || envelope.context % CONTEXT_STEP != pattern.context % CONTEXT_STEP)
        return MISS_NONE;
    if (envelope.context != pattern.context)
        return has_tag && has_source ? MISS_COMM : MISS_NONE;
    return has_tag == has_source ? MISS_NONE : has_source ? MISS_TAG : MISS_SOURCE;
}

static struct near_miss find_near_miss(struct envelope pattern, bool only_rendezvous)
{
    const struct peer *source = counterpart_of(&(struct route){NULL, pattern}).peer;
    struct near_miss best = {MISS_NONE, NULL};
    unsigned count = 0;

    LIST_EACH (link, &matcher.arrival_order) {
        const struct unexpected *message = CONTAINER_OF(link, struct unexpected, arrival);
        enum miss miss = compare(pattern, source, message);

        if (miss > best.miss && (!only_rendezvous || message->rts.sender) && rank_in_job(message->peer) != NO_PEER)
            best = (struct near_miss){miss, message};
        if (++count == MESSAGES_MAX)
            break;
    }
    return best;
}

static void add_note(struct wait_account *wait, const char *lead, struct near_miss found)
{
    struct envelope envelope = envelope_of(found.message);
    const struct comm *comm = comm_of_context(envelope.context);
    int sender = rank_in_job(found.message->peer);

    wait->has_near_miss = true;
    if (found.miss == MISS_COMM)
        wait_report_note(&wait->entry,
                         "%srank %d did send tag %d, which nothing has received, on another communicator: %s", lead,
                         sender, envelope.tag, comm ? comm_label(comm) : "one that has been freed");
    else if (found.miss == MISS_SOURCE)
        wait_report_note(&wait->entry, "%sit was rank %d that sent tag %d, which nothing has received", lead, sender,
                         envelope.tag);
    else
        wait_report_note(&wait->entry, "%srank %d did send tag %d, which nothing has received", lead, sender,
                         envelope.tag);
}

void note_near_miss(struct wait_account *wait, struct envelope pattern)
{
    struct near_miss found = find_near_miss(pattern, false);

    if (found.message)
        add_note(wait, "", found);
}

void find_stray_message(struct wait_account *wait, struct envelope pattern)
{
    unsigned count = 0;

    LIST_EACH (link, &matcher.arrival_order) {
        const struct unexpected *message = CONTAINER_OF(link, struct unexpected, arrival);
        struct envelope envelope = envelope_of(message);

        /* Partitions have the same context, and negative sources. */
        if (envelope.context == pattern.context && envelope.source >= 0 && rank_in_job(message->peer) != NO_PEER &&
            tags_clash(envelope.tag, pattern.tag)) {
            wait->stray_rank = rank_in_job(message->peer);
            wait->stray_tag = envelope.tag;
            return;
        }
        if (++count == MESSAGES_MAX)
            return;
    }
}

struct search {
    unsigned count;
    struct near_miss found;
};

static bool ends_search(const struct request *receive, void *argument)
{
    struct search *search = argument;

    if (!receive->has_handle)
        return false;
    search->found = find_near_miss(receive->route.envelope, true);
    return search->found.message || ++search->count == OTHER_RECEIVES_MAX;
}

/* A receive that nobody waits for yet matters only if it keeps a sender waiting. */
void note_near_misses_of_others(struct wait_account *wait)
{
    struct search search = {0};
    const struct request *receive =
        wait->has_near_miss || list_is_empty(&matcher.arrival_order) ? NULL : find_posted(ends_search, &search);
    char lead[80];

    if (!receive || !search.found.message)
        return;
    if (search.found.miss == MISS_TAG)
        snprintf(lead, sizeof lead, "its %s wants tag %d; ", call_name(receive->call), receive->route.envelope.tag);
    else
        snprintf(lead, sizeof lead, "its %s has no message; ", call_name(receive->call));
    add_note(wait, lead, search.found);
}
