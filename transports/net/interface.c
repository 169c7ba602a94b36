/* Which of a host's interfaces lead to other hosts. */
#include "support/system.h"
#include "transports/net/net.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* Not from /sys, which may show another network namespace. */
static bool is_bridge(const char *name)
{
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    struct ifreq request = {.ifr_data = (void *)&driver};
    int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    bool answer = ioctl(descriptor, SIOCETHTOOL, &request) == 0 && strcmp(driver.driver, "bridge") == 0;
    descriptor_close(&descriptor);
    return answer;
}

/* A line of the table starts with the interface and the destination, and the default routes come first. */
static bool has_default_route(const char *name)
{
    char table[4096], start[IF_NAMESIZE + 16];

    read_short_file("/proc/self/net/route", table, sizeof table);
    snprintf(start, sizeof start, "\n%s\t00000000\t", name);
    return strstr(table, start) != NULL;
}

bool net_interface_is_inner(const char *name)
{
    return is_bridge(name) && !has_default_route(name);
}
