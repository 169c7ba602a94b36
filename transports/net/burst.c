/* Bursts. A packet costs a socket some microseconds whatever its size, so small frames that follow each other closely
 * share one. The first few to each peer leave at once. The rest wait for the next poll, which usually follows directly,
 * and a timer has the library poll if it does not. */
#include "support/clock.h"
#include "transports/net/net.h"

#define LONGEST_GAP (4 * MICROSECOND) /* between two frames of a burst */
#define LONGEST_WAIT (100 * MICROSECOND)
#define SHORTEST_PAUSE MILLISECOND /* between reminders of packets that a device has not taken */
#define LONGEST_PAUSE (64 * MILLISECOND)

enum {
    SMALL_MAX = 2 << 10,
    PROMPT_FRAMES = 2,
    /* A program that has left a burst to the timer may do so again. So for some bursts, more of them each time that it
     * does, many more frames leave at once. */
    WARY_PROMPT_FRAMES = 64,
    WARY_BURSTS_MAX = 1024,
};

static void set_reminder(struct net_bursts *bursts, uint64_t time)
{
    bursts->due = time;
    net_timer_set(bursts->reminder, time);
}

bool net_may_wait(struct net_peer *peer, const struct minimpi_frame *frame)
{
    struct net_bursts *bursts = &peer->net->bursts;

    if (peer->net->port->fit != MINIMPI_FIT_SOCKETS || frame->size > SMALL_MAX)
        return false;

    uint64_t now = clock_now();
    bursts->number += now - bursts->last_send > LONGEST_GAP;
    if (peer->burst != bursts->number) {
        peer->burst = bursts->number;
        peer->burst_frames = 0;
    }
    if (++peer->burst_frames == PROMPT_FRAMES + 1 && bursts->wary)
        bursts->wary--;
    if (peer->burst_frames <= (bursts->wary ? WARY_PROMPT_FRAMES : PROMPT_FRAMES))
        return false;
    if (!bursts->due)
        set_reminder(bursts, now + LONGEST_WAIT);
    return true;
}

void net_note_send(struct net *net, bool has_unsent)
{
    if (net->port->fit == MINIMPI_FIT_SOCKETS)
        net->bursts.last_send = clock_now();
    else if (has_unsent && !net->bursts.unsent_due)
        net_note_unsent(net, true);
}

void net_end_burst(struct net *net)
{
    struct net_bursts *bursts = &net->bursts;

    bursts->number++;
    if (LIKELY(!bursts->due))
        return;

    bool was_left = bursts->last_send < bursts->due - LONGEST_WAIT / 2 && clock_now() >= bursts->due;
    bursts->wary = bursts->wariness = was_left ? MIN(4 * bursts->wariness + 2, WARY_BURSTS_MAX) : 0;
    set_reminder(bursts, 0);
}

/* The timer is left to run out, since stopping it each time would cost a stream a system call for each packet. */
void net_note_unsent(struct net *net, bool has_unsent)
{
    struct net_bursts *bursts = &net->bursts;

    if (LIKELY(!has_unsent && !bursts->unsent_due) || net->port->fit == MINIMPI_FIT_SOCKETS)
        return;

    uint64_t now = clock_now();
    if (now < bursts->unsent_due)
        return;
    bursts->unsent_pause = bursts->unsent_due ? MIN(2 * bursts->unsent_pause, LONGEST_PAUSE) : SHORTEST_PAUSE;
    bursts->unsent_due = has_unsent ? now + bursts->unsent_pause : 0;
    net_timer_set(bursts->reminder, bursts->unsent_due);
}
