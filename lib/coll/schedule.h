/* A collective is written once, as straight-line code that adds steps to a schedule: send, receive, copy, reduce, wait.
 * A blocking call performs each step as it is added. A nonblocking or persistent one records the steps and replays
 * them, so only a late step may look at the data. Copies and reductions happen in order; a send or receive is only
 * known to be over after the next wait.
 *
 * Steps return nothing: the schedule remembers its first error. A schedule whose data is spoiled goes on with empty
 * messages, so that the ranks that depend on it neither hang nor get wrong data in silence. */
#ifndef LIB_COLL_SCHEDULE_H
#define LIB_COLL_SCHEDULE_H

#include "lib/coll/coll.h"
#include "lib/coll/reduction.h"
#include "lib/coll/scratch.h"
#include "lib/coll/tag.h"
#include "lib/p2p/p2p.h"

struct schedule {
    struct comm *comm; /* what ranks refer to at present: `origin`, an intercommunicator's local group or a team */
    int tag;           /* on `comm` */
    struct team *team; /* whose view `comm` is, or NULL */
    struct comm *origin;
    int origin_tag, local_tag;
    enum form form;
    int error;
    bool is_recording; /* steps are kept for later, rather than performed */
    bool is_spoiled;
    bool is_aborted;   /* spoiled by a loss, which every rank hears of by itself, so no more messages are sent */
    bool allows_short; /* a message may be shorter than its receive, since nothing is forwarded or combined */
    bool has_listener; /* for the end of the last transfer: the recording, or a thread that has slept */
    bool is_paced;     /* see schedule_begin_piece() */
    size_t transfers;  /* sends and receives under way */
    struct reduction reduction; /* `op` is NULL if there is none */
    struct held_type *held_types;
    struct recording *recording; /* NULL in a blocking call */
    struct scratch scratch;
};

/* The body of a public collective is one of these three. `body` is a call that checks the arguments and then adds the
 * steps to `schedule`, a name that the macros declare. If it returns an error it has added none, and the call does
 * not count in the order of collectives. */
#define BLOCKING(comm, body)                                                                                           \
    __extension__({                                                                                                    \
        struct schedule schedule[1];                                                                                   \
        int opened_ = schedule_open(comm, schedule);                                                                   \
        opened_ ? opened_ : schedule_close(schedule, body);                                                            \
    })
#define NONBLOCKING(comm, request, body) RECORDED(comm, FORM_NONBLOCKING, MPI_INFO_NULL, request, body)
#define PERSISTENT(comm, info, request, body) RECORDED(comm, FORM_PERSISTENT, info, request, body)

#define RECORDED(comm, form, info, request, body)                                                                      \
    __extension__({                                                                                                    \
        struct schedule *schedule;                                                                                     \
        int opened_ = recording_open(comm, form, info, request, &schedule);                                            \
        opened_ ? opened_ : recording_close(schedule, body, request);                                                  \
    })

/* Takes the communicator's next tag. schedule_open() does so for a user's blocking call, and returns an error code. */
void schedule_init(struct schedule *schedule, struct comm *comm, enum form form);
int schedule_open(MPI_Comm handle, struct schedule *schedule);

/* The body of a public collective starts with this. */
static inline void schedule_set_kind(struct schedule *schedule, enum collective kind)
{
    schedule->tag = schedule->origin_tag = tag_with_kind(schedule->origin_tag, kind);
    schedule->local_tag = tag_with_kind(schedule->local_tag, kind);
}

/* A public reduction calls this next, before it adds a step. Returns an error code. */
static inline int schedule_set_reduction(struct schedule *schedule, MPI_Op op, MPI_Datatype datatype)
{
    TRY(reduction_open(op, datatype, &schedule->reduction));

    int mark = schedule->form == FORM_BLOCKING ? (int)schedule->reduction.op->operation * OPERATION_STEP : 0;
    schedule->tag = schedule->origin_tag |= mark;
    schedule->local_tag |= mark;
    return MPI_SUCCESS;
}

/* Releases what a schedule holds, and returns `refusal` or else the schedule's error. A refusal gives the tag back. */
int schedule_close(struct schedule *schedule, int refusal);

/* These return an error code. recording_close() makes the request, and starts it unless it is persistent. A recording
 * of the library's own has a completion instead, and NULL for `request`. */
int recording_open(MPI_Comm handle, enum form form, MPI_Info info, MPI_Request *request, struct schedule **schedule);
int recording_new(struct comm *comm, enum form form, struct schedule **schedule);
int recording_close(struct schedule *schedule, int refusal, MPI_Request *request);
void recording_set_completion(struct schedule *schedule, coll_completion *completion, void *argument);

/* Keeps a type alive as long as the schedule. Returns an error code. */
int schedule_hold(struct schedule *schedule, struct datatype *type);

/* Notes an error, and spoils the data. */
COLD void schedule_fail(struct schedule *schedule, int error);

/* The same for a `source` that has sent more or less than `expected`. */
COLD void schedule_mismatch(struct schedule *schedule, int source, bool is_long, size_t expected);

/* For a rank that lacks the memory to find out what the others expect of it. A recording has sent nothing yet, and is
 * refused; any other schedule ends the job. */
COLD void schedule_fail_to_choose(struct schedule *schedule);

/* The call that made the schedule, for errors that are found after it. */
const char *schedule_call_name(const struct schedule *schedule);

/* The steps. */
void schedule_wait(struct schedule *schedule);
void schedule_copy(struct schedule *schedule, struct cursor from, struct cursor to);

/* These four take cursors by address, and their wrappers below copy member by member. Passing a cursor by value uses
 * wide loads, which stall on one that has only just been written: that would cost a small Allreduce a third of its
 * time. */
void step_send(struct schedule *schedule, int rank, const struct cursor *data);
void step_receive(struct schedule *schedule, int rank, const struct cursor *data);
void step_receive_and_wait(struct schedule *schedule, int rank, const struct cursor *data);
void step_reduce(struct schedule *schedule, const struct cursor *left, const struct cursor *right,
                 const struct cursor *result);

#define COPY_OF(data) (&(struct cursor){(data).base, (data).type, (data).position, (data).size})

static ALWAYS_INLINE void schedule_send(struct schedule *schedule, int rank, struct cursor data)
{
    step_send(schedule, rank, COPY_OF(data));
}

static ALWAYS_INLINE void schedule_receive(struct schedule *schedule, int rank, struct cursor data)
{
    step_receive(schedule, rank, COPY_OF(data));
}

static ALWAYS_INLINE void schedule_receive_and_wait(struct schedule *schedule, int rank, struct cursor data)
{
    step_receive_and_wait(schedule, rank, COPY_OF(data));
}

static ALWAYS_INLINE void schedule_reduce(struct schedule *schedule, struct cursor left, struct cursor right,
                                          struct cursor result)
{
    step_reduce(schedule, COPY_OF(left), COPY_OF(right), COPY_OF(result));
}

static inline void schedule_send_and_wait(struct schedule *schedule, int rank, struct cursor data)
{
    schedule_send(schedule, rank, data);
    schedule_wait(schedule);
}

/* A late step is a function that runs when its turn comes, and so may look at the data. It may add any step but a wait,
 * which is performed at once. The other members are its arguments. */
struct late_step;
typedef void late_function(struct schedule *schedule, const struct late_step *step);

struct late_step {
    late_function *function;
    void *argument;
    struct cursor data;
    int rank, place;
};

void schedule_add_late(struct schedule *schedule, const struct late_step *step);

static inline void schedule_later(struct schedule *schedule, late_function *function, void *argument, int rank,
                                  struct cursor data)
{
    schedule_add_late(schedule, &(struct late_step){function, argument, data, rank, 0});
}

/* Only for late steps: a receive that any shorter message satisfies, and a copy of what `source` has sent. */
void schedule_receive_at_most(struct schedule *schedule, int rank, struct cursor data);
void schedule_deliver(struct schedule *schedule, int source, struct cursor from, struct cursor to);

/* Memory that lasts as long as the schedule, or until `scratch.top` is set back, which needs a wait first. */
static inline void *schedule_memory(struct schedule *schedule, size_t size)
{
    void *memory = scratch_take(&schedule->scratch, size);

    if (UNLIKELY(!memory))
        schedule_fail(schedule, ERROR_NO_MEMORY());
    return memory;
}

static inline struct cursor schedule_scratch(struct schedule *schedule, size_t size)
{
    return cursor_of_bytes(schedule_memory(schedule, size), size);
}

/* These two surround each piece of a message that flows one way. Pieces are sent eagerly, so a rank that is ahead would
 * leave most of the message with its receiver, were not every sixteenth sent synchronously. */
static inline struct scratch_top schedule_begin_piece(struct schedule *schedule, size_t index)
{
    schedule->is_paced = index % 16 == 15;
    return schedule->scratch.top;
}

static inline void schedule_end_piece(struct schedule *schedule, struct scratch_top top)
{
    schedule->is_paced = false;
    schedule->scratch.top = top;
}

/* Between these two, the ranks of an intercommunicator's schedule are those of its local group. */
static inline void schedule_enter_group(struct schedule *schedule)
{
    schedule->comm = schedule->origin->local;
    schedule->tag = schedule->local_tag;
}

static inline void schedule_leave_group(struct schedule *schedule)
{
    schedule->comm = schedule->origin;
    schedule->tag = schedule->origin_tag;
}

#endif
