/* Collective access in two phases: the ranks exchange their pieces with aggregators, which read or write whole runs. */
#ifndef LIB_IO_EXCHANGE_H
#define LIB_IO_EXCHANGE_H

#include "lib/io/file.h"

/* Whether the views and the hints leave any use for an exchange. All ranks get the same answer. */
bool exchange_may_pay(const struct file *file, enum file_direction direction);

/* Gets what a rank cannot take part without. Returns an error code, on which the ranks must agree before they go on. */
int exchange_prepare(struct file *file);

/* Collective: independent_move() for all ranks, by an exchange if their places interleave. Returns this rank's error,
 * which may be one with the data of others. */
int exchange_move(struct file *file, enum file_direction direction, struct portion *portion);

void exchange_forget(struct file *file);

#endif
