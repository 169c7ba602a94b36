/* Builds layouts in their simplest form: adjacent runs are merged, nested loops are collapsed where their strides
 * allow, and blocks at regular offsets become a loop. */
#include "lib/datatype/layout.h"

#include "lib/core/error.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNROLL_LIMIT = 8, /* a block of no more runs than this is replaced by them, which saves a level */
    SPLIT_LIMIT = 4,  /* uneven runs are cut to one size if that multiplies their number by no more than this... */
    SPLIT_SIZE = 32   /* ...and the size is so small that a mispredicted branch costs more than the copies */
};

int layout_overflow(void)
{
    return ERROR(MPI_ERR_ARG, "the size or a bound of the datatype overflows 64 bits");
}

struct loop loop_retain(struct loop loop)
{
    if (loop.body)
        loop.body->references++;
    return loop;
}

static void drop_list(struct block_list *list, struct block_list **dead)
{
    if (list && --list->references == 0) {
        list->next_dead = *dead;
        *dead = list;
    }
}

void loop_release(struct loop *loop)
{
    struct block_list *dead = NULL;

    drop_list(loop->body, &dead);
    *loop = (struct loop){0};
    while (dead) {
        struct block_list *list = dead;

        dead = list->next_dead;
        for (int64_t i = 0; list->loops && i < list->count; i++)
            drop_list(list->loops[i].body, &dead);
        free(list);
    }
}

bool loop_bounds(const struct loop *loop, int64_t *low, int64_t *high)
{
    int64_t reach, span;

    *low = loop->body ? loop->body->low : 0;
    *high = loop->body ? loop->body->high : loop->item_size;
    return !__builtin_mul_overflow(loop->count - 1, loop->stride, &reach) &&
           !__builtin_add_overflow(*low, MIN(reach, 0), low) && !__builtin_add_overflow(*high, MAX(reach, 0), high) &&
           !__builtin_add_overflow(*low, loop->offset, low) && !__builtin_add_overflow(*high, loop->offset, high) &&
           !__builtin_sub_overflow(*high, *low, &span);
}

void builder_start(struct layout_builder *builder, int64_t expected)
{
    builder->blocks = builder->few;
    builder->count = builder->size = 0;
    builder->capacity = FEW_BLOCKS;
    builder->expected = expected;
    builder->low = INT64_MAX;
    builder->high = INT64_MIN;
    builder->has_loops = false;
}

static void builder_clear(struct layout_builder *builder)
{
    for (int64_t i = 0; builder->has_loops && i < builder->count; i++)
        loop_release(&builder->blocks[i]);
    if (builder->blocks != builder->few)
        free(builder->blocks);
}

static NOINLINE int grow(struct layout_builder *builder)
{
    int64_t capacity = MAX(2 * builder->capacity, builder->expected);
    bool were_few = builder->blocks == builder->few;
    struct loop *blocks = reallocarray(were_few ? NULL : builder->blocks, (size_t)capacity, sizeof *blocks);

    if (!blocks)
        return ERROR_NO_MEMORY();
    if (were_few)
        memcpy(blocks, builder->few, sizeof builder->few);
    builder->blocks = blocks;
    builder->capacity = capacity;
    return MPI_SUCCESS;
}

static inline int account_for(struct layout_builder *builder, int64_t low, int64_t high, int64_t size)
{
    int64_t span;

    builder->low = MIN(builder->low, low);
    builder->high = MAX(builder->high, high);
    if (__builtin_sub_overflow(builder->high, builder->low, &span) ||
        __builtin_add_overflow(builder->size, size, &builder->size))
        return layout_overflow();
    return MPI_SUCCESS;
}

static int append_run(struct layout_builder *builder, int64_t offset, int64_t size)
{
    struct loop *last = builder->count ? &builder->blocks[builder->count - 1] : NULL;
    int64_t end;

    if (__builtin_add_overflow(offset, size, &end))
        return layout_overflow();
    TRY(account_for(builder, offset, end, size));
    if (last && loop_is_run(last) && last->offset + last->item_size == offset) {
        last->item_size += size;
        return MPI_SUCCESS;
    }
    if (builder->count == builder->capacity)
        TRY(grow(builder));
    builder->blocks[builder->count++] = loop_of_run(offset, size);
    return MPI_SUCCESS;
}

/* The builder takes a reference of its own. */
static int append(struct layout_builder *builder, struct loop block)
{
    int64_t low, high;

    if (loop_is_run(&block))
        return append_run(builder, block.offset, block.item_size);
    if (!loop_bounds(&block, &low, &high))
        return layout_overflow();
    TRY(account_for(builder, low, high, loop_size(&block)));
    if (builder->count == builder->capacity)
        TRY(grow(builder));
    builder->blocks[builder->count++] = loop_retain(block);
    builder->has_loops = true;
    return MPI_SUCCESS;
}

static bool is_worth_unrolling(const struct loop *loop)
{
    if (loop_is_run(loop) || loop->count > UNROLL_LIMIT)
        return false;
    return !loop->body || (!loop->body->loops && loop->count * loop->body->count <= UNROLL_LIMIT);
}

static int append_unrolled(struct layout_builder *builder, const struct loop *loop)
{
    if (!is_worth_unrolling(loop))
        return append(builder, *loop);
    for (int64_t item = 0; item < loop->count; item++) {
        for (int64_t i = 0; i < (loop->body ? loop->body->count : 1); i++) {
            struct loop run = loop->body ? list_block(loop->body, i) : loop_of_run(0, loop->item_size);

            run.offset += loop->offset + item * loop->stride;
            TRY(append(builder, run));
        }
    }
    return MPI_SUCCESS;
}

static bool has_small_blocks(const struct layout_builder *builder)
{
    for (int64_t i = 0; builder->has_loops && i < builder->count; i++)
        if (is_worth_unrolling(&builder->blocks[i]))
            return true;
    return false;
}

static int64_t greatest_common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;

        a = b;
        b = rest;
    }
    return a;
}

static bool is_worth_cutting(int64_t count, int64_t size, int64_t unit)
{
    return count > SHORT_LIST && unit <= SPLIT_SIZE && size / unit <= SPLIT_LIMIT * count;
}

/* The one size that all the builder's runs have or are worth cutting to, or 0. */
static int64_t common_run_size(const struct layout_builder *builder)
{
    int64_t unit = builder->blocks[0].item_size;

    for (int64_t i = 1; i < builder->count; i++)
        if (builder->blocks[i].item_size != unit)
            unit = greatest_common_divisor(builder->blocks[i].item_size, unit);

    return builder->size / unit == builder->count || is_worth_cutting(builder->count, builder->size, unit) ? unit : 0;
}

/* One allocation holds the list and its arrays. */
static struct block_list *allocate_list(const struct layout_builder *builder)
{
    bool is_runs = !builder->has_loops;
    int64_t run_size = is_runs ? common_run_size(builder) : 0;
    size_t count = (size_t)(run_size ? builder->size / run_size : builder->count);
    size_t start_count = run_size ? 0 : count + 1;
    struct block_list *list = malloc(sizeof *list + start_count * sizeof(int64_t) +
                                     count * (is_runs ? sizeof(int64_t) : sizeof(struct loop)));

    if (!list)
        return NULL;

    int64_t *starts = (int64_t *)(list + 1), *blocks = starts + start_count;

    *list = (struct block_list){.references = 1,
                                .count = (int64_t)count,
                                .run_size = run_size,
                                .starts = run_size ? NULL : starts,
                                .offsets = is_runs ? blocks : NULL,
                                .loops = is_runs ? NULL : (struct loop *)blocks,
                                .height = 1};
    return list;
}

static void fill_even_runs(int64_t *offsets, int64_t run_size, const struct layout_builder *builder, int64_t origin)
{
    for (const struct loop *run = builder->blocks, *end = run + builder->count; run < end; run++)
        for (int64_t offset = run->offset - origin, left = run->item_size; left > 0;
             left -= run_size, offset += run_size)
            *offsets++ = offset;
}

static void fill_list(struct block_list *list, const struct layout_builder *builder, int64_t origin)
{
    int64_t start = 0;

    for (int64_t i = 0; i < builder->count; i++) {
        struct loop block = builder->blocks[i];

        block.offset -= origin;
        if (list->loops)
            list->loops[i] = loop_retain(block);
        if (list->offsets)
            list->offsets[i] = block.offset;
        if (block.body)
            list->height = MAX(list->height, block.body->height + 1);
        list->starts[i] = start;
        start += loop_size(&block);
        list->starts[i + 1] = start;
    }
}

/* Makes a loop of one item, whose body is the builder's blocks. */
static int make_list(const struct layout_builder *builder, struct loop *loop)
{
    assert(builder->count > 0);

    struct block_list *list = allocate_list(builder);
    int64_t origin = builder->blocks[0].offset;

    if (!list)
        return ERROR_NO_MEMORY();
    list->low = builder->low - origin;
    list->high = builder->high - origin;
    if (list->run_size)
        fill_even_runs(list->offsets, list->run_size, builder, origin);
    else
        fill_list(list, builder, origin);
    *loop = (struct loop){.offset = origin, .count = 1, .item_size = builder->size, .body = list};
    return MPI_SUCCESS;
}

/* Turns a loop into the one item of a new loop. */
static int enclose(struct loop *loop)
{
    struct layout_builder builder;

    builder_start(&builder, 0);

    int error = append_unrolled(&builder, loop);
    loop_release(loop);
    if (!error)
        error = make_list(&builder, loop);
    builder_clear(&builder);
    return error;
}

static bool must_be_enclosed(const struct loop *loop, int64_t stride)
{
    int64_t period;

    return loop->count > 1 && (__builtin_mul_overflow(loop->count, loop->stride, &period) || period != stride);
}

/* Gives the loop a stride at which it can be repeated just by raising its count. */
static int prepare_to_repeat(struct loop *loop, int64_t stride)
{
    if (must_be_enclosed(loop, stride))
        TRY(enclose(loop));
    if (loop->count == 1)
        loop->stride = stride;
    return MPI_SUCCESS;
}

int loop_repeat(struct loop *loop, int64_t offset, int64_t count, int64_t stride)
{
    int64_t size, low, high;

    if (count == 0 || loop->count == 0) {
        loop_release(loop);
        return MPI_SUCCESS;
    }
    if (__builtin_mul_overflow(loop_size(loop), count, &size))
        return layout_overflow();
    if (count > 1) {
        TRY(prepare_to_repeat(loop, stride));
        loop->count *= count;
        if (!loop->body && loop->stride == loop->item_size)
            *loop = loop_of_run(loop->offset, size);
    }
    if (__builtin_add_overflow(loop->offset, offset, &loop->offset) || !loop_bounds(loop, &low, &high))
        return layout_overflow();
    return MPI_SUCCESS;
}

/* Like enclose(). The list keeps a reference to itself, so that it is never freed. */
static void enclose_in(struct enclosure *room, const struct loop *item, struct loop *loop)
{
    room->block = *item;
    room->block.offset = room->starts[0] = 0;
    room->starts[1] = loop_size(item);
    room->list = (struct block_list){.references = 2,
                                     .count = 1,
                                     .starts = room->starts,
                                     .loops = &room->block,
                                     .height = item->body ? item->body->height + 1 : 1};
    loop_bounds(&room->block, &room->list.low, &room->list.high);
    *loop = (struct loop){.offset = item->offset, .count = 1, .item_size = room->starts[1], .body = &room->list};
}

int loop_repeat_endlessly(const struct loop *item, int64_t stride, struct enclosure *room, struct loop *loop)
{
    if (must_be_enclosed(item, stride) && !is_worth_unrolling(item))
        enclose_in(room, item, loop);
    else
        *loop = loop_retain(*item);
    if (loop->count == 0)
        return MPI_SUCCESS;
    TRY(prepare_to_repeat(loop, stride));
    loop->count = INT64_MAX;
    return MPI_SUCCESS;
}

int builder_add(struct layout_builder *builder, const struct loop *loop, int64_t offset, int64_t count, int64_t stride)
{
    struct loop block = loop_retain(*loop);
    int error = loop_repeat(&block, offset, count, stride);

    if (!error && block.count)
        error = append(builder, block);
    loop_release(&block);
    return error;
}

/* Whether the blocks differ only in their offsets, and those by the same step. */
static bool is_regular(const struct layout_builder *builder)
{
    const struct loop *blocks = builder->blocks;

    for (int64_t i = 1; i < builder->count; i++)
        if (blocks[i].count != blocks[0].count || blocks[i].stride != blocks[0].stride ||
            blocks[i].item_size != blocks[0].item_size || blocks[i].body != blocks[0].body ||
            blocks[i].offset - blocks[i - 1].offset != blocks[1].offset - blocks[0].offset)
            return false;
    return true;
}

static int simplify(const struct layout_builder *builder, struct loop *loop)
{
    if (!is_regular(builder))
        return make_list(builder, loop);
    *loop = loop_retain(builder->blocks[0]);
    return loop_repeat(loop, 0, builder->count, builder->count > 1 ? builder->blocks[1].offset - loop->offset : 0);
}

static int simplify_unrolled(const struct layout_builder *builder, struct loop *loop)
{
    struct layout_builder unrolled;
    int error = MPI_SUCCESS;

    builder_start(&unrolled, builder->count);
    for (int64_t i = 0; !error && i < builder->count; i++)
        error = append_unrolled(&unrolled, &builder->blocks[i]);
    if (!error)
        error = simplify(&unrolled, loop);
    builder_clear(&unrolled);
    return error;
}

int builder_finish(struct layout_builder *builder, int error, struct loop *loop)
{
    *loop = (struct loop){0};
    if (!error && builder->count > 0)
        error = (has_small_blocks(builder) && !is_regular(builder) ? simplify_unrolled : simplify)(builder, loop);
    builder_clear(builder);
    return error;
}

/* ---- Lists of runs, made in place ---- */

struct block_list *runs_start(int64_t capacity)
{
    struct block_list *list = malloc(sizeof *list + (2 * (size_t)capacity + 1) * sizeof(int64_t));

    if (list) {
        int64_t *offsets = (int64_t *)(list + 1);

        *list = (struct block_list){.references = 1, .offsets = offsets, .starts = offsets + capacity, .height = 1};
    }
    return list;
}

/* Merges adjacent runs, and finds the bounds. Leaves the runs' sum in `starts[count]`. Returns false on overflow. */
static bool merge_runs(struct block_list *list, int64_t count)
{
    int64_t *offsets = list->offsets, *sizes = list->starts;
    int64_t low = INT64_MAX, high = INT64_MIN, end = 0, sum = 0, kept = 0;

    for (int64_t i = 0; i < count; i++) {
        int64_t offset = offsets[i], size = sizes[i];
        bool is_adjacent = offset == end && kept > 0;

        if (__builtin_add_overflow(offset, size, &end) || __builtin_add_overflow(sum, size, &sum))
            return false;
        low = MIN(low, offset);
        high = MAX(high, end);
        if (is_adjacent) {
            sizes[kept - 1] += size;
        } else {
            offsets[kept] = offset;
            sizes[kept++] = size;
        }
    }
    sizes[kept] = sum;
    list->count = kept;
    list->low = low;
    list->high = high;
    return count == 0 || !__builtin_sub_overflow(high, low, &end);
}

/* Whether the builder would make the same list of them. If so, sets its `run_size`. */
static bool is_simplest(struct block_list *list)
{
    const int64_t *offsets = list->offsets, *sizes = list->starts;
    int64_t count = list->count, unit = sizes[0], regular = 2;

    if (count <= SHORT_LIST)
        return false;
    for (int64_t i = 1; i < count; i++)
        if (sizes[i] != unit)
            unit = greatest_common_divisor(sizes[i], unit);
    if (sizes[count] / unit != count)
        return !is_worth_cutting(count, sizes[count], unit);
    while (regular < count && offsets[regular] - offsets[regular - 1] == offsets[1] - offsets[0])
        regular++;
    list->run_size = unit;
    return regular < count;
}

static struct loop loop_of_runs(struct block_list *list)
{
    int64_t *offsets = list->offsets, *starts = list->starts, count = list->count, origin = offsets[0];

    for (int64_t i = 0; i < count; i++)
        offsets[i] -= origin;
    for (int64_t i = 0, start = 0; !list->run_size && i < count; i++) {
        start += starts[i];
        starts[i] = start - starts[i];
    }
    list->low -= origin;
    list->high -= origin;
    return (struct loop){.offset = origin, .count = 1, .item_size = starts[count], .body = list};
}

int runs_finish(struct block_list *list, int64_t count, int error, struct loop *loop)
{
    struct layout_builder builder;

    if (!error && !merge_runs(list, count))
        error = layout_overflow();
    if (!error && is_simplest(list)) {
        *loop = loop_of_runs(list);
        return MPI_SUCCESS;
    }
    builder_start(&builder, list->count);
    for (int64_t i = 0; !error && i < list->count; i++)
        error = append_run(&builder, list->offsets[i], list->starts[i]);
    free(list);
    return builder_finish(&builder, error, loop);
}
