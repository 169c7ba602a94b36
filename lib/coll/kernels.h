/* The one implementation of each predefined operation. */
#ifndef LIB_COLL_KERNELS_H
#define LIB_COLL_KERNELS_H

#include "lib/coll/op.h"

/* Returns NULL if the operation does not apply to `element`, a predefined type. */
op_kernel *kernel_for(enum operation operation, const struct datatype *element);

#endif
