/* Info objects: keys and values, in the order of their first setting. Where one is only read, NULL is an empty one. */
#ifndef LIB_CORE_INFO_H
#define LIB_CORE_INFO_H

#include "lib/core/error.h"
#include "lib/core/object.h"

struct info;

/* For an argument that gives hints: MPI_INFO_NULL is accepted, and gives NULL. It takes no reference. */
int info_find(MPI_Info handle, const char *argument, const struct info **info);

/* Returns NULL for a missing key. The value is valid until the object changes, so not once the lock was released. */
const char *info_get(const struct info *info, const char *key);

/* Returns `fallback` unless the value is "true" or "false", in any letter case. */
bool info_get_switch(const struct info *info, const char *key, bool fallback);

/* Sets a key in an object of the library's own, which has no handle. It makes the object if `*info` is NULL. */
int info_set(struct info **info, const char *key, const char *value);
int info_set_number(struct info **info, const char *key, long long value);

/* Sets in `*info` those of the `keys` that `source` has. The list ends with NULL; without one it sets them all. */
int info_merge(struct info **info, const struct info *source, const char *const *keys);

/* Frees an object of the library's own, or NULL. */
void info_destroy(struct info *info);

/* Gives the user a new object that is a copy of `source`. The caller has checked `handle`. */
int info_hand_out(const struct info *source, MPI_Info *handle);

/* Ends the making of an object that was filled with the result `error`: it becomes the user's, or is destroyed. */
int info_give(struct info *info, int error, MPI_Info *handle);
int info_give_description(int (*describe)(struct info **info), MPI_Info *handle);

#endif
