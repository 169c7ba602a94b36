/* A port is a listener of its own and a queue. The engine lets clients in at any time; they leave the queue when an
 * accept takes them, or when they hang up. */
#include "lib/dynamic/port.h"

#include "lib/core/call.h"
#include "lib/core/front.h"
#include "lib/core/info.h"
#include "lib/core/text.h"
#include "lib/dynamic/port_name.h"
#include "progress/progress.h"
#include "progress/start.h"
#include "support/system.h"

#include <errno.h>

/* A queued client costs the server a descriptor. Those beyond get an empty message, and call again after a pause. */
enum { QUEUE_MAX = 128 };
#define PAUSE (100 * MILLISECOND)

struct port {
    struct list link;
    struct listener *listener; /* NULL once it is closed */
    struct listener_address address;
    struct list queue; /* struct conversation */
    unsigned queued;
    unsigned references; /* being open, and each accept that waits */
    char name[MPI_MAX_PORT_NAME];
};

static struct list ports = LIST_EMPTY(ports);

static void leave_queue(struct conversation *conversation)
{
    if (conversation->port)
        conversation->port->queued--;
    conversation->port = NULL;
    list_detach(&conversation->link);
}

void conversation_end(struct conversation *conversation)
{
    if (!conversation)
        return;
    leave_queue(conversation);
    if (conversation->connection)
        control_connection_close(conversation->connection);
    free(conversation->message);
    free(conversation);
}

static void take_end(void *owner, const char *cause)
{
    struct conversation *conversation = owner;

    text_copy(conversation->cause, cause, sizeof conversation->cause - 1);
    control_connection_close(conversation->connection);
    conversation->connection = NULL;
    if (conversation->port)
        conversation_end(conversation);
}

static void take_message(void *owner, const void *data, size_t size, int descriptor)
{
    struct conversation *conversation = owner;

    descriptor_close(&descriptor);
    if (conversation->message) {
        take_end(owner, "it has spoken out of turn");
        return;
    }
    conversation->message = malloc(size + 1);
    conversation->size = size;
    if (conversation->message)
        memcpy(conversation->message, data, size);
    else
        take_end(owner, strerror(ENOMEM));
}

static const struct control_handlers handlers = {take_message, take_end};

static struct conversation *conversation_new(void)
{
    struct conversation *conversation = calloc(1, sizeof *conversation);

    if (conversation)
        list_init(&conversation->link);
    return conversation;
}

void conversation_send(struct conversation *conversation, const void *data, size_t size)
{
    free(conversation->message);
    conversation->message = NULL;
    if (conversation->connection)
        control_connection_send(conversation->connection, data, size, -1);
}

static bool has_news(void *argument)
{
    const struct conversation *conversation = argument;

    return conversation->message || !conversation->connection;
}

bool conversation_listen(struct conversation *conversation, uint64_t deadline)
{
    progress_wait_until(has_news, conversation, deadline);
    return conversation->message;
}

static void arrive(void *owner, struct control_connection *connection)
{
    struct port *port = owner;
    struct conversation *conversation = port->queued < QUEUE_MAX ? conversation_new() : NULL;

    if (!conversation) {
        control_connection_send(connection, NULL, 0, -1);
        control_connection_close(connection);
        return;
    }
    conversation->connection = connection;
    conversation->port = port;
    list_append(&port->queue, &conversation->link);
    port->queued++;
    control_connection_attend(connection, &handlers, conversation);
}

int port_open(struct port **result)
{
    struct port *port = calloc(1, sizeof *port);

    if (!port)
        return ERROR_NO_MEMORY();
    port->listener = listener_open(arrive, port, &port->address);
    if (!port->listener) {
        free(port);
        return ERROR_OF_CAUSE(progress_problem());
    }
    port->references = 1;
    list_init(&port->queue);
    list_append(&ports, &port->link);
    port_name_format(&port->address, port->name);
    /* MPICH's ABI has no room for many IPv6 addresses. The best ones come first. */
    while (strlen(port->name) >= (size_t)minimpi_front.max_port_name) {
        memset(&port->address.interfaces[--port->address.interface_count], 0, sizeof *port->address.interfaces);
        port_name_format(&port->address, port->name);
    }
    *result = port;
    return MPI_SUCCESS;
}

const char *port_name_of(const struct port *port)
{
    return port->name;
}

static void port_release(struct port *port)
{
    if (--port->references == 0)
        free(port);
}

void port_close(struct port *port)
{
    listener_close(port->listener);
    port->listener = NULL;
    LIST_EACH (link, &port->queue)
        conversation_end(CONTAINER_OF(link, struct conversation, link));
    list_remove(&port->link);
    port_release(port);
}

void ports_close(void)
{
    LIST_EACH (link, &ports)
        port_close(CONTAINER_OF(link, struct port, link));
}

bool ports_are_open(void)
{
    return !list_is_empty(&ports);
}

/* The error names the port without its secret, since messages end up in logs. */
static int reject(const struct listener_address *address, const char *problem, const char *cause)
{
    char name[MPI_MAX_PORT_NAME];

    port_name_format(address, name);
    return ERROR(error_class_of_cause(cause, MPI_ERR_PORT), "%s%s; port_name is \"%.*s-...\"", problem, cause,
                 (int)(strrchr(name, '-') - name), name);
}

static int port_find(const char *name, struct port **port)
{
    struct listener_address address;

    TRY(port_name_parse(name, &address));
    LIST_EACH (link, &ports) {
        *port = CONTAINER_OF(link, struct port, link);
        if (memcmp(&(*port)->address, &address, sizeof address) == 0)
            return MPI_SUCCESS;
    }
    return error_nonzero(reject(&address, "this process has no such port open", ""));
}

/* What a root waits for: a client of its port, or an answer to its call. */
struct expectation {
    const struct appointment *appointment;
    struct port *port;
    struct conversation *conversation;
};

static int objection_to(const struct appointment *appointment)
{
    return appointment->objection ? *appointment->objection : MPI_SUCCESS;
}

static struct conversation *first_client(struct port *port)
{
    LIST_EACH (link, &port->queue) {
        struct conversation *conversation = CONTAINER_OF(link, struct conversation, link);

        if (conversation->message)
            return conversation;
    }
    return NULL;
}

static bool is_wait_over(void *argument)
{
    const struct expectation *expectation = argument;
    struct port *port = expectation->port;

    return objection_to(expectation->appointment) != MPI_SUCCESS || (port && (!port->listener || first_client(port))) ||
           (expectation->conversation && has_news(expectation->conversation));
}

static int await_client(const struct appointment *appointment, struct port *port, struct conversation **conversation)
{
    progress_wait_until(is_wait_over, &(struct expectation){appointment, port, NULL}, appointment->deadline);
    TRY(objection_to(appointment));
    *conversation = first_client(port);
    if (!*conversation)
        return reject(&port->address, port->listener ? "no client came before the timeout" : "the port was closed", "");
    leave_queue(*conversation);
    return MPI_SUCCESS;
}

int port_take_client(const struct appointment *appointment, struct conversation **conversation)
{
    struct port *port;

    TRY(port_find(appointment->port_name, &port));
    port->references++;
    int error = await_client(appointment, port, conversation);
    port_release(port);
    return error;
}

static int call_once(const struct appointment *appointment, const struct listener_address *address, const void *data,
                     size_t size, struct conversation *conversation)
{
    conversation->connection = control_connection_dial(address, &handlers, conversation);
    if (!conversation->connection)
        return ERROR_OF_CAUSE(progress_problem());
    conversation_send(conversation, data, size);
    progress_wait_until(is_wait_over, &(struct expectation){appointment, NULL, conversation}, appointment->deadline);
    TRY(objection_to(appointment));
    if (conversation->message)
        return MPI_SUCCESS;
    if (conversation->connection)
        return reject(address, "the server did not accept before the timeout", "");
    return reject(address, "cannot connect to the port: ", conversation->cause);
}

int port_call(const struct appointment *appointment, const void *data, size_t size, struct conversation **conversation)
{
    struct listener_address address;

    TRY(port_name_parse(appointment->port_name, &address));
    for (;;) {
        *conversation = conversation_new();
        if (!*conversation)
            return ERROR_NO_MEMORY();
        TRY(call_once(appointment, &address, data, size, *conversation));
        if ((*conversation)->size > 0)
            return MPI_SUCCESS;
        conversation_end(*conversation);
        progress_wait_until(is_wait_over, &(struct expectation){appointment, NULL, NULL},
                            MIN(clock_now() + PAUSE, appointment->deadline));
    }
}

static int open_for_user(char *name)
{
    struct port *port;

    TRY(port_open(&port));
    text_copy(name, port->name, MPI_MAX_PORT_NAME - 1);
    return MPI_SUCCESS;
}

static int close_for_user(const char *name)
{
    struct port *port;

    TRY(port_find(name, &port));
    port_close(port);
    return MPI_SUCCESS;
}

#include "api/dynamic/port.inc"
