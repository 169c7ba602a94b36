#include "support/internet.h"

#include "support/compiler.h"
#include "support/descriptor.h"
#include "support/siphash.h"
#include "support/system.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned char mapped_prefix[12] = {[10] = 0xff, 0xff};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

bool is_shortage(int error)
{
    return error == ENOMEM || error == ENOBUFS || error == EMFILE || error == ENFILE;
}

/* Without /proc the host's name has to do. */
static bool read_boot(char *boot, size_t size)
{
    int file = NEW_DESCRIPTOR(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
    int error = file >= 0 && read(file, boot, size) >= 0 ? 0 : errno;

    descriptor_close(&file);
    errno = error;
    return error == 0 || (!is_shortage(error) && gethostname(boot, size) == 0);
}

uint64_t host_identity(void)
{
    static const unsigned char no_key[SIPHASH_KEY_SIZE];
    static uint64_t identity;
    struct {
        char boot[HOST_NAME_MAX + 8];
        uint64_t network;
    } facts = {0};
    struct stat status;

    if (identity || !read_boot(facts.boot, sizeof facts.boot))
        return identity;
    if (stat("/proc/self/ns/net", &status) == 0)
        facts.network = status.st_ino;
    return identity = siphash(no_key, &facts, sizeof facts) | 1;
}

bool ip_is_version_4(const unsigned char ip[IP_SIZE])
{
    return memcmp(ip, mapped_prefix, sizeof mapped_prefix) == 0;
}

bool ip_is_loopback(const unsigned char ip[IP_SIZE])
{
    const unsigned char *four = ip + sizeof mapped_prefix;

    return ip_is_version_4(ip) ? four[0] == IN_LOOPBACKNET || four[0] == 0 : memcmp(ip, &in6addr_any, IP_SIZE - 1) == 0;
}

unsigned ip_common_bits(const unsigned char first[IP_SIZE], const unsigned char second[IP_SIZE])
{
    unsigned bits = 0;

    while (bits < 8 * IP_SIZE && !((first[bits / 8] ^ second[bits / 8]) & 0x80 >> bits % 8))
        bits++;
    return bits;
}

void ip_format(const unsigned char ip[IP_SIZE], char text[IP_TEXT_MAX])
{
    if (ip_is_version_4(ip))
        inet_ntop(AF_INET, ip + sizeof mapped_prefix, text, IP_TEXT_MAX);
    else
        inet_ntop(AF_INET6, ip, text, IP_TEXT_MAX);
}

bool ip_parse(const char *text, unsigned char ip[IP_SIZE])
{
    memcpy(ip, mapped_prefix, sizeof mapped_prefix);
    return inet_pton(AF_INET, text, ip + sizeof mapped_prefix) == 1 || inet_pton(AF_INET6, text, ip) == 1;
}

static void ip_of(const struct sockaddr *address, unsigned char ip[IP_SIZE])
{
    if (address->sa_family == AF_INET6) {
        memcpy(ip, (const char *)address + offsetof(struct sockaddr_in6, sin6_addr), IP_SIZE);
    } else if (address->sa_family == AF_INET) {
        memcpy(ip, mapped_prefix, sizeof mapped_prefix);
        memcpy(ip + sizeof mapped_prefix, (const char *)address + offsetof(struct sockaddr_in, sin_addr), 4);
    }
}

/* Returns false for an address that is of no use to other hosts. A link-local one would need their interface's index.
 */
static bool describe_interface(const struct ifaddrs *entry, struct interface *interface)
{
    unsigned char mask[IP_SIZE], ones[IP_SIZE];

    *interface = (struct interface){.has_carrier = entry->ifa_flags & IFF_RUNNING};
    snprintf(interface->name, sizeof interface->name, "%s", entry->ifa_name);
    ip_of(entry->ifa_addr, interface->ip);
    memset(ones, 0xff, sizeof ones);
    memset(mask, 0xff, sizeof mask);
    if (entry->ifa_netmask)
        ip_of(entry->ifa_netmask, mask);
    if (ip_is_version_4(interface->ip))
        memset(mask, 0xff, sizeof mapped_prefix);
    interface->subnet_bits = ip_common_bits(mask, ones);

    bool is_link_local = interface->ip[0] == 0xfe && (interface->ip[1] & 0xc0) == 0x80;
    return (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP && !is_link_local;
}

int host_interfaces(struct interface *interfaces, int capacity)
{
    static const int families[] = {AF_INET, AF_INET6};
    struct ifaddrs *list;
    int count = 0;

    /* A sandbox without netlink has no network that we could name. */
    if (SPARING_STANDARD_DESCRIPTORS(getifaddrs(&list)) != 0)
        return is_shortage(errno) ? -1 : 0;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const struct ifaddrs *entry = list; entry && count < capacity; entry = entry->ifa_next)
            if (entry->ifa_addr && entry->ifa_addr->sa_family == families[i])
                count += describe_interface(entry, &interfaces[count]);
    freeifaddrs(list);
    return count;
}

int socket_abandon(int socket)
{
    int error = errno;

    descriptor_close(&socket);
    errno = error;
    return -1;
}

void socket_hang_up(int socket)
{
    if (socket >= 0)
        shutdown(socket, SHUT_RDWR);
    descriptor_close(&socket);
}

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

static int open_tcp(int family, const struct keepalive *keepalive)
{
    int descriptor = NEW_DESCRIPTOR(socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));

    if (descriptor < 0 || !set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, true) ||
        !set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, true) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, keepalive->idle_seconds) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, keepalive->probe_seconds) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, keepalive->patience_seconds * 1000))
        return socket_abandon(descriptor);
    return descriptor;
}

int socket_listen_remotely(uint32_t *port, const struct keepalive *keepalive)
{
    union socket_address address = {.six = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)*port)}};
    socklen_t size = sizeof address.six;
    int descriptor = open_tcp(AF_INET6, keepalive);

    if (descriptor >= 0 && !set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, false))
        return socket_abandon(descriptor);
    if (descriptor < 0) {
        address.four.sin_family = AF_INET;
        descriptor = open_tcp(AF_INET, keepalive);
    }
    /* A port that is asked for may still have the last job's connections winding down. */
    if (descriptor < 0 || (*port && !set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, true)) ||
        bind(descriptor, &address.any, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
        getsockname(descriptor, &address.any, &size) != 0)
        return socket_abandon(descriptor);
    *port = ntohs(address.any.sa_family == AF_INET ? address.four.sin_port : address.six.sin6_port);
    return descriptor;
}

int socket_accept(int listening_socket, unsigned char from[IP_SIZE])
{
    union socket_address address = {0};
    int descriptor = NEW_DESCRIPTOR(
        accept4(listening_socket, &address.any, &(socklen_t){sizeof address}, SOCK_CLOEXEC | SOCK_NONBLOCK));

    if (descriptor >= 0)
        ip_of(&address.any, from);
    return descriptor;
}

int socket_dial_remotely(const unsigned char ip[IP_SIZE], uint32_t port, const struct keepalive *keepalive)
{
    union socket_address address;

    if (ip_is_version_4(ip)) {
        address.four = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
        memcpy(&address.four.sin_addr, ip + sizeof mapped_prefix, sizeof address.four.sin_addr);
    } else {
        address.six = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
        memcpy(&address.six.sin6_addr, ip, IP_SIZE);
    }

    int descriptor = open_tcp(address.any.sa_family, keepalive);
    if (descriptor < 0 || (connect(descriptor, &address.any, sizeof address.six) != 0 && errno != EINPROGRESS))
        return socket_abandon(descriptor);
    return descriptor;
}
