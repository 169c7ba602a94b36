/* Gives pointers small integer names, for handles and for frames that name an object. An id is an index in its low
 * half and a generation in its high half, so the id of a removed entry finds nothing when the index is used again.
 * A table of zeros is empty, and no id is zero. */
#ifndef SUPPORT_ID_TABLE_H
#define SUPPORT_ID_TABLE_H

#include <stddef.h>
#include <stdint.h>

enum { ID_INDEX_BITS = 27 };

struct id_entry {
    void *pointer; /* NULL while the entry is free */
    uint32_t generation;
    uint32_t next_free; /* one more than the index; 0 ends the list */
};

struct id_table {
    struct id_entry *entries;
    uint32_t size, capacity, first_free, used;
};

/* Returns 0 if memory or the indices run out. */
uint64_t id_table_add(struct id_table *table, void *pointer);
void id_table_remove(struct id_table *table, uint64_t id);

/* Frees the table's own memory and leaves it empty. */
void id_table_clear(struct id_table *table);

/* Returns whatever has this index now, or NULL. */
static inline void *id_table_at(const struct id_table *table, uint32_t index)
{
    return index < table->size ? table->entries[index].pointer : NULL;
}

/* Returns NULL for any id that does not name a live entry. */
static inline void *id_table_find(const struct id_table *table, uint64_t id)
{
    uint32_t index = (uint32_t)id;

    if (index >= table->size || table->entries[index].generation != id >> 32)
        return NULL;
    return table->entries[index].pointer;
}

#endif
