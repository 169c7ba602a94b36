/* Datatypes, as the other chapters see them. */
#ifndef LIB_DATATYPE_DATATYPE_H
#define LIB_DATATYPE_DATATYPE_H

#include "lib/runtime/error.h"
#include "lib/runtime/object.h"

struct datatype {
    struct object object;
    int64_t size;
    int64_t lower_bound, extent;
    int64_t true_lower_bound, true_extent;
    bool is_committed;
    bool is_contiguous; /* any number of items is one run of bytes in memory, from the true lower bound */
    bool is_predefined;
    struct datatype *element; /* the one predefined type that it is made of, itself if predefined; NULL for a mix */
};

enum { FIRST_PREDEFINED_DATATYPE = 0x200, PREDEFINED_DATATYPES = 0x100 };

/* By handle; NULL where the ABI has none. */
extern INTERNAL struct datatype *const predefined_datatypes[PREDEFINED_DATATYPES];

/* Returns NULL for a bad handle. */
static inline struct datatype *datatype_lookup(MPI_Datatype handle)
{
    uintptr_t index = (uintptr_t)handle - FIRST_PREDEFINED_DATATYPE;

    return LIKELY(index < PREDEFINED_DATATYPES) ? predefined_datatypes[index] : object_find(handle, OBJECT_DATATYPE);
}

static inline int datatype_find(MPI_Datatype handle, const char *argument, struct datatype **type)
{
    *type = datatype_lookup(handle);
    return LIKELY(*type) ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_DATATYPE, argument));
}

void datatype_destroy(struct datatype *type);

/* Predefined types are counted too, and never reach zero. */
static inline void datatype_retain(struct datatype *type)
{
    type->object.references++;
}

static inline void datatype_release(struct datatype *type)
{
    if (UNLIKELY(--type->object.references == 0))
        datatype_destroy(type);
}

#endif
