/* Which of a host's interfaces lead to other hosts. */
#include "transports/net/net.h"

#include "support/internet.h"

#include <fnmatch.h>
#include <string.h>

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

static const struct interface *find(const struct interface *interfaces, int count, const char *name)
{
    unsigned char ip[IP_SIZE];
    bool is_ip = ip_parse(name, ip);

    for (int i = 0; i < count; i++)
        if (is_ip ? memcmp(interfaces[i].ip, ip, IP_SIZE) == 0 : strcmp(interfaces[i].name, name) == 0)
            return &interfaces[i];
    return NULL;
}

bool net_share_subnet(const char *first, const char *second)
{
    struct interface interfaces[2 * NET_ADAPTERS_MAX];
    int count = host_interfaces(interfaces, COUNT_OF(interfaces));
    const struct interface *one = find(interfaces, count, first), *other = find(interfaces, count, second);

    return one && other && ip_common_bits(one->ip, other->ip) >= one->subnet_bits;
}
