/* Listeners and control connections within one process: messages, descriptors, ends, and who is turned away. */
#include "progress/jobs/sockets.h"
#include "progress/watch.h"
#include "support/compiler.h"
#include "support/greeting.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CROWD = 200, LARGE = 3 << 20 };

struct side {
    struct control_connection *connection;
    size_t messages, last_size;
    int descriptor;
    char cause[256];
};

static struct listener *listener;
static struct listener_address address;
static struct side hosts[CROWD], callers[CROWD];
static size_t arrivals;
static unsigned char pattern[LARGE];

#define SERVE_UNTIL(condition)                                                                                         \
    while (!(condition)) {                                                                                             \
        assert_int_equal(poll(&(struct pollfd){watches_descriptor(), POLLIN, 0}, 1, 30000), 1);                        \
        watches_poll();                                                                                                \
    }

static void take_message(void *owner, const void *data, size_t size, int descriptor)
{
    struct side *side = owner;

    assert_int_equal((uintptr_t)data % 8, 0);
    assert_int_equal(memcmp(data, pattern + side->messages, size), 0);
    side->messages++;
    side->last_size = size;
    side->descriptor = descriptor;
}

static void take_end(void *owner, const char *cause)
{
    struct side *side = owner;

    assert_string_equal(side->cause, "");
    snprintf(side->cause, sizeof side->cause, "%s", cause);
}

static const struct control_handlers handlers = {take_message, take_end};

static void arrive(void *owner, struct control_connection *connection)
{
    assert_ptr_equal(owner, hosts);
    hosts[arrivals].connection = connection;
    control_connection_attend(connection, &handlers, &hosts[arrivals++]);
}

static int set_up(void **state)
{
    (void)state;
    memset(hosts, 0, sizeof hosts);
    memset(callers, 0, sizeof callers);
    arrivals = 0;
    listener = listener_open(arrive, hosts, &address);
    return !listener || !listener_is_local(&address);
}

static int tear_down(void **state)
{
    (void)state;
    listeners_close();
    control_connections_close();
    watches_close();
    return 0;
}

static struct control_connection *dial(size_t caller)
{
    callers[caller].connection = control_connection_dial(&address, &handlers, &callers[caller]);
    assert_non_null(callers[caller].connection);
    return callers[caller].connection;
}

static void expect_refusal(const char *cause)
{
    control_connection_send(dial(0), pattern, 1, -1);
    assert_string_equal(callers[0].cause, "");
    SERVE_UNTIL(callers[0].cause[0]);
    assert_non_null(strstr(callers[0].cause, cause));
    assert_int_equal(arrivals, 0);
}

static void messages_keep_their_order_and_precede_the_end(void **state)
{
    const size_t sizes[] = {0, 1, LARGE - 8, 7, 100000};
    struct control_connection *connection = dial(0);

    (void)state;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        control_connection_send(connection, pattern + i, sizes[i], -1);
    SERVE_UNTIL(hosts[0].messages == COUNT_OF(sizes));
    assert_int_equal(hosts[0].last_size, 100000);
    control_connection_send(hosts[0].connection, pattern, 5, -1);
    control_connection_close(hosts[0].connection);
    control_connection_send(connection, pattern, 5, -1);
    SERVE_UNTIL(callers[0].cause[0]);
    assert_int_equal(callers[0].messages, 1);
}

static void a_descriptor_comes_with_its_message(void **state)
{
    struct control_connection *connection = dial(0);
    int ends[2];
    char byte = 0;

    (void)state;
    assert_int_equal(pipe(ends), 0);
    control_connection_send(connection, pattern, 3, -1);
    control_connection_send(connection, pattern + 1, LARGE - 1, ends[1]);
    close(ends[1]);
    SERVE_UNTIL(hosts[0].messages == 2);
    assert_true(fcntl(hosts[0].descriptor, F_GETFD) == FD_CLOEXEC);
    assert_int_equal(write(hosts[0].descriptor, "x", 1), 1);
    close(hosts[0].descriptor);
    assert_int_equal(read(ends[0], &byte, 1), 1);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

static void a_wrong_key_is_refused(void **state)
{
    (void)state;
    address.key[7] ^= 1;
    expect_refusal("the secret is wrong");
}

static void a_closed_listener_is_reported(void **state)
{
    (void)state;
    listener_close(listener);
    expect_refusal("it is closed");
}

static void a_crowd_gets_in(void **state)
{
    (void)state;
    for (size_t i = 0; i < CROWD; i++)
        control_connection_send(dial(i), pattern, 9, -1);
    SERVE_UNTIL(arrivals == CROWD);
    for (size_t i = 0; i < CROWD; i++)
        SERVE_UNTIL(hosts[i].messages == 1);
}

static bool has_hung_up(int socket)
{
    struct pollfd descriptor = {socket, POLLRDHUP, 0};

    return poll(&descriptor, 1, 0) == 1;
}

static void silent_connections_make_room(void **state)
{
    int silent[CROWD];

    (void)state;
    for (size_t i = 0; i < CROWD; i++) {
        silent[i] = socket_dial_locally(address.token);
        assert_true(silent[i] >= 0);
        watches_poll();
    }
    dial(0);
    SERVE_UNTIL(arrivals == 1);
    assert_true(has_hung_up(silent[CROWD / 2]));
    for (size_t i = 0; i < CROWD; i++)
        close(silent[i]);
}

static void garbage_and_other_versions_are_told_so(void **state)
{
    const struct greeting greetings[] = {{.magic = "GET /"}, {.magic = "minimpi", .version = WIRE_VERSION + 1}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(greetings); i++) {
        int socket = socket_dial_locally(address.token);
        struct hearing hearing = {0};

        assert_int_equal(write(socket, &greetings[i], 12), 12);
        SERVE_UNTIL(has_hung_up(socket));
        assert_int_equal(greeting_receive(socket, &hearing), HEARD_ALL);
        assert_int_equal(greeting_receive(socket, &hearing), HEARD_ALL);
        assert_int_equal(hearing.greeting.verdict, VERDICT_NOT_UNDERSTOOD);
        close(socket);
    }
    assert_int_equal(arrivals, 0);
}

/* Something else listens under the listener's name, and says all this at once. */
static void expect_refusal_of_impostor(const struct greeting greetings[], size_t count, const char *cause)
{
    unsigned char from[IP_SIZE], heard[256];
    int listening_socket = socket_listen_locally(++address.token);

    callers[0] = (struct side){0};
    control_connection_send(dial(0), address.key, sizeof address.key, -1);
    int socket = socket_accept(listening_socket, from);
    assert_int_equal(write(socket, greetings, count * sizeof *greetings), count * sizeof *greetings);
    SERVE_UNTIL(callers[0].cause[0]);
    assert_non_null(strstr(callers[0].cause, cause));
    ssize_t size = read(socket, heard, sizeof heard);
    assert_null(memmem(heard, (size_t)MAX(size, 0), address.key, sizeof address.key));
    close(socket);
    close(listening_socket);
}

static void an_impostor_learns_nothing(void **state)
{
    const struct greeting welcome = {.magic = "minimpi", .version = WIRE_VERSION};

    (void)state;
    expect_refusal_of_impostor((struct greeting[]){welcome, welcome}, 2, "does not know the secret");
    expect_refusal_of_impostor(&(struct greeting){.magic = "SSH-2.0"}, 1, "is not minimpi");
    expect_refusal_of_impostor(&(struct greeting){.magic = "minimpi", .version = 77}, 1, "wire version 77");
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(messages_keep_their_order_and_precede_the_end),
        TEST(a_descriptor_comes_with_its_message),
        TEST(a_wrong_key_is_refused),
        TEST(a_closed_listener_is_reported),
        TEST(a_crowd_gets_in),
        TEST(silent_connections_make_room),
        TEST(garbage_and_other_versions_are_told_so),
        TEST(an_impostor_learns_nothing),
    };

    for (uint32_t i = 0; i < LARGE; i++)
        pattern[i] = (unsigned char)(i * 2654435761U >> 24);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
