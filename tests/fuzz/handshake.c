/* What comes out of a socket: at a door, at a dialler, and on a wire that has been let in. The input is a byte that
 * chooses among them, a byte for the size of each write, and the stream. Nobody without the key gets in. */
#include "progress/jobs/dial.h"
#include "progress/jobs/sockets.h"
#include "progress/state.h"
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>
#include <unistd.h>

enum target { DOOR, DIALLER, WIRE, TARGETS };

static enum target target;
static bool has_ended;

/* ASan takes long over the large buffers that a message's size can ask for. */
WRAP(void *, malloc, size_t size)
{
    return size <= 1 << 20 ? real_malloc(size) : NULL;
}

static void arrive(void *owner, struct wire *wire)
{
    (void)owner;
    (void)wire;
    abort();
}

static void take_message(void *owner, const void *data, size_t size, int descriptor)
{
    (void)owner;
    REQUIRE(target == WIRE && !has_ended && descriptor == -1);
    free(memcpy(malloc(size + 1), data, size));
}

static void take_end(void *owner, const char *cause)
{
    (void)owner;
    REQUIRE(!has_ended && strlen(cause) > 0);
    has_ended = true;
}

static const struct wire_handlers handlers = {take_message, take_end};

/* Each returns the socket that takes the stream. */

static int meet_door(void)
{
    static struct door_address address;
    static struct door *door;

    if (!door)
        door = door_open(arrive, NULL, &address);
    REQUIRE(door);
    return socket_dial_locally(address.token);
}

static int meet_dialler(void)
{
    struct door_address address = {.host = host_identity(), .token = (uint64_t)getpid(), .key = {1}};
    int listener = socket_listen_locally(address.token);

    REQUIRE(listener >= 0 && wire_dial(&address, &handlers, NULL));
    int socket = socket_accept(listener, (unsigned char[INTERFACE_SIZE]){0});
    close(listener);
    return socket;
}

static int meet_wire(void)
{
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    struct wire *wire = wire_adopt(ends[0]);
    REQUIRE(wire);
    wire_attend(wire, &handlers, NULL);
    return ends[1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    char piece[256];

    target = input_byte(&input) % TARGETS;
    has_ended = false;
    size_t piece_size = input_byte(&input) + 1U;
    int socket = target == DOOR ? meet_door() : target == DIALLER ? meet_dialler() : meet_wire();
    REQUIRE(socket >= 0);
    while (input.size > 0 && send(socket, piece, input_take(&input, piece, piece_size), MSG_NOSIGNAL) > 0)
        watches_poll();
    close(socket);
    while (watches_poll())
        continue;
    REQUIRE(target != WIRE || has_ended);
    wires_close();
    return 0;
}
