/* Random traffic against a model of matching: two lists, searched from the front. The argument is the seed.
 * All ranks draw the same numbers and keep the same model. Rank 0 receives, and every rank sends. A signal follows
 * each message, so the model knows the order of arrival. Across senders MPI promises no order, so a receive from any
 * source is posted only when the messages that fit it are all from one. */
#include "traffic.h"

enum { STEPS = 1500, TAGS = 3, COMMS = 2, LARGEST = MIB + 1, NONE = -1, WAITING_MAX = 24 };

/* A message or a receive. Its index is the step that made it, and a message's index seeds its data. */
static struct entry {
    int source, tag, comm, size;
    bool is_receive, is_waiting;
    char *buffer;
    MPI_Request request;
} entries[STEPS + WAITING_MAX];

static MPI_Comm comms[COMMS];
static uint64_t seed;
static int rank, step, waiting[2];

static int draw(int limit)
{
    return (int)random_below(&seed, limit);
}

static int draw_size(void)
{
    int choice = draw(24), around = choice < 15 ? 64 << choice : choice < 20 ? 40 : 1;

    return around + draw(3) - 1;
}

static bool fits(const struct entry *receive, const struct entry *message)
{
    return receive->comm == message->comm &&
           (receive->source == MPI_ANY_SOURCE || receive->source == message->source) &&
           (receive->tag == MPI_ANY_TAG || receive->tag == message->tag);
}

static int find_partner(const struct entry *entry, int from)
{
    for (int i = from; i < step; i++)
        if (entries[i].is_waiting && entries[i].is_receive != entry->is_receive &&
            (entry->is_receive ? fits(entry, &entries[i]) : fits(&entries[i], entry)))
            return i;
    return NONE;
}

static void set_waiting(struct entry *entry, bool is_waiting)
{
    waiting[entry->is_receive] += is_waiting - entry->is_waiting;
    entry->is_waiting = is_waiting;
}

static void finish_pair(struct entry *receive, struct entry *message)
{
    MPI_Status status;

    set_waiting(receive, false);
    set_waiting(message, false);
    if (rank == 0) {
        MPI_Wait(&receive->request, &status);
        check_status(&status, message->source, message->tag, message->size);
        CHECK_THAT(holds(receive->buffer, message->size, message - entries), "wrong data in step %d", step);
        free(receive->buffer);
    }
    if (rank == message->source) {
        MPI_Wait(&message->request, MPI_STATUS_IGNORE);
        free(message->buffer);
    }
}

static void draw_envelope(struct entry *entry, bool is_receive)
{
    *entry = (struct entry){.is_receive = is_receive};
    entry->source = draw(size_of(WORLD));
    entry->tag = is_receive && draw(4) == 0 ? MPI_ANY_TAG : draw(TAGS);
    entry->comm = draw(COMMS);
    if (!is_receive || draw(3))
        return;
    entry->source = MPI_ANY_SOURCE;
    for (int first = find_partner(entry, 0), i = first; i != NONE; i = find_partner(entry, i + 1))
        if (entries[i].source != entries[first].source)
            entry->source = entries[first].source;
}

static void send_one(struct entry *message)
{
    bool synchronous = draw(4) == 0;
    int partner;

    draw_envelope(message, false);
    message->size = draw_size();
    if (rank == message->source) {
        message->buffer = filled(message->size, step);
        (synchronous ? MPI_Issend : MPI_Isend)(message->buffer, message->size, MPI_BYTE, 0, message->tag,
                                               comms[message->comm], &message->request);
    }
    MPI_Sendrecv(NULL, 0, MPI_BYTE, rank == message->source ? 0 : MPI_PROC_NULL, SIGNAL_TAG, NULL, 0, MPI_BYTE,
                 rank == 0 ? message->source : MPI_PROC_NULL, SIGNAL_TAG, WORLD, MPI_STATUS_IGNORE);
    set_waiting(message, true);
    partner = find_partner(message, 0);
    if (partner != NONE)
        finish_pair(&entries[partner], message);
}

/* Probes first, and then receives in one of two ways. */
static void post(struct entry *receive, bool by_message)
{
    int partner = find_partner(receive, 0), found;
    MPI_Comm comm = comms[receive->comm];
    MPI_Message message;
    MPI_Status status;

    if (rank == 0) {
        if (by_message)
            MPI_Improbe(receive->source, receive->tag, comm, &found, &message, &status);
        else
            MPI_Iprobe(receive->source, receive->tag, comm, &found, &status);
        CHECK_EQUAL(found, partner != NONE);
        if (found)
            check_status(&status, entries[partner].source, entries[partner].tag, entries[partner].size);
        receive->buffer = malloc(LARGEST);
        if (found && by_message)
            MPI_Imrecv(receive->buffer, LARGEST, MPI_BYTE, &message, &receive->request);
        else
            MPI_Irecv(receive->buffer, LARGEST, MPI_BYTE, receive->source, receive->tag, comm, &receive->request);
    }
    set_waiting(receive, true);
    if (partner != NONE)
        finish_pair(receive, &entries[partner]);
}

static void cancel(struct entry *receive)
{
    MPI_Status status;
    int cancelled;

    set_waiting(receive, false);
    if (rank != 0)
        return;
    MPI_Cancel(&receive->request);
    MPI_Wait(&receive->request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
    free(receive->buffer);
}

static struct entry *pick_waiting(bool is_receive)
{
    int skip = draw(waiting[is_receive]);

    for (struct entry *entry = entries;; entry++)
        if (entry->is_waiting && entry->is_receive == is_receive && skip-- == 0)
            return entry;
}

static void take_step(struct entry *entry)
{
    int choice = draw(10);

    if (waiting[true] == WAITING_MAX || (choice == 0 && waiting[true] > 0)) {
        cancel(pick_waiting(true));
    } else if (choice < 6 && waiting[false] < WAITING_MAX) {
        send_one(entry);
    } else {
        draw_envelope(entry, true);
        post(entry, draw(2));
    }
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    rank = start();
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    for (; step < STEPS; step++)
        take_step(&entries[step]);
    while (waiting[true] > 0)
        cancel(pick_waiting(true));
    for (; waiting[false] > 0; step++) {
        const struct entry *message = pick_waiting(false);

        entries[step] = (struct entry){.source = message->source, message->tag, message->comm, .is_receive = true};
        post(&entries[step], false);
    }
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    return MPI_Finalize();
}
