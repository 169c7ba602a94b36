/* How far a node's clock is from that of rank 0. The quickest of some round trips is taken to be symmetric, so the
 * error is at most half of that trip. */
#include "lib/diagnosis/profile/internal.h"
#include "support/message.h"

enum { ROUND_TRIPS = 32 };

#define PATIENCE (10 * SECOND)
#define ENOUGH_TIME (200 * MILLISECOND)

struct clock_note {
    uint64_t kind;
    uint64_t asked, answered; /* by the clocks of the two sides */
};

static struct clock_note answer;
static uint64_t answer_arrived;

void clocks_take(struct peer *peer, const void *bytes, size_t size)
{
    const struct clock_note *note = bytes;

    if (size == sizeof *note && note->kind == NOTE_PING) {
        memo_send(peer, MEMO_PROFILE, &(struct clock_note){NOTE_PONG, note->asked, clock_now()}, size, NULL, 0);
    } else if (size == sizeof *note) {
        answer = *note;
        answer_arrived = clock_now();
    }
}

static bool is_answered(void *asked)
{
    return answer.asked == *(uint64_t *)asked;
}

static bool make_round_trip(void)
{
    uint64_t asked = clock_now();

    memo_send(own_job->peers, MEMO_PROFILE, &(struct clock_note){NOTE_PING, asked, 0}, sizeof answer, NULL, 0);
    channel_await(own_job->peers);
    return progress_wait_until(is_answered, &asked, asked + PATIENCE);
}

void clocks_compare(struct clock_reading *reading)
{
    const struct record_header *header = recorder.header;
    uint64_t quickest = NEVER, enough = NEVER;

    if (!recorder.has_trace || header->rank == 0 || header->rank != header->node)
        return;
    for (int i = 0; i < ROUND_TRIPS && (i < ROUND_TRIPS / 4 || clock_now() < enough) && make_round_trip(); i++) {
        uint64_t trip = answer_arrived - answer.asked, middle = answer.asked + trip / 2;

        if (trip < quickest)
            *reading = (struct clock_reading){middle, (int64_t)(answer.answered - middle)};
        quickest = MIN(quickest, trip);
        enough = MIN(enough, answer_arrived + ENOUGH_TIME);
    }
    if (quickest == NEVER && reading == header->readings)
        message_print("rank 0 does not answer, so this host's clock may be off in the trace");
}
