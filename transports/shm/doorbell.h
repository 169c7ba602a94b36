#ifndef TRANSPORTS_SHM_DOORBELL_H
#define TRANSPORTS_SHM_DOORBELL_H

#include "transports/shm/layout.h"

#include <sys/socket.h>
#include <sys/un.h>

struct endpoint;
struct shm;

/* The roles of a process's two sockets. */
#define SOCKET_DOORBELL "bell"
#define SOCKET_URGENT "urgent"

/* Tells a peer that does not watch our ring about a new frame. */
void doorbell_announce(struct endpoint *endpoint);
void doorbell_wake(struct endpoint *endpoint);
void doorbell_set(struct mailbox *mailbox, uint32_t place);
bool doorbell_arm(void *instance);
void doorbell_disarm(void *instance);
bool doorbell_wake_engine(void *argument, enum minimpi_urgency urgency);
bool doorbell_is_attending(void *endpoint);

#endif
