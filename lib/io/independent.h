/* Moving data between memory and a file, with no other rank. */
#ifndef LIB_IO_INDEPENDENT_H
#define LIB_IO_INDEPENDENT_H

#include "lib/io/disk.h"
#include "lib/io/place.h"

/* The portion advances past what was moved, which is all but for what a read finds to be beyond the end of the file.
 * Returns an error code. */
int independent_move(struct disk *disk, enum file_direction direction, struct portion *portion);

#endif
