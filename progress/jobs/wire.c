/* Wires. On the socket a message is its size, in eight bytes, and then its data. A descriptor goes with the size. */
#include "progress/jobs/wire.h"

#include "progress/jobs/dial.h"
#include "progress/state.h"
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

struct wire {
    struct watch watch; /* has no descriptor while it dials, and after the end */
    struct list link;
    struct dial *dial;
    const struct wire_handlers *handlers;
    void *owner;
    struct list outgoing;    /* struct letter */
    struct letter header;    /* the incoming message, until its size is known */
    struct letter *incoming; /* and from then on */
    int error;               /* of this process; it ends the wire */
    bool is_mute;            /* nothing more can be sent */
};

static struct list wires = LIST_EMPTY(wires);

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

static void mute(struct wire *wire)
{
    wire->is_mute = true;
    LIST_EACH (link, &wire->outgoing)
        free_letter(CONTAINER_OF(link, struct letter, link));
    list_init(&wire->outgoing);
}

static void hang_up(struct wire *wire)
{
    if (wire->dial)
        dial_end(wire->dial);
    wire->dial = NULL;
    /* A forked child may have a copy, which must not keep the wire alive. */
    if (wire->watch.descriptor >= 0)
        shutdown(wire->watch.descriptor, SHUT_RDWR);
    watch_close(&wire->watch);
    mute(wire);
}

static void end(struct wire *wire, const char *cause)
{
    char text[256]; /* the cause may be the dial's */

    snprintf(text, sizeof text, "%s", cause);
    hang_up(wire);
    wire->handlers->end(wire->owner, text);
}

static void end_by_error(struct wire *wire, int error)
{
    char text[128];

    snprintf(text, sizeof text, "the connection has failed: %s", strerror(error));
    end(wire, error == ECONNRESET ? "the other process has hung up or ended"
              : error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ? "its host no longer answers"
                                                                                    : text);
}

static void fail_soon(struct wire *wire, int error)
{
    wire->error = error;
    mute(wire);
    watch_set_deadline(&wire->watch, 0);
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

static void flush(struct wire *wire)
{
    int error = 0;

    LIST_EACH (link, &wire->outgoing) {
        struct letter *letter = CONTAINER_OF(link, struct letter, link);

        error = send_letter(wire->watch.descriptor, letter);
        if (error)
            break;
        list_remove(link);
        free_letter(letter);
    }
    bool wants_room = error == EAGAIN;
    watch_set_wants_room(&wire->watch, wants_room);
    if (error == ETOOMANYREFS)
        watch_set_deadline(&wire->watch, clock_now() + PAUSE_FOR_DESCRIPTORS);
    else if (error == EPIPE || error == ECONNRESET)
        mute(wire); /* its last messages may still be unread, and the end follows them */
    else if (error && !wants_room)
        fail_soon(wire, error);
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

static int receive_letter(struct wire *wire)
{
    if (!wire->incoming) {
        int error = receive_part(wire->watch.descriptor, &wire->header, 0);

        if (error)
            return error;
        if (wire->header.size > MESSAGE_MAX)
            return EMSGSIZE;
        wire->incoming = malloc(sizeof *wire->incoming + wire->header.size);
        if (!wire->incoming)
            return ENOMEM;
        *wire->incoming = wire->header;
        wire->header = (struct letter){.descriptor = -1};
    }
    return receive_part(wire->watch.descriptor, wire->incoming, wire->incoming->size);
}

/* Takes one message at most, since its handler may close the wire. */
static void serve(struct watch *watch)
{
    struct wire *wire = CONTAINER_OF(watch, struct wire, watch);

    if (!wire->error)
        flush(wire);
    int error = wire->error ? wire->error : receive_letter(wire);
    if (error == 0) {
        struct letter *letter = wire->incoming;

        wire->incoming = NULL;
        wire->handlers->message(wire->owner, letter + 1, letter->size, letter->descriptor);
        free(letter);
    } else if (error != EAGAIN) {
        end_by_error(wire, error);
    }
}

static struct wire *wire_new(void)
{
    struct wire *wire = calloc(1, sizeof *wire);

    if (!wire) {
        progress_explain("cannot allocate a connection: %s", strerror(errno));
        return NULL;
    }
    watch_init(&wire->watch, serve);
    list_init(&wire->outgoing);
    wire->header.descriptor = -1;
    list_append(&wires, &wire->link);
    return wire;
}

struct wire *wire_adopt(int socket)
{
    struct wire *wire = wire_new();

    if (wire && watch_start(&wire->watch, socket))
        return wire;
    if (wire)
        wire_close(wire);
    close(socket);
    return NULL;
}

static void take_socket(void *owner, int socket, const char *cause)
{
    struct wire *wire = owner;

    if (socket < 0) {
        end(wire, cause);
    } else if (!watch_start(&wire->watch, socket)) {
        close(socket);
        end(wire, progress_problem());
    } else {
        dial_end(wire->dial);
        wire->dial = NULL;
        flush(wire);
    }
}

struct wire *wire_dial(const struct door_address *address, const struct wire_handlers *handlers, void *owner)
{
    struct wire *wire = wire_new();

    if (!wire)
        return NULL;
    wire_attend(wire, handlers, owner);
    wire->dial = dial_begin(address, take_socket, wire);
    if (wire->dial)
        return wire;
    wire_close(wire);
    return NULL;
}

void wire_attend(struct wire *wire, const struct wire_handlers *handlers, void *owner)
{
    wire->handlers = handlers;
    wire->owner = owner;
}

void wire_send(struct wire *wire, const void *data, size_t size, int descriptor)
{
    if (wire->is_mute)
        return;

    struct letter *letter = malloc(sizeof *letter + size);
    int copy = letter && descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_OWN_DESCRIPTOR) : -1;
    if (!letter || (descriptor >= 0 && copy < 0)) {
        fail_soon(wire, errno);
        free(letter);
        return;
    }
    *letter = (struct letter){.descriptor = copy, .size = size};
    if (size > 0)
        memcpy(letter + 1, data, size);
    list_append(&wire->outgoing, &letter->link);
    if (!wire->dial)
        flush(wire);
}

void wire_close(struct wire *wire)
{
    hang_up(wire);
    descriptor_close(&wire->header.descriptor);
    free_letter(wire->incoming);
    list_remove(&wire->link);
    free(wire);
}

void wires_close(void)
{
    LIST_EACH (link, &wires)
        wire_close(CONTAINER_OF(link, struct wire, link));
}
