/* A buffered send waits for room where the standard allows an error. When that wait is part of a deadlock, it gives the
 * error after all, and its message is taken back.
 *
 * Whoever finds the standstill tells the sender to GIVE_UP. The sender withdraws the RTS, and the receiver drops it.
 * Nothing else moves meanwhile, so no receive can get in between. If a probe has matched the
 * RTS, or the receiver has left, nothing happens, and the next standstill is reported. */
#include "lib/diagnosis/account.h"
#include "lib/p2p/bsend.h"
#include "lib/p2p/protocol.h"

enum { FRAME_GIVE_UP = FRAME_KINDS_DIAGNOSIS };

static uint64_t candidate, tried; /* ids of rendezvous */

static void tell_to_give_up(struct peer *peer, uint64_t id)
{
    struct transfer_header header = {.kind = FRAME_GIVE_UP, .transfer = id};

    channel_post(peer, &header, sizeof header, NULL, 0);
    channel_await(peer);
}

void consider_retraction(const struct request *user, struct wait_account *wait)
{
    const struct request *send;
    uint64_t id;

    for (uint32_t index = 0; (send = rendezvous_next(&index, &id));)
        if (send->mode == SEND_BUFFERED && bsend_user_of(send) == user && id != tried)
            wait->retractable = candidate = id;
}

void forget_retraction(void)
{
    candidate = 0;
}

bool retract_one(const struct post posts[], uint32_t count)
{
    for (const struct post *post = posts; post < posts + count; post++) {
        if (account_in(post) && account_in(post)->retractable) {
            tell_to_give_up(&own_job->peers[post->rank], account_in(post)->retractable);
            return true;
        }
    }
    return false;
}

/* Several ranks may have found the same standstill. */
static void on_give_up(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct transfer_header *header = bytes;
    struct request *send;
    uint64_t id;

    (void)peer, (void)payload, (void)size;
    if (header->transfer != candidate || candidate == tried)
        return;
    tried = candidate;
    for (uint32_t index = 0; (send = rendezvous_next(&index, &id));) {
        if (id == candidate && bsend_user_of(send)) {
            send->error = bsend_deadlock_error(send);
            rendezvous_withdraw(send->rendezvous);
        }
    }
}

void retractions_start(void)
{
    candidate = tried = 0;
    channel_handle(FRAME_GIVE_UP, sizeof(struct transfer_header), on_give_up);
}
