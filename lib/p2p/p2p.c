/* Starting and stopping this chapter. */
#include "lib/p2p/bsend.h"
#include "lib/p2p/protocol.h"

static void close_buffer(struct comm *comm)
{
    bsend_buffer_close(&comm->bsend_buffer);
}

const struct comm_observer p2p_comm_observer = {loss_track, close_buffer, loss_forget};

void p2p_start(void)
{
    match_start();
    flow_start();
    eager_start();
    rendezvous_start();
    accepts_start();
    withdrawals_start();
    loss_start();
    probes_start();
}

bool p2p_is_settled(void)
{
    return accepts_are_finished() && channel_is_flushed();
}

bool p2p_has_delivered(void)
{
    return p2p_is_settled() && rendezvous_are_finished();
}

void p2p_stop(void)
{
    rendezvous_stop();
    accepts_stop();
    withdrawals_stop();
    probes_stop();
    bsend_stop();
    match_stop();
    requests_stop();
    loss_stop();
}
