/* Sleeping and waking. A rank sleeps on a datagram socket, so that one sleep can cover other descriptors too, and has a
 * second one for its engine. Both have abstract names, which leave no file, and one socket rings all peers. */
#include "transports/shm/doorbell.h"
#include "support/clock.h"
#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/system.h"
#include "transports/shm/ring.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Ten times what waking an engine costs its process, so that ranks which are a little out of step pay nothing. */
#define STUCK_TIME MILLISECOND
#define TIGHT_TEST (2 * MICROSECOND) /* from one test to the next, in a loop that does nothing else */

/* Returns 0 or errno. A peer that has gone needs no waking. */
static int send_datagram(int descriptor, uint64_t token, const char *role)
{
    struct sockaddr_un address;
    socklen_t size = local_socket_address(token, role, &address);

    if (TEMP_FAILURE_RETRY(sendto(descriptor, "", 1, MSG_NOSIGNAL, (struct sockaddr *)&address, size)) >= 0)
        return 0;
    return errno == ECONNREFUSED ? 0 : errno;
}

/* Returns false if the peer has not joined yet, and so has no sockets to ring. */
static bool ring(const struct endpoint *endpoint, const char *role)
{
    uint64_t token = atomic_load_explicit(&endpoint->mailbox->token, memory_order_acquire);

    if (!token)
        return false;
    int error = send_datagram(endpoint->shm->port->descriptor, token, role);
    if (error == EAGAIN) {
        /* Unread datagrams count against their sender. From a new socket, EAGAIN can only mean that the peer has some
         * waiting already. */
        int spare = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));

        error = spare < 0 ? errno : send_datagram(spare, token, role);
        descriptor_close(&spare);
    }
    if (error && error != EAGAIN)
        endpoint->shm->host->fail("cannot wake process %d: %s", (int)endpoint->mailbox->pid, strerror(error));
    return true;
}

void doorbell_set(struct mailbox *mailbox, uint32_t place)
{
    uint32_t bit = place % DOORBELL_BITS;

    /* Orders the frame before the bit, and the bit before the caller's look at is_asleep. */
    atomic_fetch_or(&mailbox->doorbell[bit / 64], UINT64_C(1) << bit % 64);
}

void doorbell_wake(struct endpoint *endpoint)
{
    if (atomic_load(&endpoint->mailbox->is_asleep) && atomic_exchange(&endpoint->mailbox->is_asleep, false))
        ring(endpoint, SOCKET_DOORBELL);
}

void doorbell_announce(struct endpoint *endpoint)
{
    doorbell_set(endpoint->mailbox, endpoint->own_place);
    doorbell_wake(endpoint);
}

/* Asks every peer that has unread frames of ours to wake us when it reads one, since any of them may hold the chunk
 * that a refused send needs. Returns false if one has made room already. */
static bool ask_for_room(struct shm *shm)
{
    for (struct endpoint *endpoint = shm->first; endpoint; endpoint = endpoint->next)
        if (endpoint->sent != endpoint->reclaimed && !atomic_exchange(&endpoint->out->wants_room, true))
            watching_note_change(shm);
    /* Each peer will see the request, or its count is visible after this or once it has settled. */
    atomic_thread_fence(memory_order_seq_cst);
    for (struct endpoint *endpoint = shm->first; endpoint; endpoint = endpoint->next)
        if (endpoint->sent != endpoint->reclaimed)
            ring_reclaim(endpoint);
    return !shm->has_late_room;
}

bool doorbell_arm(void *instance)
{
    struct shm *shm = instance;

    shm->is_armed = true;
    shm->naps++;
    watching_stop(shm);
    /* Pairs with doorbell_announce(): either we see the sender's bit below, or it sees this. */
    atomic_store(&shm->mailbox->is_asleep, true);
    for (unsigned word = 0; word < shm->doorbell_words; word++)
        if (atomic_load(&shm->mailbox->doorbell[word]))
            return false;
    return !shm->was_refused || ask_for_room(shm);
}

void doorbell_disarm(void *instance)
{
    struct shm *shm = instance;
    char byte;

    shm->is_armed = false;
    atomic_store_explicit(&shm->mailbox->is_asleep, false, memory_order_relaxed);
    /* A datagram that comes later than this ends the next sleep early, which is harmless. */
    recv(shm->port->descriptor, &byte, 1, 0);
}

static uint32_t attendance_of(const struct endpoint *endpoint)
{
    return __atomic_load_n(&endpoint->mailbox->attendance, __ATOMIC_RELAXED);
}

static uint32_t tests_of(const struct endpoint *endpoint)
{
    return atomic_load_explicit(&endpoint->mailbox->tests, memory_order_relaxed);
}

static bool is_in_test(uint32_t count)
{
    return count % 2;
}

static bool has_been_stuck(struct endpoint *endpoint)
{
    uint64_t now = clock_now();

    if (endpoint->stuck_at != endpoint->reclaimed + 1) {
        endpoint->stuck_at = endpoint->reclaimed + 1;
        endpoint->stuck_since = now;
    }
    return now - endpoint->stuck_since >= STUCK_TIME;
}

static bool wake_engine(struct endpoint *endpoint, enum minimpi_urgency urgency)
{
    if (urgency != MINIMPI_ALWAYS && (attendance_of(endpoint) != MINIMPI_AWAY || is_in_test(tests_of(endpoint))))
        return false;
    ring_reclaim(endpoint);
    /* An engine that has been woken takes all there is, so until it has taken something once is enough. */
    if (endpoint->sent == endpoint->reclaimed || endpoint->woken_at == endpoint->reclaimed + 1)
        return true;
    if (urgency == MINIMPI_IF_STUCK && !has_been_stuck(endpoint))
        return false;
    /* A peer that has not joined polls once when it has. This orders our doorbell before our look at its token. */
    atomic_thread_fence(memory_order_seq_cst);
    if (ring(endpoint, SOCKET_URGENT))
        endpoint->woken_at = endpoint->reclaimed + 1;
    return true;
}

bool doorbell_wake_engine(void *argument, enum minimpi_urgency urgency)
{
    struct endpoint *endpoint = argument;
    const struct shm *shm = endpoint->shm;
    bool is_woken = wake_engine(endpoint, urgency);

    /* A refused send may be waiting for chunks that others hold. */
    for (struct endpoint *other = shm->first; shm->was_refused && other; other = other->next)
        if (other != endpoint && other->chunks_held && !wake_engine(other, urgency))
            is_woken = false;
    return is_woken;
}

/* Whether the peer is in a test, or has done little else since we last looked. It cannot say that it will go on, not
 * knowing which test is its last. */
static bool keeps_testing(struct endpoint *endpoint)
{
    uint32_t count = tests_of(endpoint), tests = (count - endpoint->tests_seen) / 2;

    if (is_in_test(count) || tests < 2)
        return is_in_test(count);

    uint64_t now = clock_now(), elapsed = now - endpoint->looked_at;
    endpoint->looked_at = now;
    endpoint->tests_seen = count;
    return elapsed < tests * TIGHT_TEST;
}

bool doorbell_is_attending(void *endpoint)
{
    return attendance_of(endpoint) == MINIMPI_POLLING || keeps_testing(endpoint);
}
