/* Which of a host's interfaces lead to other hosts. */
#include "transports/net/net.h"

#include <fnmatch.h>

/* By name, since the cluster's own network may be on a bridge too. */
bool net_interface_is_inner(const char *name)
{
    static const char *const patterns[] = {"docker*", "br-????????????", "podman*", "cni*",
                                           "virbr*",  "lx[cd]br*",       "incusbr*"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}
