/* Thousands of messages that a process sends to itself, against a model of matching: two lists, searched from the
 * front. The queues grow and shrink in turns, so wildcards meet indexes that hold none, some or all of the messages.
 * The argument is the seed. */
#include "traffic.h"

enum { STEPS = 24000, TURN = 3000, COMMS = 3, TAGS = 40, NONE = -1 };

/* A message or a receive. A message's data is the step that made it. */
struct entry {
    int comm, tag, step;
};

static struct queue {
    struct entry entries[STEPS];
    int count;
} messages, receives;

static MPI_Comm comms[COMMS];
static MPI_Request requests[STEPS];
static int data[STEPS];
static uint64_t seed;

static int draw(int limit)
{
    return (int)random_below(&seed, limit);
}

static bool fits(struct entry receive, struct entry message)
{
    return receive.comm == message.comm && (receive.tag == MPI_ANY_TAG || receive.tag == message.tag);
}

static int find_in(const struct queue *queue, struct entry entry)
{
    for (int i = 0; i < queue->count; i++)
        if (queue == &messages ? fits(entry, queue->entries[i]) : fits(queue->entries[i], entry))
            return i;
    return NONE;
}

static struct entry take(struct queue *queue, int index)
{
    struct entry entry = queue->entries[index];

    memmove(&queue->entries[index], &queue->entries[index + 1], (--queue->count - index) * sizeof entry);
    return entry;
}

static void finish_pair(struct entry receive, struct entry message)
{
    MPI_Status status;

    CHECK_THAT(is_complete(requests[receive.step]), "the receive of step %d has no message", receive.step);
    MPI_Wait(&requests[receive.step], &status);
    check_status(&status, 0, message.tag, sizeof(int));
    CHECK_EQUAL(data[receive.step], message.step);
}

static void send_one(int step)
{
    struct entry message = {draw(COMMS), 0, step};

    message.tag = draw(TAGS);
    MPI_Send(&step, 1, MPI_INT, 0, message.tag, comms[message.comm]);
    signal_to(0);
    await_signal(0);

    int partner = find_in(&receives, message);
    if (partner == NONE)
        messages.entries[messages.count++] = message;
    else
        finish_pair(take(&receives, partner), message);
}

static void receive_one(struct entry receive, int source)
{
    int partner = find_in(&messages, receive), found;
    MPI_Comm comm = comms[receive.comm];
    MPI_Message message;
    MPI_Status status;

    MPI_Iprobe(source, receive.tag, comm, &found, &status);
    CHECK_EQUAL(found, partner != NONE);
    if (found)
        check_status(&status, 0, messages.entries[partner].tag, sizeof(int));
    if (found && draw(2)) {
        MPI_Mprobe(source, receive.tag, comm, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(&data[receive.step], 1, MPI_INT, &message, &requests[receive.step]);
    } else {
        MPI_Irecv(&data[receive.step], 1, MPI_INT, source, receive.tag, comm, &requests[receive.step]);
    }
    if (found)
        finish_pair(receive, take(&messages, partner));
    else
        receives.entries[receives.count++] = receive;
}

static void take_step(int step)
{
    struct entry receive = {draw(COMMS), 0, step};

    receive.tag = draw(4) ? draw(TAGS) : MPI_ANY_TAG;
    if (draw(10) < ((step / TURN + 1) / 2 % 2 ? 2 : 8))
        send_one(step);
    else
        receive_one(receive, draw(2) ? 0 : MPI_ANY_SOURCE);
}

static void empty_queues(void)
{
    while (receives.count > 0) {
        MPI_Request *request = &requests[take(&receives, 0).step];

        MPI_Cancel(request);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    while (messages.count > 0)
        receive_one(messages.entries[draw(messages.count)], MPI_ANY_SOURCE);
    CHECK_EQUAL(read_counter(MPIX_COUNTER_UNEXPECTED_BYTES), 0);
}

/* An index counts towards the limit, and is made once, only of the messages that a wildcard has passed over. */
static void count_the_index(void)
{
    for (int step = 0; step < TURN; step++)
        send_one(step);

    MPI_Count plain = read_counter(MPIX_COUNTER_UNEXPECTED_BYTES);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comms[messages.entries[0].comm], MPI_STATUS_IGNORE);
    CHECK_EQUAL(read_counter(MPIX_COUNTER_UNEXPECTED_BYTES), plain);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &(int){0}, MPI_STATUS_IGNORE);

    MPI_Count indexed = read_counter(MPIX_COUNTER_UNEXPECTED_BYTES);
    CHECK(indexed > plain && indexed < plain + 100LL * TURN);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE);
    CHECK_EQUAL(read_counter(MPIX_COUNTER_UNEXPECTED_BYTES), indexed);
}

int main(int argc, char **argv)
{
    start();
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    for (int step = 0; step < STEPS; step++)
        take_step(step);
    empty_queues();
    count_the_index();
    empty_queues();
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    return MPI_Finalize();
}
