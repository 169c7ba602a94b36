/* The Wait, Test and Request_get_status families, on null, inactive, pending and finished requests. */
#include "traffic.h"

enum { NULL_ONE, INACTIVE, FIRST, SECOND, COUNT };

static MPI_Request requests[COUNT];
static MPI_Status statuses[COUNT];
static int indices[COUNT], flag, which, number;

static void post_two(void)
{
    for (int i = FIRST; i <= SECOND; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, i, WORLD, &requests[i]);
}

static void finish(int index)
{
    send_pattern(0, 0, index);
    while (!is_complete(requests[index]))
        continue;
}

static void check_taken(int reported, const MPI_Status *status, int expected)
{
    CHECK_EQUAL(reported, expected);
    CHECK(requests[expected] == MPI_REQUEST_NULL);
    check_status(status, 0, expected, 0);
}

static void none_active(void)
{
    MPI_Waitany(COUNT, requests, &which, statuses);
    CHECK_EQUAL(which, MPI_UNDEFINED);
    check_status(statuses, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    MPI_Testany(COUNT, requests, &which, &flag, statuses);
    CHECK(flag && which == MPI_UNDEFINED);
    MPI_Request_get_status_any(COUNT, requests, &which, &flag, statuses);
    CHECK(flag && which == MPI_UNDEFINED);
    MPI_Waitsome(COUNT, requests, &number, indices, statuses);
    CHECK_EQUAL(number, MPI_UNDEFINED);
    MPI_Testsome(0, NULL, &number, NULL, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(number, MPI_UNDEFINED);
    MPI_Request_get_status_some(COUNT, requests, &number, indices, statuses);
    CHECK_EQUAL(number, MPI_UNDEFINED);
    MPI_Waitall(COUNT, requests, statuses);
    for (int i = 0; i < COUNT; i++)
        check_status(&statuses[i], MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    CHECK(requests[INACTIVE] != MPI_REQUEST_NULL);
}

static void looking_takes_nothing(void)
{
    post_two();
    MPI_Testany(COUNT, requests, &which, &flag, statuses);
    CHECK(!flag && which == MPI_UNDEFINED);
    MPI_Testsome(COUNT, requests, &number, indices, statuses);
    CHECK_EQUAL(number, 0);
    finish(SECOND);
    MPI_Testall(COUNT, requests, &flag, statuses);
    CHECK(!flag);
    MPI_Request_get_status_all(COUNT, requests, &flag, statuses);
    CHECK(!flag);
    MPI_Request_get_status_any(COUNT, requests, &which, &flag, statuses);
    CHECK(flag && which == SECOND);
    MPI_Request_get_status_some(COUNT, requests, &number, indices, statuses);
    CHECK(number == 1 && indices[0] == SECOND && requests[SECOND] != MPI_REQUEST_NULL);
    finish(FIRST);
    MPI_Request_get_status_all(COUNT, requests, &flag, statuses);
    CHECK(flag);
    MPI_Testall(COUNT, requests, &flag, statuses);
    check_taken(FIRST, &statuses[FIRST], FIRST);
    check_taken(SECOND, &statuses[SECOND], SECOND);
}

static void one_at_a_time(void)
{
    post_two();
    finish(SECOND);
    MPI_Waitany(COUNT, requests, &which, statuses);
    check_taken(which, statuses, SECOND);
    finish(FIRST);
    MPI_Testany(COUNT, requests, &which, &flag, statuses);
    check_taken(which, statuses, FIRST);
    post_two();
    finish(SECOND);
    MPI_Waitsome(COUNT, requests, &number, indices, statuses);
    check_taken(indices[0], statuses, SECOND);
    finish(FIRST);
    MPI_Testsome(COUNT, requests, &number, indices, statuses);
    check_taken(indices[0], statuses, FIRST);
}

/* A receive that was cancelled can start again; one that has matched, or a send, may refuse. */
static void cancelling(void)
{
    MPI_Start(&requests[INACTIVE]);
    MPI_Cancel(&requests[INACTIVE]);
    MPI_Wait(&requests[INACTIVE], statuses);
    MPI_Test_cancelled(statuses, &flag);
    CHECK(flag);
    MPI_Start(&requests[INACTIVE]);
    finish(INACTIVE);
    MPI_Cancel(&requests[INACTIVE]);
    MPI_Wait(&requests[INACTIVE], statuses);
    check_status(statuses, 0, INACTIVE, 0);
    MPI_Isend(NULL, 0, MPI_BYTE, 0, FIRST, WORLD, &requests[FIRST]);
    MPI_Cancel(&requests[FIRST]);
    MPI_Wait(&requests[FIRST], statuses);
    MPI_Test_cancelled(statuses, &flag);
    if (!flag)
        receive_pattern(0, 0, FIRST);
}

/* Two receives, of which the second is too short if `fails`. MPI_ERROR is then set in both, and otherwise in neither.
 */
static void error_fields(bool fails, bool by_testing_all)
{
    enum { UNTOUCHED = -77 };
    MPI_Request pair[2];
    MPI_Status both[2] = {{.MPI_ERROR = UNTOUCHED}, {.MPI_ERROR = UNTOUCHED}};
    int values[2], outcome;

    for (int i = 0; i < 2; i++) {
        MPI_Irecv(&values[i], !(i && fails), MPI_INT, 0, 0, WORLD, &pair[i]);
        MPI_Ssend(&i, 1, MPI_INT, 0, 0, WORLD);
    }
    int code = by_testing_all ? MPI_Testall(2, pair, &outcome, both) : MPI_Waitsome(2, pair, &outcome, indices, both);
    CHECK_EQUAL(code, fails ? MPI_ERR_IN_STATUS : MPI_SUCCESS);
    CHECK_EQUAL(outcome, by_testing_all ? true : 2);
    CHECK_EQUAL(both[0].MPI_ERROR, fails ? MPI_SUCCESS : UNTOUCHED);
    if (fails)
        CHECK_ERROR(both[1].MPI_ERROR, MPI_ERR_TRUNCATE, "bytes");
    else
        CHECK_EQUAL(both[1].MPI_ERROR, UNTOUCHED);
}

/* A long array is searched in other ways, which depend on how many requests are complete, and on whether one outside
 * the array is. `step` gives the order of completion. */
static void long_array(int batch, int step, bool has_outsider)
{
    enum { LONG = 256 };
    MPI_Request many[LONG], outsider = MPI_REQUEST_NULL;
    int found[LONG], tag = 0;

    if (has_outsider)
        MPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &outsider);
    for (int i = 0; i < LONG; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, i, WORLD, &many[i]);
    for (int done = 0; done < LONG; done += batch) {
        bool is_due[LONG] = {false};

        for (int i = 0; i < batch; i++, tag = (tag + step) % LONG) {
            send_pattern(0, 0, tag);
            is_due[tag] = true;
        }
        signal_to(0);
        await_signal(0);
        MPI_Waitany(LONG, many, &which, statuses);
        CHECK(is_due[which] && statuses->MPI_TAG == which && many[which] == MPI_REQUEST_NULL);
        MPI_Waitsome(LONG, many, &number, found, MPI_STATUSES_IGNORE);
        CHECK_EQUAL(number, batch - 1);
        for (int i = 0; i < number; i++)
            CHECK(is_due[found[i]] && many[found[i]] == MPI_REQUEST_NULL && (i == 0 || found[i - 1] < found[i]));
    }
    MPI_Testsome(LONG, many, &number, found, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(number, MPI_UNDEFINED);
    MPI_Wait(&outsider, MPI_STATUS_IGNORE);
}

int main(void)
{
    MPI_Message message;

    start();
    for (int i = 0; i < COUNT; i++)
        requests[i] = MPI_REQUEST_NULL;
    MPI_Recv_init(NULL, 0, MPI_BYTE, 0, INACTIVE, WORLD, &requests[INACTIVE]);
    none_active();
    looking_takes_nothing();
    one_at_a_time();
    cancelling();
    MPI_Request_free(&requests[INACTIVE]);
    for (int way = 0; way < 8; way++)
        long_array(way & 1 ? 64 : 4, way & 2 ? 101 : 1, way & 4);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, statuses);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(NULL, 0, MPI_BYTE, &message, statuses);
    CHECK(message == MPI_MESSAGE_NULL);
    check_status(statuses, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    return_errors();
    for (int i = 0; i < 4; i++)
        error_fields(i % 2, i / 2);
    return MPI_Finalize();
}
