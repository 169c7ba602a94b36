/* What comes out of a socket of the TCP transport: at its listener, at a dial, and on a connection that has been let
 * in. The input is a byte that chooses among them, a byte for the size of each write, and the stream. Without the
 * secret nothing is delivered. With it, the frames are those that a plain reading of the whole stream finds. */
#include "transports/tcp/tcp.h"
#include "transports/builtin.h"

#include <sys/socket.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

enum target { LISTENER, DIALLER, CONNECTION, PLACING_CONNECTION, TARGETS };

static const struct keepalive keepalive = {1, 1, 1};
static enum target target;
static struct input unread; /* by the plain reading */
static unsigned char *placed;
static uint32_t impostor_port;

static int find_address(struct minimpi_name name, void *address, size_t *size)
{
    (void)name;
    memcpy(address, &(struct tcp_address){host_identity(), TCP_WIRE_VERSION, .port = (uint16_t)impostor_port},
           *size = sizeof(struct tcp_address));
    return 0;
}

static const unsigned char *find_secret(struct minimpi_name name)
{
    (void)name;
    return (const unsigned char *)"0123456789abcde";
}

static void *accept_peer(struct minimpi_name name, void *endpoint)
{
    (void)name;
    (void)endpoint;
    abort();
}

static void *place(void *peer, const void *header, size_t header_size, size_t size)
{
    (void)peer;
    (void)header;
    REQUIRE(!placed && header_size <= MINIMPI_HEADER_MAX && size <= TCP_PAYLOAD_MAX);
    return placed = target == PLACING_CONNECTION ? malloc(size) : NULL;
}

/* The size of the next frame, or 0 if what is left does not start with a whole one. No receipt is due here. */
static size_t next_frame(struct tcp_record *record)
{
    struct input copy = unread;

    input_take(&copy, record, sizeof *record);

    size_t size = sizeof *record + record->header_size + round_up(record->size, 8);
    return record->header_size && record->header_size % 8 == 0 && record->header_size <= MINIMPI_HEADER_MAX &&
                   record->size <= TCP_PAYLOAD_MAX && size <= unread.size
               ? size
               : 0;
}

static void deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    struct tcp_record record;
    size_t whole = next_frame(&record);

    (void)peer;
    REQUIRE(target >= CONNECTION && whole && header_size == record.header_size && size == record.size);
    REQUIRE((uintptr_t)header % 8 == 0 && (uintptr_t)payload % 8 == 0 && (!placed || payload == placed));
    REQUIRE(memcmp(header, unread.data + sizeof record, header_size) == 0);
    REQUIRE(memcmp(payload, unread.data + sizeof record + header_size, size) == 0);
    unread = (struct input){unread.data + whole, unread.size - whole};
    free(placed);
    placed = NULL;
}

/* Each returns the socket that takes the stream. */

static int meet_listener(const struct minimpi_port *port)
{
    struct tcp_address address;
    unsigned char loopback[IP_SIZE];

    memcpy(&address, port->address, sizeof address);
    ip_parse("127.0.0.1", loopback);
    return socket_dial_remotely(loopback, address.port, &keepalive);
}

static int meet_dialler(void *endpoint)
{
    impostor_port = 0;

    int listening_socket = socket_listen_remotely(&impostor_port, &keepalive);
    builtin_network.send(endpoint, &(struct minimpi_frame){.header = "heading", .header_size = 8});
    int socket = socket_accept(listening_socket, (unsigned char[IP_SIZE]){0});
    close(listening_socket);
    return socket;
}

static int meet_connection(void *endpoint)
{
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    connection_start(endpoint, ends[0]);
    return ends[1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct minimpi_port port;
    static const struct minimpi_host host = {.job_size = 2,
                                             .secret = "0123456789abcde",
                                             .find_address = find_address,
                                             .find_secret = find_secret,
                                             .accept = accept_peer,
                                             .deliver = deliver,
                                             .place = place};
    struct input stream = {data, size};
    char piece[256];
    void *endpoint;

    target = input_byte(&stream) % TARGETS;
    size_t piece_size = input_byte(&stream) + 1U;
    unread = stream;
    port = (struct minimpi_port){0};
    REQUIRE(builtin_network.open(&host, &port) == 0);
    REQUIRE(builtin_network.connect(port.instance, (struct minimpi_name){.rank = 1}, NULL, &endpoint) == 0);

    int socket = target == LISTENER  ? meet_listener(&port)
                 : target == DIALLER ? meet_dialler(endpoint)
                                     : meet_connection(endpoint);
    REQUIRE(socket >= 0 || target < CONNECTION); /* on a busy machine the call may not have come through yet */
    while (stream.size > 0 && send(socket, piece, input_take(&stream, piece, piece_size), MSG_NOSIGNAL) > 0)
        builtin_network.poll(port.instance);
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){true, 0}, sizeof(struct linger)); /* frees the port */
    socket_abandon(socket);
    while (builtin_network.poll(port.instance))
        continue;
    REQUIRE(target < CONNECTION || !next_frame(&(struct tcp_record){0}));
    REQUIRE(target >= CONNECTION || !((struct net_peer *)endpoint)->is_reached);
    builtin_network.close(port.instance);
    free(placed);
    placed = NULL;
    return 0;
}
