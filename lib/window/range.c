#include "lib/window/range.h"

#include <stdlib.h>
#include <string.h>

static size_t count_starting_by(const struct range_set *set, uint64_t address)
{
    size_t low = 0, high = set->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (set->items[middle]->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct range *last_starting_by(const struct range_set *set, uint64_t address)
{
    size_t count = count_starting_by(set, address);

    return count ? set->items[count - 1] : NULL;
}

struct range *range_set_at(const struct range_set *set, uint64_t address)
{
    struct range *range = last_starting_by(set, address);

    return range && range_holds(range, address, 1) ? range : NULL;
}

struct range *range_set_starting_at(const struct range_set *set, uint64_t start)
{
    struct range *range = last_starting_by(set, start);

    return range && range->start == start ? range : NULL;
}

struct range *range_set_overlap(const struct range_set *set, const struct range *range)
{
    struct range *last = range->size ? last_starting_by(set, range->start + range->size - 1) : NULL;

    return last && last->start + last->size > range->start ? last : NULL;
}

bool range_set_add(struct range_set *set, struct range *range)
{
    size_t index = count_starting_by(set, range->start);

    if (set->count == set->capacity) {
        size_t capacity = set->capacity ? 2 * set->capacity : 1;
        struct range **items = realloc(set->items, capacity * sizeof(struct range *));

        if (!items)
            return false;
        set->items = items;
        set->capacity = capacity;
    }
    memmove(set->items + index + 1, set->items + index, (set->count++ - index) * sizeof(struct range *));
    set->items[index] = range;
    return true;
}

void range_set_remove(struct range_set *set, const struct range *range)
{
    size_t next = count_starting_by(set, range->start);

    memmove(set->items + next - 1, set->items + next, (set->count-- - next) * sizeof(struct range *));
}

void range_set_clear(struct range_set *set, void (*release)(struct range *range))
{
    for (size_t i = 0; i < set->count; i++)
        release(set->items[i]);
    free(set->items);
    *set = (struct range_set){0};
}
