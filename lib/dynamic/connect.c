/* Accept and connect. Between the collective steps of lib/construct/introduce.h, the roots send four messages:
 *
 *   client:  its lineup, which queues at the port
 *   server:  its lineup
 *   client:  whether its group has met the server's
 *   server:  whether both have
 *
 * Neither side uses the communicator before it has heard the other's outcome. So a client that disappears before its
 * second message has left no trace, and the server takes the next. */
#include "lib/coll/coll.h"
#include "lib/construct/introduce.h"
#include "lib/core/call.h"
#include "lib/core/info.h"
#include "lib/core/text.h"
#include "lib/dynamic/port.h"
#include "support/text.h"

/* The standard wants a connect that nobody accepts to fail in the end. */
#define CONNECT_TIMEOUT (3600 * SECOND)

/* One attempt, as one process sees it. */
struct encounter {
    enum role role;
    const struct appointment *appointment;
    struct construction construction;
    struct introduction *lineup;
    struct conversation *conversation; /* at the root, once the other side has turned up */
    bool has_lost_client;
};

static bool is_root(const struct encounter *encounter)
{
    return encounter->construction.parent->rank == encounter->appointment->root;
}

static bool has_lineup(const struct conversation *conversation)
{
    return conversation->size > 0 && conversation->size % sizeof(struct introduction) == 0;
}

/* Leaves the other side's lineup in `*other`, which the caller frees. */
static int swap_lineups(struct encounter *encounter, void **other, int *other_size)
{
    size_t size = (size_t)encounter->construction.parent->size * sizeof *encounter->lineup;
    struct conversation *conversation = NULL;
    int error = encounter->role == SERVER ? port_take_client(encounter->appointment, &conversation)
                                          : port_call(encounter->appointment, encounter->lineup, size, &conversation);

    if (error == MPI_SUCCESS && !has_lineup(conversation)) {
        error = ERROR(MPI_ERR_PORT, "the other side has sent a message that makes no sense");
        encounter->has_lost_client = encounter->role == SERVER;
    }
    if (error != MPI_SUCCESS) {
        conversation_end(conversation);
        return error;
    }
    encounter->conversation = conversation;
    *other_size = (int)(conversation->size / sizeof *encounter->lineup);
    *other = conversation->message;
    conversation->message = NULL;
    if (encounter->role == SERVER)
        conversation_send(conversation, encounter->lineup, size);
    return MPI_SUCCESS;
}

static void tell_outcome(struct conversation *conversation, int error)
{
    struct outcome outcome;

    outcome_of_error(error, &outcome);
    conversation_send(conversation, &outcome, sizeof outcome);
}

static const struct outcome *hear_outcome(struct conversation *conversation, uint64_t deadline)
{
    bool has_come = conversation_listen(conversation, deadline) && conversation->size == sizeof(struct outcome);

    return has_come ? conversation->message : NULL;
}

static int conclude_as_client(struct conversation *conversation, int error)
{
    tell_outcome(conversation, error);
    const struct outcome *outcome = hear_outcome(conversation, NEVER);
    TRY(error);
    if (!outcome)
        return ERROR(error_class_of_cause(conversation->cause, MPI_ERR_PORT), "lost the server while it accepted: %s",
                     conversation->cause);
    return error_of_outcome(outcome, "the server's accept has failed: ");
}

static int conclude_as_server(struct encounter *encounter, int error)
{
    /* A client that was taken just before the timeout still gets time to finish. */
    uint64_t deadline = MAX(encounter->appointment->deadline, clock_now() + CONTROL_PATIENCE_SECONDS * SECOND);
    const struct outcome *outcome = hear_outcome(encounter->conversation, deadline);

    encounter->has_lost_client = !outcome;
    if (!outcome)
        return ERROR(MPI_ERR_PORT, "lost the client");
    if (error == MPI_SUCCESS)
        error = error_of_outcome(outcome, "the client's connect has failed: ");
    tell_outcome(encounter->conversation, error);
    return error;
}

static int meet(struct encounter *encounter)
{
    struct comm *parent = encounter->construction.parent;
    int root = encounter->appointment->root, other_size = 0;
    void *other = NULL;

    TRY(construction_exchange(&encounter->construction));
    TRY(lineup_gather(&encounter->construction, encounter->appointment->error, &encounter->lineup));

    int error = is_root(encounter) ? swap_lineups(encounter, &other, &other_size) : MPI_SUCCESS;
    error = lineup_meet(&encounter->construction, root, error, other, other_size);
    free(other);
    if (encounter->conversation)
        error = encounter->role == SERVER ? conclude_as_server(encounter, error)
                                          : conclude_as_client(encounter->conversation, error);
    if (encounter->role == SERVER)
        TRY(coll_bcast(parent, &encounter->has_lost_client, sizeof encounter->has_lost_client, root));
    return share_error(parent, error);
}

int keep_appointment(struct comm *comm, enum role role, const struct appointment *appointment, struct comm **result)
{
    struct comm_spec spec = {
        .origin = appointment->origin, .shared_arguments = "root", .fingerprint = (uint32_t)appointment->root + 1};

    if (appointment->root < 0 || appointment->root >= comm->size)
        spec.error =
            ERROR(MPI_ERR_ROOT, "root is %d, but the communicator has %d ranks", appointment->root, comm->size);
    for (;;) {
        struct encounter encounter = {.role = role, .appointment = appointment};

        TRY(construction_begin(&encounter.construction, comm, &spec));
        int error = construction_end(&encounter.construction, meet(&encounter), result);
        conversation_end(encounter.conversation);
        free(encounter.lineup);
        if (!encounter.has_lost_client)
            return error;
    }
}

static int read_timeout(MPI_Info handle, uint64_t *deadline)
{
    const struct info *info;

    TRY(info_find(handle, "info", &info));
    const char *value = info_get(info, "timeout"), *text = value;
    if (!value)
        return MPI_SUCCESS;

    size_t length = text_trim(&text);
    long double number, scale;
    const char *rest = parse_decimal(text, &number, &scale);
    if (!rest || rest < text + length)
        return ERROR(MPI_ERR_INFO_VALUE, "the info key timeout is \"%.40s\", but must be seconds, such as 30 or 0.5",
                     value);
    long double nanoseconds = number * SECOND / scale;
    *deadline = nanoseconds < 0x1p63 ? clock_now() + (uint64_t)nanoseconds : NEVER;
    return MPI_SUCCESS;
}

static int meet_for_user(enum role role, const char *port_name, MPI_Info info, int root, MPI_Comm handle,
                         MPI_Comm *newcomm)
{
    struct appointment appointment = {
        .origin =
            role == SERVER ? "an intercommunicator from MPI_Comm_accept" : "an intercommunicator from MPI_Comm_connect",
        .root = root,
        .error = clear_output(newcomm, "newcomm"),
        .port_name = port_name,
        .deadline = role == SERVER ? NEVER : clock_now() + CONNECT_TIMEOUT,
    };
    struct comm *comm, *result;

    TRY(comm_find_intra(handle, "comm", &comm));
    if (appointment.error == MPI_SUCCESS && comm->rank == root)
        appointment.error = read_timeout(info, &appointment.deadline);
    TRY(keep_appointment(comm, role, &appointment, &result));
    comm_give(result, newcomm);
    return MPI_SUCCESS;
}

#include "api/dynamic/connect.inc"
