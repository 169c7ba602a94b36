/* The first rank cancels its sends to the last, which may be itself. With the argument "throttled" and a low
 * MINIMPI_UNEXPECTED_LIMIT, small standard sends can be cancelled too. */
#include "traffic.h"

enum { LARGE = 300001, TAG = 7, MANY = 600, RACES = 300 };
enum mode { STANDARD, SYNCHRONOUS, BUFFERED, MODES };

static int (*const starters[MODES])(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                                    MPI_Request *) = {MPI_Isend, MPI_Issend, MPI_Ibsend};
static int (*const preparers[MODES])(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                                     MPI_Request *) = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init};
static char space[MIB + MPI_BSEND_OVERHEAD], data[MIB];
static bool sends, receives;
static int receiver;

static bool wait_is_cancelled(MPI_Request *request)
{
    MPI_Status status;
    int flag;

    CHECK_EQUAL(MPI_Wait(request, &status), MPI_SUCCESS);
    MPI_Test_cancelled(&status, &flag);
    return flag;
}

static bool cancel(MPI_Request *request)
{
    CHECK_EQUAL(MPI_Cancel(request), MPI_SUCCESS);
    return wait_is_cancelled(request);
}

static MPI_Request start_send(enum mode mode, int size, int tag)
{
    MPI_Request request;

    fill(data, size, tag);
    starters[mode](data, size, MPI_BYTE, receiver, tag, WORLD, &request);
    return request;
}

/* After it, the receiver has all that was sent to it before. */
static void meet(void)
{
    if (sends)
        signal_to(receiver);
    if (receives) {
        await_signal(0);
        signal_to(0);
    }
    if (sends)
        await_signal(receiver);
}

static void check_nothing_is_left(void)
{
    int found = false;

    MPI_Barrier(WORLD);
    meet();
    if (receives)
        MPI_Iprobe(0, MPI_ANY_TAG, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Barrier(WORLD);
}

static bool needs_receive(enum mode mode, int size)
{
    return mode == SYNCHRONOUS || size > 64 * KIB;
}

/* A cancelled persistent send can start again, and is then delivered. */
static void unmatched(enum mode mode, int size)
{
    MPI_Request request = MPI_REQUEST_NULL;

    if (sends) {
        request = start_send(mode, size, TAG);
        CHECK(cancel(&request));
        preparers[mode](data, size, MPI_BYTE, receiver, TAG, WORLD, &request);
        MPI_Start(&request);
        MPI_Cancel(&request);
        CHECK(cancel(&request));
        CHECK_EQUAL(read_counter(MPIX_COUNTER_BSEND_BYTES), 0);
    }
    check_nothing_is_left();
    if (sends)
        MPI_Start(&request);
    if (receives)
        receive_pattern(size, 0, TAG);
    if (sends) {
        CHECK(!wait_is_cancelled(&request));
        MPI_Request_free(&request);
        MPI_Buffer_flush();
    }
}

static void matched(enum mode mode, int size)
{
    MPI_Request send = sends ? start_send(mode, size, TAG) : MPI_REQUEST_NULL, receive = MPI_REQUEST_NULL;
    char *buffer = allocate(size);

    meet();
    if (receives)
        MPI_Irecv(buffer, size, MPI_BYTE, 0, TAG, WORLD, &receive);
    meet();
    CHECK(!sends || !cancel(&send));
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    CHECK(!receives || holds(buffer, size, TAG));
    MPI_Buffer_flush();
    free(buffer);
}

/* The wait returns although the receive comes only after it, and the buffer is the user's again. */
static void probed(enum mode mode, int size)
{
    MPI_Request request = sends ? start_send(mode, size, TAG) : MPI_REQUEST_NULL;
    MPI_Message message = MPI_MESSAGE_NO_PROC;
    char *buffer = allocate(size);

    if (receives)
        MPI_Mprobe(0, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    meet();
    CHECK(!sends || !cancel(&request));
    memset(data, 0, size);
    meet();
    MPI_Mrecv(buffer, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    CHECK(!receives || holds(buffer, size, TAG));
    MPI_Buffer_flush();
    free(buffer);
}

/* The second has no room, and gets it while its own cancellation is under way. */
static void waiting_for_room(void)
{
    if (sends) {
        MPI_Request first = start_send(BUFFERED, MIB, TAG), second = start_send(BUFFERED, MIB, TAG);

        MPI_Cancel(&first);
        CHECK(cancel(&second));
        CHECK(wait_is_cancelled(&first));
        CHECK_EQUAL(read_counter(MPIX_COUNTER_BSEND_BYTES), 0);
    }
    check_nothing_is_left();
}

/* Of sends with one envelope, some of which have not left yet, the others keep their order. */
static void among_many(void)
{
    static MPI_Request requests[MANY];
    static int values[MANY];

    for (int i = 0; sends && i < MANY; i++) {
        values[i] = i;
        MPI_Issend(&values[i], 1, MPI_INT, receiver, TAG, WORLD, &requests[i]);
    }
    for (int i = MANY - 1; sends && i >= 0; i--)
        if (i % 3)
            MPI_Cancel(&requests[i]);
    for (int i = 0; sends && i < MANY; i++)
        CHECK(i % 3 == 0 || wait_is_cancelled(&requests[i]));
    meet();
    for (int i = 0, value; receives && i < MANY; i += 3) {
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, TAG, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i);
    }
    MPI_Waitall(sends ? MANY : 0, requests, MPI_STATUSES_IGNORE);
    check_nothing_is_left();
}

/* Whichever wins, both sides agree. Another message follows, for a receive that the first has not matched. */
static void race(enum mode mode, int size, int delay)
{
    MPI_Request send = sends ? start_send(mode, size, TAG) : MPI_REQUEST_NULL, receive = MPI_REQUEST_NULL;
    char *buffer = allocate(size);
    MPI_Status status;
    int is_cancelled = false;

    for (int i = 0; i < (sends ? delay : -delay); i++)
        MPI_Iprobe(0, TAG + 1, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    if (receives)
        MPI_Irecv(buffer, size, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &receive);
    if (sends && (is_cancelled = cancel(&send)))
        send_pattern(size, receiver, TAG + 2);
    MPI_Bcast(&is_cancelled, 1, MPI_INT, 0, WORLD);
    MPI_Wait(&receive, &status);
    if (receives) {
        check_status(&status, 0, is_cancelled ? TAG + 2 : TAG, size);
        CHECK(holds(buffer, size, status.MPI_TAG));
    }
    MPI_Buffer_flush();
    free(buffer);
}

static void both_halves(void)
{
    MPI_Request request;
    int value;

    if (sends) {
        MPI_Isendrecv(data, LARGE, MPI_BYTE, receiver, TAG, &value, 1, MPI_INT, receiver, TAG + 1, WORLD, &request);
        CHECK(cancel(&request));
    }
    check_nothing_is_left();
}

static void at_each_size(enum mode mode)
{
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        if (needs_receive(mode, SIZES[i]))
            unmatched(mode, SIZES[i]);
        matched(mode, SIZES[i]);
        probed(mode, SIZES[i]);
    }
}

static void throttled(void)
{
    MPI_Request request = sends ? start_send(STANDARD, 64 * KIB, TAG + 1) : MPI_REQUEST_NULL;

    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (receives)
        MPI_Probe(0, TAG + 1, WORLD, MPI_STATUS_IGNORE);
    if (receives)
        signal_to(0);
    if (sends)
        await_signal(receiver);
    for (enum mode mode = 0; sends && mode < MODES; mode++) {
        request = start_send(mode, 8, TAG);
        CHECK(cancel(&request));
    }
    if (sends)
        signal_to(receiver);
    if (receives) {
        await_signal(0);
        receive_pattern(64 * KIB, 0, TAG + 1);
    }
    check_nothing_is_left();
}

static void every_case(void)
{
    uint64_t seed = 1;

    for (enum mode mode = 0; mode < MODES; mode++)
        at_each_size(mode);
    waiting_for_room();
    both_halves();
    among_many();
    for (int i = 0; i < RACES; i++) {
        int size = SIZES[random_below(&seed, COUNT_OF(SIZES) - 1)];

        race(i % MODES, size, (int)random_below(&seed, 20) - 10);
    }
    check_nothing_is_left();
}

int main(int argc, char **argv)
{
    int rank = start();

    receiver = size_of(WORLD) - 1;
    sends = rank == 0;
    receives = rank == receiver;
    MPI_Buffer_attach(space, sizeof space);
    if (argc > 1 && strcmp(argv[1], "throttled") == 0)
        throttled();
    else
        every_case();

    /* The receiver goes on into MPI_Finalize. */
    if (sends) {
        MPI_Request request = start_send(STANDARD, LARGE, TAG), freed;

        sleep_milliseconds(50);
        CHECK(cancel(&request));
        freed = start_send(SYNCHRONOUS, 1, TAG);
        MPI_Cancel(&freed);
        MPI_Request_free(&freed);
    }
    return MPI_Finalize();
}
