/* What the network plugins share: packets in any order, packets that are wrong, and the budgets. */
#include "transports/net/region.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { JOB = 7, RANKS = 2, FRAMES_MAX = 64 };

struct packet {
    size_t size;
    uint64_t bytes[32];
};

static struct net net;
static const char text[] = "a payload whose size is odd";
static struct minimpi_port port;
static struct net_peer *self;
static uint64_t numbers[FRAMES_MAX];
static unsigned frames, newcomers;
static bool is_text_expected;

static void *accept_peer(struct minimpi_name name, void *endpoint)
{
    bool is_known = name.job == JOB && name.rank < RANKS && !name.tenant;

    newcomers += is_known;
    return is_known ? endpoint : NULL;
}

/* Reads every byte that it is given, for the sanitizers to judge. */
static void deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    struct packet copy;

    assert_non_null(peer);
    assert_in_range(header_size, 8, MINIMPI_HEADER_MAX);
    assert_in_range(size, 0, sizeof copy.bytes);
    assert_int_equal((uintptr_t)header % 8, 0);
    memcpy(copy.bytes, payload, size);
    if (is_text_expected) {
        assert_int_equal(size, sizeof text - 1);
        assert_memory_equal(copy.bytes, text, size);
    }
    numbers[frames++ % FRAMES_MAX] = *(const uint64_t *)header;
}

static const unsigned char *find_secret(struct minimpi_name name)
{
    (void)name;
    return net.host->secret;
}

static struct minimpi_host host = {.self = {.job = JOB},
                                   .job_size = RANKS,
                                   .secret = "0123456789abcde",
                                   .find_secret = find_secret,
                                   .accept = accept_peer,
                                   .deliver = deliver};

static int set_up(void **state)
{
    void *endpoint;

    port = (struct minimpi_port){0};
    frames = newcomers = 0;
    is_text_expected = true;
    assert_int_equal(net_open(&net, &host, &port, sizeof *self), 0);
    assert_int_equal(net_connect(&net, host.self, state, &endpoint), 0);
    self = endpoint;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    net_close(&net);
    return 0;
}

/* The next packet to ourselves, with frames numbered from `first`. */
static struct packet next_packet(uint64_t first, unsigned count)
{
    struct packet packet = {0};

    packet.size = net_begin_packet(self, packet.bytes);
    for (uint64_t number = first; number < first + count; number++) {
        struct minimpi_frame frame = {.header = &number, .header_size = 8, .size = sizeof text - 1, .data = text};
        size_t foreseen = net_size_with(packet.size, &frame);

        packet.size = net_add_frame(packet.bytes, packet.size, &frame);
        assert_int_equal(packet.size, foreseen);
    }
    return packet;
}

/* From misaligned memory that ends where the packet does. */
static unsigned receive(const struct packet *packet)
{
    char *memory = malloc(packet->size + 3);

    assert_non_null(memory);
    memcpy(memory + 3, packet->bytes, packet->size);

    unsigned count = net_receive(&net, memory + 3, packet->size);
    free(memory);
    return count;
}

static void any_order_is_put_right(void **state)
{
    static const unsigned arrivals[] = {3, 1, 5, 1, 2, 0, 0, 4, 3}, expected[] = {0, 0, 0, 0, 0, 8, 0, 4, 0};
    struct packet packets[6];

    (void)state;
    self->epoch = self->prefix.epoch;
    self->prefix.sequence = self->expected = UINT32_MAX - 2;
    for (size_t i = 0; i < COUNT_OF(packets); i++)
        packets[i] = next_packet(2 * i, 2);
    for (size_t i = 0; i < COUNT_OF(arrivals); i++)
        assert_int_equal(receive(&packets[arrivals[i]]), expected[i]);
    for (unsigned i = 0; i < 12; i++)
        assert_int_equal(numbers[i], i);
    assert_int_equal(net.dropped, 3);
}

static void an_earlier_meeting_is_forgotten(void **state)
{
    struct packet first = next_packet(0, 1), late = next_packet(1, 1), later = next_packet(2, 1);
    void *endpoint;

    assert_int_equal(receive(&first), 1);
    net_disconnect(self);
    net_free(self);
    assert_int_equal(net_connect(&net, host.self, state, &endpoint), 0);
    self = endpoint;

    struct packet again = next_packet(10, 1), next = next_packet(11, 1);
    assert_int_equal(receive(&late), 0);
    assert_int_equal(receive(&again), 1);
    assert_int_equal(receive(&next), 1);
    assert_int_equal(receive(&later), 0);
    assert_int_equal(numbers[2], 11);
}

static void a_payload_may_lie_apart(void **state)
{
    struct packet first = next_packet(0, 2), second = next_packet(2, 1);
    size_t size = sizeof text - 1;

    (void)state;
    assert_int_equal(net_receive_split(&net, second.bytes, second.size - size, text, size), 0);
    assert_int_equal(net_receive_split(&net, first.bytes, first.size - size, text, size - 1), 0);
    assert_int_equal(net_receive_split(&net, first.bytes, first.size, text, size), 0);
    assert_int_equal(net_receive_split(&net, first.bytes, first.size - size, text, size), 3);
    assert_int_equal(net.dropped, 2);
}

static void only_the_job_is_heard(void **state)
{
    struct packet good = next_packet(0, 1);

    (void)state;
    for (size_t i = 0; i < offsetof(struct net_prefix, epoch); i++) {
        struct packet bad = good;

        ((unsigned char *)bad.bytes)[i] ^= 0x80;
        assert_int_equal(receive(&bad), 0);
    }
    assert_int_equal(newcomers, 0);
    ((struct net_prefix *)good.bytes)->source_rank = 1;
    assert_int_equal(receive(&good), 1);
    assert_int_equal(newcomers, 1);
}

static void a_wrong_length_delivers_nothing(void **state)
{
    struct packet good = next_packet(0, 1), bad = good;
    struct net_record *record = (struct net_record *)((struct net_prefix *)bad.bytes + 1);
    const struct net_record wrong[] = {{0, 35}, {4, 31}, {64, 0}, {UINT32_MAX - 7, 43}, {8, UINT32_MAX}, {8, 0}};

    (void)state;
    for (bad.size = 0; bad.size < sizeof bad.bytes; bad.size++)
        assert_true(bad.size == good.size || receive(&bad) == 0);
    bad.size = good.size;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        *record = wrong[i];
        assert_int_equal(receive(&bad), 0);
    }
    assert_int_equal(receive(&good), 1);
}

static void damage_is_never_followed(void **state)
{
    struct packet good = next_packet(0, 3);

    (void)state;
    is_text_expected = false;
    for (size_t i = sizeof(struct net_prefix); i < good.size; i++) {
        for (unsigned value = 0; value <= UINT8_MAX; value++) {
            struct packet bad = good;

            ((unsigned char *)bad.bytes)[i] = (unsigned char)value;
            self->expected = 0;
            assert_in_range(receive(&bad), 0, 3);
        }
    }
    assert_true(net.dropped > 0 && frames > 0);
}

static void buffers_are_bounded(void **state)
{
    struct net_buffers buffers;

    (void)state;
    assert_int_equal(net_buffers_open(&net, &buffers, 2, 100), 0);

    struct net_buffer *first = net_buffer_take(&buffers), *second = net_buffer_take(&buffers);
    assert_true(first && second && (unsigned char *)second >= first->bytes + 100);
    assert_null(net_buffer_take(&buffers));
    net_buffer_give(&buffers, first);
    assert_ptr_equal(net_buffer_take(&buffers), first);
    net_buffers_close(&buffers);
}

/* The device refuses what may be written. */
static bool register_region(struct net_region *region)
{
    return !(region->rights & MINIMPI_MAY_WRITE);
}

static void deregister_region(struct net_region *region)
{
    (void)region;
}

static void whole_pages_are_counted(void **state)
{
    static const struct net_registrar registrar = {sizeof(struct net_region), register_region, deregister_region};
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = aligned_alloc(page, 4 * page);
    struct net_regions regions;

    (void)state;
    host.registered_max = 3 * page;
    assert_int_equal(net_regions_open(&regions, &net, &registrar, 0), 0);

    struct net_region *first = net_region_open(&regions, memory + page - 1, 2, MINIMPI_MAY_READ);
    assert_non_null(first);
    assert_null(net_region_open(&regions, memory + 2 * page, page + 1, MINIMPI_MAY_READ));
    assert_null(net_region_open(&regions, memory + 1, SIZE_MAX, MINIMPI_MAY_READ));
    assert_null(net_region_open(&regions, memory + 2 * page, page, MINIMPI_MAY_WRITE));
    assert_int_equal(port.registered, 2 * page);
    net_region_close(net_region_open(&regions, memory + 2 * page, page, MINIMPI_MAY_READ));
    net_region_close(first);
    assert_int_equal(port.registered, 0);
    assert_int_equal(port.registered_peak, 3 * page);
    assert_int_equal(port.registrations, 2);
    net_regions_close(&regions);
    free(memory);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_order_is_put_right),          TEST(a_payload_may_lie_apart),         TEST(only_the_job_is_heard),
        TEST(a_wrong_length_delivers_nothing), TEST(damage_is_never_followed),        TEST(buffers_are_bounded),
        TEST(whole_pages_are_counted),         TEST(an_earlier_meeting_is_forgotten),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
