/* Listeners. A connection is a guest until it has shown the key. Guests are few and short-lived, and the oldest makes
 * room for a newcomer, so strangers can hold up nobody. A dialler that loses its place tries again. */
#include "progress/jobs/dial.h"
#include "progress/jobs/sockets.h"
#include "progress/start.h"
#include "progress/watch.h"
#include "support/greeting.h"
#include "support/local_socket.h"
#include "support/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GUESTS_MAX = 64 };

/* How long a listener rests when the process cannot take a connection. */
#define REST (20 * MILLISECOND)

/* The guests of all listeners. Those from other hosts have their own lobby, and so cannot push out the local ones. */
static struct lobby {
    struct list guests; /* the oldest first */
    unsigned count;
} local_lobby = {LIST_EMPTY(local_lobby.guests), 0}, remote_lobby = {LIST_EMPTY(remote_lobby.guests), 0};

struct entrance {
    struct watch watch; /* has no descriptor while the listener rests */
    int listening_socket;
    struct listener *listener;
    struct lobby *lobby;
};

struct listener {
    struct list link;
    struct listener_address address;
    void (*arrive)(void *owner, struct control_connection *connection);
    void *owner;
    struct entrance local, remote;
};

struct guest {
    struct watch watch;
    struct list link;
    struct entrance *entrance;
    struct challenge challenge;
    struct hearing hearing;
};

static struct list listeners = LIST_EMPTY(listeners);

static void dismiss(struct guest *guest)
{
    watch_close(&guest->watch);
    list_remove(&guest->link);
    guest->entrance->lobby->count--;
    free(guest);
}

static bool dismiss_oldest(struct lobby *lobby)
{
    if (lobby->count == 0)
        return false;
    dismiss(CONTAINER_OF(lobby->guests.next, struct guest, link));
    return true;
}

static void turn_away(struct guest *guest, enum verdict verdict)
{
    greeting_send(guest->watch.descriptor, verdict, NULL, 0);
    dismiss(guest);
}

static uint64_t proof_of(const struct guest *guest, enum prover prover)
{
    const struct listener_address *address = &guest->entrance->listener->address;

    return greeting_proof(address->key, address->token, prover, &guest->challenge, &guest->hearing.greeting.challenge);
}

static void admit(struct guest *guest)
{
    struct listener *listener = guest->entrance->listener;
    int socket = guest->watch.descriptor;
    uint64_t proof = proof_of(guest, PROVER_LISTENER);

    watch_stop(&guest->watch);
    dismiss(guest);
    struct control_connection *connection = control_connection_adopt(socket);
    if (!connection)
        return;
    if (greeting_send(socket, VERDICT_WELCOME, NULL, proof))
        listener->arrive(listener->owner, connection);
    else
        control_connection_close(connection);
}

static void hear_guest(struct watch *watch)
{
    struct guest *guest = CONTAINER_OF(watch, struct guest, watch);
    const struct greeting *greeting = &guest->hearing.greeting;
    enum heard heard = greeting_receive(watch->descriptor, &guest->hearing);

    if (heard == HEARD_PART && watch->deadline != NEVER)
        return;
    if (heard == HEARD_PART || heard == HEARD_END)
        dismiss(guest);
    else if (heard != HEARD_ALL)
        turn_away(guest, VERDICT_NOT_UNDERSTOOD);
    else if (greeting->proof != proof_of(guest, PROVER_DIALLER))
        turn_away(guest, VERDICT_WRONG_KEY);
    else
        admit(guest);
}

/* On failure the socket is still the caller's. */
static bool seat(struct entrance *entrance, int socket)
{
    struct guest *guest = calloc(1, sizeof *guest);

    if (!guest)
        return false;
    watch_init(&guest->watch, hear_guest);
    if (!challenge_make(&guest->challenge) || !watch_start(&guest->watch, socket)) {
        free(guest);
        return false;
    }
    if (entrance->lobby->count == GUESTS_MAX)
        dismiss_oldest(entrance->lobby);
    guest->entrance = entrance;
    list_append(&entrance->lobby->guests, &guest->link);
    entrance->lobby->count++;
    watch_set_deadline(&guest->watch, clock_now() + CONTROL_PATIENCE_SECONDS * SECOND);
    if (!greeting_send(socket, VERDICT_WELCOME, &guest->challenge, 0))
        dismiss(guest);
    return true;
}

/* TCP does not say who is calling, so the processes of this host must use the Unix socket. */
static enum verdict judge_origin(const struct entrance *entrance, int socket, const unsigned char from[IP_SIZE])
{
    if (entrance->lobby == &local_lobby)
        return local_socket_is_of_same_user(socket) ? VERDICT_WELCOME : VERDICT_OTHER_USER;
    return interface_is_own(from, &entrance->listener->address) ? VERDICT_SAME_HOST : VERDICT_WELCOME;
}

static void rest(struct entrance *entrance)
{
    watch_stop(&entrance->watch);
    watch_set_deadline(&entrance->watch, clock_now() + REST);
}

static void answer(struct watch *watch)
{
    struct entrance *entrance = CONTAINER_OF(watch, struct entrance, watch);
    unsigned char from[IP_SIZE] = {0};

    if (watch->descriptor < 0) {
        if (!watch_start(watch, entrance->listening_socket))
            rest(entrance);
        return;
    }
    int socket = socket_accept(entrance->listening_socket, from);
    if (socket < 0) {
        bool is_short = errno != EAGAIN && errno != EINTR && errno != ECONNABORTED;

        if (is_short && !dismiss_oldest(&remote_lobby) && !dismiss_oldest(entrance->lobby))
            rest(entrance);
        return;
    }
    enum verdict verdict = judge_origin(entrance, socket, from);
    if (verdict != VERDICT_WELCOME)
        greeting_send(socket, verdict, NULL, 0);
    if (verdict != VERDICT_WELCOME || !seat(entrance, socket))
        close(socket);
}

static void init_entrance(struct entrance *entrance, struct listener *listener, struct lobby *lobby)
{
    *entrance = (struct entrance){.listening_socket = -1, .listener = listener, .lobby = lobby};
    watch_init(&entrance->watch, answer);
}

static bool explain_failure(const char *action)
{
    progress_explain("cannot %s: %s", action, resource_error(errno));
    return false;
}

static bool open_entrance(struct entrance *entrance, int listening_socket)
{
    entrance->listening_socket = listening_socket;
    return listening_socket >= 0 ? watch_start(&entrance->watch, listening_socket)
                                 : explain_failure("listen on a socket");
}

static bool open_entrances(struct listener *listener)
{
    struct listener_address *address = &listener->address;

    address->host = host_identity();
    if (!address->host)
        return explain_failure("identify this host");
    if (!progress_random(&address->token, sizeof address->token) || !progress_random(address->key, sizeof address->key))
        return false;
    if (!host_list_interfaces(address))
        return explain_failure("list the network interfaces");
    return open_entrance(&listener->local, socket_listen_locally(address->token)) &&
           (address->interface_count == 0 ||
            open_entrance(&listener->remote, socket_listen_remotely(&address->tcp_port, &control_keepalive)));
}

struct listener *listener_open(void (*arrive)(void *owner, struct control_connection *connection), void *owner,
                               struct listener_address *address)
{
    struct listener *listener = calloc(1, sizeof *listener);

    if (!listener) {
        explain_failure("allocate a listener");
        return NULL;
    }
    listener->arrive = arrive;
    listener->owner = owner;
    init_entrance(&listener->local, listener, &local_lobby);
    init_entrance(&listener->remote, listener, &remote_lobby);
    list_append(&listeners, &listener->link);
    if (!open_entrances(listener)) {
        listener_close(listener);
        return NULL;
    }
    *address = listener->address;
    return listener;
}

static void close_entrance(struct entrance *entrance)
{
    LIST_EACH (link, &entrance->lobby->guests) {
        struct guest *guest = CONTAINER_OF(link, struct guest, link);

        if (guest->entrance == entrance)
            dismiss(guest);
    }
    watch_stop(&entrance->watch);
    /* A forked child may have a copy, which must not go on taking connections. */
    socket_hang_up(entrance->listening_socket);
}

void listener_close(struct listener *listener)
{
    close_entrance(&listener->local);
    close_entrance(&listener->remote);
    list_remove(&listener->link);
    free(listener);
}

bool listener_is_local(const struct listener_address *address)
{
    return address->host == host_identity();
}

void listeners_close(void)
{
    LIST_EACH (link, &listeners)
        listener_close(CONTAINER_OF(link, struct listener, link));
}
