#include "transports/ofi/pools.h"
#include "support/descriptor.h"
#include "transports/ofi/ofi.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RXM_STRIDE = RXM_BUFFER + 512, /* with rxm's own header */
    RXM_CHUNK = 1024 * RXM_STRIDE,
    QUEUE_LENGTH = 128,
    SHARED_QUEUE_LENGTH = 512,
    OTHER_PEERS = 32,    /* of other jobs, for which there is room in any case */
    OWN_QUEUES_MAX = 96, /* since the completion queue must have room for all of them */
    SHARED_UNIVERSE = 32,
    QUEUES = 512 << 10,
};

static uint64_t expected_peers(const struct net *net)
{
    return net->host->job_size + OTHER_PEERS;
}

/* What rxm pins at most if each connection has a receive queue. Zero if they are to share one. */
static uint64_t bytes_for_own_queues(const struct net *net)
{
    uint64_t bytes = round_up(expected_peers(net) * QUEUE_LENGTH * RXM_STRIDE, RXM_CHUNK) + RXM_CHUNK;

    return expected_peers(net) <= OWN_QUEUES_MAX && bytes <= net_lock_limit() / 2 ? bytes : 0;
}

bool pools_are_short(const struct net *net)
{
    return !bytes_for_own_queues(net) && net->host->job_size > SHARED_UNIVERSE;
}

static bool has_cxi(void)
{
    return access("/sys/class/cxi", F_OK) == 0;
}

/* Providers that want local memory registered get regions from our cache, and one of their own would keep those pinned.
 * cxi registers by itself, and fails if it cannot start the monitor that is named. Its usual one patches malloc. */
static const char *monitor_for_cache(void)
{
    enum { USER_MODE_ONLY = 1 };

    if (!has_cxi())
        return "disabled";
    if (access("/dev/kdreg2", R_OK) == 0)
        return "kdreg2";

    int probe = NEW_DESCRIPTOR((int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY));
    if (probe < 0)
        return "disabled";
    close(probe);
    return "userfaultfd";
}

void pools_set_variables(const struct net *net)
{
    bool shares_queue = !bytes_for_own_queues(net);

    variables_default("FI_MR_CACHE_MONITOR", "%s", monitor_for_cache());
    variables_default_number("FI_MR_CACHE_MAX_SIZE", net->host->registered_max);
    /* rxm's completion queue has room for the queues of this many peers. It pins that, and devices limit its length.
     * cxi aborts if more than so many ask it for room at once, or if the matching in its hardware runs out of entries.
     */
    variables_default_number("FI_UNIVERSE_SIZE", shares_queue && !has_cxi() ? SHARED_UNIVERSE : expected_peers(net));
    variables_default("FI_CXI_RX_MATCH_MODE", "hybrid");
    variables_default_number("FI_CXI_DEFAULT_CQ_SIZE", 128 << 10);
    variables_default_number("FI_OFI_RXM_BUFFER_SIZE", RXM_BUFFER);
    variables_default_number("FI_OFI_RXM_MSG_TX_SIZE", QUEUE_LENGTH);
    variables_default_number("FI_OFI_RXM_MSG_RX_SIZE", shares_queue ? SHARED_QUEUE_LENGTH : QUEUE_LENGTH);
    if (shares_queue)
        variables_default("FI_OFI_RXM_USE_SRX", "1");
}

int pools_reserve(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    const char *buffer_size = getenv("FI_OFI_RXM_BUFFER_SIZE");
    uint64_t reserve = is_rxm_on_device(ofi) ? MAX(bytes_for_own_queues(net), 2 * RXM_CHUNK) + QUEUES : 0;

    /* rxm offers less than it can inject: all that fits one of its buffers. */
    if (is_rxm_on_device(ofi) && buffer_size)
        ofi->info->tx_attr->inject_size = MAX(ofi->info->tx_attr->inject_size, strtoull(buffer_size, NULL, 0));
    return net_regions_open(&ofi->regions, net, &registrar, reserve);
}
