/* The tag of a collective's messages holds its number in its series, its kind and its form. So ranks that make
 * different calls never take each other's data, and a report can tell what a stray message belongs to. That of
 * a blocking reduction holds its operation too; the other forms need the room, since any number may be under way. */
#ifndef LIB_COLL_TAG_H
#define LIB_COLL_TAG_H

#include "lib/comm/comm.h"

/* The forms with a `v` or `w` are of the same kind as the plain one. */
enum collective {
    COLLECTIVE_INTERNAL, /* those of coll.h */
    COLLECTIVE_BARRIER,
    COLLECTIVE_BCAST,
    COLLECTIVE_GATHER,
    COLLECTIVE_SCATTER,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_REDUCE,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_SCAN,
    COLLECTIVE_EXSCAN,
    COLLECTIVE_NEIGHBOR_ALLGATHER,
    COLLECTIVE_NEIGHBOR_ALLTOALL,
    COLLECTIVE_OPENING, /* of an arena, at the start of a user's call */
    COLLECTIVE_LIMIT = 16,
};

enum { TAG_STEP = COLLECTIVE_LIMIT * FORM_COUNT, OPERATION_LIMIT = 16, OPERATION_STEP = (1U << 31) / OPERATION_LIMIT };

/* Its kind is COLLECTIVE_INTERNAL. */
static inline int tag_of(uint32_t sequence, enum form form)
{
    return (int)((sequence * TAG_STEP + form) & (form == FORM_BLOCKING ? OPERATION_STEP - 1 : INT32_MAX));
}

static inline int tag_with_kind(int internal_tag, enum collective kind)
{
    return internal_tag + (int)kind * FORM_COUNT;
}

static inline uint32_t tag_sequence(int tag)
{
    return (uint32_t)tag % OPERATION_STEP / TAG_STEP;
}

static inline enum collective tag_kind(int tag)
{
    return (enum collective)((uint32_t)tag % TAG_STEP / FORM_COUNT);
}

static inline enum form tag_form(int tag)
{
    return (enum form)((uint32_t)tag % FORM_COUNT);
}

/* Numbers in a series are known only as far as a blocking call's tag holds them. */
static inline int collectives_between(uint32_t earlier, uint32_t later)
{
    return (int32_t)((later - earlier) * 2 * OPERATION_LIMIT * TAG_STEP) / (2 * OPERATION_LIMIT * TAG_STEP);
}

/* For messages: what a collective with this tag is, such as "a broadcast". */
const char *tag_describe(int tag);

/* The same for the operation of a blocking reduction, such as "MPI_SUM". */
const char *tag_describe_operation(int tag);

/* Whether two tags are of the same place in a series, but of calls that differ. */
static inline bool tags_clash(int first, int second)
{
    return first != second && tag_form(first) == tag_form(second) && tag_sequence(first) == tag_sequence(second);
}

#endif
