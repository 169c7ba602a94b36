#include "support/ordered_map.h"

#include "support/siphash.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_CAPACITY = 4, MAX_CAPACITY = 1 << 30 };

/* Three arrays of one length, interleaved. A link is one more than the index of a slot, and 0 ends a chain. */
struct map_slot {
    struct map_entry {
        char *key; /* the value follows it in the same allocation; NULL in a hole */
        uint32_t hash, next;
    } entry;
    uint32_t bucket; /* the link to the first entry whose hash ends in this index */
    uint32_t holes;  /* a Fenwick tree: slot i counts the holes among the lowest_bit(i + 1) slots that end with it */
};

static uint32_t lowest_bit(uint32_t number)
{
    return number & -number;
}

static uint32_t hash_of(const char *key)
{
    static const unsigned char no_secret[SIPHASH_KEY_SIZE];

    return (uint32_t)siphash(no_secret, key, strlen(key));
}

static struct map_entry *entry_at(const struct ordered_map *map, uint32_t link)
{
    return &map->slots[link - 1].entry;
}

static uint32_t *bucket_of(const struct ordered_map *map, uint32_t hash)
{
    return &map->slots[hash & (map->capacity - 1)].bucket;
}

/* Returns the link to the key's entry, or NULL. */
static uint32_t *find(const struct ordered_map *map, const char *key, uint32_t hash)
{
    if (map->count == 0)
        return NULL;
    for (uint32_t *link = bucket_of(map, hash); *link; link = &entry_at(map, *link)->next)
        if (entry_at(map, *link)->hash == hash && strcmp(entry_at(map, *link)->key, key) == 0)
            return link;
    return NULL;
}

static void append(struct ordered_map *map, struct map_entry entry)
{
    uint32_t *bucket = bucket_of(map, entry.hash);

    entry.next = *bucket;
    *bucket = ++map->end;
    *entry_at(map, map->end) = entry;
    map->count++;
}

/* Closes the holes, and leaves room for as many keys again. */
static bool rebuild(struct ordered_map *map)
{
    struct ordered_map rebuilt = {.capacity = MIN_CAPACITY};

    if (map->count > MAX_CAPACITY / 2)
        return false;
    while (rebuilt.capacity < 2 * map->count)
        rebuilt.capacity *= 2;
    rebuilt.slots = calloc(rebuilt.capacity, sizeof *rebuilt.slots);
    if (!rebuilt.slots)
        return false;
    for (uint32_t index = 0; index < map->end; index++)
        if (map->slots[index].entry.key)
            append(&rebuilt, map->slots[index].entry);
    free(map->slots);
    *map = rebuilt;
    return true;
}

const char *ordered_map_get(const struct ordered_map *map, const char *key)
{
    const uint32_t *link = find(map, key, hash_of(key));

    return link ? entry_at(map, *link)->key + strlen(key) + 1 : NULL;
}

bool ordered_map_set(struct ordered_map *map, const char *key, const char *value)
{
    size_t key_size = strlen(key) + 1, value_size = strlen(value) + 1;
    uint32_t hash = hash_of(key);
    const uint32_t *link = find(map, key, hash);
    char *text = link || map->end < map->capacity || rebuild(map) ? malloc(key_size + value_size) : NULL;

    if (!text)
        return false;
    memcpy(text, key, key_size);
    memcpy(text + key_size, value, value_size);
    if (link) {
        free(entry_at(map, *link)->key);
        entry_at(map, *link)->key = text;
    } else {
        append(map, (struct map_entry){.key = text, .hash = hash});
    }
    return true;
}

bool ordered_map_delete(struct ordered_map *map, const char *key)
{
    uint32_t *link = find(map, key, hash_of(key));

    if (!link)
        return false;
    for (uint32_t node = *link; node <= map->capacity; node += lowest_bit(node))
        map->slots[node - 1].holes++;

    struct map_entry *entry = entry_at(map, *link);
    *link = entry->next;
    free(entry->key);
    entry->key = NULL;
    map->count--;
    return true;
}

const char *ordered_map_key_at(const struct ordered_map *map, uint32_t position)
{
    uint32_t index = 0;

    if (map->count == map->end)
        return map->slots[position].entry.key;
    for (uint32_t span = map->capacity / 2; span > 0; span /= 2) {
        uint32_t keys = span - map->slots[index + span - 1].holes;

        if (keys <= position) {
            index += span;
            position -= keys;
        }
    }
    return map->slots[index].entry.key;
}

void ordered_map_clear(struct ordered_map *map)
{
    for (uint32_t index = 0; index < map->end; index++)
        free(map->slots[index].entry.key);
    free(map->slots);
    *map = (struct ordered_map){0};
}
