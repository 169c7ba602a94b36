/* The exchange at a relay socket. A caller sends its rank, and a tenant its pipe's memory with it. The owner answers
 * with the lease, and keeps a tenant's connection as the pipe's socket. */
#ifndef TRANSPORTS_CONTEXTS_RELAY_SOCKET_H
#define TRANSPORTS_CONTEXTS_RELAY_SOCKET_H

#include "transports/contexts/relay.h"

/* Returns the connection once the owner has answered, or -1 and errno. `memory` may be -1. */
int relay_socket_call(uint64_t name, uint32_t rank, int memory, struct lease *lease);

/* Returns the connection of a process of this user, or -1 and errno. */
int relay_socket_accept(int relay_socket);

/* Reads a call that has come. `*memory` is the caller's to close, or -1. */
bool relay_socket_hear(int connection, uint32_t *rank, int *memory);
void relay_socket_answer(int connection, const struct lease *lease);

#endif
