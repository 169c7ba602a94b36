#include "progress/jobs/sockets.h"

#include "support/compiler.h"
#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/siphash.h"
#include "support/system.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SOCKET_TYPE = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, KEEPALIVE_SECONDS = 2 };

static const unsigned char mapped_prefix[12] = {[10] = 0xff, 0xff};

union socket_address {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

static bool is_shortage(int error)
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

static bool is_mapped(const unsigned char interface[INTERFACE_SIZE])
{
    return memcmp(interface, mapped_prefix, sizeof mapped_prefix) == 0;
}

static void interface_of(const union socket_address *address, unsigned char interface[INTERFACE_SIZE])
{
    if (address->any.sa_family == AF_INET6) {
        memcpy(interface, &address->six.sin6_addr, INTERFACE_SIZE);
    } else if (address->any.sa_family == AF_INET) {
        memcpy(interface, mapped_prefix, sizeof mapped_prefix);
        memcpy(interface + sizeof mapped_prefix, &address->four.sin_addr, sizeof address->four.sin_addr);
    }
}

static void add_interfaces(const struct ifaddrs *list, int family, struct listener_address *address)
{
    for (; list && address->interface_count < LISTENER_INTERFACES_MAX; list = list->ifa_next) {
        union socket_address found;

        if (!list->ifa_addr || list->ifa_addr->sa_family != family ||
            (list->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
            continue;
        memcpy(&found, list->ifa_addr, family == AF_INET ? sizeof found.four : sizeof found.six);
        if (family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&found.six.sin6_addr))
            interface_of(&found, address->interfaces[address->interface_count++]);
    }
}

bool host_list_interfaces(struct listener_address *address)
{
    struct ifaddrs *list;

    address->interface_count = 0;
    /* A sandbox without netlink has no network that we could name. */
    if (SPARING_STANDARD_DESCRIPTORS(getifaddrs(&list)) != 0)
        return !is_shortage(errno);
    add_interfaces(list, AF_INET, address);
    add_interfaces(list, AF_INET6, address);
    freeifaddrs(list);
    return true;
}

bool interface_is_own(const unsigned char interface[INTERFACE_SIZE], const struct listener_address *own)
{
    const unsigned char *four = interface + sizeof mapped_prefix;

    if (is_mapped(interface) ? four[0] == IN_LOOPBACKNET || four[0] == 0
                             : memcmp(interface, &in6addr_any, INTERFACE_SIZE - 1) == 0)
        return true;
    for (uint32_t i = 0; i < own->interface_count; i++)
        if (memcmp(interface, own->interfaces[i], INTERFACE_SIZE) == 0)
            return true;
    return false;
}

void interface_format(const unsigned char interface[INTERFACE_SIZE], char text[INTERFACE_TEXT_MAX])
{
    if (is_mapped(interface))
        inet_ntop(AF_INET, interface + sizeof mapped_prefix, text, INTERFACE_TEXT_MAX);
    else
        inet_ntop(AF_INET6, interface, text, INTERFACE_TEXT_MAX);
}

bool interface_parse(const char *text, unsigned char interface[INTERFACE_SIZE])
{
    memcpy(interface, mapped_prefix, sizeof mapped_prefix);
    return inet_pton(AF_INET, text, interface + sizeof mapped_prefix) == 1 || inet_pton(AF_INET6, text, interface) == 1;
}

static int abandon(int descriptor)
{
    int error = errno;

    descriptor_close(&descriptor);
    errno = error;
    return -1;
}

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

/* Accepted sockets inherit these options. Probes pass while nothing else does, so a dead host is always noticed. */
static int open_tcp(int family)
{
    int descriptor = NEW_DESCRIPTOR(socket(family, SOCKET_TYPE, 0));

    if (descriptor < 0 || !set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, true) ||
        !set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, true) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, CONTROL_PATIENCE_SECONDS * 1000))
        return abandon(descriptor);
    return descriptor;
}

static int listen_at(int descriptor, const union socket_address *address, socklen_t size)
{
    if (descriptor < 0 || bind(descriptor, &address->any, size) != 0 || listen(descriptor, SOMAXCONN) != 0)
        return abandon(descriptor);
    return descriptor;
}

int socket_listen_locally(uint64_t token)
{
    union socket_address address;
    socklen_t size = local_socket_address(token, "door", &address.local);

    return listen_at(NEW_DESCRIPTOR(socket(AF_UNIX, SOCKET_TYPE, 0)), &address, size);
}

int socket_listen_remotely(uint32_t *tcp_port)
{
    union socket_address address = {.six.sin6_family = AF_INET6};
    socklen_t size = sizeof address.six;
    int descriptor = open_tcp(AF_INET6);

    if (descriptor >= 0 && !set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, false))
        return abandon(descriptor);
    if (descriptor < 0) {
        address.four.sin_family = AF_INET;
        descriptor = open_tcp(AF_INET);
    }
    descriptor = listen_at(descriptor, &address, size);
    if (descriptor < 0 || getsockname(descriptor, &address.any, &size) != 0)
        return abandon(descriptor);
    *tcp_port = ntohs(address.any.sa_family == AF_INET ? address.four.sin_port : address.six.sin6_port);
    return descriptor;
}

int socket_accept(int listening_socket, unsigned char from[INTERFACE_SIZE])
{
    union socket_address address = {0};
    int descriptor = NEW_DESCRIPTOR(
        accept4(listening_socket, &address.any, &(socklen_t){sizeof address}, SOCK_CLOEXEC | SOCK_NONBLOCK));

    if (descriptor >= 0)
        interface_of(&address, from);
    return descriptor;
}

static int dial(int descriptor, const union socket_address *address, socklen_t size)
{
    if (descriptor < 0 || (connect(descriptor, &address->any, size) != 0 && errno != EINPROGRESS))
        return abandon(descriptor);
    return descriptor;
}

int socket_dial_locally(uint64_t token)
{
    union socket_address address;
    socklen_t size = local_socket_address(token, "door", &address.local);

    return dial(NEW_DESCRIPTOR(socket(AF_UNIX, SOCKET_TYPE, 0)), &address, size);
}

int socket_dial_remotely(const unsigned char interface[INTERFACE_SIZE], uint32_t tcp_port)
{
    union socket_address address;

    if (is_mapped(interface)) {
        address.four = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)tcp_port)};
        memcpy(&address.four.sin_addr, interface + sizeof mapped_prefix, sizeof address.four.sin_addr);
    } else {
        address.six = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)tcp_port)};
        memcpy(&address.six.sin6_addr, interface, INTERFACE_SIZE);
    }
    return dial(open_tcp(address.any.sa_family), &address, sizeof address.six);
}
