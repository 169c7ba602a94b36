/* Dialling a peer. Its addresses are tried in order, each a moment after the last or as soon as that has failed, and
 * the first at which the secret is proved is taken. What may pass, such as a link that is down, is tried again. */
#include "transports/tcp/tcp.h"

#include "support/clock.h"
#include "support/greeting.h"
#include "support/system.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* How long an address has before the next is tried too: while nothing answers, and once a kernel has. */
#define HEAD_START (250 * MILLISECOND)
#define LONG_HEAD_START (2 * SECOND)

/* Before an address is tried again. It doubles each time. */
#define SHORTEST_PAUSE MILLISECOND
#define LONGEST_PAUSE (2 * SECOND)

enum { SYN_RETRIES = 2 }; /* later ones would be up to a minute apart */

enum stage { UNTRIED, PAUSED, AWAITS_CHALLENGE, AWAITS_VERDICT, FAILED };

struct attempt {
    struct handshake handshake;
    struct dial *dial;
    const unsigned char *ip;
    enum stage stage;
    const char *setback; /* the last one, or NULL */
    uint64_t pause, pause_end;
    struct challenge of_listener, own;
    struct hearing hearing;
};

struct dial {
    struct list link;
    struct tcp_endpoint *endpoint;
    struct introduction introduction;
    unsigned char secret[MINIMPI_SECRET_SIZE];
    uint32_t port;
    size_t count, tried;
    uint64_t last_start; /* of an attempt that had not been tried */
    char account[400];   /* of the attempts so far */
    unsigned char ips[ROUTES_MAX][IP_SIZE];
    struct attempt attempts[ROUTES_MAX];
};

static struct tcp *tcp_of_dial(const struct dial *dial)
{
    return tcp_of(dial->endpoint);
}

static size_t count_attempts(const struct dial *dial, enum stage stage)
{
    size_t count = 0;

    for (size_t i = 0; i < dial->count; i++)
        count += dial->attempts[i].stage == stage;
    return count;
}

static void write_account(struct dial *dial)
{
    size_t used = (size_t)snprintf(dial->account, sizeof dial->account, "port %u", dial->port);
    char ip[IP_TEXT_MAX];

    for (size_t i = 0; i < dial->tried && used < sizeof dial->account; i++) {
        const char *setback = dial->attempts[i].setback;

        ip_format(dial->ips[i], ip);
        used += (size_t)snprintf(dial->account + used, sizeof dial->account - used, "%s at %s: %s", i ? "," : "", ip,
                                 setback ? setback : "no answer");
    }
}

static void set_back(struct attempt *attempt, enum stage stage, const char *setback)
{
    handshake_close(tcp_of_dial(attempt->dial), &attempt->handshake);
    attempt->stage = stage;
    attempt->setback = setback;
    attempt->pause_end = clock_now() + attempt->pause;
    attempt->pause = MIN(2 * attempt->pause, LONGEST_PAUSE);
}

/* A listener drops guests when it is crowded or closing. Trying again tells which. */
static void note_error(struct attempt *attempt, int error)
{
    bool may_pass = !error || error == ECONNRESET || error == EPIPE || error == ETIMEDOUT || error == EHOSTUNREACH ||
                    error == EHOSTDOWN || error == ENETUNREACH || error == ENETDOWN || error == EADDRNOTAVAIL;

    set_back(attempt, may_pass || is_shortage(error) ? PAUSED : FAILED, error ? strerror(error) : "it hangs up");
}

static void start_attempt(struct attempt *attempt)
{
    struct dial *dial = attempt->dial;
    struct tcp *tcp = tcp_of_dial(dial);
    int socket;

    /* At once, or the listener would give the guest's descriptor to the next stranger. */
    do
        socket = socket_dial_remotely(attempt->ip, dial->port, &tcp->keepalive);
    while (socket < 0 && is_shortage(errno) && listener_dismiss_guest(tcp));
    if (socket >= 0 && handshake_start(tcp, &attempt->handshake, socket)) {
        setsockopt(socket, IPPROTO_TCP, TCP_SYNCNT, &(int){SYN_RETRIES}, sizeof(int));
        attempt->stage = AWAITS_CHALLENGE;
        attempt->hearing.size = 0;
        return;
    }

    int error = errno;
    note_error(attempt, error);
    if (is_shortage(error) && !count_attempts(dial, AWAITS_CHALLENGE) && !count_attempts(dial, AWAITS_VERDICT))
        net_lose(&dial->endpoint->base, resource_error(error));
}

static bool has_reached_a_host(const struct attempt *attempt)
{
    struct sockaddr_storage other;

    return getpeername(attempt->handshake.socket, (struct sockaddr *)&other, &(socklen_t){sizeof other}) == 0;
}

/* When the next address is to be tried. */
static uint64_t next_start(const struct dial *dial)
{
    if (dial->tried == dial->count)
        return NEVER;
    if (dial->tried == 0 || dial->attempts[dial->tried - 1].handshake.socket < 0)
        return 0;
    return dial->last_start + (has_reached_a_host(&dial->attempts[dial->tried - 1]) ? LONG_HEAD_START : HEAD_START);
}

static void review(struct dial *dial, uint64_t now)
{
    struct net_peer *peer = &dial->endpoint->base;

    if (peer->is_lost || peer->trouble)
        return;
    while (next_start(dial) <= now) {
        dial->last_start = now;
        start_attempt(&dial->attempts[dial->tried++]);
    }
    tcp_review_at(tcp_of_dial(dial), next_start(dial));
    for (struct attempt *attempt = dial->attempts; attempt < dial->attempts + dial->tried; attempt++) {
        if (attempt->stage == PAUSED && attempt->pause_end <= now)
            start_attempt(attempt);
        if (attempt->stage == PAUSED)
            tcp_review_at(tcp_of_dial(dial), attempt->pause_end);
    }
    write_account(dial);
    if (count_attempts(dial, FAILED) == dial->count)
        net_suspect(peer, dial->account);
}

void dialling_review(struct tcp *tcp, uint64_t now)
{
    LIST_EACH (link, &tcp->dials)
        review(CONTAINER_OF(link, struct dial, link), now);
}

static uint64_t proof_of(const struct attempt *attempt, enum prover prover)
{
    const struct dial *dial = attempt->dial;

    return greeting_proof(dial->secret, siphash(dial->secret, &dial->introduction, sizeof dial->introduction), prover,
                          &attempt->of_listener, &attempt->own);
}

static void show_proof(struct attempt *attempt)
{
    const struct introduction *introduction = &attempt->dial->introduction;
    int socket = attempt->handshake.socket;

    attempt->of_listener = attempt->hearing.greeting.challenge;
    attempt->stage = AWAITS_VERDICT;
    if (!challenge_make(&attempt->own) ||
        !greeting_send(socket, VERDICT_WELCOME, &attempt->own, proof_of(attempt, PROVER_DIALLER)) ||
        send(socket, introduction, sizeof *introduction, MSG_NOSIGNAL) != sizeof *introduction)
        note_error(attempt, errno);
}

/* Returns whether the listener has let us in. */
static bool take_greeting(struct attempt *attempt)
{
    const struct greeting *greeting = &attempt->hearing.greeting;

    if (greeting->verdict == VERDICT_WELCOME && attempt->stage == AWAITS_CHALLENGE)
        show_proof(attempt);
    else if (greeting->verdict == VERDICT_WELCOME && greeting->proof == proof_of(attempt, PROVER_LISTENER))
        return true;
    else
        set_back(attempt, greeting->verdict == VERDICT_CROSSED ? PAUSED : FAILED, verdict_text(greeting->verdict));
    return false;
}

/* Other peers' addresses are probably like this one's. */
static void succeed(struct attempt *attempt)
{
    struct dial *dial = attempt->dial;
    struct tcp *tcp = tcp_of_dial(dial);

    if (attempt != dial->attempts && !has_reached_a_host(dial->attempts)) {
        memcpy(tcp->dead_end, dial->ips[0], IP_SIZE);
        memcpy(tcp->detour, attempt->ip, IP_SIZE);
    }
    connection_start(dial->endpoint, handshake_stop(tcp, &attempt->handshake));
}

static void hear_listener(struct handshake *handshake)
{
    struct attempt *attempt = CONTAINER_OF(handshake, struct attempt, handshake);

    errno = 0;
    enum heard heard = greeting_receive(handshake->socket, &attempt->hearing);
    if (heard == HEARD_ALL && take_greeting(attempt)) {
        succeed(attempt);
        return;
    }
    if (heard == HEARD_END)
        note_error(attempt, errno);
    else if (heard == HEARD_GARBAGE || heard == HEARD_OTHER_VERSION)
        set_back(attempt, FAILED, "what answers there is not this version of minimpi");
    review(attempt->dial, clock_now());
}

void dialling_begin(struct tcp_endpoint *endpoint, const struct tcp_address *address)
{
    struct tcp *tcp = tcp_of(endpoint);
    const struct minimpi_host *host = tcp->net.host;
    struct minimpi_name name = endpoint->base.name;

    if (address->version != TCP_WIRE_VERSION || address->count > TCP_ADDRESS_IPS) {
        net_lose(&endpoint->base, "it uses another version of minimpi");
        return;
    }

    struct dial *dial = endpoint->dial = tcp_reallocate(tcp, NULL, sizeof *dial);
    *dial = (struct dial){.endpoint = endpoint,
                          .introduction = {host->self.job, name.tenant ? name.tenant - 1 : host->self.rank, name.rank},
                          .port = address->port};
    memcpy(dial->secret, host->find_secret(name), sizeof dial->secret);
    list_append(&tcp->dials, &dial->link);
    dial->count = address_routes(tcp, address, dial->ips);
    for (size_t i = 0; i < dial->count; i++)
        dial->attempts[i] = (struct attempt){{-1, hear_listener}, dial, dial->ips[i], .pause = SHORTEST_PAUSE};
    endpoint->base.doubt = dial->account;
    net_await(&endpoint->base);
    if (dial->count == 0)
        net_lose(&endpoint->base, "its host has no address but that of loopback");
    review(dial, clock_now());
}

void dialling_end(struct tcp_endpoint *endpoint)
{
    struct dial *dial = endpoint->dial;

    if (!dial)
        return;
    for (size_t i = 0; i < dial->tried; i++)
        handshake_close(tcp_of(endpoint), &dial->attempts[i].handshake);
    list_remove(&dial->link);
    free(dial);
    endpoint->dial = NULL;
    endpoint->base.doubt = NULL;
}

/* If each has shown its proof to the other, both must come to the same answer. */
bool dialling_prevails(const struct tcp_endpoint *endpoint)
{
    const struct dial *dial = endpoint->dial;
    struct minimpi_name other = endpoint->base.name;

    if (!dial || !count_attempts(dial, AWAITS_VERDICT))
        return false;
    return dial->introduction.source_job != other.job ? dial->introduction.source_job < other.job
                                                      : dial->introduction.source_rank < other.rank;
}
