/* Which of its addresses a process gives out, and in which order it tries those of another. */
#include "transports/tcp/tcp.h"

#include "support/system.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INTERFACES "MINIMPI_TCP_INTERFACES"
#define SEPARATORS ", \t\r\n"

static bool is_only(const char *text, const char *word)
{
    text += strspn(text, SEPARATORS);
    return strncasecmp(text, word, strlen(word)) == 0 && !text[strlen(word) + strspn(text + strlen(word), SEPARATORS)];
}

/* NULL if it is unset or restricts nothing. */
static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);

    return !value || is_only(value, "") || is_only(value, "all") || is_only(value, "any") ? NULL : value;
}

/* ---- The ports ---- */

static bool parse_ports(const char *text, uint32_t *low, uint32_t *high)
{
    char *end;
    unsigned long first = strtoul(text, &end, 10), last = first;

    end += strspn(end, " ");
    if (*end == '-' || *end == ':')
        last = strtoul(end + 1, &end, 10);
    *low = (uint32_t)first;
    *high = (uint32_t)last;
    return !end[strspn(end, SEPARATORS)] && first <= last && last <= UINT16_MAX && (first > 0 || last == 0);
}

int address_port_range(const struct tcp *tcp, uint32_t *low, uint32_t *high)
{
    static const char *const variables[] = {"MINIMPI_TCP_PORTS", "UCX_TCP_PORT_RANGE"};

    *low = *high = 0;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = value_of(variables[i]);

        if (!text)
            continue;
        if (parse_ports(text, low, high))
            return 0;
        tcp->net.host->explain("%s is \"%.64s\", but must be a range of ports such as 50000-50999", variables[i], text);
        return EINVAL;
    }
    return 0;
}

/* ---- This host's interfaces ---- */

/* A word is a name, a pattern of names, an address or a subnet. */
static bool is_meant_by(const struct interface *interface, const char *word, size_t length)
{
    char text[IP_TEXT_MAX + 8], *end = "";
    unsigned char ip[IP_SIZE];

    snprintf(text, sizeof text, "%.*s", (int)length, word);
    if (fnmatch(text, interface->name, 0) == 0)
        return true;

    char *slash = strchr(text, '/');
    if (slash)
        *slash = '\0';
    if (!ip_parse(text, ip) || ip_is_version_4(ip) != ip_is_version_4(interface->ip))
        return false;

    unsigned long bits = slash ? strtoul(slash + 1, &end, 10) + (ip_is_version_4(ip) ? 96 : 0) : 8 * IP_SIZE;
    return !*end && ip_common_bits(ip, interface->ip) >= bits;
}

/* Moves the interfaces that a list names to the front, in its order, and returns how many those are. */
static size_t promote(struct tcp *tcp, const char *list)
{
    size_t count = 0;

    for (size_t length; *(list += strspn(list, SEPARATORS)); list += length) {
        length = strcspn(list, SEPARATORS);
        for (size_t i = count; i < tcp->interface_count; i++) {
            struct interface interface = tcp->interfaces[i];

            if (is_meant_by(&interface, list, length)) {
                memmove(&tcp->interfaces[count + 1], &tcp->interfaces[count], (i - count) * sizeof interface);
                tcp->interfaces[count++] = interface;
            }
        }
    }
    return count;
}

/* Keeps the interfaces that a list names, or after a ^ those that it does not. Returns how many, and if that is none
 * keeps all. */
static size_t select_interfaces(struct tcp *tcp, const char *list)
{
    bool excludes = list[strspn(list, SEPARATORS)] == '^';
    size_t named = promote(tcp, excludes ? strchr(list, '^') + 1 : list);
    size_t count = excludes ? tcp->interface_count - named : named;

    if (count > 0 && excludes)
        memmove(tcp->interfaces, tcp->interfaces + named, count * sizeof *tcp->interfaces);
    if (count > 0)
        tcp->interface_count = count;
    return count;
}

static int explain_absence(const struct tcp *tcp, const char *list)
{
    char known[200] = "lo", ip[IP_TEXT_MAX];

    for (size_t i = 0; i < tcp->interface_count; i++) {
        ip_format(tcp->interfaces[i].ip, ip);
        snprintf(known + strlen(known), sizeof known - strlen(known), ", %s %s", tcp->interfaces[i].name, ip);
    }
    tcp->net.host->explain(INTERFACES
                           " is \"%.64s\", which leaves no interface that is up and has an address; there are: %s",
                           list, known);
    return ENODEV;
}

/* The variables of other libraries count too, but may be meant for a device that TCP does not use. */
static int obey_user(struct tcp *tcp)
{
    static const char *const synonyms[] = {"OMPI_MCA_btl_tcp_if_include", "FI_TCP_IFACE", "UCX_NET_DEVICES"};
    const char *list = value_of(INTERFACES);

    if (list && is_only(list, "lo"))
        tcp->interface_count = 0;
    else if (list && !select_interfaces(tcp, list))
        return explain_absence(tcp, list);
    for (size_t i = 0; i < COUNT_OF(synonyms) && !list; i++)
        if (value_of(synonyms[i]) && select_interfaces(tcp, value_of(synonyms[i])))
            break;
    return 0;
}

/* The higher the better. A driver that does not know its speed says -1. */
static uint64_t merit_of(const struct interface *interface)
{
    char folder[32 + IF_NAMESIZE];

    if (net_interface_is_inner(interface->name) || !interface->has_carrier)
        return 0;
    snprintf(folder, sizeof folder, "/sys/class/net/%.*s", (int)strcspn(interface->name, ":"), interface->name);

    uint64_t megabits = read_number(folder, "speed", "", 0);
    return 1 + (megabits < INT32_MAX ? megabits : 0);
}

static void sort_interfaces(struct tcp *tcp)
{
    uint64_t merits[OWN_INTERFACES_MAX];

    for (size_t i = 0; i < tcp->interface_count; i++) {
        struct interface interface = tcp->interfaces[i];
        uint64_t merit = merit_of(&interface);
        size_t place = i;

        for (; place > 0 && merits[place - 1] < merit; place--) {
            merits[place] = merits[place - 1];
            tcp->interfaces[place] = tcp->interfaces[place - 1];
        }
        merits[place] = merit;
        tcp->interfaces[place] = interface;
    }
}

int address_publish(struct tcp *tcp, uint32_t port)
{
    struct tcp_address address = {host_identity(), TCP_WIRE_VERSION, .port = (uint16_t)port};
    int count = address.host ? host_interfaces(tcp->interfaces, OWN_INTERFACES_MAX) : -1;

    if (count < 0)
        return explain_errno(tcp->net.host, "list the network interfaces");
    tcp->interface_count = (size_t)count;
    sort_interfaces(tcp);
    TRY(obey_user(tcp));
    for (; address.count < MIN(tcp->interface_count, TCP_ADDRESS_IPS); address.count++)
        memcpy(address.ips[address.count], tcp->interfaces[address.count].ip, IP_SIZE);

    struct minimpi_port *own = tcp->net.port;
    own->address_size = offsetof(struct tcp_address, ips) + address.count * (size_t)IP_SIZE;
    memcpy(own->address, &address, own->address_size);
    snprintf(own->device, sizeof own->device, "tcp/%.16s", address.count ? tcp->interfaces[0].name : "lo");
    tcp->net.device_variable = INTERFACES;
    return 0;
}

/* ---- Another host's addresses ---- */

enum promise { LEADS_BACK, ROUTED, IN_OUR_SUBNET, LIKE_THE_DETOUR, PROMISES };

/* Hosts often have an address in common, such as that of a bridge for containers. */
static enum promise promise_of(const struct tcp *tcp, const unsigned char ip[IP_SIZE])
{
    enum promise promise = ROUTED;

    for (const struct interface *own = tcp->interfaces; own < tcp->interfaces + tcp->interface_count; own++) {
        unsigned bits = ip_common_bits(ip, own->ip);

        if (bits == 8 * IP_SIZE)
            return LEADS_BACK;
        if (bits >= own->subnet_bits && !net_interface_is_inner(own->name))
            promise = IN_OUR_SUBNET;
    }
    return ip_common_bits(ip, tcp->detour) > ip_common_bits(ip, tcp->dead_end) ? LIKE_THE_DETOUR : promise;
}

/* Clones of a virtual machine have one identity, so loopback is not the only way even then. */
size_t address_routes(const struct tcp *tcp, const struct tcp_address *address, unsigned char ips[ROUTES_MAX][IP_SIZE])
{
    size_t count = 0;

    if (address->host == host_identity())
        ip_parse("127.0.0.1", ips[count++]);
    for (unsigned promise = PROMISES; promise-- > 0;)
        for (size_t i = 0; i < address->count; i++)
            if (promise_of(tcp, address->ips[i]) == promise)
                memcpy(ips[count++], address->ips[i], IP_SIZE);
    return count;
}
