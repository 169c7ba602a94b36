#include "support/id_table.h"

#include <stdbool.h>
#include <stdlib.h>

/* Shared by all tables, so that an id stays dead even after its table has been cleared. */
static uint32_t last_generation;

static bool grow(struct id_table *table)
{
    uint32_t capacity = table->capacity ? 2 * table->capacity : 16;

    if (capacity > UINT32_C(1) << ID_INDEX_BITS)
        return false;
    struct id_entry *entries = realloc(table->entries, capacity * sizeof *entries);
    if (!entries)
        return false;
    table->entries = entries;
    table->capacity = capacity;
    return true;
}

uint64_t id_table_add(struct id_table *table, void *pointer)
{
    uint32_t index;

    if (table->first_free) {
        index = table->first_free - 1;
        table->first_free = table->entries[index].next_free;
    } else if (table->size < table->capacity || grow(table)) {
        index = table->size++;
    } else {
        return 0;
    }
    if (++last_generation == 0)
        last_generation = 1;
    table->entries[index] = (struct id_entry){.pointer = pointer, .generation = last_generation};
    table->used++;
    return (uint64_t)last_generation << 32 | index;
}

void id_table_remove(struct id_table *table, uint64_t id)
{
    uint32_t index = (uint32_t)id;

    table->entries[index].pointer = NULL;
    table->entries[index].next_free = table->first_free;
    table->first_free = index + 1;
    table->used--;
}

void id_table_clear(struct id_table *table)
{
    free(table->entries);
    *table = (struct id_table){0};
}
