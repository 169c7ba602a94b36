/* A datatype as bytes, for the target of a one-sided operation. Every number is a base-128 varint, and a signed one has
 * its sign in the lowest bit:
 *
 *     type     element, 1                                           if it is predefined
 *              element, 0, lower bound, extent, list..., 0, block   otherwise
 *     element  its index in predefined_datatypes, or 0 for a mix
 *     list     the number of blocks, block...
 *     block    offset from the list's previous block, count, stride if the count is over 1, item
 *     item     twice the size of a run, or one more than twice the index of an earlier list
 *
 * A list is written once, however many blocks share it. Reading builds the layout anew, with the constructors' checks.
 */
#include "lib/datatype/derived.h"

#include <stdlib.h>
#include <string.h>

/* More than any constructors can make: each adds two lists at most, and array dimensions double the size. */
enum { HEIGHT_LIMIT = 4 * NESTING_LIMIT };

/* An array that grows. */
struct buffer {
    unsigned char *bytes;
    size_t size, capacity;
    bool has_failed;
};

struct reader {
    const unsigned char *next, *end;
    bool has_failed;
    struct buffer lists; /* of struct loop */
};

static void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->has_failed)
        return;
    if (buffer->capacity - buffer->size < size) {
        size_t capacity = 2 * buffer->capacity + size + 64;
        unsigned char *larger = realloc(buffer->bytes, capacity);

        if (!larger) {
            buffer->has_failed = true;
            return;
        }
        buffer->bytes = larger;
        buffer->capacity = capacity;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

static void write_number(struct buffer *output, uint64_t number)
{
    unsigned char bytes[10];
    size_t size = 0;

    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (unsigned char)(number | 0x80);
    bytes[size++] = (unsigned char)number;
    buffer_append(output, bytes, size);
}

static void write_signed(struct buffer *output, int64_t number)
{
    write_number(output, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

static void write_block(struct buffer *output, const struct loop *block, int64_t previous_offset)
{
    write_signed(output, block->offset - previous_offset);
    write_number(output, (uint64_t)block->count);
    if (block->count > 1)
        write_signed(output, block->stride);
    write_number(output, block->body ? 2 * (block->body->number - 1) + 1 : 2 * (uint64_t)block->item_size);
}

static void write_list(struct buffer *output, const struct block_list *list)
{
    int64_t previous_offset = 0;

    write_number(output, (uint64_t)list->count);
    for (int64_t i = 0; i < list->count; i++) {
        struct loop block = list_block(list, i);

        write_block(output, &block, previous_offset);
        previous_offset = block.offset;
    }
}

static void collect_list(struct buffer *found, struct block_list *list)
{
    if (!list || list->number)
        return;
    buffer_append(found, &list, sizeof(struct block_list *));
    list->number = !found->has_failed;
}

/* Gathers each list below `loop` once. Returns how many. */
static size_t collect_lists(struct buffer *found, const struct loop *loop)
{
    size_t count = 0;

    collect_list(found, loop->body);
    for (; count < found->size / sizeof(struct block_list *); count++) {
        const struct block_list *list = ((struct block_list **)found->bytes)[count];

        for (int64_t i = 0; list->loops && i < list->count; i++)
            collect_list(found, list->loops[i].body);
    }
    return count;
}

static int compare_heights(const void *a, const void *b)
{
    return (*(struct block_list *const *)a)->height - (*(struct block_list *const *)b)->height;
}

static void write_layout(struct buffer *output, const struct loop *loop)
{
    struct buffer found = {0};
    size_t count = collect_lists(&found, loop);
    struct block_list **lists = (struct block_list **)found.bytes;

    output->has_failed |= found.has_failed;
    if (count > 1)
        qsort(lists, count, sizeof(struct block_list *), compare_heights);
    for (size_t i = 0; i < count; i++) {
        lists[i]->number = i + 1;
        write_list(output, lists[i]);
    }
    write_number(output, 0);
    write_block(output, loop, 0);
    for (size_t i = 0; i < count; i++)
        lists[i]->number = 0;
    free(found.bytes);
}

int datatype_serialize(const struct datatype *type, void **bytes, size_t *size)
{
    struct buffer output = {0};

    write_number(&output, type->element ? (uintptr_t)type->element->object.handle - FIRST_PREDEFINED_DATATYPE : 0);
    write_number(&output, type->is_predefined);
    if (!type->is_predefined) {
        write_signed(&output, type->lower_bound);
        write_signed(&output, type->extent);
        write_layout(&output, &type->item);
    }
    if (output.has_failed) {
        free(output.bytes);
        return ERROR_NO_MEMORY();
    }
    *bytes = output.bytes;
    *size = output.size;
    return MPI_SUCCESS;
}

static int malformed(void)
{
    return ERROR(MPI_ERR_TYPE, "a peer sent a malformed description of a datatype");
}

/* Gives 0 on failure. */
static uint64_t read_number(struct reader *reader)
{
    uint64_t number = 0;

    for (unsigned shift = 0; reader->next < reader->end; shift += 7) {
        uint64_t byte = *reader->next++;

        if (shift == 63 && byte > 1)
            break;
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    reader->has_failed = true;
    return 0;
}

static int64_t read_signed(struct reader *reader)
{
    uint64_t number = read_number(reader);

    return (int64_t)(number & 1 ? ~(number >> 1) : number >> 1);
}

static int read_block(struct reader *reader, struct layout_builder *builder, int64_t *offset)
{
    bool overflows = __builtin_add_overflow(*offset, read_signed(reader), offset);
    uint64_t count = read_number(reader);
    int64_t stride = count > 1 ? read_signed(reader) : 0;
    uint64_t code = read_number(reader), value = code / 2;
    struct loop item = {0};

    if (reader->has_failed || overflows || count > INT64_MAX)
        return malformed();
    if (code & 1) {
        if (value >= reader->lists.size / sizeof item)
            return malformed();
        item = ((struct loop *)reader->lists.bytes)[value];
    } else if (value) {
        item = loop_of_run(0, (int64_t)value);
    }
    if (item.body && item.body->height > HEIGHT_LIMIT)
        return malformed();
    return builder_add(builder, &item, *offset, (int64_t)count, stride);
}

/* The caller releases the loop either way. */
static int read_blocks(struct reader *reader, uint64_t count, struct loop *loop)
{
    struct layout_builder builder = {0};
    int64_t offset = 0;
    int error = MPI_SUCCESS;

    for (uint64_t i = 0; !error && i < count; i++)
        error = read_block(reader, &builder, &offset);
    return builder_finish(&builder, error, loop);
}

static int read_list(struct reader *reader, uint64_t count)
{
    struct loop loop;
    int error = read_blocks(reader, count, &loop);

    if (!error)
        buffer_append(&reader->lists, &loop, sizeof loop);
    if (!error && reader->lists.has_failed)
        error = ERROR_NO_MEMORY();
    if (error)
        loop_release(&loop);
    return error;
}

static int read_derived(struct reader *reader, struct datatype *type)
{
    int64_t upper_bound;

    type->lower_bound = read_signed(reader);
    type->extent = read_signed(reader);
    for (uint64_t count; (count = read_number(reader));)
        TRY(read_list(reader, count));
    TRY(read_blocks(reader, 1, &type->item));
    if (reader->next != reader->end || __builtin_add_overflow(type->lower_bound, type->extent, &upper_bound) ||
        (type->element && loop_size(&type->item) % type->element->size))
        return malformed();
    type->has_sticky_bounds = true;
    type->is_committed = true;
    return datatype_complete(type);
}

static int deserialize_derived(struct reader *reader, struct datatype *element, struct datatype **result)
{
    struct datatype *type = datatype_allocate();

    if (!type)
        return ERROR_NO_MEMORY();
    type->element = element;

    int error = read_derived(reader, type);

    for (size_t i = 0; i < reader->lists.size / sizeof(struct loop); i++)
        loop_release((struct loop *)reader->lists.bytes + i);
    free(reader->lists.bytes);
    if (error) {
        datatype_release(type);
        return error_class_of(error) == MPI_ERR_ARG ? malformed() : error;
    }
    *result = type;
    return MPI_SUCCESS;
}

int datatype_deserialize(const void *bytes, size_t size, struct datatype **type)
{
    if (size == 0)
        return malformed();

    struct reader reader = {.next = bytes, .end = (const unsigned char *)bytes + size};
    uint64_t index = read_number(&reader), is_predefined = read_number(&reader);
    struct datatype *element = index < PREDEFINED_DATATYPES ? predefined_datatypes[index] : NULL;

    if (reader.has_failed || (index && !element) || is_predefined > 1)
        return malformed();
    if (!is_predefined)
        return deserialize_derived(&reader, element, type);
    if (!element || reader.next != reader.end)
        return malformed();
    datatype_retain(element);
    *type = element;
    return MPI_SUCCESS;
}
