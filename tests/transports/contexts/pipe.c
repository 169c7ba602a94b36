/* The ring between an owner and a tenant, with both ends in one thread. */
#include "transports/contexts/pipe.h"

#undef COUNT_OF
#include "tests/support/unit.h"

#include <sys/socket.h>
#include <unistd.h>

static struct pipe writer, reader;
static uint64_t written, taken, seed;
static char payload[PIPE_PAYLOAD_MAX];

static int set_up(void **state)
{
    int sockets[2], memory = pipe_create();

    (void)state;
    written = taken = 0;
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets), 0);
    assert_true(pipe_open(&writer, NULL, sockets[0], memory, true));
    assert_true(pipe_open(&reader, NULL, sockets[1], memory, false));
    return close(memory);
}

static int tear_down(void **state)
{
    (void)state;
    assert_false(pipe_is_broken(&reader));
    pipe_close(&writer);
    assert_true(pipe_is_broken(&reader));
    assert_false(pipe_silence(&reader));
    pipe_close(&reader);
    return 0;
}

static bool write_one(uint32_t size, bool keeps_copy)
{
    uint64_t header[MINIMPI_HEADER_MAX / 8] = {written};
    struct minimpi_frame frame = {.header = header, .header_size = sizeof header, .size = size, .data = payload};

    fill(payload, size, written);
    if (keeps_copy)
        pipe_post(&writer, RECORD_FRAME, (struct minimpi_name){.rank = size}, &frame);
    else if (!pipe_write(&writer, RECORD_FRAME, (struct minimpi_name){.rank = size}, &frame))
        return false;
    written++;
    return true;
}

static bool take_one(void)
{
    const struct record *record = pipe_peek(&reader);

    if (!record)
        return false;

    struct minimpi_frame body = record_body(record);
    assert_int_equal(*(const uint64_t *)body.header, taken);
    assert_int_equal(body.size, record->name.rank);
    assert_true(holds(body.data, body.size, taken++));
    pipe_release(&reader, record);
    return true;
}

static void records_keep_their_order(void **state)
{
    (void)state;
    for (int round = 0; round < 600; round++) {
        for (uint64_t count = random_below(&seed, 16); count > 0; count--) {
            uint32_t size = (uint32_t)random_below(&seed, (PIPE_PAYLOAD_MAX >> random_below(&seed, 12)) + 1);

            assert_true(write_one(size, random_below(&seed, 4) == 0) || taken < written);
        }
        for (uint64_t count = random_below(&seed, 15); count > 0 && take_one(); count--)
            continue;
        pipe_flush(&writer);
    }
    while (pipe_flush(&writer) + take_one())
        continue;
    assert_int_equal(taken, written);
    assert_int_equal(writer.overflow_size, 0);
}

static void an_empty_ring_takes_the_largest_record(void **state)
{
    (void)state;
    for (uint32_t size = 0; size <= PIPE_PAYLOAD_MAX; size += PIPE_PAYLOAD_MAX / 16)
        assert_true(write_one(size, false) && take_one() && write_one(PIPE_PAYLOAD_MAX, false) && take_one());
}

static bool has_been_woken(const struct pipe *pipe)
{
    char byte;

    return recv(pipe->socket, &byte, 1, MSG_DONTWAIT) == 1;
}

static void sleepers_are_woken_once(void **state)
{
    (void)state;
    assert_true(write_one(8, false) && !has_been_woken(&reader) && take_one());
    assert_true(pipe_arm(&reader));
    while (write_one(PIPE_PAYLOAD_MAX / 4, false))
        continue;
    assert_true(has_been_woken(&reader) && !has_been_woken(&reader));
    assert_true(pipe_arm(&writer) && take_one());
    assert_true(has_been_woken(&writer));
    assert_false(pipe_arm(&writer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(records_keep_their_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_empty_ring_takes_the_largest_record, set_up, tear_down),
        cmocka_unit_test_setup_teardown(sleepers_are_woken_once, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
