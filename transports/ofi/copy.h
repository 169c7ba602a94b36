#ifndef TRANSPORTS_OFI_COPY_H
#define TRANSPORTS_OFI_COPY_H

#include "transports/ofi/ofi.h"

enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy);
enum minimpi_result update_start(void *endpoint, const struct minimpi_remote *remote,
                                 const struct minimpi_update *update);
/* The port's atomic_sizes. */
uint32_t updates_find_sizes(const struct ofi *ofi);
void copy_finish_segment(void *context);
/* Ignores a context that is not that of a running segment. */
void copy_fail_segment(struct ofi *ofi, void *context, int error);
unsigned copies_resume(struct ofi *ofi);
void copies_close(struct ofi *ofi);

#endif
