/* How control connections get their sockets: by dialling, or from a listener. */
#ifndef PROGRESS_JOBS_DIAL_H
#define PROGRESS_JOBS_DIAL_H

#include "progress/jobs/control_connection.h"

struct dial;

/* Gets the socket, which is then its own, or -1 and the cause. It must call dial_end(). */
typedef void dial_result(void *owner, int socket, const char *cause);

/* Returns NULL if this process lacks the resources. */
struct dial *dial_begin(const struct listener_address *address, dial_result *result, void *owner);

/* Frees it, before or after its result. */
void dial_end(struct dial *dial);

/* Makes a control connection, which nobody attends yet. On failure it closes the socket and returns NULL. */
struct control_connection *control_connection_adopt(int socket);

#endif
