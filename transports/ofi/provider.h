#ifndef TRANSPORTS_OFI_PROVIDER_H
#define TRANSPORTS_OFI_PROVIDER_H

#include "transports/ofi/library.h"

/* How a sleeper learns of a provider's work. Some hand out a descriptor that never becomes readable. */
enum waking {
    WAKES_NEVER,
    WAKES_BY_QUEUE, /* the completion queue's descriptor, after fi_trywait() */
    WAKES_MOSTLY,   /* the same, but a sleeper may miss what another thread causes, and must not sleep long */
    WAKES_BY_SET,   /* a wait set's, after fi_wait(): its fi_trywait() does nothing */
};

/* What its reads and writes are good for. */
enum copying {
    COPIES_NOTHING, /* that messages would not do as well */
    COPIES_HELPED,  /* large data, straight between the two buffers, while the target polls */
    COPIES_ALONE,   /* anything, without the target's processor */
    COPIES_AND_UPDATES_ALONE,
};

/* What fi_getinfo() does not say about a provider. */
struct provider {
    const char *name;
    enum minimpi_fit fit;
    enum waking waking;
    enum copying copying;
};

/* Of two providers, the better has the lower address. */
const struct provider *provider_of(const struct fi_info *info);

/* Sets `provider`, `info`, `has_rma`, and the port's fit, device and provider. */
int provider_choose(struct net *net);

#endif
