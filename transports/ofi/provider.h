#ifndef TRANSPORTS_OFI_PROVIDER_H
#define TRANSPORTS_OFI_PROVIDER_H

#include "transports/ofi/library.h"

/* How a sleeper learns of a provider's work. Some hand out a descriptor that never becomes readable. */
enum waking {
    WAKES_NEVER,
    WAKES_BY_QUEUE, /* the completion queue's descriptor, after fi_trywait() */
    WAKES_BY_SET,   /* a wait set's, after fi_wait(): its fi_trywait() does nothing */
};

/* What fi_getinfo() does not say about a provider. */
struct provider {
    const char *name;
    enum minimpi_fit fit;
    enum waking waking;
    bool has_rdma; /* reads and writes finish without the target's processor */
};

/* Of two providers, the better has the lower address. */
const struct provider *provider_of(const struct fi_info *info);

/* Sets `provider`, `info`, `has_rma`, and the port's fit, device and provider. */
int provider_choose(struct net *net);

#endif
