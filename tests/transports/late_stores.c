/* What a peer stores just as this process falls asleep comes with no wake-up, and must be found all the same. The
 * process sends to itself, and the tests store what the peer would. */
#include "tests/support/unit.h"
#include "transports/node.h"
#include "transports/shm/ring.h"

#include <unistd.h>

static const uint64_t header;
static const struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};
static const struct minimpi_transport *const shm = &node_transport.base;
static struct minimpi_port port;
static struct endpoint *endpoint;

static void ignore(void *peer, const void *bytes, size_t header_size, const void *payload, size_t size)
{
    (void)peer;
    (void)bytes;
    (void)header_size;
    (void)payload;
    (void)size;
}

static int open_shm(void **state)
{
    static const uint32_t ranks[] = {0};
    static const struct minimpi_host host = {.job_size = 1, .local_size = 1, .local_ranks = ranks, .deliver = ignore};

    port = (struct minimpi_port){0};
    assert_int_equal(shm->open(&host, &port), 0);
    assert_int_equal(shm->join(port.instance, NULL, 0), 0);
    assert_int_equal(shm->connect(port.instance, host.self, NULL, state), 0);
    endpoint = *state;
    return 0;
}

static int close_shm(void **state)
{
    (void)state;
    shm->disarm(port.instance);
    shm->close(port.instance);
    return 0;
}

static void fill_ring(void)
{
    while (shm->send(endpoint, &frame) != MINIMPI_RETRY)
        continue;
    atomic_store(&endpoint->mailbox->doorbell[0], 0);
}

static void watch_ring(void)
{
    while (!endpoint->is_watched) {
        assert_int_equal(shm->send(endpoint, &frame), MINIMPI_DONE);
        assert_int_equal(shm->poll(port.instance), 1);
    }
}

static void begin_limited_sleep(void)
{
    assert_true(shm->arm(port.instance));
    assert_true(node_transport.sleep_limit() <= clock_now() + SETTLING_TIME);
}

static bool may_sleep_on(void)
{
    usleep(SETTLING_TIME / MICROSECOND);
    return shm->arm(port.instance);
}

static void room_found_by_waking_forbids_sleep(void **state)
{
    (void)state;
    fill_ring();
    atomic_store(&endpoint->out->consumed, endpoint->sent);
    shm->wake(endpoint, MINIMPI_ALWAYS);
    assert_false(shm->arm(port.instance));
}

static void late_room_is_found(void **state)
{
    (void)state;
    fill_ring();
    begin_limited_sleep();
    atomic_store(&endpoint->out->consumed, endpoint->sent);
    assert_false(may_sleep_on());
}

static void late_frame_is_found(void **state)
{
    (void)state;
    watch_ring();
    begin_limited_sleep();
    atomic_store(&endpoint->out->is_watched, true);
    assert_int_equal(shm->send(endpoint, &frame), MINIMPI_DONE);
    assert_false(may_sleep_on());
    assert_int_equal(shm->poll(port.instance), 1);
}

static void settled_sleep_has_no_limit(void **state)
{
    (void)state;
    watch_ring();
    begin_limited_sleep();
    assert_true(may_sleep_on());
    assert_true(node_transport.sleep_limit() == NEVER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(room_found_by_waking_forbids_sleep, open_shm, close_shm),
        cmocka_unit_test_setup_teardown(late_room_is_found, open_shm, close_shm),
        cmocka_unit_test_setup_teardown(late_frame_is_found, open_shm, close_shm),
        cmocka_unit_test_setup_teardown(settled_sleep_has_no_limit, open_shm, close_shm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
