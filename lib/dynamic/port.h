/* Ports, and the conversations in which two roots take turns to send a message. Functions return an error code. */
#ifndef LIB_DYNAMIC_PORT_H
#define LIB_DYNAMIC_PORT_H

#include "lib/dynamic/connect.h"
#include "progress/jobs/control_connection.h"

struct port;

/* Clients queue at the port from now on. It closes by itself when the runtime's last user leaves. */
int port_open(struct port **result);

/* One printable, shell-safe word, shorter than MPI_MAX_PORT_NAME. Valid until the port closes. */
const char *port_name_of(const struct port *port);

/* Clients that still queue, and accepts that wait, get MPI_ERR_PORT. */
void port_close(struct port *port);
void ports_close(void);

/* Whether a client could still turn up. */
bool ports_are_open(void);

struct conversation {
    struct list link;                      /* in a port's queue */
    struct port *port;                     /* while it queues */
    struct control_connection *connection; /* NULL once it has ended */
    void *message;                         /* the one that has come and is not yet taken, or NULL */
    size_t size;
    char cause[200]; /* of the end */
};

/* Waits for the first client of the appointment's port whose message has come. The caller ends the conversation. */
int port_take_client(const struct appointment *appointment, struct conversation **conversation);

/* Sends a message to the appointment's port, and waits until an accept has answered. The caller ends the conversation,
 * also after an error. */
int port_call(const struct appointment *appointment, const void *data, size_t size, struct conversation **conversation);

/* Drops the message that this one answers. */
void conversation_send(struct conversation *conversation, const void *data, size_t size);

/* Waits for a message or for the end. Returns whether a message came. */
bool conversation_listen(struct conversation *conversation, uint64_t deadline);

/* Accepts NULL. */
void conversation_end(struct conversation *conversation);

#endif
