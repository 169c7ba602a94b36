/* The buffer arguments of collectives: as the user gives them, and once checked, as a block of data for each rank. */
#ifndef LIB_COLL_BLOCKS_H
#define LIB_COLL_BLOCKS_H

#include "lib/coll/schedule.h"
#include "lib/datatype/overlap.h"

/* A user's array of int, MPI_Count or MPI_Aint. */
struct numbers {
    const void *array;
    size_t width;
    const char *name;
};

/* The arguments of a v or w form that differ from rank to rank. */
struct variation {
    struct numbers counts, displacements;
    bool has_datatypes; /* a w form, whose displacements are in bytes */
    const MPI_Datatype *datatypes;
};

struct buffer {
    const void *address;
    MPI_Count count;
    MPI_Datatype datatype;
    const struct buffer_names *names;
    const struct variation *variation; /* NULL if all ranks have the same count, one after the other */
};

/* These take a public function's parameters, whose names appear in errors. */
#define NUMBERS(array) ((struct numbers){array, sizeof *(array), #array})
#define NAMES(address, count, datatype)                                                                                \
    __extension__({                                                                                                    \
        static const struct buffer_names names_ = {#address, #count, #datatype};                                       \
        &names_;                                                                                                       \
    })
#define BUFFER(address, count, datatype)                                                                               \
    ((struct buffer){address, count, datatype, NAMES(address, count, datatype), NULL})
#define BUFFER_V(address, counts, displacements, datatype)                                                             \
    ((struct buffer){address, 0, datatype, NAMES(address, counts, datatype),                                           \
                     &(struct variation){NUMBERS(counts), NUMBERS(displacements), false, NULL}})
#define BUFFER_W(address, counts, displacements, datatypes)                                                            \
    ((struct buffer){address, 0, MPI_DATATYPE_NULL, NAMES(address, counts, datatypes),                                 \
                     &(struct variation){NUMBERS(counts), NUMBERS(displacements), true, datatypes}})

struct blocks {
    /* Consecutive blocks are the parts of `whole`. A rank that needs only their sizes leaves its base NULL. */
    struct cursor whole;
    size_t block_size;     /* of each, until `whole` ends... */
    const size_t *offsets; /* ...unless this says where each starts, and where the last ends */
    /* The other two kinds. */
    struct cursor *list;
    bool is_repeated; /* every block is `whole` */
};

static inline struct blocks blocks_of_size(struct cursor whole, size_t block_size)
{
    return (struct blocks){.whole = whole, .block_size = block_size};
}

static inline struct blocks blocks_repeating(struct cursor block)
{
    return (struct blocks){.whole = block, .is_repeated = true};
}

/* Cuts `whole` into `count` blocks that are nearly equal, at multiples of `unit`. The last ones may be empty. */
static inline struct blocks blocks_dividing(struct cursor whole, int count, size_t unit)
{
    return blocks_of_size(whole, round_up(length_of(whole), (size_t)count * unit) / (size_t)count);
}

/* These two are for consecutive blocks. */
static inline size_t blocks_offset(const struct blocks *blocks, int index)
{
    return blocks->offsets ? blocks->offsets[index] : MIN((size_t)index * blocks->block_size, length_of(blocks->whole));
}

static inline struct cursor blocks_range(const struct blocks *blocks, int first, int end)
{
    return slice(blocks->whole, blocks_offset(blocks, first), blocks_offset(blocks, end));
}

static inline struct cursor blocks_at(const struct blocks *blocks, int index)
{
    if (blocks->list)
        return blocks->list[index];
    return blocks->is_repeated ? blocks->whole : blocks_range(blocks, index, index + 1);
}

static inline MPI_Count numbers_at(struct numbers numbers, int index)
{
    if (numbers.width == sizeof(int))
        return ((const int *)numbers.array)[index];
    MPI_Count number;

    memcpy(&number, (const char *)numbers.array + (size_t)index * sizeof number, sizeof number);
    return number;
}

/* All that follows returns an error code. */

COLD int buffer_reject_in_place(const char *argument);
COLD int buffer_reject_overlap(const struct schedule *schedule, struct cursor a, const struct buffer_names *a_names,
                               struct cursor b, const struct buffer_names *b_names);

/* Checks a buffer that is not MPI_IN_PLACE and has no variation. */
static ALWAYS_INLINE int buffer_check(struct buffer buffer, struct cursor *data)
{
    if (UNLIKELY(buffer.address == MPI_IN_PLACE)) {
        *data = NO_DATA;
        return error_nonzero(buffer_reject_in_place(buffer.names->buffer));
    }
    return cursor_open(buffer.address, buffer.count, buffer.datatype, buffer.names, data);
}

/* The same, and the schedule holds the datatype. */
static ALWAYS_INLINE int buffer_open(struct schedule *schedule, struct buffer buffer, struct cursor *data)
{
    TRY(buffer_check(buffer, data));
    return UNLIKELY(data->type) ? schedule_hold(schedule, data->type) : MPI_SUCCESS;
}

/* Checks the arguments of a reduction with an input and a result of one size, and opens the schedule's reduction.
 * The two may be the same, on either kind of communicator. */
static ALWAYS_INLINE int operands_open(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op,
                                       struct cursor *input, struct cursor *result)
{
    TRY(buffer_open(schedule, receive, result));
    if (send.address == MPI_IN_PLACE && !comm_is_inter(schedule->comm)) {
        *input = *result;
    } else {
        TRY(buffer_open(schedule, send, input));
        if (UNLIKELY(cursors_overlap(*input, *result)) && input->base != result->base)
            return error_nonzero(buffer_reject_overlap(schedule, *input, send.names, *result, receive.names));
    }
    return schedule_set_reduction(schedule, op, receive.datatype);
}

/* Checks a buffer with a block for each of `count` ranks. */
int blocks_open(struct schedule *schedule, struct buffer buffer, int count, struct blocks *blocks);

/* Makes a list of `count` blocks of bytes, for the library's own collectives. */
int blocks_list_bytes(struct schedule *schedule, const void *base, const MPI_Count sizes[], const MPI_Aint offsets[],
                      int count, struct blocks *blocks);

/* Reads an entry of a user's counts. */
int count_at(struct numbers counts, int index, MPI_Count *count);

/* The size of `count` blocks, which must not overflow. */
int total_size(size_t block_size, int count, const char *argument, size_t *total);

int check_root(const struct schedule *schedule, int root);

#endif
