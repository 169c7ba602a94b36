/* The sockets under listeners and control connections, beyond those of support/internet.h and in the same manner. */
#ifndef PROGRESS_JOBS_SOCKETS_H
#define PROGRESS_JOBS_SOCKETS_H

#include "progress/jobs/control_connection.h"
#include "support/internet.h"

extern const struct keepalive control_keepalive;

/* Fills in the addresses by which other hosts may reach this one. False with errno on failure. */
bool host_list_interfaces(struct listener_address *address);

/* Whether it is a loopback or unspecified address, or one of those in `own`. */
bool interface_is_own(const unsigned char interface[IP_SIZE], const struct listener_address *own);

int socket_listen_locally(uint64_t token);

/* EAGAIN means that the listener's queue is full. */
int socket_dial_locally(uint64_t token);

#endif
