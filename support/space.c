#include "support/space.h"

#include "support/compiler.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

void space_init(struct space *space, void *base, size_t capacity, void (*moved)(struct space_block *block))
{
    *space = (struct space){.base = base, .capacity = capacity, .rover = &space->blocks, .moved = moved};
    list_init(&space->blocks);
}

static struct space_block *block_of(struct list *link)
{
    return CONTAINER_OF(link, struct space_block, link);
}

/* A gap is named by the link before it; the list's head names the one at the start. */
static char *gap_start(struct space *space, struct list *link)
{
    return link == &space->blocks ? space->base : block_of(link)->bytes + block_of(link)->size;
}

static size_t gap_size(struct space *space, struct list *link)
{
    char *end = link->next == &space->blocks ? space->base + space->capacity : block_of(link->next)->bytes;

    return (size_t)(end - gap_start(space, link));
}

static struct list *find_gap(struct space *space, size_t size)
{
    struct list *link = space->rover;

    do {
        if (gap_size(space, link) >= size)
            return link;
        link = link->next;
    } while (link != space->rover);
    return NULL;
}

/* Returns the first gap of the run of gaps that adds up to `size` with the fewest bytes of blocks between them. */
static struct list *cheapest_run(struct space *space, size_t size)
{
    struct list *first = &space->blocks, *best = first;
    size_t room = gap_size(space, first), between = 0, least = SIZE_MAX;

    LIST_EACH (last, &space->blocks) {
        room += gap_size(space, last);
        between += block_of(last)->size;
        while (room - gap_size(space, first) >= size) {
            room -= gap_size(space, first);
            first = first->next;
            between -= block_of(first)->size;
        }
        if (room >= size && between < least) {
            least = between;
            best = first;
        }
    }
    return best;
}

static struct list *make_gap(struct space *space, size_t size)
{
    struct list *link = cheapest_run(space, size);

    for (; gap_size(space, link) < size; link = link->next) {
        struct space_block *block = block_of(link->next);

        block->bytes = memmove(gap_start(space, link), block->bytes, block->size);
        space->moved(block);
    }
    return link;
}

void space_take(struct space *space, struct space_block *block, size_t size)
{
    assert(size <= space->capacity - space->used);
    struct list *gap = find_gap(space, size);

    if (!gap)
        gap = make_gap(space, size);
    block->bytes = gap_start(space, gap);
    block->size = size;
    list_prepend(gap, &block->link);
    space->rover = &block->link;
    space->used += size;
}

void space_give(struct space *space, struct space_block *block)
{
    if (space->rover == &block->link)
        space->rover = block->link.previous;
    list_remove(&block->link);
    space->used -= block->size;
}
