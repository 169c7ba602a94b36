/* A map from strings to strings that keeps its keys in the order of their first setting. Getting, setting and deleting
 * take constant amortised time, and finding a key by its position at most logarithmic time. A map of zeros is empty. */
#ifndef SUPPORT_ORDERED_MAP_H
#define SUPPORT_ORDERED_MAP_H

#include <stdbool.h>
#include <stdint.h>

struct ordered_map {
    struct map_slot *slots;
    uint32_t count;    /* of keys */
    uint32_t end;      /* of the slots in use, among which deleted keys have left holes */
    uint32_t capacity; /* zero or a power of two */
};

/* Returns NULL for a missing key. A key or value that the map gives is valid until that key is set or deleted. */
const char *ordered_map_get(const struct ordered_map *map, const char *key);

/* Copies both strings. Without memory it returns false and changes nothing. */
bool ordered_map_set(struct ordered_map *map, const char *key, const char *value);

/* Returns false for a missing key. */
bool ordered_map_delete(struct ordered_map *map, const char *key);

/* `position` is below `count`. */
const char *ordered_map_key_at(const struct ordered_map *map, uint32_t position);

/* Frees everything and leaves the map empty. */
void ordered_map_clear(struct ordered_map *map);

#endif
