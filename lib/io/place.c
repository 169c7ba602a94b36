#include "lib/io/place.h"

#include "lib/datatype/overlap.h"

uint64_t place_offset(struct cursor place, size_t distance)
{
    place.position += distance;
    place.size = place.position + 1;
    return cursor_first_address(place);
}

size_t place_bytes_before(struct cursor place, uint64_t offset)
{
    uint64_t first = cursor_remaining(&place) ? place_offset(place, 0) : offset;

    if (offset <= first)
        return 0;

    size_t before = 0, after = MIN(cursor_remaining(&place), offset - first) - 1;
    if (place_offset(place, after) < offset)
        return after + 1;
    while (after - before > 1) {
        size_t middle = before + (after - before) / 2;

        if (place_offset(place, middle) < offset)
            before = middle;
        else
            after = middle;
    }
    return after;
}
