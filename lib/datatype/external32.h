/* The standard's portable representation: big-endian numbers of fixed sizes, with no padding. */
#ifndef LIB_DATATYPE_EXTERNAL32_H
#define LIB_DATATYPE_EXTERNAL32_H

#include "lib/datatype/cursor.h"

enum direction { PACKING, UNPACKING };

/* Converts between all of a cursor, which holds items of `type`, and their bytes in external32. Returns an error
 * code. */
int external32_convert(enum direction direction, struct cursor *cursor, const struct datatype *type, void *external);

#endif
