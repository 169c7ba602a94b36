/* A sender whose ring was full must not sleep once it has seen the ring emptied: no peer would wake it. */
#include "tests/support/unit.h"
#include "transports/node.h"
#include "transports/shm/endpoint.h"

static void room_found_by_waking_forbids_sleep(void **state)
{
    static const uint32_t ranks[] = {0};
    static const uint64_t header;
    const struct minimpi_host host = {.job_size = 1, .local_size = 1, .local_ranks = ranks};
    const struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};
    struct minimpi_port port = {0};
    void *connection;

    (void)state;
    assert_int_equal(node_transport.base.open(&host, &port), 0);
    assert_int_equal(node_transport.base.join(port.instance, NULL, 0), 0);
    assert_int_equal(node_transport.base.connect(port.instance, host.self, NULL, &connection), 0);
    while (node_transport.base.send(connection, &frame) != MINIMPI_RETRY)
        continue;

    /* What a receiver does when it takes every frame, just after the sender's last poll. */
    struct endpoint *endpoint = connection;
    atomic_store(&endpoint->mailbox->doorbell[0], 0);
    atomic_store(&endpoint->out->consumed, endpoint->sent);

    node_transport.base.wake(connection, MINIMPI_ALWAYS);
    assert_false(node_transport.base.arm(port.instance));
    node_transport.base.disarm(port.instance);
    node_transport.base.close(port.instance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(room_found_by_waking_forbids_sleep)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
