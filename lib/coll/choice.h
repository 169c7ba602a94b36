/* The choice of algorithm, in one table. Every rank must choose alike, so a choice depends only on what all ranks know:
 * sizes in packed bytes, the number of ranks, their nodes and the operation. */
#ifndef LIB_COLL_CHOICE_H
#define LIB_COLL_CHOICE_H

#include "support/compiler.h"

#include <limits.h>

enum {
    /* Blocks of this size travel alone and directly; smaller ones are gathered into fewer messages. */
    LARGE_BLOCK = 4 << 10,
    /* Blocks up to this size pay for being forwarded when nothing combines them or their sizes vary. */
    FORWARDED_BLOCK = 256,
    /* From this size on a message is divided among the ranks, which takes more steps and moves fewer bytes. */
    LARGE_MESSAGE = 32 << 10,
    /* Reductions work on this much at a time: operands stay in the cache, scratch is bounded and sends are eager. */
    PIECE = 64 << 10,
    /* The same between nodes or the groups of an intercommunicator, where each piece is divided again. */
    PIECE_ACROSS = 1 << 20,
    /* How many ranks a rank exchanges with at once. */
    BATCH = 16,
    /* The largest item of a reduction that the algorithms for a node take. */
    NODE_ITEM_MAX = 8 << 10,
};

/* What is to be chosen, and the size that it goes by: a block's, on average, or else the whole message's. */
enum choice {
    CHOICE_BARRIER,
    CHOICE_BCAST,
    CHOICE_GATHER, /* and Scatter; by block */
    CHOICE_GATHERV,
    CHOICE_ALLGATHER, /* by block, as are the next three */
    CHOICE_ALLGATHERV,
    CHOICE_ALLTOALL,
    CHOICE_REDUCE_SCATTER,
    CHOICE_ALLTOALLV,
    CHOICE_REDUCE,
    CHOICE_ALLREDUCE,
    CHOICE_LEVELS, /* of a hierarchy; by the size of the collective that uses it */
};

enum trait {
    ON_NODE = 1,  /* see is_on_node() */
    IN_ARENA = 2, /* see arena_find() */
    ONE_GROUP = 4,
    COMMUTES = 8,
    DIVIDES = 16, /* a reduction can be divided among the ranks */
};

enum algorithm {
    /* The kinds of hierarchy. */
    BY_RANK,
    BY_HARDWARE,
    BY_PACKAGE, /* and within one by the hardware's levels only where it has too many ranks for one step */

    NODE_TREE,
    NODE_SLICES,
    NODE_SHARES,
    DIRECTLY,
    TREE,
    DOUBLING,
    WIDE_DOUBLING, /* with 8 ranks a round */
    PACKED_DOUBLING,
    HALVING,
    BRUCK,
    AGGREGATED,
    DIVIDED, /* a scatter or reduce-scatter, and then a gather or allgather */
    REDUCE_THEN_SCATTER,
};

#define ANY_RANKS INT_MAX
#define ANY_SIZE SIZE_MAX

/* The first row that fits counts. A reduction's bits must not depend on IN_ARENA, so its rows do not ask for that.
 * Two ranks swap blocks faster by messages, each of which goes out in the lines that the last came in. */
/* clang-format off */
static const struct choice_row {
    enum choice choice;     unsigned traits; int ranks_max; size_t size_max;   enum algorithm algorithm;
} choice_table[] = {
    {CHOICE_BARRIER,        IN_ARENA,        ANY_RANKS,     ANY_SIZE,          NODE_TREE},
    {CHOICE_BARRIER,        0,               ANY_RANKS,     ANY_SIZE,          DOUBLING},

    {CHOICE_BCAST,          IN_ARENA,        ANY_RANKS,     ANY_SIZE,          NODE_TREE},
    {CHOICE_BCAST,          0,               4,             ANY_SIZE,          TREE},
    {CHOICE_BCAST,          0,               ANY_RANKS,     LARGE_MESSAGE - 1, TREE},
    {CHOICE_BCAST,          0,               ANY_RANKS,     ANY_SIZE,          DIVIDED},

    {CHOICE_GATHER,         ON_NODE,         BATCH,         ANY_SIZE,          DIRECTLY},
    {CHOICE_GATHER,         0,               ANY_RANKS,     LARGE_BLOCK - 1,   TREE},
    {CHOICE_GATHER,         0,               ANY_RANKS,     ANY_SIZE,          DIRECTLY},

    {CHOICE_GATHERV,        0,               2 * BATCH - 1, ANY_SIZE,          DIRECTLY},
    {CHOICE_GATHERV,        0,               ANY_RANKS,     ANY_SIZE,          AGGREGATED},

    {CHOICE_ALLGATHER,      IN_ARENA,        ANY_RANKS,     ANY_SIZE,          NODE_SHARES},
    {CHOICE_ALLGATHER,      0,               ANY_RANKS,     ANY_SIZE,          DOUBLING},

    {CHOICE_ALLGATHERV,     IN_ARENA,        ANY_RANKS,     ANY_SIZE,          NODE_SHARES},
    {CHOICE_ALLGATHERV,     0,               ANY_RANKS,     LARGE_BLOCK - 1,   PACKED_DOUBLING},
    {CHOICE_ALLGATHERV,     0,               ANY_RANKS,     ANY_SIZE,          DOUBLING},

    {CHOICE_ALLTOALL,       0,               2,             ANY_SIZE,          DIRECTLY},
    {CHOICE_ALLTOALL,       IN_ARENA,        BATCH,         LARGE_MESSAGE / 2, NODE_SHARES},
    {CHOICE_ALLTOALL,       IN_ARENA,        ANY_RANKS,     FORWARDED_BLOCK,   NODE_SHARES},
    {CHOICE_ALLTOALL,       ON_NODE,         BATCH,         ANY_SIZE,          DIRECTLY},
    {CHOICE_ALLTOALL,       0,               7,             ANY_SIZE,          DIRECTLY},
    {CHOICE_ALLTOALL,       ONE_GROUP,       ANY_RANKS,     FORWARDED_BLOCK,   BRUCK},
    {CHOICE_ALLTOALL,       0,               2 * BATCH - 1, ANY_SIZE,          DIRECTLY},
    {CHOICE_ALLTOALL,       0,               ANY_RANKS,     FORWARDED_BLOCK,   AGGREGATED},
    {CHOICE_ALLTOALL,       0,               ANY_RANKS,     ANY_SIZE,          DIRECTLY},

    {CHOICE_ALLTOALLV,      0,               2 * BATCH - 1, ANY_SIZE,          DIRECTLY},
    {CHOICE_ALLTOALLV,      0,               ANY_RANKS,     ANY_SIZE,          AGGREGATED},

    {CHOICE_REDUCE,         ON_NODE,         2,             ANY_SIZE,          NODE_TREE},
    {CHOICE_REDUCE,         ON_NODE,         ANY_RANKS,     LARGE_MESSAGE - 1, NODE_TREE},
    {CHOICE_REDUCE,         ON_NODE,         ANY_RANKS,     ANY_SIZE,          NODE_SLICES},
    {CHOICE_REDUCE,         0,               ANY_RANKS,     LARGE_MESSAGE - 1, TREE},
    {CHOICE_REDUCE,         DIVIDES,         ANY_RANKS,     ANY_SIZE,          DIVIDED},
    {CHOICE_REDUCE,         0,               ANY_RANKS,     ANY_SIZE,          TREE},

    {CHOICE_ALLREDUCE,      ON_NODE,         2,             LARGE_MESSAGE / 4, NODE_TREE},
    {CHOICE_ALLREDUCE,      ON_NODE,         ANY_RANKS,     LARGE_BLOCK - 1,   NODE_TREE},
    {CHOICE_ALLREDUCE,      ON_NODE,         ANY_RANKS,     ANY_SIZE,          NODE_SLICES},
    {CHOICE_ALLREDUCE,      0,               ANY_RANKS,     128,               WIDE_DOUBLING},
    {CHOICE_ALLREDUCE,      0,               ANY_RANKS,     LARGE_MESSAGE - 1, DOUBLING},
    {CHOICE_ALLREDUCE,      DIVIDES,         ANY_RANKS,     ANY_SIZE,          DIVIDED},
    {CHOICE_ALLREDUCE,      0,               ANY_RANKS,     ANY_SIZE,          DOUBLING},

    {CHOICE_REDUCE_SCATTER, ON_NODE,         BATCH,         ANY_SIZE,          NODE_SHARES},
    {CHOICE_REDUCE_SCATTER, 0,               3,             ANY_SIZE,          DIRECTLY},
    {CHOICE_REDUCE_SCATTER, COMMUTES,        ANY_RANKS,     LARGE_BLOCK - 1,   HALVING},
    {CHOICE_REDUCE_SCATTER, 0,               ANY_RANKS,     LARGE_BLOCK - 1,   REDUCE_THEN_SCATTER},
    {CHOICE_REDUCE_SCATTER, 0,               ANY_RANKS,     ANY_SIZE,          DIRECTLY},

    {CHOICE_LEVELS,         0,               2,             ANY_SIZE,          BY_RANK},
    {CHOICE_LEVELS,         0,               BATCH,         LARGE_BLOCK - 1,   BY_RANK},
    {CHOICE_LEVELS,         0,               ANY_RANKS,     LARGE_BLOCK - 1,   BY_PACKAGE},
    {CHOICE_LEVELS,         0,               ANY_RANKS,     ANY_SIZE,          BY_HARDWARE},
};
/* clang-format on */

/* Unrolled, the search comes down to the few comparisons of one choice. */
static ALWAYS_INLINE enum algorithm choose(enum choice choice, unsigned traits, int ranks, size_t size)
{
#pragma GCC unroll 64
    for (size_t index = 0; index < COUNT_OF(choice_table); index++) {
        const struct choice_row *row = &choice_table[index];

        if (row->choice == choice && (traits & row->traits) == row->traits && ranks <= row->ranks_max &&
            size <= row->size_max)
            return row->algorithm;
    }
    __builtin_unreachable();
}

#endif
