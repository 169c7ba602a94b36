/* Watching calls, for checking and profiling. While nobody watches, an entry point pays nothing for this: the test that
 * the library is running also says so. Otherwise it goes to its watched twin, which api/watched_calls.py generates.
 * That describes the arguments, shows them to the watchers, and enters the function again. */
#ifndef LIB_CORE_WATCH_H
#define LIB_CORE_WATCH_H

#include "lib/core/origin.h"

/* The blocking, nonblocking, persistent and large-count forms of a function are one family, such as FAMILY_BCAST. */
#include "api/core/families.inc"

enum manner_of_call { CALL_BLOCKING, CALL_NONBLOCKING, CALL_PERSISTENT };

struct watched_function {
    char name[40]; /* the PMPI_ one. A pointer would have to be relocated when the library is loaded */
    enum family family;
    enum manner_of_call manner;
    bool is_collective; /* one of the chapter of that name, on a communicator */
    bool makes_object;  /* it gives out a handle, which may be a request's */
    bool has_root;
    char noted_buffers[NOTED_BUFFERS][16]; /* the names of this_thread.buffers */
};

extern INTERNAL const struct watched_function watched_functions[];
extern INTERNAL const size_t watched_function_count;

/* NULL if there is none. */
const struct watched_function *watched_function_named(const char *name);

/* A user's array of int, MPI_Count or MPI_Aint. `width` is zero if the function has none. */
struct watched_numbers {
    const void *array;
    size_t width;
};

static inline MPI_Count watched_number(struct watched_numbers numbers, int index)
{
    return numbers.width == sizeof(int) ? ((const int *)numbers.array)[index]
                                        : ((const MPI_Count *)numbers.array)[index];
}

/* How many blocks a buffer has, or how long its `counts` is. docs/api-table.md explains the words. */
enum block_count { BLOCKS_ONE, BLOCKS_PEERS, BLOCKS_SIZE, BLOCKS_INDEGREE, BLOCKS_OUTDEGREE, BLOCKS_PARTITIONS };

/* A buffer argument with a length. Nothing has been checked: any member may be wrong. */
struct watched_buffer {
    const char *name;
    const void *address;
    MPI_Count count;       /* of each block, unless there are `counts` */
    MPI_Datatype datatype; /* MPI_BYTE for a length in bytes; NULL if there are `datatypes` */
    uint8_t blocks;        /* enum block_count */
    bool is_read, is_written, is_at_root;
    bool is_own_count; /* it holds only the block of `counts` that is the calling rank's */
    /* Without displacements the blocks follow each other. With `datatypes` they are in bytes. */
    struct watched_numbers counts, displacements;
    const MPI_Datatype *datatypes;
};

/* The members from `comm` on are the arguments of those names or kinds, and zero where the function has none. */
struct watched_call {
    const struct watched_function *function;
    const void *site;  /* the return address in the program */
    const void *stack; /* the program's stack pointer, or a little less */
    uint64_t ticket;   /* no other call has the same */
    /* A watcher that sets this has the call, and the requests and objects that it makes, marked with it and the ticket:
     * see call_origin(). */
    struct origin *origin;
    /* A watcher sets this to make a call of FAMILY_SEND one of FAMILY_SSEND, under its own name; and likewise the send
     * of MPI_Sendrecv and its like. */
    bool is_synchronous;
    uint8_t seen_by;            /* a bit for each seat whose watcher has seen it begin */
    int error;                  /* what it returns; for `end` */
    void *checker, *profiler;   /* for those two watchers, from `begin` to `end` */
    uint64_t began;             /* likewise, for the second */
    struct watched_call *outer; /* the call from whose callback this thread has made this one, or NULL */

    MPI_Comm comm; /* the first that is an input */
    MPI_Win win;   /* likewise */
    MPI_File file;
    const struct watched_buffer *buffers;
    int buffer_count;
    int dest, send_tag, source, receive_tag; /* a function with one tag has it in both */
    int root, partitions;
    MPI_Op op;
    MPI_Group group;
    int target_rank; /* also the `rank` of a window's lock or flush */
    int assertions, lock_type;
    MPI_Aint target_displacement;
    MPI_Count target_count;
    MPI_Datatype target_datatype;
    const MPI_Request *requests; /* an input, or the output of a function that `makes_object` */
    int request_count;
    const MPI_Message *message;
    const MPI_Win *new_win;
    const int *flag; /* also the outcount of MPI_Waitsome and its like */
};

/* Both functions run under the lock, and may release it and wait. `end` runs in the opposite order, after any error
 * handler, and not for the call that stops the library. Functions that may be called at any time are not watched. */
struct watcher {
    void (*begin)(struct watched_call *call);
    void (*end)(struct watched_call *call);
};

/* In the order of `begin`. */
enum watcher_seat { WATCHER_OF_LEAKS, WATCHER_CHECK, WATCHER_PROFILE, WATCHER_SEATS };

/* Sets `call_is_allowed`. */
void calls_allow(bool are_allowed);

/* NULL takes a watcher away. It then misses the `end` of calls that have begun. */
void calls_watch(enum watcher_seat seat, const struct watcher *watcher);

/* The innermost watched call of this thread, or NULL. */
extern INTERNAL THREAD_LOCAL struct watched_call *watched_call;

/* For the generated twins. The first is entered with the lock held, and returns false if the call has been refused; its
 * `error` is then to be returned. `handle` is whose handler gets that. */
bool watch_begin(struct watched_call *call, const void *handle);
int watch_end(struct watched_call *call, int error);

/* Ends the current call, if it is watched, before a handler that may leave it by longjmp() or by an exception. */
void watch_end_early(int error);

#endif
