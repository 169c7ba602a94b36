#include "tools/launch/server.h"

#include "lib/pmi/pmi_wire.h"
#include "support/clock.h"
#include "support/local_socket.h"
#include "support/ordered_map.h"
#include "support/process.h"
#include "support/system.h"
#include "tools/launch/descendants.h"
#include "tools/launch/parent.h"
#include "tools/launch/waits.h"
#include "tools/tool.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <unistd.h>

struct connection {
    int socket;
    pid_t caller;      /* 0 for PMI_FD */
    struct rank *rank; /* NULL for a stranger */
    bool is_adopted;   /* no stranger, but the mpiexec of a spawned job */
    struct pmi_reader reader;
};

static int poller, listener, strangers;
static uint64_t names[2]; /* of the socket and of the job */
static char socket_name[32], job_name[32];
static struct ordered_map store; /* the values that ranks publish for each other */

static void store_put(const char *key, const char *value)
{
    tool_require(ordered_map_set(&store, key, value) ? &store : NULL);
}

static void watch(int operation, int socket, uint32_t events, struct connection *connection)
{
    if (epoll_ctl(poller, operation, socket, &(struct epoll_event){events, {.ptr = connection}}) != 0)
        tool_fail(EXIT_FAILURE, "cannot watch a socket: %s", strerror(errno));
}

static void count_strangers(int change)
{
    bool had_room = strangers < SERVER_STRANGERS_MAX;

    strangers += change;
    if (had_room != (strangers < SERVER_STRANGERS_MAX))
        watch(EPOLL_CTL_MOD, listener, had_room ? 0 : EPOLLIN, NULL);
}

static struct connection *connection_open(int socket, pid_t caller, struct rank *rank)
{
    struct connection *connection = tool_allocate(1, sizeof *connection);

    connection->socket = socket;
    connection->caller = caller;
    connection->rank = rank;
    watch(EPOLL_CTL_ADD, socket, EPOLLIN, connection);
    return connection;
}

static void connection_close(struct connection *connection)
{
    struct rank *rank = connection->rank;

    if (connection->is_adopted)
        job_spawned_ended(connection->caller);
    else if (!rank)
        count_strangers(-1);
    watch(EPOLL_CTL_DEL, connection->socket, 0, NULL);
    close(connection->socket);
    free(connection);
    if (!rank)
        return;
    rank->connection = NULL;
    if (rank->membership == JOINED || rank->is_paused)
        job_rank_vanished(rank);
}

/* A client waits for each reply, so one that has no room for it is broken, and is hung up on. */
PRINTF(2) static void reply(const struct connection *connection, const char *format, ...)
{
    char line[PMI_LINE_MAX + PMI_KEY_MAX]; /* a value is shorter than the line that brought it */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!pmi_send(connection->socket, line, strlen(line), MSG_DONTWAIT))
        shutdown(connection->socket, SHUT_RDWR);
}

static void enter_barrier(struct rank *rank)
{
    if (rank->is_in_barrier)
        return;
    rank->is_in_barrier = true;
    rank->waits_since = clock_now();
    if (++job.in_barrier == 1)
        job_barrier_started();
    if (job.in_barrier < job.size)
        return;
    job.in_barrier = 0;
    for (struct rank *waiter = job.ranks; waiter < job.ranks + job.size; waiter++) {
        waiter->is_in_barrier = false;
        waiter->waits_since = 0;
        if (waiter->connection)
            reply(waiter->connection, "cmd=barrier_out\n");
    }
}

static void answer_get(const struct connection *connection, const char *key)
{
    const char *value = ordered_map_get(&store, key);

    if (value)
        reply(connection, "cmd=get_result rc=0 msg=success value=%s\n", value);
    else
        reply(connection, "cmd=get_result rc=-1 msg=key_not_found value=unknown\n");
}

static int universe_size(void)
{
    int size = pmi_universe_size();

    return MAX(size, job.size);
}

static void abort_job(struct rank *rank, const char *code_text)
{
    int code = EXIT_FAILURE;

    pmi_parse_number(code_text, &code);
    job_rank_aborted(rank, code);
}

static void answer_interrupted(const struct connection *connection)
{
    reply(connection, "cmd=interrupted_result rc=%d\n", job_is_interrupted() || parent_is_interrupted() ? 0 : -1);
}

/* "post" and "leave" are this server's own: "put" and "finalize" without a reply. */
static void answer_rank(const struct connection *connection, const struct pmi_line *line)
{
    struct rank *rank = connection->rank;

    if (pmi_is(line, "get")) {
        answer_get(connection, pmi_text(line, "key"));
    } else if (pmi_is(line, "put") || pmi_is(line, "post")) {
        store_put(pmi_text(line, "key"), pmi_text(line, "value"));
        if (pmi_is(line, "put"))
            reply(connection, "cmd=put_result rc=0 msg=success\n");
    } else if (pmi_is(line, "barrier_in")) {
        enter_barrier(rank);
    } else if (pmi_is(line, "finalize") || pmi_is(line, "leave")) {
        rank->membership = LEFT;
        rank->is_paused = *pmi_text(line, "paused");
        if (pmi_is(line, "finalize"))
            reply(connection, "cmd=finalize_ack\n");
    } else if (pmi_is(line, "waiting")) {
        waits_note(rank, line);
    } else if (pmi_is(line, "interrupted")) {
        answer_interrupted(connection);
    } else if (pmi_is(line, "abort")) {
        abort_job(rank, pmi_text(line, "exitcode"));
    } else if (pmi_is(line, "init")) {
        rank->membership = JOINED;
        rank->is_paused = false;
        reply(connection, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0\n");
    } else if (pmi_is(line, "get_maxes")) {
        reply(connection, "cmd=maxes rc=0 kvsname_max=%d keylen_max=%d vallen_max=%d\n", PMI_NAME_MAX, PMI_KEY_MAX,
              PMI_VALUE_MAX);
    } else if (pmi_is(line, "get_appnum")) {
        reply(connection, "cmd=appnum rc=0 appnum=%d\n", rank->program_number);
    } else if (pmi_is(line, "get_universe_size")) {
        reply(connection, "cmd=universe_size rc=0 size=%d\n", universe_size());
    } else if (pmi_is(line, "get_my_kvsname")) {
        reply(connection, "cmd=my_kvsname rc=0 kvsname=%s\n", job_name);
    } else {
        job_fail(rank, EXIT_FAILURE, "sent the PMI request \"%.40s\", which is not supported", pmi_text(line, "cmd"));
    }
}

/* A rank is free for the process that left it, and for the next program of a wrapper. While its member lives, any
 * other caller is a program that the member runs. */
static bool is_free_for(const struct rank *rank, pid_t caller)
{
    if (rank->membership == JOINED || (rank->membership == LEFT && !rank->process))
        return false;
    return !rank->member || rank->member == caller || (kill(rank->member, 0) != 0 && errno == ESRCH);
}

static void answer_stranger(struct connection *connection, const struct pmi_line *line)
{
    struct rank *rank = NULL;
    int number;

    if (pmi_is(line, "join") && pmi_parse_number(pmi_text(line, "rank"), &number) && number >= 0 && number < job.size) {
        rank = &job.ranks[number];
        server_drain(rank);
    }
    if (!rank || !is_free_for(rank, connection->caller)) {
        reply(connection, "cmd=join_result rc=-1\n");
        return;
    }
    if (rank->connection)
        connection_close(rank->connection);
    count_strangers(-1);
    connection->rank = rank;
    rank->connection = connection;
    rank->member = connection->caller;
    rank->membership = JOINED;
    rank->is_paused = false;
    reply(connection, "cmd=join_result rc=0 kvsname=%s appnum=%d universe=%d round=%d\n", job_name,
          rank->program_number, universe_size(), rank->rounds++);
}

/* See parent.c. */
static void answer_spawned(struct connection *connection, const struct pmi_line *line)
{
    if (!connection->is_adopted) {
        connection->is_adopted = true;
        count_strangers(-1);
        job_spawned_started(connection->caller);
    }
    if (pmi_is(line, "fail") && job.spawned_status == 0)
        pmi_parse_number(pmi_text(line, "status"), &job.spawned_status);
    if (pmi_is(line, "interrupted"))
        answer_interrupted(connection);
    else
        reply(connection, "cmd=noted\n");
}

/* Reads once, and returns whether that brought anything. If not, the connection may be gone. */
static bool receive(struct connection *connection)
{
    ssize_t count = pmi_reader_fill(&connection->reader, connection->socket, MSG_DONTWAIT);

    if (count < 0 && errno == EMSGSIZE && connection->rank)
        job_fail(connection->rank, EXIT_FAILURE, "sent a PMI request of over %d bytes", PMI_LINE_MAX);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        connection_close(connection);
    return count > 0;
}

void server_drain(struct rank *rank)
{
    struct pmi_line line;

    while (rank->connection && receive(rank->connection))
        while (pmi_reader_next(&rank->connection->reader, &line))
            answer_rank(rank->connection, &line);
}

static void serve_connection(struct connection *connection)
{
    struct pmi_line line;

    if (!receive(connection))
        return;
    while (pmi_reader_next(&connection->reader, &line)) {
        if (connection->rank)
            answer_rank(connection, &line);
        else if (connection->is_adopted || pmi_is(&line, "adopt"))
            answer_spawned(connection, &line);
        else
            answer_stranger(connection, &line);
    }
}

/* An abstract socket has no permissions, so the check is here. A rank's wrapper may have changed its user. */
static void accept_stranger(void)
{
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    pid_t caller = socket < 0 ? 0 : process_at_other_end(socket);

    if (socket < 0 && errno != EAGAIN && errno != ECONNABORTED)
        tool_fail(EXIT_FAILURE, "cannot accept a rank's connection: %s", resource_error(errno));
    if (socket < 0)
        return;
    if (!local_socket_is_of_same_user(socket) && !is_descendant(caller)) {
        close(socket);
        return;
    }
    count_strangers(1);
    serve_connection(connection_open(socket, caller, NULL));
}

/* One event at a time, since handling it may close the connection of another. */
void server_serve(void)
{
    struct epoll_event event;

    if (epoll_wait(poller, &event, 1, 0) != 1)
        return;
    if (event.data.ptr)
        serve_connection(event.data.ptr);
    else
        accept_stranger();
}

void server_attach(struct rank *rank, int socket)
{
    rank->connection = connection_open(socket, 0, rank);
}

uint64_t server_token(void)
{
    return names[0];
}

const char *server_socket_name(void)
{
    return socket_name;
}

int server_open(void)
{
    struct sockaddr_un address;
    char mapping[32];

    if (getrandom(names, sizeof names, GRND_NONBLOCK) != sizeof names)
        names[0] = names[1] = clock_now() ^ (uint64_t)getpid() << 40;
    snprintf(socket_name, sizeof socket_name, "minimpi-%016" PRIx64, names[0]);
    snprintf(job_name, sizeof job_name, "job-%016" PRIx64, names[1]);
    snprintf(mapping, sizeof mapping, "(vector,(0,1,%d))", job.size);
    store_put("PMI_process_mapping", mapping);

    socklen_t length = pmi_own_address(socket_name, &address);
    poller = epoll_create1(EPOLL_CLOEXEC);
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (poller < 0 || listener < 0 || bind(listener, (struct sockaddr *)&address, length) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        tool_fail(EXIT_FAILURE, "cannot open a socket for the ranks: %s", resource_error(errno));
    watch(EPOLL_CTL_ADD, listener, EPOLLIN, NULL);
    return poller;
}
