/* Walks a layout from a packed position. Each call descends to its position afresh, by division in loops and by binary
 * search in lists, and then hands as many whole runs as it can to the loops of copy.c. */
#include "lib/datatype/cursor.h"

#include "lib/datatype/copy.h"

#include <assert.h>

enum {
    RECURSION_LIMIT = 32, /* lists; a walk starts again from the top for each part of a layout that is higher */
    BATCH_BYTES = 4096,   /* of memory, which stays in the first-level cache while it is passed over several times */
    BOUNCE_BYTES = 8192
};

enum action { PACK, UNPACK, LIST_RUNS };

struct walk {
    enum action action;
    size_t left; /* packed bytes */
    uintptr_t packed;
    struct iovec *runs;
    size_t run_count, run_capacity, listed_bytes;
};

static void walk_list(struct walk *walk, const struct block_list *list, uintptr_t base, size_t skip);

static void advance(struct walk *walk, size_t size)
{
    walk->packed += size;
    walk->left -= size;
}

/* Ends the walk if there is no room. */
static void list_run(struct walk *walk, uintptr_t address, size_t size)
{
    struct iovec *last = walk->run_count ? &walk->runs[walk->run_count - 1] : NULL;

    assert(walk->runs);
    if (last && (uintptr_t)last->iov_base + last->iov_len == address) {
        last->iov_len += size;
    } else if (walk->run_count < walk->run_capacity) {
        walk->runs[walk->run_count++] = (struct iovec){(void *)address, size};
    } else {
        walk->left = 0;
        return;
    }
    walk->listed_bytes += size;
    walk->left -= size;
}

static void walk_run(struct walk *walk, uintptr_t address, size_t size)
{
    size = MIN(size, walk->left);
    if (walk->action == LIST_RUNS) {
        list_run(walk, address, size);
        return;
    }
    if (walk->action == PACK)
        memcpy((void *)walk->packed, (void *)address, size);
    else
        memcpy((void *)address, (void *)walk->packed, size);
    advance(walk, size);
}

static void copy_grid(const struct walk *walk, struct grid memory, struct grid packed, size_t rows, size_t count,
                      size_t size)
{
    if (walk->action == PACK)
        copy_strided(&packed, &memory, rows, count, size);
    else
        copy_strided(&memory, &packed, rows, count, size);
}

static size_t magnitude(int64_t value)
{
    return value < 0 ? -(size_t)value : (size_t)value;
}

static struct grid transposed(struct grid grid)
{
    return (struct grid){grid.base, grid.row_stride, grid.stride};
}

/* Copies one block of the loop's body for `count` items. The inner loop runs over the items if the block is one run, or
 * if the items interleave, as the columns of a matrix do: each cache line is then fetched once for all of them. */
static void copy_member(const struct walk *walk, const struct loop *loop, int64_t index, uintptr_t address,
                        size_t count)
{
    struct loop block = list_block(loop->body, index);
    struct grid memory = {address + (uintptr_t)block.offset, block.stride, loop->stride};
    struct grid packed = {walk->packed + (size_t)list_start(loop->body, index), block.item_size, loop->item_size};
    size_t runs = (size_t)block.count, size = (size_t)block.item_size;

    if (runs == 1 || (magnitude(loop->stride) < CACHE_LINE && magnitude(loop->stride) < magnitude(block.stride)))
        copy_grid(walk, transposed(memory), transposed(packed), runs, count, size);
    else
        copy_grid(walk, memory, packed, count, runs, size);
}

/* Copies a batch of items a member at a time, so that no size is tested between one run and the next. */
static void copy_by_members(struct walk *walk, const struct loop *loop, uintptr_t address, size_t count)
{
    size_t batch = MAX(BATCH_BYTES / MAX(magnitude(loop->stride), (size_t)loop->item_size), 8);

    for (; count; count -= batch) {
        batch = MIN(batch, count);
        for (int64_t i = 0; i < loop->body->count; i++)
            copy_member(walk, loop, i, address, batch);
        advance(walk, batch * (size_t)loop->item_size);
        address += batch * (uintptr_t)loop->stride;
    }
}

static void walk_item(struct walk *walk, const struct loop *loop, uintptr_t address, size_t skip)
{
    if (loop->body)
        walk_list(walk, loop->body, address, skip);
    else
        walk_run(walk, address + skip, (size_t)loop->item_size - skip);
}

/* Copies whole items at once, if there is a loop for their shape. Returns whether it did. */
static bool copy_items(struct walk *walk, const struct loop *loop, uintptr_t address, size_t count)
{
    if (!loop->body) {
        copy_grid(walk, (struct grid){address, loop->stride, 0}, (struct grid){walk->packed, loop->item_size, 0}, 1,
                  count, (size_t)loop->item_size);
        advance(walk, count * (size_t)loop->item_size);
        return true;
    }
    if (loop->body->height > 1 || loop->body->count > SHORT_LIST || count < 4)
        return false;
    copy_by_members(walk, loop, address, count);
    return true;
}

/* Lists whole items of a loop with gaps between its runs, as far as there is room. Returns how many. */
static size_t list_items(struct walk *walk, const struct loop *loop, uintptr_t address, size_t count)
{
    size_t size = (size_t)loop->item_size;
    uintptr_t stride = (uintptr_t)loop->stride;

    list_run(walk, address, size); /* only this one may continue an earlier run */
    count = walk->left ? MIN(count - 1, walk->run_capacity - walk->run_count) : 0;
    for (struct iovec *run = &walk->runs[walk->run_count], *end = run + count; run < end; run++)
        *run = (struct iovec){(void *)(address += stride), size};
    walk->run_count += count;
    walk->listed_bytes += count * size;
    walk->left -= count * size;
    return count + 1;
}

/* Like the other walk_ functions, it skips `skip` packed bytes and goes on to the end of the loop or of the walk. */
static void walk_loop(struct walk *walk, const struct loop *loop, uintptr_t base, size_t skip)
{
    size_t item_size = (size_t)loop->item_size, count = (size_t)loop->count, index = 0;
    uintptr_t first = base + (uintptr_t)loop->offset, stride = (uintptr_t)loop->stride;

    if (skip) {
        index = skip / item_size;
        if (skip % item_size)
            walk_item(walk, loop, first + index++ * stride, skip % item_size);
    }

    size_t whole = MIN(count - index, walk->left / item_size);
    if (walk->action != LIST_RUNS)
        index += copy_items(walk, loop, first + index * stride, whole) ? whole : 0;
    else if (whole > 1 && !loop->body && stride != item_size)
        index += list_items(walk, loop, first + index * stride, whole);
    for (; index < count && walk->left; index++)
        walk_item(walk, loop, first + index * stride, 0);
}

/* The block that holds a packed position, which is inside the list. */
static int64_t find_block(const struct block_list *list, size_t position)
{
    int64_t first = 0;

    if (list->run_size)
        return (int64_t)(position / (size_t)list->run_size);
    for (int64_t count = list->count; count > 1; count -= count / 2)
        first += (size_t)list->starts[first + count / 2] <= position ? count / 2 : 0;
    return first;
}

/* Copies as many whole runs of a list as the walk has room for. Returns the index of the next. */
static int64_t copy_whole_runs(struct walk *walk, const struct block_list *list, uintptr_t base, int64_t first)
{
    size_t start = (size_t)list_start(list, first), rest = (size_t)list_start(list, list->count) - start;
    int64_t end = walk->left >= rest ? list->count : find_block(list, start + walk->left);
    size_t count = (size_t)(end - first);
    bool packs = walk->action == PACK;

    if (list->run_size)
        (packs ? copy_gather : copy_scatter)(walk->packed, base, list->offsets + first, count, (size_t)list->run_size);
    else
        (packs ? copy_gather_uneven : copy_scatter_uneven)(walk->packed, base, list->offsets + first,
                                                           list->starts + first, count);
    advance(walk, (size_t)list_start(list, end) - start);
    return end;
}

static void walk_block(struct walk *walk, const struct block_list *list, int64_t index, uintptr_t base, size_t skip)
{
    struct loop block = list_block(list, index);

    if (block.count == 1)
        walk_item(walk, &block, base + (uintptr_t)block.offset, skip);
    else
        walk_loop(walk, &block, base, skip);
}

static void walk_list(struct walk *walk, const struct block_list *list, uintptr_t base, size_t skip)
{
    int64_t index = 0;

    if (skip) {
        index = find_block(list, skip);
        skip -= (size_t)list_start(list, index);
        if (skip)
            walk_block(walk, list, index++, base, skip);
    }
    if (!list->loops && walk->action != LIST_RUNS)
        index = copy_whole_runs(walk, list, base, index);
    for (; index < list->count && walk->left; index++)
        walk_block(walk, list, index, base, 0);
}

static void walk_cursor(struct walk *walk, const struct cursor *cursor)
{
    size_t end = cursor->position + walk->left;

    while (walk->left) {
        struct loop loop = cursor->type->items;
        uintptr_t base = (uintptr_t)cursor->base;
        size_t skip = end - walk->left;

        while (UNLIKELY(loop.body && loop.body->height > RECURSION_LIMIT)) {
            base += (uintptr_t)loop.offset + skip / (size_t)loop.item_size * (uintptr_t)loop.stride;
            skip %= (size_t)loop.item_size;

            int64_t index = find_block(loop.body, skip);

            skip -= (size_t)list_start(loop.body, index);
            loop = list_block(loop.body, index);
        }
        walk_loop(walk, &loop, base, skip);
    }
}

void cursor_pack_scattered(const struct cursor *cursor, void *packed, size_t size)
{
    walk_cursor(&(struct walk){.action = PACK, .left = size, .packed = (uintptr_t)packed}, cursor);
}

void cursor_unpack_scattered(const struct cursor *cursor, const void *packed, size_t size)
{
    walk_cursor(&(struct walk){.action = UNPACK, .left = size, .packed = (uintptr_t)packed}, cursor);
}

size_t cursor_runs(struct cursor *cursor, struct iovec *runs, size_t capacity, size_t *size)
{
    struct walk walk = {
        .action = LIST_RUNS, .left = MIN(*size, cursor_remaining(cursor)), .runs = runs, .run_capacity = capacity};

    if (cursor->type)
        walk_cursor(&walk, cursor);
    else if (walk.left)
        list_run(&walk, (uintptr_t)cursor->base + cursor->position, walk.left);
    cursor->position += walk.listed_bytes;
    *size = walk.listed_bytes;
    return walk.run_count;
}

static NOINLINE void copy_through_bounce(struct cursor *from, struct cursor *to, size_t size)
{
    _Alignas(CACHE_LINE) char bounce[BOUNCE_BYTES];

    for (size_t piece; size; size -= piece) {
        piece = MIN(size, sizeof bounce);
        cursor_pack(from, bounce, piece);
        cursor_unpack(to, bounce, piece);
    }
}

void cursor_copy(struct cursor *from, struct cursor *to, size_t size)
{
    if (size == 0)
        return;
    if (!from->type) {
        cursor_unpack(to, from->base + from->position, size);
        from->position += size;
    } else if (!to->type) {
        cursor_pack(from, to->base + to->position, size);
        to->position += size;
    } else {
        copy_through_bounce(from, to, size);
    }
}

static int check_address(const void *buffer, const struct datatype *type, const struct buffer_names *names)
{
    /* A type of absolute addresses makes up for a buffer of MPI_BOTTOM. */
    if ((uintptr_t)buffer >= FIRST_VALID_ADDRESS || type->true_lower_bound >= FIRST_VALID_ADDRESS)
        return MPI_SUCCESS;
    if (buffer)
        return ERROR(MPI_ERR_BUFFER, "%s is %p, which is not an address", names->buffer, buffer);
    return ERROR(MPI_ERR_BUFFER, "%s is NULL, but %s is not 0 and %s does not hold absolute addresses", names->buffer,
                 names->count, names->datatype);
}

int cursor_open_slowly(const void *buffer, MPI_Count count, MPI_Datatype datatype, const struct buffer_names *names,
                       struct cursor *cursor)
{
    struct datatype *type;
    int64_t size, reach;

    TRY(check_count(count, names->count));
    TRY(datatype_find_committed(datatype, names->datatype, &type));
    if (__builtin_mul_overflow(count, type->size, &size) || __builtin_mul_overflow(count, type->extent, &reach))
        return ERROR(MPI_ERR_COUNT, "%s is %lld, and that many items of size %lld and extent %lld overflow 64 bits",
                     names->count, (long long)count, (long long)type->size, (long long)type->extent);
    if (buffer == MPI_IN_PLACE)
        return ERROR(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here", names->buffer);
    if (size)
        TRY(check_address(buffer, type, names));
    if (count == 1 && loop_is_run(&type->item))
        *cursor = cursor_of_bytes((void *)((uintptr_t)buffer + (uintptr_t)type->item.offset), (size_t)size);
    else
        *cursor = cursor_of(buffer, count, type);
    return MPI_SUCCESS;
}
