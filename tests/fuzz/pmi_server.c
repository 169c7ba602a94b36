/* mpiexec's PMI-1 server. Each line of the input is a digit for a connection, and what is sent on it: the ranks' own
 * connections come first, then those of strangers. An empty text hangs up. */
#include "lib/pmi/pmi_wire.h"
#include "tests/fuzz/isolate.h"
#include "tools/launch/server.h"

#include <poll.h>
#include <unistd.h>

enum { RANKS = 2, CONNECTIONS = 4 };

/* The ranks are made up, so no signal may be sent to them. */
WRAP(int, kill, void)
{
    return 0;
}

static int connect_rank(struct rank *rank)
{
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    rank->name = "rank";
    rank->process = getpid();
    job.running++;
    server_attach(rank, ends[0]);
    return ends[1];
}

static int connect_stranger(void)
{
    struct sockaddr_un address;
    socklen_t length = pmi_own_address(server_socket_name(), &address);
    int connection = socket(AF_UNIX, SOCK_STREAM, 0);

    REQUIRE(connect(connection, (struct sockaddr *)&address, length) == 0);
    return connection;
}

static void play(struct input input)
{
    int connections[CONNECTIONS];

    job_create(RANKS, 0);
    struct pollfd server = {server_open(), POLLIN, 0};
    for (int i = 0; i < CONNECTIONS; i++)
        connections[i] = i < RANKS ? connect_rank(&job.ranks[i]) : connect_stranger();
    while (input.size > 0) {
        int connection = connections[input_byte(&input) % CONNECTIONS];
        const uint8_t *newline = memchr(input.data, '\n', input.size);
        size_t length = newline ? (size_t)(newline + 1 - input.data) : input.size;

        if (length == 1)
            shutdown(connection, SHUT_RDWR);
        pmi_send(connection, (const char *)input.data, length, MSG_DONTWAIT);
        input = (struct input){input.data + length, input.size - length};
        while (poll(&server, 1, 0) == 1)
            server_serve();
        REQUIRE(job.in_barrier >= 0 && job.in_barrier < RANKS);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    isolate(play, (struct input){data, size});
    return 0;
}
