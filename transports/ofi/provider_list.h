/* Picking one of the entries that fi_getinfo() lists. */
#ifndef TRANSPORTS_OFI_PROVIDER_LIST_H
#define TRANSPORTS_OFI_PROVIDER_LIST_H

#include "transports/ofi/provider.h"

enum { TRIES_MAX = 32 };

/* The entries that have been picked, all of which but the last have failed to open. It starts as zeros. */
struct tries {
    size_t count;
    size_t adapters; /* over which the ranks spread, with the provider of the last */
    bool has_more;   /* another pick would find something */
    struct {
        char provider[32], adapter[64];
    } picks[TRIES_MAX];
};

/* The best entry that has not been tried and that the host allows, or NULL. Of equal adapters, the nearest. */
const struct fi_info *provider_list_pick(const struct fi_info *list, const struct minimpi_host *host,
                                         struct tries *tries);

/* The entry for the same provider and adapter in another list, or NULL. */
const struct fi_info *provider_list_match(const struct fi_info *list, const struct fi_info *like);

#endif
