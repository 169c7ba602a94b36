/* Bursts. A packet costs a socket some microseconds whatever its size, so small frames that follow each other closely
 * share one. The first few to each peer leave at once. The rest wait for the next poll, which usually follows directly,
 * and a timer has the library poll if it does not. */
#include "support/clock.h"
#include "support/system.h"
#include "transports/net/internal.h"

#define LONGEST_GAP (4 * MICROSECOND) /* between two frames of a burst */
#define LONGEST_WAIT (100 * MICROSECOND)

enum {
    SMALL_MAX = 2 << 10,
    PROMPT_FRAMES = 2,
    /* A program that has left a burst to the timer may do so again. So for some bursts, more of them each time that it
     * does, many more frames leave at once. */
    WARY_PROMPT_FRAMES = 64,
    WARY_BURSTS_MAX = 1024,
};

static int reminder = -1;
static uint64_t burst;                 /* the number of the current one */
static uint64_t last_send;             /* when it returned */
static uint64_t due;                   /* zero unless the reminder is set */
static unsigned wariness, wary_bursts; /* how many there were last time, and are left */

int net_bursts_open(void)
{
    due = 0;
    wariness = wary_bursts = 0;

    int error = net_timer_open(&reminder);
    net.port->reminder_descriptor = reminder;
    return error;
}

void net_bursts_close(void)
{
    descriptor_close(&reminder);
}

static void set_reminder(uint64_t time)
{
    due = time;
    net_timer_set(reminder, time);
}

bool net_may_wait(struct net_peer *peer, const struct minimpi_frame *frame)
{
    if (net.port->fit != MINIMPI_FIT_SOCKETS || frame->size > SMALL_MAX)
        return false;

    uint64_t now = clock_now();
    burst += now - last_send > LONGEST_GAP;
    if (peer->burst != burst) {
        peer->burst = burst;
        peer->burst_frames = 0;
    }
    if (++peer->burst_frames == PROMPT_FRAMES + 1 && wary_bursts)
        wary_bursts--;
    if (peer->burst_frames <= (wary_bursts ? WARY_PROMPT_FRAMES : PROMPT_FRAMES))
        return false;
    if (!due)
        set_reminder(now + LONGEST_WAIT);
    return true;
}

void net_note_send(void)
{
    if (net.port->fit == MINIMPI_FIT_SOCKETS)
        last_send = clock_now();
}

void net_end_burst(void)
{
    burst++;
    if (LIKELY(!due))
        return;

    bool was_left = last_send < due - LONGEST_WAIT / 2 && clock_now() >= due;
    wary_bursts = wariness = was_left ? MIN(4 * wariness + 2, WARY_BURSTS_MAX) : 0;
    set_reminder(0);
}
