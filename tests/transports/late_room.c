/* A sender whose ring was full must not sleep once it has seen the ring emptied: no peer would wake it. */
#include "tests/support/unit.h"
#include "transports/shm/shm.h"
#include "transports/shm/state.h"

static void room_found_by_waking_forbids_sleep(void **state)
{
    static const uint32_t ranks[] = {0};
    static const uint64_t header;
    const struct minimpi_host host = {.job_size = 1, .local_size = 1, .local_ranks = ranks};
    const struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};
    struct minimpi_port port = {0};
    void *connection;

    (void)state;
    assert_int_equal(shm_transport.open(&host, &port), 0);
    assert_int_equal(shm_transport.join(NULL, 0), 0);
    assert_int_equal(shm_transport.connect(host.self, NULL, &connection), 0);
    while (shm_transport.send(connection, &frame) != MINIMPI_RETRY)
        continue;

    /* What a receiver does when it takes every frame, just after the sender's last poll. */
    struct endpoint *endpoint = connection;
    atomic_store(&endpoint->mailbox->doorbell[0], 0);
    atomic_store(&endpoint->out->consumed, endpoint->sent);

    shm_transport.urge(connection, MINIMPI_ALWAYS);
    assert_false(shm_transport.arm());
    shm_transport.disarm();
    shm_transport.close();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(room_found_by_waking_forbids_sleep)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
