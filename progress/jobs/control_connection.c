/* Control connections. On the socket a message is its size, in eight bytes, and then its data. A descriptor goes with
 * the size. */
#include "progress/jobs/control_connection.h"

#include "progress/jobs/dial.h"
#include "progress/start.h"
#include "progress/watch.h"
#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MESSAGE_MAX = 1 << 30 };

/* Descriptors in flight count against the limit of open files, and nothing says when they have been taken. */
#define PAUSE_FOR_DESCRIPTORS MILLISECOND

struct letter {
    struct list link;
    int descriptor; /* our own copy, until it has left */
    size_t done;    /* bytes that have passed, counted from `size` */
    uint64_t size;  /* of the data, which follows */
};

struct control_connection {
    struct watch watch; /* has no descriptor while it dials, and after the end */
    struct list link;
    struct dial *dial;
    const struct control_handlers *handlers;
    void *owner;
    struct list outgoing;    /* struct letter */
    struct letter header;    /* the incoming message, until its size is known */
    struct letter *incoming; /* and from then on */
    int error;               /* of this process; it ends the control connection */
    bool is_mute;            /* nothing more can be sent */
};

static struct list connections = LIST_EMPTY(connections);

static struct iovec rest_of(struct letter *letter, size_t data_size)
{
    return (struct iovec){(char *)letter + offsetof(struct letter, size) + letter->done,
                          sizeof letter->size + data_size - letter->done};
}

static void free_letter(struct letter *letter)
{
    if (letter)
        descriptor_close(&letter->descriptor);
    free(letter);
}

static void mute(struct control_connection *connection)
{
    connection->is_mute = true;
    LIST_EACH (link, &connection->outgoing)
        free_letter(CONTAINER_OF(link, struct letter, link));
    list_init(&connection->outgoing);
}

static void hang_up(struct control_connection *connection)
{
    if (connection->dial)
        dial_end(connection->dial);
    connection->dial = NULL;
    /* A forked child may have a copy, which must not keep the control connection alive. */
    if (connection->watch.descriptor >= 0)
        shutdown(connection->watch.descriptor, SHUT_RDWR);
    watch_close(&connection->watch);
    mute(connection);
}

static void end(struct control_connection *connection, const char *cause)
{
    char text[256]; /* the cause may be the dial's */

    snprintf(text, sizeof text, "%s", cause);
    hang_up(connection);
    connection->handlers->end(connection->owner, text);
}

static void end_by_error(struct control_connection *connection, int error)
{
    char text[128];

    snprintf(text, sizeof text, "the connection has failed: %s", strerror(error));
    end(connection, error == ECONNRESET ? "the other process has hung up or ended"
                    : error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ? "its host no longer answers"
                                                                                          : text);
}

static void fail_soon(struct control_connection *connection, int error)
{
    connection->error = error;
    mute(connection);
    watch_set_deadline(&connection->watch, 0);
}

/* Returns 0 if all of it has left, or else why not. */
static int send_letter(int socket, struct letter *letter)
{
    struct iovec rest = rest_of(letter, letter->size);
    ssize_t count = local_socket_send(socket, rest.iov_base, rest.iov_len, letter->descriptor, MSG_DONTWAIT);

    if (count < 0)
        return errno;
    descriptor_close(&letter->descriptor);
    letter->done += (size_t)count;
    return (size_t)count == rest.iov_len ? 0 : EAGAIN;
}

static void flush(struct control_connection *connection)
{
    int error = 0;

    LIST_EACH (link, &connection->outgoing) {
        struct letter *letter = CONTAINER_OF(link, struct letter, link);

        error = send_letter(connection->watch.descriptor, letter);
        if (error)
            break;
        list_remove(link);
        free_letter(letter);
    }
    bool wants_room = error == EAGAIN;
    watch_set_wants_room(&connection->watch, wants_room);
    if (error == ETOOMANYREFS)
        watch_set_deadline(&connection->watch, clock_now() + PAUSE_FOR_DESCRIPTORS);
    else if (error == EPIPE || error == ECONNRESET)
        mute(connection); /* its last messages may still be unread, and the end follows them */
    else if (error && !wants_room)
        fail_soon(connection, error);
}

/* Returns 0 if `letter` has its size and that much data, or else why not. */
static int receive_part(int socket, struct letter *letter, size_t data_size)
{
    struct iovec rest = rest_of(letter, data_size);

    if (rest.iov_len == 0)
        return 0;
    ssize_t count = local_socket_receive(socket, rest.iov_base, rest.iov_len, &letter->descriptor, MSG_DONTWAIT);
    if (count <= 0)
        return count < 0 ? errno : ECONNRESET;
    letter->done += (size_t)count;
    return (size_t)count == rest.iov_len ? 0 : EAGAIN;
}

static int receive_letter(struct control_connection *connection)
{
    if (!connection->incoming) {
        int error = receive_part(connection->watch.descriptor, &connection->header, 0);

        if (error)
            return error;
        if (connection->header.size > MESSAGE_MAX)
            return EMSGSIZE;
        connection->incoming = malloc(sizeof *connection->incoming + connection->header.size);
        if (!connection->incoming)
            return ENOMEM;
        *connection->incoming = connection->header;
        connection->header = (struct letter){.descriptor = -1};
    }
    return receive_part(connection->watch.descriptor, connection->incoming, connection->incoming->size);
}

/* Takes one message at most, since its handler may close the control connection. */
static void serve(struct watch *watch)
{
    struct control_connection *connection = CONTAINER_OF(watch, struct control_connection, watch);

    if (!connection->error)
        flush(connection);
    int error = connection->error ? connection->error : receive_letter(connection);
    if (error == 0) {
        struct letter *letter = connection->incoming;

        connection->incoming = NULL;
        connection->handlers->message(connection->owner, letter + 1, letter->size, letter->descriptor);
        free(letter);
    } else if (error != EAGAIN) {
        end_by_error(connection, error);
    }
}

static struct control_connection *connection_new(void)
{
    struct control_connection *connection = calloc(1, sizeof *connection);

    if (!connection) {
        progress_explain("cannot allocate a connection: %s", strerror(errno));
        return NULL;
    }
    watch_init(&connection->watch, serve);
    list_init(&connection->outgoing);
    connection->header.descriptor = -1;
    list_append(&connections, &connection->link);
    return connection;
}

struct control_connection *control_connection_adopt(int socket)
{
    struct control_connection *connection = connection_new();

    if (connection && watch_start(&connection->watch, socket))
        return connection;
    if (connection)
        control_connection_close(connection);
    close(socket);
    return NULL;
}

static void take_socket(void *owner, int socket, const char *cause)
{
    struct control_connection *connection = owner;

    if (socket < 0) {
        end(connection, cause);
    } else if (!watch_start(&connection->watch, socket)) {
        close(socket);
        end(connection, progress_problem());
    } else {
        dial_end(connection->dial);
        connection->dial = NULL;
        flush(connection);
    }
}

struct control_connection *control_connection_dial(const struct listener_address *address,
                                                   const struct control_handlers *handlers, void *owner)
{
    struct control_connection *connection = connection_new();

    if (!connection)
        return NULL;
    control_connection_attend(connection, handlers, owner);
    connection->dial = dial_begin(address, take_socket, connection);
    if (connection->dial)
        return connection;
    control_connection_close(connection);
    return NULL;
}

void control_connection_attend(struct control_connection *connection, const struct control_handlers *handlers,
                               void *owner)
{
    connection->handlers = handlers;
    connection->owner = owner;
}

void control_connection_send(struct control_connection *connection, const void *data, size_t size, int descriptor)
{
    if (connection->is_mute)
        return;

    struct letter *letter = malloc(sizeof *letter + size);
    int copy = letter && descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_OWN_DESCRIPTOR) : -1;
    if (!letter || (descriptor >= 0 && copy < 0)) {
        fail_soon(connection, errno);
        free(letter);
        return;
    }
    *letter = (struct letter){.descriptor = copy, .size = size};
    if (size > 0)
        memcpy(letter + 1, data, size);
    list_append(&connection->outgoing, &letter->link);
    if (!connection->dial)
        flush(connection);
}

void control_connection_close(struct control_connection *connection)
{
    hang_up(connection);
    descriptor_close(&connection->header.descriptor);
    free_letter(connection->incoming);
    list_remove(&connection->link);
    free(connection);
}

void control_connections_close(void)
{
    LIST_EACH (link, &connections)
        control_connection_close(CONTAINER_OF(link, struct control_connection, link));
}
