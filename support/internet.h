/* This host's IP addresses, and TCP sockets. An address is one of IPv6, or one of IPv4 mapped to that. Sockets are
 * nonblocking and closed by exec, and functions that return one give -1 and errno on failure. */
#ifndef SUPPORT_INTERNET_H
#define SUPPORT_INTERNET_H

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>

enum { IP_SIZE = 16, IP_TEXT_MAX = 46 };

/* Stands for this boot of the kernel and this network namespace. 0 with errno on failure, which never follows a
 * success. */
uint64_t host_identity(void);

/* An address by which other hosts may reach this one. */
struct interface {
    char name[IF_NAMESIZE];
    unsigned char ip[IP_SIZE];
    unsigned subnet_bits; /* of the 128 */
    bool has_carrier;
};

/* Lists up to `capacity`, those of IPv4 first. Returns how many, or -1 and errno. */
int host_interfaces(struct interface *interfaces, int capacity);

bool ip_is_version_4(const unsigned char ip[IP_SIZE]);

/* Whether it is a loopback or unspecified address. */
bool ip_is_loopback(const unsigned char ip[IP_SIZE]);

/* How many leading bits are equal. */
unsigned ip_common_bits(const unsigned char first[IP_SIZE], const unsigned char second[IP_SIZE]);

/* As people write it: IPv4 addresses are dotted. */
void ip_format(const unsigned char ip[IP_SIZE], char text[IP_TEXT_MAX]);
bool ip_parse(const char *text, unsigned char ip[IP_SIZE]);

/* How the kernel finds out that the other host has gone. Accepted sockets inherit it. */
struct keepalive {
    int idle_seconds, probe_seconds; /* before the first probe of an idle connection, and between probes */
    int patience_seconds;            /* with no answer, or with a full window, until it ends the connection */
};

/* Listens on all interfaces. If `*port` is 0 the kernel chooses one. */
int socket_listen_remotely(uint32_t *port, const struct keepalive *keepalive);

/* Takes a connection of any kind. `from` is set only for TCP. */
int socket_accept(int listening_socket, unsigned char from[IP_SIZE]);

/* The connection is still being made. If that fails, the socket becomes readable. */
int socket_dial_remotely(const unsigned char ip[IP_SIZE], uint32_t port, const struct keepalive *keepalive);

/* Closes a socket, if that is one, and returns -1 with errno as it was. */
int socket_abandon(int socket);

/* Closes it too, and ends its connection or its listening even if a forked child has a copy. */
void socket_hang_up(int socket);

/* Whether an errno value means that this process or host is short of memory or descriptors. */
bool is_shortage(int error);

#endif
