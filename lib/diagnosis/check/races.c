/* A rival that has been announced by the time of the match is plain to see. One that comes later was a rival unless the
 * match led to its being sent. Each such match makes the clock tick, and every memo and blocking collective passes the
 * clock on; so a message that was sent at an earlier time cannot have waited for the match. */
#include "lib/diagnosis/check/races.h"

#include "lib/diagnosis/check/memos.h"
#include "lib/p2p/match.h"

enum { RECENT_MATCHES = 16, RIVALS_TRIED = 64 };

struct wild_match {
    struct spot *spot;
    struct envelope pattern;
    const struct spot *winner;
    int32_t clock;
    uint64_t posts; /* receives of a lower `order` may have been posted before it */
};

static struct wild_match recent[RECENT_MATCHES];
static unsigned match_count;

static bool is_rival(const struct wild_match *match, const struct announcement *message)
{
    return message->envelope.context == match->pattern.context && message->spot->rank != match->winner->rank &&
           (match->pattern.tag == MPI_ANY_TAG || match->pattern.tag == message->envelope.tag);
}

static void report(const struct wild_match *match, const struct announcement *rival)
{
    note(NOTE_RACE, match->spot, rival->spot,
         "with MPI_ANY_SOURCE it matched a message from rank %d, but could have matched one from rank %d; if the order "
         "matters, name the source or use tags",
         match->winner->rank, rival->spot->rank);
}

void races_note_match(const struct request *receive, struct spot *spot, const struct announcement *message,
                      const struct list *others)
{
    if (receive->route.envelope.source == MPI_ANY_SOURCE && !has_note(spot, NOTE_RACE)) {
        struct wild_match *match = &recent[match_count++ % RECENT_MATCHES];
        const struct list *link = others->next;

        check_clock += check_clock < INT32_MAX;
        *match = (struct wild_match){spot, receive->route.envelope, message->spot, check_clock, matcher.posts};
        for (int tried = 0; link != others && tried < RIVALS_TRIED; link = link->next, tried++)
            if (is_rival(match, CONTAINER_OF(link, struct announcement, link)))
                report(match, CONTAINER_OF(link, struct announcement, link));
    }
    /* The end of a synchronous send tells its sender of the match. */
    if (message->mode == SENDING_SYNCHRONOUS && check_clock > 0)
        check_memo_send(message->peer, CHECK_MEMO_CLOCK, &(struct memo_head){0}, sizeof(struct memo_head), NULL, 0);
}

void races_note_arrival(const struct announcement *message, int32_t clock, const struct request *receive)
{
    for (unsigned i = 0; i < MIN(match_count, RECENT_MATCHES); i++)
        if (clock < recent[i].clock && is_rival(&recent[i], message) &&
            !(receive && receive->route.envelope.source != MPI_ANY_SOURCE && receive->posted.order < recent[i].posts))
            report(&recent[i], message);
}

void races_forget(void)
{
    match_count = 0;
}
