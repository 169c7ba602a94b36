#include "lib/construct/agreement.h"

#include "lib/coll/schedule.h"
#include "lib/comm/context.h"

#include <stdlib.h>
#include <string.h>

enum { PASSES = 3 };

#define NO_FINDING UINT64_MAX

static int place_after(const struct agreement *agreement, int place, int distance)
{
    return (int)(((int64_t)place + distance + agreement->count) % agreement->count);
}

/* Returns the rank at a place, in the group to which `*is_local` says that it belongs. */
static int rank_at(const struct agreement *agreement, int place, bool *is_local)
{
    int size = agreement->construction->parent->size, offset = place_after(agreement, place, -agreement->local_start);

    *is_local = offset < size;
    return *is_local ? offset : offset - size;
}

static int place_of(const struct agreement *agreement, const struct peer *peer)
{
    const struct comm *parent = agreement->construction->parent;
    int rank = group_rank_of(parent->group, peer);

    return place_after(agreement, agreement->local_start,
                       rank != MPI_UNDEFINED ? rank : parent->size + group_rank_of(parent->remote, peer));
}

/* Points the schedule at the group of the process that is `distance` places on, and returns its rank there. */
static int turn_to(struct schedule *schedule, const struct agreement *agreement, int distance)
{
    bool is_local;
    int rank = rank_at(agreement, place_after(agreement, agreement->place, distance), &is_local);

    if (is_local && comm_is_inter(schedule->origin))
        schedule_enter_group(schedule);
    else
        schedule_leave_group(schedule);
    return rank;
}

static void shift(struct schedule *schedule, const struct agreement *agreement, int distance, const void *outgoing,
                  void *incoming, size_t size)
{
    schedule_send(schedule, turn_to(schedule, agreement, -distance), cursor_of_bytes(outgoing, size));
    schedule_receive(schedule, turn_to(schedule, agreement, distance), cursor_of_bytes(incoming, size));
}

static void begin_pass(struct agreement *agreement)
{
    const struct offer *own = &agreement->construction->own;
    uint64_t *findings = agreement->findings, place = (uint64_t)agreement->place;

    findings[LEAST_TICKET] = agreement->construction->ticket;
    findings[GREATEST_TICKET] = ~agreement->construction->ticket;
    findings[FIRST_FAILURE] = own->error_class != MPI_SUCCESS ? place << 32 | (uint32_t)own->error_class : NO_FINDING;
    findings[LEAST_FINGERPRINT] = own->fingerprint ? (uint64_t)own->fingerprint << 32 | place : NO_FINDING;
    findings[GREATEST_FINGERPRINT] = own->fingerprint ? (uint64_t)~own->fingerprint << 32 | place : NO_FINDING;
    memcpy(agreement->incoming, findings, sizeof agreement->incoming);
}

static void take_incoming(struct agreement *agreement)
{
    for (int i = 0; i < FINDING_COUNT; i++)
        agreement->findings[i] = MIN(agreement->findings[i], agreement->incoming[i]);
}

static bool fingerprints_differ(const uint64_t findings[])
{
    return (uint32_t)findings[LEAST_FINGERPRINT] != (uint32_t)findings[GREATEST_FINGERPRINT];
}

/* In the steps of a round, `rank` is its distance. */
static void spread_findings(struct schedule *schedule, const struct late_step *step)
{
    struct agreement *agreement = step->argument;

    if (agreement->is_settled)
        return;
    take_incoming(agreement);
    shift(schedule, agreement, step->rank, agreement->findings, agreement->incoming, sizeof agreement->findings);
}

static void end_pass(struct schedule *schedule, const struct late_step *step)
{
    struct agreement *agreement = step->argument;
    struct construction *construction = agreement->construction;
    const uint64_t *findings = agreement->findings;

    if (agreement->is_settled)
        return;
    take_incoming(agreement);

    uint64_t greatest = ~findings[GREATEST_TICKET];

    agreement->is_settled = schedule->is_spoiled || findings[FIRST_FAILURE] != NO_FINDING ||
                            fingerprints_differ(findings) || findings[LEAST_TICKET] == greatest;
    if (agreement->is_settled)
        return;
    if (construction->ticket != greatest)
        construction->ticket = comm_claim_context(construction->comm, greatest);
    begin_pass(agreement);
}

static void spread_contexts(struct schedule *schedule, const struct late_step *step)
{
    struct agreement *agreement = step->argument;
    int distance = step->rank;

    if (agreement->is_settled)
        return;
    if (!agreement->contexts && !(agreement->contexts = malloc((size_t)agreement->count * sizeof(uint32_t))))
        coll_out_of_memory(schedule_call_name(schedule));
    agreement->contexts[0] = agreement->construction->comm->context;
    shift(schedule, agreement, distance, agreement->contexts, agreement->contexts + distance,
          (size_t)MIN(distance, agreement->count - distance) * sizeof(uint32_t));
}

static void add_rounds(struct schedule *schedule, struct agreement *agreement, late_function *round)
{
    for (int64_t distance = 1; distance < agreement->count && !agreement->is_settled; distance *= 2) {
        schedule_later(schedule, round, agreement, (int)distance, NO_DATA);
        schedule_wait(schedule);
    }
}

static void add_steps(struct schedule *schedule, struct agreement *agreement, struct construction *construction)
{
    const struct comm *parent = construction->parent;
    int start = peer_comes_before(comm_peer(parent, 0), group_peer(parent->group, 0)) ? parent->remote_size : 0;

    *agreement = (struct agreement){.construction = construction,
                                    .count = (int)ranks_in_both_groups(parent),
                                    .local_start = start,
                                    .place = start + parent->rank};
    begin_pass(agreement);
    for (int pass = 0; pass < PASSES; pass++) {
        add_rounds(schedule, agreement, spread_findings);
        schedule_later(schedule, end_pass, agreement, 0, NO_DATA);
    }
    add_rounds(schedule, agreement, spread_contexts);
}

static int check_findings(const struct agreement *agreement)
{
    const struct comm_spec *spec = &agreement->construction->spec;
    const uint64_t *findings = agreement->findings;
    bool is_local;

    TRY(spec->error);
    if (findings[FIRST_FAILURE] != NO_FINDING) {
        int rank = rank_at(agreement, (int)(findings[FIRST_FAILURE] >> 32), &is_local);

        return construction_blame((int)(uint32_t)findings[FIRST_FAILURE], is_local ? "" : "remote ", rank);
    }
    if (!fingerprints_differ(findings))
        return MPI_SUCCESS;

    /* Only the constructors of intracommunicators give fingerprints, so these places are ranks. */
    int one = (int)(uint32_t)findings[LEAST_FINGERPRINT], other = (int)(uint32_t)findings[GREATEST_FINGERPRINT];

    return construction_blame_pair(spec, "", MIN(one, other), MAX(one, other));
}

static uint32_t context_of(const struct agreement *agreement, const struct peer *peer)
{
    if (!agreement->contexts)
        return agreement->construction->comm->context;
    return agreement->contexts[place_after(agreement, place_of(agreement, peer), -agreement->place)];
}

static int set_contexts(const struct agreement *agreement, struct comm *comm, uint32_t offset)
{
    for (int rank = 0; agreement->contexts && rank < comm->remote_size; rank++)
        TRY(comm_set_context_at(comm, rank, context_of(agreement, comm_peer(comm, rank)) + offset));
    return MPI_SUCCESS;
}

static int adopt_groups(const struct agreement *agreement)
{
    struct construction *construction = agreement->construction;
    struct comm *comm = construction->comm, *parent = construction->parent;
    struct group *part = construction->spec.group;

    if (construction->spec.color == MPI_UNDEFINED) {
        comm_release(comm);
        construction->comm = NULL;
        return MPI_SUCCESS;
    }
    TRY(comm_set_groups(comm, part ? part : parent->group, part ? part : parent->remote));
    TRY(set_contexts(agreement, comm, 0));
    return comm_is_inter(comm) ? set_contexts(agreement, comm->local, CONTEXT_OF_LOCAL) : MPI_SUCCESS;
}

int agreement_start(struct agreement *agreement, struct construction *construction, coll_completion *completion,
                    void *argument)
{
    struct schedule *schedule;

    TRY(recording_new(construction->parent, FORM_NONBLOCKING, &schedule));
    recording_set_completion(schedule, completion, argument);
    add_steps(schedule, agreement, construction);
    return recording_close(schedule, MPI_SUCCESS, NULL);
}

int agreement_end(struct agreement *agreement, int error)
{
    if (error == MPI_SUCCESS)
        error = check_findings(agreement);
    if (error == MPI_SUCCESS)
        error = adopt_groups(agreement);
    free(agreement->contexts);
    return error;
}

static int run(struct agreement *agreement, struct construction *construction)
{
    struct schedule schedule;

    schedule_init(&schedule, construction->parent, FORM_BLOCKING);
    add_steps(&schedule, agreement, construction);
    return schedule_close(&schedule, MPI_SUCCESS);
}

int construction_agree(struct construction *construction)
{
    struct agreement agreement;

    return agreement_end(&agreement, run(&agreement, construction));
}

int construction_unify_contexts(struct construction *construction)
{
    const struct comm *parent = construction->parent;
    struct offer *offers = construction->local;
    struct agreement agreement;
    size_t count = ranks_in_both_groups(parent), same = 0;

    while (same < count && offers[same].context == construction->own.context)
        same++;
    if (same == count)
        return MPI_SUCCESS;
    construction->own.fingerprint = 0; /* it has been compared, and may differ between the groups */

    int error = run(&agreement, construction);

    for (int i = 0; error == MPI_SUCCESS && i < (int)count; i++)
        offers[i].context = context_of(&agreement, i < parent->size ? group_peer(parent->group, i)
                                                                    : comm_peer(parent, i - parent->size));
    construction->own.context = construction->comm->context;
    free(agreement.contexts);
    return error;
}
