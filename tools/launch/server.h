/* The PMI-1 server. A rank starts with a connection in PMI_FD, as any PMI-1 client expects. minimpi's client replaces
 * it with one to the server's abstract socket, which no wrapper can close and which says what process is calling. */
#ifndef TOOLS_LAUNCH_SERVER_H
#define TOOLS_LAUNCH_SERVER_H

#include "tools/launch/job.h"

/* Connections that have yet to name their rank. With a bound, the server needs one descriptor a rank and no more. */
enum { SERVER_STRANGERS_MAX = 16 };

/* Returns the descriptor that is readable when server_serve() has work. */
int server_open(void);

const char *server_socket_name(void);

/* The number in that name. */
uint64_t server_token(void);

/* Takes over the server's end of a rank's PMI_FD. */
void server_attach(struct rank *rank, int socket);

void server_serve(void);

/* Handles all that this rank has sent so far. */
void server_drain(struct rank *rank);

#endif
