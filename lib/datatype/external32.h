/* The standard's portable representation: big-endian numbers of fixed sizes, with no padding. */
#ifndef LIB_DATATYPE_EXTERNAL32_H
#define LIB_DATATYPE_EXTERNAL32_H

#include "lib/datatype/cursor.h"

enum direction { PACKING, UNPACKING };

/* Converts between all of a cursor, which holds items of `type`, and their bytes in external32. Returns an error
 * code. */
int external32_convert(enum direction direction, struct cursor *cursor, const struct datatype *type, void *external);

/* The same for the cursor's next `count` elements, which are of this predefined type. */
void external32_convert_elements(enum direction direction, struct cursor *cursor, const struct datatype *element,
                                 size_t count, void *external);

#endif
