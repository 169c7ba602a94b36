/* Attributes and their keys, for communicators, datatypes and windows alike. `kind` says which. Those that take a
 * key are whole bodies of public functions, and check every argument:
 *
 *     return call_leave(comm, attribute_set(OBJECT_COMM, comm, comm_keyval, attribute_val));
 *
 * They call the user with the lock released. */
#ifndef LIB_CORE_ATTRIBUTE_H
#define LIB_CORE_ATTRIBUTE_H

#include "lib/core/error.h"
#include "lib/core/object.h"

/* Any of the standard's copy and delete functions. Each is converted back to its own type before it is called. */
typedef void attribute_callback(void);

/* Who has made a key. Unless that is the program itself, the key owns `extra_state`, which is from malloc(). */
enum key_maker { KEY_OF_PROGRAM, KEY_OF_FRONT, KEY_OF_FORTRAN };

int keyval_create(enum object_kind kind, attribute_callback *copy, attribute_callback *delete, int *keyval,
                  void *extra_state, enum key_maker maker);
#define KEYVAL_CREATE(kind, copy, delete, keyval, extra_state)                                                         \
    keyval_create(kind, (attribute_callback *)(copy), (attribute_callback *)(delete), keyval, extra_state,             \
                  KEY_OF_PROGRAM)

int keyval_free(enum object_kind kind, int *keyval);

int attribute_set(enum object_kind kind, void *handle, int keyval, void *value);
int attribute_delete(enum object_kind kind, void *handle, int keyval);

/* It knows the predefined keys of communicators, such as MPI_TAG_UB. Windows answer theirs before they call it. */
int attribute_get(enum object_kind kind, void *handle, int keyval, void *value, int *flag);

/* Fortran's attributes are integers. C sees a pointer to such a one, and Fortran sees a pointer of C's as its address.
 * The callbacks of Fortran's keys take and give those in place of pointers. Getting knows no predefined key. */
int attribute_set_integer(enum object_kind kind, void *handle, int keyval, MPI_Aint value);
int attribute_get_integer(enum object_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag);

/* For a duplicate: runs the copy functions. On failure the duplicate is left with no attributes. */
int attribute_copy_all(struct object *original, struct object *duplicate);

/* Runs the delete functions, newest attribute first. Call it when the user frees the object, while the handle is still
 * valid. If one fails it returns that error and keeps the remaining attributes, and the object must not be freed. */
int attribute_delete_all(struct object *object);

/* For destructors: drops whatever attributes remain, without calling the user. */
void attribute_discard_all(struct object *object);

#endif
