/* How wires get their sockets: by dialling, or from a door. */
#ifndef PROGRESS_JOBS_DIAL_H
#define PROGRESS_JOBS_DIAL_H

#include "progress/jobs/wire.h"

struct dial;

/* Gets the socket, which is then its own, or -1 and the cause. It must call dial_end(). */
typedef void dial_result(void *owner, int socket, const char *cause);

/* Returns NULL if this process lacks the resources. */
struct dial *dial_begin(const struct door_address *address, dial_result *result, void *owner);

/* Frees it, before or after its result. */
void dial_end(struct dial *dial);

/* Makes a wire, which nobody attends yet. On failure it closes the socket and returns NULL. */
struct wire *wire_adopt(int socket);

#endif
