/* What the rest of this layer asks about processes of other jobs. */
#ifndef PROGRESS_JOBS_LINK_H
#define PROGRESS_JOBS_LINK_H

#include "progress/peer.h"

void link_connect(struct peer *peer);
bool link_is_local(const struct peer *peer);
int link_find_address(struct minimpi_name name, void *address, size_t *size);
const unsigned char *link_find_secret(struct minimpi_name name);
void link_describe(struct minimpi_name name, char *text, size_t size);
void link_lose(struct minimpi_name name, const char *cause);

#endif
