/* A number for each rank, such as that of its node. While the numbers follow a pattern, as those of ranks placed in
 * blocks or in turn do, the table holds only the pattern. A table of zeros is empty. */
#ifndef LIB_PMI_RANK_TABLE_H
#define LIB_PMI_RANK_TABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

struct rank_table {
    uint32_t size;
    uint32_t first, step; /* the pattern is first, first + step and so on, */
    uint32_t each;        /* each so many times; 0 while there is only the first, */
    uint32_t count;       /* and starts again after so many; 0 while it has not */
    uint32_t *numbers;    /* NULL while the pattern holds */
    size_t capacity;
    bool is_out_of_memory; /* then the numbers are wrong, but `size` still counts them */
};

static inline uint32_t rank_table_at(const struct rank_table *table, uint32_t rank)
{
    if (table->numbers)
        return table->numbers[rank];

    uint32_t steps = table->each ? rank / table->each : 0;

    return table->first + (table->count ? steps % table->count : steps) * table->step;
}

/* Returns whether the pattern can go on with this number. */
static inline bool rank_table_extend_pattern(struct rank_table *table, uint32_t number)
{
    if (table->size == 0)
        table->first = number;
    if (number == rank_table_at(table, table->size))
        return true;
    if (!table->each) {
        table->each = table->size;
        table->step = number - table->first;
        return true;
    }
    if (table->count || number != table->first || table->size % table->each != 0)
        return false;
    table->count = table->size / table->each;
    return true;
}

static inline void rank_table_grow(struct rank_table *table)
{
    bool was_pattern = !table->numbers;
    uint32_t *numbers = reallocarray(table->numbers, 2 * (size_t)table->size, sizeof *numbers);

    if (!numbers)
        free(table->numbers);
    for (uint32_t rank = 0; numbers && was_pattern && rank < table->size; rank++)
        numbers[rank] = rank_table_at(table, rank);
    table->numbers = numbers;
    table->capacity = 2 * (size_t)table->size;
    table->is_out_of_memory = !numbers;
}

static inline void rank_table_append(struct rank_table *table, uint32_t number)
{
    if (table->numbers ? table->size == table->capacity
                       : !table->is_out_of_memory && !rank_table_extend_pattern(table, number))
        rank_table_grow(table);
    if (table->numbers)
        table->numbers[table->size] = number;
    table->size++;
}

static inline void rank_table_clear(struct rank_table *table)
{
    free(table->numbers);
    *table = (struct rank_table){0};
}

#endif
