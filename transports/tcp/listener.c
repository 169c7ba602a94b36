/* The port's listening socket. A connection is a guest until it has proved the secret, and nothing but its greeting is
 * read till then. Guests are few and short-lived. The oldest from the most crowded address makes room for a newcomer,
 * so strangers push out only each other. A dialler that loses its place tries again.
 *
 * With no descriptor left there may be just one seat, and callers who each took it from the last would all fail. So a
 * guest then has a moment to prove itself, unless another from its address has just let that pass. */
#include "transports/tcp/tcp.h"

#include "support/clock.h"
#include "support/greeting.h"
#include "support/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { SPARE_GUESTS = 64 };

#define LONGEST_STAY (10 * SECOND)
#define SHORTEST_STAY (200 * MILLISECOND)
#define REST (20 * MILLISECOND) /* when the process cannot take a connection */

struct guest {
    struct handshake handshake;
    struct tcp *tcp;
    struct list link;
    unsigned group;
    unsigned char from[IP_SIZE];
    uint64_t arrival;
    struct challenge challenge;
    struct hearing hearing;
    bool has_greeted;
    struct introduction introduction;
    size_t introduction_size; /* so far */
};

static struct guest *guest_at(struct list *link)
{
    return CONTAINER_OF(link, struct guest, link);
}

static void dismiss(struct guest *guest)
{
    struct listener *listener = &guest->tcp->listener;

    handshake_close(guest->tcp, &guest->handshake);
    list_remove(&guest->link);
    listener->groups[guest->group].count--;
    listener->guests--;
    free(guest);
}

bool listener_dismiss_guest(struct tcp *tcp)
{
    struct listener *listener = &tcp->listener;
    unsigned fullest = 0;

    if (listener->guests == 0)
        return false;
    for (unsigned group = 1; group < LOBBY_GROUPS; group++)
        if (listener->groups[group].count > listener->groups[fullest].count)
            fullest = group;
    dismiss(guest_at(listener->groups[fullest].guests.next));
    return true;
}

static void turn_away(struct guest *guest, enum verdict verdict)
{
    greeting_send(guest->handshake.socket, verdict, NULL, 0);
    dismiss(guest);
}

static uint64_t proof_of(const struct guest *guest, enum prover prover)
{
    const unsigned char *secret = guest->tcp->net.host->secret;

    return greeting_proof(secret, siphash(secret, &guest->introduction, sizeof guest->introduction), prover,
                          &guest->challenge, &guest->hearing.greeting.challenge);
}

/* NULL if the library does not know the name, or the call is for a rank that is not here. */
static struct tcp_endpoint *endpoint_for(const struct guest *guest)
{
    const struct introduction *introduction = &guest->introduction;
    struct net *net = &guest->tcp->net;
    uint32_t rank = introduction->destination_rank, tenant = rank == net->host->self.rank ? 0 : rank + 1;

    if (rank >= net->host->job_size)
        return NULL;
    return (struct tcp_endpoint *)net_sender(
        net, (struct minimpi_name){introduction->source_job, introduction->source_rank, tenant});
}

static void judge(struct guest *guest)
{
    if (guest->hearing.greeting.proof != proof_of(guest, PROVER_DIALLER)) {
        turn_away(guest, VERDICT_WRONG_KEY);
        return;
    }

    struct tcp_endpoint *endpoint = endpoint_for(guest);
    if (!endpoint || endpoint->base.is_lost) {
        turn_away(guest, VERDICT_UNEXPECTED);
    } else if (endpoint->state != UNCONNECTED || dialling_prevails(endpoint)) {
        turn_away(guest, VERDICT_CROSSED);
    } else {
        if (greeting_send(guest->handshake.socket, VERDICT_WELCOME, NULL, proof_of(guest, PROVER_LISTENER)))
            connection_start(endpoint, handshake_stop(guest->tcp, &guest->handshake));
        dismiss(guest);
    }
}

static enum heard hear_introduction(struct guest *guest)
{
    size_t missing = sizeof guest->introduction - guest->introduction_size;
    ssize_t count = recv(guest->handshake.socket, (char *)&guest->introduction + guest->introduction_size, missing, 0);

    if (count <= 0)
        return count < 0 && (errno == EAGAIN || errno == EINTR) ? HEARD_PART : HEARD_END;
    guest->introduction_size += (size_t)count;
    return (size_t)count == missing ? HEARD_ALL : HEARD_PART;
}

static void hear_guest(struct handshake *handshake)
{
    struct guest *guest = CONTAINER_OF(handshake, struct guest, handshake);
    enum heard heard = guest->has_greeted ? HEARD_ALL : greeting_receive(handshake->socket, &guest->hearing);

    guest->has_greeted = heard == HEARD_ALL;
    if (guest->has_greeted)
        heard = hear_introduction(guest);
    if (heard == HEARD_ALL)
        judge(guest);
    else if (heard == HEARD_END)
        dismiss(guest);
    else if (heard != HEARD_PART)
        turn_away(guest, VERDICT_NOT_UNDERSTOOD);
}

static void seat(struct tcp *tcp, int socket, const unsigned char from[IP_SIZE])
{
    struct listener *listener = &tcp->listener;
    struct guest *guest = malloc(sizeof *guest);

    if (!guest) {
        socket_hang_up(socket);
        return;
    }
    if (listener->guests == listener->guests_max)
        listener_dismiss_guest(tcp);
    *guest = (struct guest){.handshake.ready = hear_guest,
                            .tcp = tcp,
                            .group = siphash(tcp->net.host->secret, from, IP_SIZE) % LOBBY_GROUPS,
                            .arrival = clock_now()};
    memcpy(guest->from, from, IP_SIZE);
    list_append(&listener->groups[guest->group].guests, &guest->link);
    listener->groups[guest->group].count++;
    listener->guests++;
    tcp_review_at(tcp, guest->arrival + LONGEST_STAY);
    if (!handshake_start(tcp, &guest->handshake, socket) || !challenge_make(&guest->challenge) ||
        !greeting_send(socket, VERDICT_WELCOME, &guest->challenge, 0))
        dismiss(guest);
}

static void rest(struct tcp *tcp, int error)
{
    struct listener *listener = &tcp->listener;

    if (!listener->has_complained && !listener->guests) {
        tcp->net.host->warn("cannot take another TCP connection, so its caller has to wait: %s", resource_error(error));
        listener->has_complained = true;
    }
    listener->handshake.socket = handshake_stop(tcp, &listener->handshake);
    listener->rests_until = clock_now() + REST;
    tcp_review_at(tcp, listener->rests_until);
}

/* Returns false if every guest may yet be a rank. */
static bool dismiss_idler(struct listener *listener)
{
    uint64_t now = clock_now();

    for (struct guest_group *group = listener->groups; group < listener->groups + LOBBY_GROUPS; group++) {
        LIST_EACH (link, &group->guests) {
            struct guest *guest = guest_at(link);

            if (now >= guest->arrival + SHORTEST_STAY) {
                memcpy(group->idler, guest->from, IP_SIZE);
                group->idler_until = now + LONGEST_STAY;
            }
            if (now < group->idler_until && memcmp(group->idler, guest->from, IP_SIZE) == 0) {
                dismiss(guest);
                return true;
            }
        }
    }
    return false;
}

static void answer(struct handshake *handshake)
{
    struct tcp *tcp = CONTAINER_OF(handshake, struct tcp, listener.handshake);
    unsigned char from[IP_SIZE] = {0};
    int socket = socket_accept(handshake->socket, from);

    if (socket >= 0)
        seat(tcp, socket, from);
    else if (is_shortage(errno) && !dismiss_idler(&tcp->listener))
        rest(tcp, errno);
}

void listener_review(struct tcp *tcp, uint64_t now)
{
    struct listener *listener = &tcp->listener;

    if (listener->rests_until > now) {
        tcp_review_at(tcp, listener->rests_until);
    } else if (listener->rests_until) {
        listener->rests_until = 0;
        if (!handshake_start(tcp, &listener->handshake, listener->handshake.socket))
            rest(tcp, errno);
    }
    for (unsigned group = 0; group < LOBBY_GROUPS; group++) {
        LIST_EACH (link, &listener->groups[group].guests) {
            if (guest_at(link)->arrival + LONGEST_STAY > now) {
                tcp_review_at(tcp, guest_at(link)->arrival + LONGEST_STAY);
                break;
            }
            dismiss(guest_at(link));
        }
    }
}

/* All the job's ranks may call at once, but strangers are to leave most descriptors to the program. */
static unsigned count_seats(const struct minimpi_host *host)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_NOFILE, &limit);
    return (unsigned)MIN((rlim_t)host->job_size + SPARE_GUESTS, limit.rlim_cur / 4 + 1);
}

/* The ranks of a node start at different ports of a range. */
static int listen_within(const struct tcp *tcp, uint32_t low, uint32_t high, uint32_t *port)
{
    uint32_t count = high - low + 1;
    int socket = -1;

    errno = EADDRINUSE;
    for (uint32_t i = 0; i < count && socket < 0 && errno == EADDRINUSE; i++) {
        *port = low + (tcp->net.host->local_rank + i) % count;
        socket = socket_listen_remotely(port, &tcp->keepalive);
    }
    return socket;
}

int listener_start(struct tcp *tcp, uint32_t *port)
{
    struct listener *listener = &tcp->listener;
    uint32_t low, high;

    for (unsigned group = 0; group < LOBBY_GROUPS; group++)
        list_init(&listener->groups[group].guests);
    listener->guests_max = count_seats(tcp->net.host);
    listener->handshake.ready = answer;
    TRY(address_port_range(tcp, &low, &high));

    int socket = listen_within(tcp, low, high, port);
    if (socket >= 0 && handshake_start(tcp, &listener->handshake, socket))
        return 0;
    if (!low)
        return explain_errno(tcp->net.host, "listen on a TCP port");

    int error = errno;
    tcp->net.host->explain(
        "cannot listen on a TCP port from %u to %u: %s; MINIMPI_TCP_PORTS needs one for each rank on a node", low, high,
        resource_error(error));
    return error;
}

void listener_stop(struct tcp *tcp)
{
    while (listener_dismiss_guest(tcp))
        continue;
    handshake_close(tcp, &tcp->listener.handshake);
}
