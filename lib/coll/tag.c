#include "lib/coll/tag.h"

#include "lib/coll/op.h"

const char *tag_describe(int tag)
{
    static const char *const names[COLLECTIVE_LIMIT] = {
        [COLLECTIVE_BARRIER] = "a barrier",
        [COLLECTIVE_BCAST] = "a broadcast",
        [COLLECTIVE_GATHER] = "a gather",
        [COLLECTIVE_SCATTER] = "a scatter",
        [COLLECTIVE_ALLGATHER] = "an allgather",
        [COLLECTIVE_ALLTOALL] = "an alltoall",
        [COLLECTIVE_REDUCE] = "a reduce",
        [COLLECTIVE_ALLREDUCE] = "an allreduce",
        [COLLECTIVE_REDUCE_SCATTER] = "a reduce-scatter",
        [COLLECTIVE_SCAN] = "a scan",
        [COLLECTIVE_EXSCAN] = "an exclusive scan",
        [COLLECTIVE_NEIGHBOR_ALLGATHER] = "a neighbourhood allgather",
        [COLLECTIVE_NEIGHBOR_ALLTOALL] = "a neighbourhood alltoall",
        [COLLECTIVE_OPENING] = "a collective of another kind or size",
    };
    const char *name = names[tag_kind(tag)];

    return name ? name : "a collective call for a communicator or window";
}

const char *tag_describe_operation(int tag)
{
    _Static_assert((int)OP_USER < (int)OPERATION_LIMIT, "a tag has room for every operation");
    return op_name((enum operation)(tag / OPERATION_STEP));
}
