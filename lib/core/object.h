/* What every MPI object but a request starts with, and the handles that name objects.
 *
 * A handle is a number, never an address, so that a bad one is caught without being followed. Predefined handles are
 * the ABI's constants, all below 4096, and each chapter looks its own up. The others are an id_table id with the
 * object's kind above the index; their low half is what MPI_Comm_toint and its like return. */
#ifndef LIB_CORE_OBJECT_H
#define LIB_CORE_OBJECT_H

#include "support/compiler.h"
#include "support/id_table.h"

#include <stdbool.h>

/* In this order no handle's integer is a constant of the same kind in MPICH's ABI; its front asserts that. */
enum object_kind {
    OBJECT_COMM = 1,
    OBJECT_GROUP,
    OBJECT_DATATYPE,
    OBJECT_OP,
    OBJECT_INFO,
    OBJECT_ERRHANDLER,
    OBJECT_WINDOW,
    OBJECT_SESSION,
    OBJECT_MESSAGE,
    OBJECT_REQUEST,
    OBJECT_KEYVAL,
    OBJECT_FILE,
    OBJECT_KINDS
};

enum { PREDEFINED_HANDLES = 4096 };

/* A call by the user, as reports name it. */
struct call {
    const char *function; /* the PMPI_ name */
    const void *site;     /* the return address, or a mark: see origin.h */
};

struct object {
    void *handle;
    int references;                /* the user's handles and the library's own uses; the object is destroyed at zero */
    int handles;                   /* the user's alone; at zero the handle counts as freed */
    struct errhandler *errhandler; /* a reference, in communicators, windows and sessions; otherwise NULL */
    struct attribute *attributes;  /* newest first, in communicators, datatypes and windows; otherwise NULL */
    struct call maker;             /* that gave the user the first of the present handles */
};

extern INTERNAL struct id_table object_tables[OBJECT_KINDS];

/* Names a new object, with one reference, which is the user's handle. Returns an error code. */
int object_register(struct object *object, enum object_kind kind);

/* Allocates and names a zeroed object of this size. Returns NULL without memory. */
void *object_new(size_t size, enum object_kind kind);

/* For the object's destructor. */
void object_unregister(struct object *object);

/* The error for a handle that was not found. It names `argument`, and says whether the handle is null, freed or of
 * another kind. */
COLD int object_reject(const void *handle, enum object_kind kind, const char *argument);

/* Such as "a communicator". */
const char *object_noun(enum object_kind kind);

static inline void *handle_of_id(uint64_t id, enum object_kind kind)
{
    return (void *)(uintptr_t)(id | (uint64_t)kind << ID_INDEX_BITS);
}

/* For a handle of another kind the index comes out too large for any table. */
static inline uint64_t id_of_handle(const void *handle, enum object_kind kind)
{
    return (uintptr_t)handle ^ (uint64_t)kind << ID_INDEX_BITS;
}

/* Returns the object if the user holds this handle, and otherwise NULL. */
static inline void *object_find(const void *handle, enum object_kind kind)
{
    struct object *object = id_table_find(&object_tables[kind], id_of_handle(handle, kind));

    return LIKELY(object && object->handles > 0) ? object : NULL;
}

/* A chapter's own ways to find objects that object_find() does not know. Each returns NULL for any other handle. */
struct object_finders {
    struct object *(*valid)(const void *handle);   /* the predefined ones too */
    struct object *(*pending)(const void *handle); /* one whose constructor has given out the handle and is under way */
};

extern INTERNAL struct object_finders object_finders[OBJECT_KINDS];

/* For the functions that serve several kinds alike. An error calls the argument what the standard does. */
struct object *object_lookup(const void *handle, enum object_kind kind);
int object_find_argument(const void *handle, enum object_kind kind, struct object **object);

/* Gives the user one more handle to an object that exists. */
void *object_hand_out(struct object *object);

/* The whole handle whose low half is `value`, or one that will be rejected. */
void *object_handle_from_int(int value, enum object_kind kind);

#endif
