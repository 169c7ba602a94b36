/* Where a datatype's bytes are, in the order in which they are packed. A layout knows nothing of elements.
 *
 * It is a graph of loops and lists. A loop is a value. A list is immutable and shared by every layout that contains it,
 * so memory follows the constructors' arguments and never the number of elements. */
#ifndef LIB_DATATYPE_LAYOUT_H
#define LIB_DATATYPE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `count` items, `stride` bytes apart, the first of which starts at `offset`. All zeros is the empty layout. */
struct loop {
    int64_t offset, count, stride;
    int64_t item_size;       /* packed */
    struct block_list *body; /* a reference to what an item holds; NULL if an item is one run of bytes */
};

/* Blocks at irregular offsets. None is empty, and the first is at offset 0. */
struct block_list {
    int64_t references;
    int64_t count;
    int64_t low, high;  /* its bytes lie in [low, high) */
    int64_t run_size;   /* not 0 if every block is a run of this size */
    int64_t *starts;    /* otherwise the packed position of each block, and then the list's size */
    int64_t *offsets;   /* if every block is a run */
    struct loop *loops; /* otherwise */
    int height;         /* the lists on the longest path down from this one, itself included */

    struct block_list *next_dead; /* while it waits to be freed */
};

/* A list this short is copied a block at a time for many items, and not an item at a time. */
enum { SHORT_LIST = 16 };

static inline int64_t loop_size(const struct loop *loop)
{
    return loop->count * loop->item_size;
}

static inline bool loop_is_run(const struct loop *loop)
{
    return loop->count == 1 && !loop->body;
}

static inline struct loop loop_of_run(int64_t offset, int64_t size)
{
    return (struct loop){.offset = offset, .count = 1, .item_size = size};
}

/* The packed position of a block. */
static inline int64_t list_start(const struct block_list *list, int64_t index)
{
    return list->run_size ? index * list->run_size : list->starts[index];
}

/* The result borrows the list's reference. */
static inline struct loop list_block(const struct block_list *list, int64_t index)
{
    if (list->loops)
        return list->loops[index];
    return loop_of_run(list->offsets[index], list_start(list, index + 1) - list_start(list, index));
}

struct loop loop_retain(struct loop loop);

/* Leaves the loop empty. */
void loop_release(struct loop *loop);

/* The lowest byte and the end of the highest. Returns false if they or their distance overflow, which the functions
 * below rule out for the loops that they make. */
bool loop_bounds(const struct loop *loop, int64_t *low, int64_t *high);

/* The error for a size or an offset that does not fit in 64 bits. */
int layout_overflow(void);

/* Replaces `loop` by `count` copies of it, `stride` apart, from `offset`. Returns an error code; the caller releases
 * the loop either way. */
int loop_repeat(struct loop *loop, int64_t offset, int64_t count, int64_t stride);

/* Room for a list of one block. */
struct enclosure {
    struct block_list list;
    int64_t starts[2];
    struct loop block;
};

/* The same without end, for a walk that is bounded by a number of bytes. The result may lie in `room` and borrow from
 * `item`, so it must not outlive them. */
int loop_repeat_endlessly(const struct loop *item, int64_t stride, struct enclosure *room, struct loop *loop);

enum { FEW_BLOCKS = 8 };

/* Blocks on their way to becoming one loop. */
struct layout_builder {
    struct loop *blocks; /* `few`, while they fit */
    int64_t count, capacity, expected;
    int64_t size, low, high;
    bool has_loops; /* some block is no single run */
    struct loop few[FEW_BLOCKS];
};

/* `expected` is a guess at the number of blocks. */
void builder_start(struct layout_builder *builder, int64_t expected);

/* Appends `count` copies of `loop`, `stride` apart, from `offset`. Returns an error code. */
int builder_add(struct layout_builder *builder, const struct loop *loop, int64_t offset, int64_t count, int64_t stride);

/* Makes the simplest loop that it can of the blocks, unless `error` says that adding one failed, and frees the builder.
 * Returns an error code; the caller releases the loop either way. */
int builder_finish(struct layout_builder *builder, int error, struct loop *loop);

/* A quicker way for many blocks that are all runs. The caller sets `offsets[i]` of the new list, and `starts[i]` to
 * that run's size, which is not 0. NULL without memory. */
struct block_list *runs_start(int64_t capacity);

/* Like builder_finish(), for the first `count` of them. It frees the list or gives it to the loop. */
int runs_finish(struct block_list *list, int64_t count, int error, struct loop *loop);

#endif
