/* What comes out of a socket: at a listener, at a dialler, and on a control connection that has been let in. The input
 * is a byte that chooses among them, a byte for the size of each write, and the stream. Only the key gets anyone in. */
#include "progress/jobs/dial.h"
#include "progress/jobs/sockets.h"
#include "progress/watch.h"
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>
#include <unistd.h>

enum target { LISTENER, DIALLER, CONNECTION, TARGETS };

static enum target target;
static bool has_ended;

/* ASan takes long over the large buffers that a message's size can ask for. */
WRAP(void *, malloc, size_t size)
{
    return size <= 1 << 20 ? real_malloc(size) : NULL;
}

static void arrive(void *owner, struct control_connection *connection)
{
    (void)owner;
    (void)connection;
    abort();
}

static void take_message(void *owner, const void *data, size_t size, int descriptor)
{
    (void)owner;
    REQUIRE(target == CONNECTION && !has_ended && descriptor == -1);
    free(memcpy(malloc(size + 1), data, size));
}

static void take_end(void *owner, const char *cause)
{
    (void)owner;
    REQUIRE(!has_ended && strlen(cause) > 0);
    has_ended = true;
}

static const struct control_handlers handlers = {take_message, take_end};

/* Each returns the socket that takes the stream. */

static int meet_listener(void)
{
    static struct listener_address address;
    static struct listener *listener;

    if (!listener)
        listener = listener_open(arrive, NULL, &address);
    REQUIRE(listener);
    return socket_dial_locally(address.token);
}

static int meet_dialler(void)
{
    struct listener_address address = {.host = host_identity(), .token = (uint64_t)getpid(), .key = {1}};
    int listening_socket = socket_listen_locally(address.token);

    REQUIRE(listening_socket >= 0 && control_connection_dial(&address, &handlers, NULL));
    int socket = socket_accept(listening_socket, (unsigned char[IP_SIZE]){0});
    close(listening_socket);
    return socket;
}

static int meet_connection(void)
{
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    struct control_connection *connection = control_connection_adopt(ends[0]);
    REQUIRE(connection);
    control_connection_attend(connection, &handlers, NULL);
    return ends[1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    char piece[256];

    target = input_byte(&input) % TARGETS;
    has_ended = false;
    size_t piece_size = input_byte(&input) + 1U;
    int socket = target == LISTENER ? meet_listener() : target == DIALLER ? meet_dialler() : meet_connection();
    REQUIRE(socket >= 0);
    while (input.size > 0 && send(socket, piece, input_take(&input, piece, piece_size), MSG_NOSIGNAL) > 0)
        watches_poll();
    close(socket);
    while (watches_poll())
        continue;
    REQUIRE(target != CONNECTION || has_ended);
    control_connections_close();
    return 0;
}
