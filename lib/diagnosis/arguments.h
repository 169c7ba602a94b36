/* Reading a call's arguments before the library has checked them. Nothing here follows a bad value:
 * a wrong argument is left for the call itself to reject. */
#ifndef LIB_DIAGNOSIS_ARGUMENTS_H
#define LIB_DIAGNOSIS_ARGUMENTS_H

#include "lib/comm/comm.h"
#include "lib/core/watch.h"
#include "lib/datatype/cursor.h"

/* So many items at an address. */
struct block {
    struct datatype *type;
    struct cursor cursor;
};

/* These two return false if the call will reject the block. */
bool block_open(const void *address, MPI_Count count, MPI_Datatype datatype, struct block *block);

/* `comm` is needed unless the buffer has one block. */
bool buffer_block(const struct watched_buffer *buffer, const struct comm *comm, int index, struct block *block);

int buffer_block_count(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm);

/* The blocks of a buffer that has one count, as one. */
bool buffer_whole(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm,
                  struct block *block);

/* Whether the call looks at the buffer on this rank. */
bool buffer_is_significant(const struct watched_call *call, const struct watched_buffer *buffer,
                           const struct comm *comm);

/* The same for a collective, where MPI_IN_PLACE makes no difference. */
bool is_significant_in_collective(const struct watched_call *call, const struct watched_buffer *buffer,
                                  const struct comm *comm);

/* Whether it then writes to it. */
bool buffer_is_written(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm);

/* Whether it is that of a neighbour that a grid's edge lacks. */
bool block_is_void(const struct watched_buffer *buffer, const struct comm *comm, int index);

static inline bool call_is_at_root(const struct watched_call *call, const struct comm *comm)
{
    return call->root == (comm_is_inter(comm) ? MPI_ROOT : comm->rank);
}

static inline bool call_makes_request(const struct watched_call *call)
{
    return call->function->makes_object && call->requests;
}

/* What a call does with the buffers that the checker follows. */
enum traffic_kind { MOVES_NOTHING, MOVES_MESSAGES, MOVES_COLLECTIVELY, MOVES_ONE_SIDED, MOVES_LOCALLY };

enum traffic_kind call_traffic(const struct watched_call *call);
bool call_sends(const struct watched_call *call);
bool call_receives(const struct watched_call *call);

static inline bool comm_is_of_own_job(const struct comm *comm)
{
    return !comm->group->has_foreign && !comm->remote->has_foreign;
}

#endif
