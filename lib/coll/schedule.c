/* Performing the steps of a schedule. */
#include "lib/coll/step.h"

#include "lib/coll/arena.h"
#include "lib/coll/coll.h"
#include "lib/coll/teams.h"
#include "lib/core/status.h"
#include "lib/p2p/loss.h"
#include "support/message.h"

enum { COPY_PIECE = 8 << 20 }; /* other threads may have the lock after this many bytes */

struct held_type {
    struct held_type *next;
    struct datatype *type;
};

static int next_tag(struct comm *comm, enum form form)
{
    return tag_of(comm->collectives[form].started++, form);
}

static COLD void abort_if_broken(struct schedule *schedule)
{
    int error = loss_check_context(schedule_call_name(schedule), schedule->origin->context);

    if (error != MPI_SUCCESS)
        schedule_fail(schedule, error);
}

static inline void clear_errors(struct schedule *schedule)
{
    schedule->error = MPI_SUCCESS;
    schedule->is_spoiled = schedule->is_aborted = false;
}

void schedule_begin_run(struct schedule *schedule)
{
    clear_errors(schedule);
    if (losses_matter())
        abort_if_broken(schedule);
}

void schedule_init(struct schedule *schedule, struct comm *comm, enum form form)
{
    schedule->comm = schedule->origin = comm;
    schedule->tag = schedule->origin_tag = next_tag(comm, form);
    schedule->local_tag = comm_is_inter(comm) ? next_tag(comm->local, form) : 0;
    schedule->team = NULL;
    schedule->form = form;
    schedule->is_recording = schedule->allows_short = schedule->has_listener = schedule->is_paced = false;
    schedule->transfers = 0;
    schedule->reduction.op = NULL;
    schedule->held_types = NULL;
    schedule->recording = NULL;
    scratch_init(&schedule->scratch);
    comm_retain(comm);
    clear_errors(schedule);
    if (losses_matter() && form == FORM_BLOCKING)
        abort_if_broken(schedule);
}

int schedule_open(MPI_Comm handle, struct schedule *schedule)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    schedule_init(schedule, comm, FORM_BLOCKING);
    return MPI_SUCCESS;
}

int schedule_hold(struct schedule *schedule, struct datatype *type)
{
    if (schedule->held_types && schedule->held_types->type == type)
        return MPI_SUCCESS;
    struct held_type *held = scratch_take(&schedule->scratch, sizeof *held);

    if (!held)
        return ERROR_NO_MEMORY();
    *held = (struct held_type){schedule->held_types, type};
    schedule->held_types = held;
    datatype_retain(type);
    return MPI_SUCCESS;
}

int schedule_close(struct schedule *schedule, int refusal)
{
    if (UNLIKELY(refusal != MPI_SUCCESS)) {
        schedule->error = refusal;
        schedule->origin->collectives[schedule->form].started--;
        if (comm_is_inter(schedule->origin))
            schedule->origin->local->collectives[schedule->form].started--;
    }
    for (struct held_type *held = schedule->held_types; held; held = held->next)
        datatype_release(held->type);
    if (schedule->reduction.op)
        reduction_close(&schedule->reduction);
    scratch_release(&schedule->scratch);
    comm_release(schedule->origin);
    return schedule->error;
}

static void note_error(struct schedule *schedule, int error)
{
    if (schedule->error == MPI_SUCCESS)
        schedule->error = error;
}

void schedule_fail(struct schedule *schedule, int error)
{
    note_error(schedule, error);
    schedule->is_spoiled = true;
    if (error_class_of(error) == MPI_ERR_PROC_ABORTED) {
        schedule->is_aborted = true;
        context_break(schedule->origin->context);
    }
}

void schedule_fail_to_choose(struct schedule *schedule)
{
    if (!schedule->is_recording)
        coll_out_of_memory(schedule_call_name(schedule));
    schedule_fail(schedule, ERROR_NO_MEMORY());
}

const char *schedule_call_name(const struct schedule *schedule)
{
    return schedule->recording ? recording_call_name(schedule->recording) : call_name(current_call);
}

void schedule_mismatch(struct schedule *schedule, int source, bool is_long, size_t expected)
{
    const char *rule = tag_kind(schedule->origin_tag) == COLLECTIVE_INTERNAL
                           ? "all ranks must make the same call"
                           : "counts and datatypes must agree on all ranks";

    if (schedule->error == MPI_SUCCESS)
        schedule->error = error_format_in(schedule_call_name(schedule), is_long ? MPI_ERR_TRUNCATE : MPI_ERR_NOT_SAME,
                                          "rank %d sent %s than the %zu bytes expected here; %s", source,
                                          is_long ? "more" : "fewer", expected, rule);
    schedule->is_spoiled |= !schedule->allows_short;
}

static inline void check_receipt(struct schedule *schedule, int error, int source, size_t received, size_t expected)
{
    if (LIKELY(error == MPI_SUCCESS)) {
        if (UNLIKELY(received < expected) && !schedule->allows_short)
            schedule_mismatch(schedule, source, false, expected);
    } else if (error_class_of(error) == MPI_ERR_TRUNCATE) {
        schedule_mismatch(schedule, source, true, expected);
    } else {
        schedule_fail(schedule, error);
    }
}

/* A receive keeps the length that it expects in `data`; a send has zero there. */
static void end_transfer(struct request *request)
{
    struct schedule *schedule = request->owner;

    check_receipt(schedule, request->error, request->source, request->bytes, (uintptr_t)request->data);
    request_free(request);
    if (--schedule->transfers > 0 || !schedule->has_listener)
        return;
    if (schedule->recording)
        recording_resume(schedule->recording);
    else
        progress_announce(subject_at(schedule));
}

void coll_stop(void)
{
    arenas_stop();
    scratch_stop();
}

void coll_out_of_memory(const char *call)
{
    message_fatal("%s: out of memory for this rank's part, which the other ranks would wait for (MPI_ERR_NO_MEM)",
                  call);
}

static struct request *begin_transfer(struct schedule *schedule, size_t expected)
{
    struct request *request = request_new_internal();

    if (UNLIKELY(!request))
        coll_out_of_memory(schedule_call_name(schedule));
    request->on_complete = end_transfer;
    request->owner = schedule;
    request->data = (void *)(uintptr_t)expected;
    schedule->transfers++;
    return request;
}

static const struct cursor *unless_spoiled(const struct schedule *schedule, const struct cursor *data)
{
    static const struct cursor nothing;

    return UNLIKELY(schedule->is_spoiled) ? &nothing : data;
}

static inline void perform_send(struct schedule *schedule, const struct route *route, const struct cursor *data,
                                bool is_paced)
{
    if (UNLIKELY(schedule->is_spoiled) && schedule->is_aborted)
        return;
    data = unless_spoiled(schedule, data);
    if (UNLIKELY(is_paced || !send_at_once(route, data)))
        send_start(begin_transfer(schedule, 0), route, data, is_paced ? SEND_SYNCHRONOUS : SEND_STANDARD);
}

static void perform_receive(struct schedule *schedule, struct envelope pattern, const struct cursor *data)
{
    data = unless_spoiled(schedule, data);
    receive_start(begin_transfer(schedule, cursor_remaining(data)), pattern, data);
}

void schedule_deliver(struct schedule *schedule, int source, struct cursor from, struct cursor to)
{
    check_receipt(schedule, MPI_SUCCESS, source, length_of(from), length_of(to));
    if (UNLIKELY(length_of(from) > length_of(to))) {
        schedule_mismatch(schedule, source, true, length_of(to));
        return;
    }
    if (UNLIKELY(schedule->is_spoiled))
        return;
    while (length_of(from) > COPY_PIECE) {
        cursor_copy(&from, &to, COPY_PIECE);
        lock_yield_if_wanted();
    }
    cursor_copy(&from, &to, length_of(from));
}

static void perform_reduce(struct schedule *schedule, const struct cursor *left, const struct cursor *right,
                           const struct cursor *result)
{
    int error =
        UNLIKELY(schedule->is_spoiled) ? MPI_SUCCESS : reduction_apply(&schedule->reduction, left, right, result);

    if (UNLIKELY(error != MPI_SUCCESS))
        schedule_fail(schedule, error);
}

static void perform_late(struct schedule *schedule, const struct step *step)
{
    schedule->comm = step->late.comm;
    schedule->tag = step->late.tag;
    step->late.step.function(schedule, &step->late.step);
}

void step_perform(struct schedule *schedule, const struct step *step)
{
    if (step->kind == STEP_SEND || step->kind == STEP_PACED_SEND)
        perform_send(schedule, &step->route, &step->data, step->kind == STEP_PACED_SEND);
    else if (step->kind == STEP_RECEIVE)
        perform_receive(schedule, step->route.envelope, &step->data);
    else if (step->kind == STEP_COPY)
        schedule_deliver(schedule, schedule->origin->rank, step->operands[0], step->data);
    else if (step->kind == STEP_LATE)
        perform_late(schedule, step);
    else
        perform_reduce(schedule, &step->operands[0], &step->operands[1], &step->data);
}

/* A team's messages are those of the whole communicator, between the same two ranks and with the same tag. */
static inline const struct comm *resolve_rank(const struct schedule *schedule, int *rank)
{
    if (LIKELY(!schedule->team))
        return schedule->comm;
    *rank = team_rank_in_whole(schedule->team, *rank);
    return schedule->team->whole;
}

void step_send(struct schedule *schedule, int rank, const struct cursor *data)
{
    const struct comm *comm = resolve_rank(schedule, &rank);
    struct route route = route_to(comm, PLANE_COLLECTIVE, rank, schedule->tag);

    if (schedule->is_recording)
        recording_add(schedule,
                      &(struct step){schedule->is_paced ? STEP_PACED_SEND : STEP_SEND, *data, .route = route});
    else
        perform_send(schedule, &route, data, schedule->is_paced);
}

void step_receive(struct schedule *schedule, int rank, const struct cursor *data)
{
    const struct comm *comm = resolve_rank(schedule, &rank);
    struct envelope pattern = pattern_from(comm, PLANE_COLLECTIVE, rank, schedule->tag);

    if (schedule->is_recording)
        recording_add(schedule, &(struct step){STEP_RECEIVE, *data, .route.envelope = pattern});
    else
        perform_receive(schedule, pattern, data);
}

void schedule_receive_at_most(struct schedule *schedule, int rank, struct cursor data)
{
    receive_start(begin_transfer(schedule, 0), pattern_from(schedule->comm, PLANE_COLLECTIVE, rank, schedule->tag),
                  &data);
}

void schedule_add_late(struct schedule *schedule, const struct late_step *step)
{
    if (schedule->is_recording)
        recording_add(schedule, &(struct step){STEP_LATE, .late = {*step, schedule->comm, schedule->tag}});
    else
        step->function(schedule, step);
}

static bool has_no_transfers(void *schedule)
{
    return ((const struct schedule *)schedule)->transfers == 0;
}

static bool subscribe(void *schedule, unsigned asked, struct queue_key *subject)
{
    (void)asked;
    ((struct schedule *)schedule)->has_listener = true;
    *subject = subject_at(schedule);
    return true;
}

static const struct condition end_of_transfers = {WAIT_COLLECTIVE, has_no_transfers, subscribe};

void schedule_wait(struct schedule *schedule)
{
    if (schedule->is_recording)
        recording_add(schedule, &(struct step){.kind = STEP_WAIT});
    else
        condition_wait(&end_of_transfers, schedule);
}

void step_receive_and_wait(struct schedule *schedule, int rank, const struct cursor *data)
{
    if (schedule->is_recording || UNLIKELY(schedule->is_spoiled)) {
        step_receive(schedule, rank, data);
    } else {
        const struct comm *comm = resolve_rank(schedule, &rank);
        struct envelope pattern = pattern_from(comm, PLANE_COLLECTIVE, rank, schedule->tag);
        MPI_Status status;
        int error = receive_and_wait(&pattern, data, &status);

        check_receipt(schedule, error, rank, error == MPI_SUCCESS ? status_bytes(&status) : 0, cursor_remaining(data));
    }
    schedule_wait(schedule);
}

void schedule_copy(struct schedule *schedule, struct cursor from, struct cursor to)
{
    if (is_same_place(from, to) && from.size == to.size)
        return;
    if (schedule->is_recording)
        recording_add(schedule, &(struct step){STEP_COPY, to, .operands = {from}});
    else
        schedule_deliver(schedule, schedule->origin->rank, from, to);
}

void step_reduce(struct schedule *schedule, const struct cursor *left, const struct cursor *right,
                 const struct cursor *result)
{
    if (schedule->is_recording)
        recording_add(schedule, &(struct step){STEP_REDUCE, *result, .operands = {*left, *right}});
    else
        perform_reduce(schedule, left, right, result);
}
