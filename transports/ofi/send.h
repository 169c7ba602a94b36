#ifndef TRANSPORTS_OFI_SEND_H
#define TRANSPORTS_OFI_SEND_H

#include "transports/ofi/ofi.h"

void sends_open(struct ofi *ofi);
enum minimpi_result send_frame(void *destination, const struct minimpi_frame *frame);
bool sends_are_unfinished(const struct ofi *ofi);
void send_finish(struct net_buffer *buffer);
const char *send_failure_text(const struct ofi *ofi, int error);
COLD void send_fail(struct net_buffer *buffer, int error);

/* For a peer that is disconnected. */
void sends_abandon(struct endpoint *endpoint);

/* Offers the provider the packets that wait. Returns how many it took. */
unsigned sends_resume(struct ofi *ofi);

#endif
