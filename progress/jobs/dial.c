/* Dialling. A listener on another host is tried at all its addresses at once, and the first to answer properly is
 * taken. Only one attempt at a time shows its proof, so the listener never gets two connections for one dial. */
#include "progress/jobs/dial.h"

#include "progress/jobs/sockets.h"
#include "progress/start.h"
#include "progress/watch.h"
#include "support/greeting.h"
#include "support/local_socket.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { UNANSWERED_MAX = 3 };

/* Before trying a crowded listener again. It doubles each time. */
#define SHORTEST_PAUSE MILLISECOND
#define LONGEST_PAUSE (256 * MILLISECOND)

enum stage { FAILED, PAUSED, AWAITS_CHALLENGE, AWAITS_TURN, AWAITS_VERDICT };

struct attempt {
    struct watch watch;
    struct dial *dial;
    const unsigned char *interface; /* NULL for the Unix socket */
    enum stage stage;
    unsigned unanswered; /* connections in a row that ended before a challenge came */
    uint64_t pause;
    struct challenge of_listener, own;
    struct hearing hearing;
};

struct dial {
    struct watch limit; /* its deadline ends the dial in failure */
    struct listener_address address;
    dial_result *result;
    void *owner;
    char cause[256];
    bool has_cause_from_listener; /* which says more than any other */
    uint32_t count;
    struct attempt attempts[LISTENER_INTERFACES_MAX];
};

static struct attempt *find_attempt(struct dial *dial, enum stage stage)
{
    for (uint32_t i = 0; i < dial->count; i++)
        if (dial->attempts[i].stage == stage)
            return &dial->attempts[i];
    return NULL;
}

static void set_cause(struct attempt *attempt, const char *text)
{
    struct dial *dial = attempt->dial;
    char interface[IP_TEXT_MAX];

    if (dial->has_cause_from_listener)
        return;
    if (attempt->interface) {
        ip_format(attempt->interface, interface);
        snprintf(dial->cause, sizeof dial->cause, "%s (at %s, TCP port %u)", text, interface, dial->address.tcp_port);
    } else {
        snprintf(dial->cause, sizeof dial->cause, "%s", text);
    }
}

static PRINTF(2) void fail(struct attempt *attempt, const char *format, ...)
{
    char text[160];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    set_cause(attempt, text);
    watch_close(&attempt->watch);
    attempt->stage = FAILED;
}

static void fail_to_reach(struct attempt *attempt, int error)
{
    if (error == ECONNREFUSED)
        fail(attempt, "it is closed, or its process has ended");
    else
        fail(attempt, "cannot reach it: %s", strerror(error));
}

static void fail_by_verdict(struct attempt *attempt, uint32_t verdict)
{
    fail(attempt, "%s", verdict_text(verdict));
    attempt->dial->has_cause_from_listener = true;
}

static void pause_attempt(struct attempt *attempt)
{
    watch_close(&attempt->watch);
    attempt->stage = PAUSED;
    watch_set_deadline(&attempt->watch, clock_now() + attempt->pause);
    attempt->pause = MIN(2 * attempt->pause, LONGEST_PAUSE);
}

static void start_attempt(struct attempt *attempt)
{
    const struct listener_address *address = &attempt->dial->address;
    int socket = attempt->interface ? socket_dial_remotely(attempt->interface, address->tcp_port, &control_keepalive)
                                    : socket_dial_locally(address->token);

    attempt->stage = AWAITS_CHALLENGE;
    attempt->hearing.size = 0;
    if (socket < 0 && errno == EAGAIN) {
        pause_attempt(attempt);
    } else if (socket < 0) {
        fail_to_reach(attempt, errno);
    } else if (!watch_start(&attempt->watch, socket)) {
        attempt->watch.descriptor = socket;
        fail(attempt, "%s", progress_problem());
    } else if (!attempt->interface && !local_socket_is_of_same_user(socket)) {
        fail_by_verdict(attempt, VERDICT_OTHER_USER);
    }
}

static uint64_t proof_of(const struct attempt *attempt, enum prover prover)
{
    const struct listener_address *address = &attempt->dial->address;

    return greeting_proof(address->key, address->token, prover, &attempt->of_listener, &attempt->own);
}

static void show_proof(struct attempt *attempt)
{
    if (!challenge_make(&attempt->own)) {
        fail(attempt, "cannot get random bytes: %s", strerror(errno));
        return;
    }
    uint64_t proof = proof_of(attempt, PROVER_DIALLER);
    attempt->stage = AWAITS_VERDICT;
    if (greeting_send(attempt->watch.descriptor, VERDICT_WELCOME, &attempt->own, proof))
        return;
    if (errno == EPIPE || errno == ECONNRESET)
        pause_attempt(attempt);
    else
        fail_to_reach(attempt, errno);
}

/* Gives the next attempt its turn, and ends the dial if none is left. */
static void review(struct dial *dial)
{
    for (struct attempt *next; !find_attempt(dial, AWAITS_VERDICT) && (next = find_attempt(dial, AWAITS_TURN));)
        show_proof(next);
    for (uint32_t i = 0; i < dial->count; i++)
        if (dial->attempts[i].stage != FAILED)
            return;
    watch_set_deadline(&dial->limit, 0);
}

/* A listener drops guests when it is crowded or closing. Trying again tells which. */
static void handle_end(struct attempt *attempt, int error)
{
    if (error != 0 && error != ECONNRESET)
        fail_to_reach(attempt, error);
    else if (attempt->stage == AWAITS_CHALLENGE && ++attempt->unanswered == UNANSWERED_MAX)
        fail(attempt, "what listens there hangs up without a word");
    else
        pause_attempt(attempt);
}

/* Returns whether the listener has let us in. */
static bool handle_greeting(struct attempt *attempt)
{
    const struct greeting *greeting = &attempt->hearing.greeting;

    if (greeting->verdict == VERDICT_WELCOME && attempt->stage == AWAITS_CHALLENGE) {
        attempt->of_listener = greeting->challenge;
        attempt->stage = AWAITS_TURN;
        attempt->unanswered = 0;
        return false;
    }
    if (greeting->verdict == VERDICT_WELCOME && attempt->stage == AWAITS_VERDICT &&
        greeting->proof == proof_of(attempt, PROVER_LISTENER))
        return true;
    fail_by_verdict(attempt, greeting->verdict);
    return false;
}

static bool hear_listener(struct attempt *attempt)
{
    errno = 0;
    switch (greeting_receive(attempt->watch.descriptor, &attempt->hearing)) {
    case HEARD_PART:
        break;
    case HEARD_ALL:
        return handle_greeting(attempt);
    case HEARD_END:
        handle_end(attempt, errno);
        break;
    case HEARD_GARBAGE:
        fail(attempt, "what answers there is not minimpi");
        break;
    case HEARD_OTHER_VERSION:
        fail(attempt, "it speaks wire version %u, and this process %d; use the same minimpi on both sides",
             attempt->hearing.greeting.version, WIRE_VERSION);
        attempt->dial->has_cause_from_listener = true;
        break;
    }
    return false;
}

static void advance(struct watch *watch)
{
    struct attempt *attempt = CONTAINER_OF(watch, struct attempt, watch);
    struct dial *dial = attempt->dial;
    int socket = watch->descriptor;

    if (attempt->stage == PAUSED) {
        start_attempt(attempt);
    } else if (hear_listener(attempt)) {
        watch_stop(watch);
        dial->result(dial->owner, socket, NULL);
        return;
    }
    review(dial);
}

static void give_up(struct watch *limit)
{
    struct dial *dial = CONTAINER_OF(limit, struct dial, limit);

    for (uint32_t i = 0; i < dial->count; i++)
        if (dial->attempts[i].stage != FAILED)
            fail(&dial->attempts[i], "no answer in %d s; is a firewall in the way?", CONTROL_PATIENCE_SECONDS);
    dial->result(dial->owner, -1, dial->cause);
}

static void add_attempt(struct dial *dial, const unsigned char *interface)
{
    struct attempt *attempt = &dial->attempts[dial->count++];

    *attempt = (struct attempt){.dial = dial, .interface = interface, .pause = SHORTEST_PAUSE};
    watch_init(&attempt->watch, advance);
    start_attempt(attempt);
}

/* Hosts often have an address in common, such as that of a bridge for containers. It would lead back here. */
static void add_remote_attempts(struct dial *dial, const struct listener_address *own)
{
    const struct listener_address *address = &dial->address;

    snprintf(dial->cause, sizeof dial->cause, "%s",
             "it is on another host or from an earlier boot, and has no address that leads away from this host");
    for (uint32_t i = 0; i < MIN(address->interface_count, LISTENER_INTERFACES_MAX); i++)
        if (!interface_is_own(address->interfaces[i], own))
            add_attempt(dial, address->interfaces[i]);
    watch_set_deadline(&dial->limit, clock_now() + CONTROL_PATIENCE_SECONDS * SECOND);
}

struct dial *dial_begin(const struct listener_address *address, dial_result *result, void *owner)
{
    struct listener_address own = {.host = host_identity()};

    if (!own.host || (own.host != address->host && !host_list_interfaces(&own))) {
        progress_explain("cannot identify this host: %s", strerror(errno));
        return NULL;
    }

    struct dial *dial = malloc(sizeof *dial);
    if (!dial) {
        progress_explain("cannot allocate a connection: %s", strerror(errno));
        return NULL;
    }
    *dial = (struct dial){.address = *address, .result = result, .owner = owner};
    watch_init(&dial->limit, give_up);
    if (!watch_start(&dial->limit, -1)) {
        free(dial);
        return NULL;
    }
    /* A Unix socket takes calls only while its process lives, so there is no limit: it may be stopped in a debugger. */
    if (listener_is_local(address))
        add_attempt(dial, NULL);
    else
        add_remote_attempts(dial, &own);
    review(dial);
    return dial;
}

void dial_end(struct dial *dial)
{
    for (uint32_t i = 0; i < dial->count; i++)
        watch_close(&dial->attempts[i].watch);
    watch_stop(&dial->limit);
    free(dial);
}
