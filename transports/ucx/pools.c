/* Left to itself UCX pins 75 MiB for the first peer on a verbs device. Its queues are sized here by the job instead,
 * and by the limit on locked memory. */
#include "transports/ucx/pools.h"
#include "support/text.h"

#include <stdlib.h>

enum {
    SEGMENT = (8 << 10) + 256, /* with UCX's own header */
    RECEIVES_PER_PEER = 16,
    RECEIVES_MIN = 128,
    RECEIVES_MAX = 512,   /* all peers share the queue, and UCX fills it for the first */
    SENDS_MIN = 128,      /* UCX refuses a shorter queue for datagrams */
    SENDS_PER_PEER = 256, /* these two are UCX's defaults */
    SENDS_MAX = 4096,
    GROWTH = 32,
    QUEUES_AND_KEYS = 512 << 10,
};

/* Returns how many buffers may be in use for sending: one for each place in the completion queue. If they are scarce,
 * none may wait for later sends to be freed. UCX 1.13 aborts if the pool itself has a limit. */
static uint64_t plan_sends(uint64_t share, uint64_t peers, bool is_connected)
{
    uint64_t sends = SENDS_MIN;

    variables_default_number("UCX_IB_TX_BUFS_GROW", GROWTH);
    while (sends < SENDS_MAX && 2 * sends <= share)
        sends *= 2;
    if (sends == SENDS_MAX)
        return sends;
    variables_default_number("UCX_IB_TX_QUEUE_LEN", MIN(sends, SENDS_PER_PEER));
    if (is_connected)
        variables_default_number("UCX_RC_TX_CQ_LEN", sends);
    if (is_connected && sends < SENDS_PER_PEER * peers)
        variables_default("UCX_RC_TX_CQ_MODERATION", "0");
    return sends;
}

/* Returns the most bytes that they take: whole segments for connections, and half ones for datagrams. */
static uint64_t plan_verbs(const struct net *net)
{
    uint64_t segments = net_lock_limit() / SEGMENT, peers = net->host->job_size;
    uint64_t receives = MAX(MIN(MIN(RECEIVES_PER_PEER * peers, RECEIVES_MAX), segments / 6), RECEIVES_MIN);

    bool is_connected = !starts_with(net->port->device, "ud_") && !starts_with(net->port->device, "srd/");

    /* The second stands for all kinds of queue. Beside connections, datagrams carry only the handshakes. */
    if (is_connected && !getenv("UCX_IB_RX_QUEUE_LEN"))
        variables_default_number("UCX_RC_RX_QUEUE_LEN", receives);
    variables_default_number("UCX_IB_RX_QUEUE_LEN", is_connected ? RECEIVES_MIN : receives);
    variables_default_number("UCX_IB_RX_BUFS_GROW", GROWTH);

    uint64_t sends = plan_sends(segments / 12, peers, is_connected);
    return (receives + GROWTH + sends + (RECEIVES_MIN + GROWTH + sends) / 2) * SEGMENT + QUEUES_AND_KEYS;
}

int pools_plan(struct net *net)
{
    /* UCX warns of variables that nothing has read. */
    bool is_verbs = net->port->fit >= MINIMPI_FIT_DEVICE && !starts_with(net->port->device, "ugni");

    return net_regions_open(&ucx_of_net(net)->regions, net, &registrar, is_verbs ? plan_verbs(net) : 0);
}
