/* Shows matches and completions to checking and profiling. */
#include "lib/p2p/request.h"

bool p2p_is_observed;

static struct p2p_observer observers[P2P_OBSERVER_SEATS];

void p2p_observe(enum p2p_observer_seat seat, const struct p2p_observer *observer)
{
    observers[seat] = observer ? *observer : (struct p2p_observer){0};
    p2p_is_observed = false;
    for (const struct p2p_observer *each = observers; each < observers + P2P_OBSERVER_SEATS; each++)
        p2p_is_observed |= each->matched || each->claimed || each->reaped;
}

void p2p_show_match(struct request *request, struct envelope envelope, size_t size)
{
    for (const struct p2p_observer *each = observers; each < observers + P2P_OBSERVER_SEATS; each++)
        if (each->matched)
            each->matched(request, envelope, size);
}

void p2p_show_claim(MPI_Message handle, struct envelope envelope)
{
    for (const struct p2p_observer *each = observers; each < observers + P2P_OBSERVER_SEATS; each++)
        if (each->claimed)
            each->claimed(handle, envelope);
}

void p2p_show_reaping(struct request *request)
{
    for (const struct p2p_observer *each = observers; each < observers + P2P_OBSERVER_SEATS; each++)
        if (each->reaped)
            each->reaped(request);
}
