/* This host's addresses, and the sockets under listeners and control connections. All are nonblocking and closed by
 * exec. Functions that return a socket give -1 and errno on failure. */
#ifndef PROGRESS_JOBS_SOCKETS_H
#define PROGRESS_JOBS_SOCKETS_H

#include "progress/jobs/control_connection.h"

enum { INTERFACE_SIZE = 16, INTERFACE_TEXT_MAX = 46 };

/* Stands for this boot of the kernel and this network namespace. 0 with errno on failure, which never follows a
 * success. */
uint64_t host_identity(void);

/* Fills in the addresses by which other hosts may reach this one, those of IPv4 first. False with errno on failure. */
bool host_list_interfaces(struct listener_address *address);

/* Whether the interface is a loopback or unspecified address, or one of those in `own`. */
bool interface_is_own(const unsigned char interface[INTERFACE_SIZE], const struct listener_address *own);

/* As people write it: IPv4 addresses are dotted. */
void interface_format(const unsigned char interface[INTERFACE_SIZE], char text[INTERFACE_TEXT_MAX]);
bool interface_parse(const char *text, unsigned char interface[INTERFACE_SIZE]);

int socket_listen_locally(uint64_t token);

/* Listens on all interfaces, at a port of the kernel's choice. */
int socket_listen_remotely(uint32_t *tcp_port);

/* `from` is set only for TCP. */
int socket_accept(int listening_socket, unsigned char from[INTERFACE_SIZE]);

/* EAGAIN means that the listener's queue is full. */
int socket_dial_locally(uint64_t token);

/* The connection is still being made. If that fails, the socket becomes readable. */
int socket_dial_remotely(const unsigned char interface[INTERFACE_SIZE], uint32_t tcp_port);

#endif
