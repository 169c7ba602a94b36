#ifndef TRANSPORTS_SHM_FOREIGN_ENDPOINT_H
#define TRANSPORTS_SHM_FOREIGN_ENDPOINT_H

#include "transports/node.h"
#include "transports/shm/endpoint.h"

/* These are the node transport's invite(), accept(), has_frames() and disconnect(). */
int foreign_endpoint_invite(struct shm *shm, void *peer, void **result, struct node_invitation *invitation,
                            int files[NODE_FILES]);
int foreign_endpoint_join(void *argument, const struct node_invitation *invitation, const int files[NODE_FILES]);
bool foreign_endpoint_has_frames(void *argument);
void foreign_endpoint_disconnect(void *argument);

void foreign_endpoint_unmap(struct endpoint *endpoint);

#endif
