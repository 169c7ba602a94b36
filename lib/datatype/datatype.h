/* Datatypes, as the other chapters see them. */
#ifndef LIB_DATATYPE_DATATYPE_H
#define LIB_DATATYPE_DATATYPE_H

#include "lib/core/error.h"
#include "lib/core/object.h"
#include "lib/datatype/layout.h"

/* The standard's groups of predefined types, which decide the operations that apply. */
enum element_kind {
    ELEMENT_PACKED,
    ELEMENT_SIGNED, /* the C integers */
    ELEMENT_UNSIGNED,
    ELEMENT_FORTRAN_INTEGER, /* signed */
    ELEMENT_MULTI_LANGUAGE,  /* MPI_AINT, MPI_COUNT and MPI_OFFSET; signed */
    ELEMENT_FLOATING,
    ELEMENT_COMPLEX,
    ELEMENT_LOGICAL,
    ELEMENT_BYTE,
    ELEMENT_CHARACTER, /* MPI_CHAR, MPI_WCHAR and MPI_CHARACTER */
    ELEMENT_PAIR
};

/* What a predefined type holds. */
struct element_format {
    enum element_kind kind;
    uint8_t width;        /* the bytes of one number: half of a complex one, or the value of a pair */
    bool is_long_double;  /* other floating numbers are IEEE binary16, 32, 64 or 128, as wide as `width` says */
    uint8_t index_offset; /* of a pair's index in memory; when packed, it follows the value at once */
    struct datatype *value, *index; /* the members of a pair */
};

/* A hash of a type signature: see signature.h. */
struct fingerprint {
    uint64_t hash;
    uint64_t power;  /* what appending this one multiplies a hash by; never 0 */
    bool is_untyped; /* it has MPI_BYTE or MPI_PACKED */
};

struct datatype {
    struct object object;
    int64_t size;
    int64_t lower_bound, extent;
    int64_t true_lower_bound, true_extent;
    bool is_committed;
    bool is_contiguous; /* any number of items is one run of bytes in memory, from the true lower bound */
    bool is_predefined;
    struct datatype *element;     /* the one predefined type that it is made of, itself if predefined; NULL for a mix */
    struct element_format format; /* in predefined types only: read it through `element` */

    /* The rest is private to lib/datatype/. */
    struct loop item;       /* where the bytes of one item are */
    struct loop items;      /* the same for any number of items, an extent apart */
    int64_t basic_count;    /* the entries of the type map, in which a pair is two */
    int64_t external_size;  /* in external32 */
    int64_t padded_end;     /* the highest upper bound of a part that has padding, or INT64_MIN */
    int16_t depth;          /* of nested constructors */
    uint8_t alignment;      /* the strictest in the type map; a power of two */
    bool has_sticky_bounds; /* set by MPI_Type_create_resized, or inherited */
    const char *standard_name;
    char *given_name;               /* NULL until MPI_Type_set_name */
    struct recipe *recipe;          /* the constructor's arguments; NULL in named types */
    struct fingerprint fingerprint; /* of one item; zeros until it is needed */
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

/* The same, and the type must be committed. */
int datatype_find_committed(MPI_Datatype handle, const char *argument, struct datatype **type);

/* For messages: the type's name, or "a derived datatype". */
const char *datatype_name(const struct datatype *type);

/* Whether the standard counts the type as predefined, so that the user never frees it. */
bool datatype_is_permanent(const struct datatype *type);

/* Gives the user one more handle to free, unless the type is permanent. */
static inline MPI_Datatype datatype_hand_out(struct datatype *type)
{
    return datatype_is_permanent(type) ? type->object.handle : object_hand_out(&type->object);
}

void datatype_start(void);

/* For the runtime's last user: frees the Fortran kinds, and what was attached to the named types. */
void datatype_stop(void);

/* Never calls the user, so it may run in the engine or in a frame handler. */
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
