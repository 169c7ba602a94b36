/* Which connections have something to do.
 *
 * They are in the port's epoll set, so that any number cost nothing while they are idle. But keeping a set up to date
 * takes the kernel a tenth of a small message's time. So the few that are busy leave it, and are asked directly, until
 * someone wants to sleep. */
#include "transports/tcp/tcp.h"

#include <poll.h>

enum { EVENTS_UNTIL_BUSY = 16 };

static bool control(struct tcp_endpoint *endpoint, int operation)
{
    struct epoll_event event = {EPOLLIN | (endpoint->output.is_full ? EPOLLOUT : 0), {.ptr = endpoint}};

    return epoll_ctl(tcp_of(endpoint)->net.events, operation, endpoint->socket, &event) == 0;
}

bool readiness_watch(struct tcp_endpoint *endpoint)
{
    return control(endpoint, EPOLL_CTL_ADD);
}

void readiness_update(struct tcp_endpoint *endpoint)
{
    if (!endpoint->is_busy)
        control(endpoint, EPOLL_CTL_MOD); /* which takes no memory */
}

static void leave_busy(struct tcp_endpoint *endpoint)
{
    struct readiness *readiness = &tcp_of(endpoint)->readiness;
    size_t kept = 0;

    for (size_t i = 0; i < readiness->busy_count; i++)
        if (readiness->busy[i] != endpoint)
            readiness->busy[kept++] = readiness->busy[i];
    readiness->busy_count = kept;
    endpoint->is_busy = false;
}

void readiness_forget(struct tcp_endpoint *endpoint)
{
    if (endpoint->is_busy)
        leave_busy(endpoint);
    else
        control(endpoint, EPOLL_CTL_DEL);
}

/* Without memory for that it stays busy. */
static bool return_oldest(struct readiness *readiness)
{
    if (!readiness_watch(readiness->busy[0]))
        return false;
    leave_busy(readiness->busy[0]);
    return true;
}

static void count_event(struct readiness *readiness, struct tcp_endpoint *endpoint)
{
    if (endpoint->last_sleep != readiness->sleeps)
        endpoint->events = 0;
    endpoint->last_sleep = readiness->sleeps;
    if (++endpoint->events % EVENTS_UNTIL_BUSY != 0 || readiness->is_armed ||
        (readiness->busy_count == BUSY_MAX && !return_oldest(readiness)))
        return;
    control(endpoint, EPOLL_CTL_DEL);
    endpoint->is_busy = true;
    readiness->busy[readiness->busy_count++] = endpoint;
}

/* Returns how many of the busy are ready. */
static int ask_busy(const struct tcp *tcp, struct epoll_event *events, bool *is_set_ready)
{
    const struct readiness *readiness = &tcp->readiness;
    struct pollfd descriptors[BUSY_MAX + 1] = {{tcp->net.events, POLLIN, 0}};
    int count = 0;

    _Static_assert((int)EPOLLOUT == POLLOUT, "the two have their events in common");
    for (size_t i = 0; i < readiness->busy_count; i++)
        descriptors[i + 1] =
            (struct pollfd){readiness->busy[i]->socket, POLLIN | (readiness->busy[i]->output.is_full ? POLLOUT : 0), 0};

    /* If the question fails, as under a low limit on descriptors, each is simply tried. */
    bool has_failed = poll(descriptors, readiness->busy_count + 1, 0) < 0;
    for (size_t i = 0; i < readiness->busy_count; i++) {
        uint32_t ready = (uint16_t)(has_failed ? descriptors[i + 1].events : descriptors[i + 1].revents);

        if (ready)
            events[count++] = (struct epoll_event){ready, {.ptr = readiness->busy[i]}};
    }
    *is_set_ready = has_failed || descriptors[0].revents;
    return count;
}

int readiness_find(struct tcp *tcp, struct epoll_event events[READY_MAX])
{
    bool is_set_ready = true;
    int count = tcp->readiness.busy_count ? ask_busy(tcp, events, &is_set_ready) : 0;
    int more = is_set_ready ? epoll_wait(tcp->net.events, events + count, READY_MAX - count, 0) : 0;

    for (; more > 0; more--, count++)
        if (events[count].data.ptr && events[count].data.ptr != &tcp->handshakes)
            count_event(&tcp->readiness, events[count].data.ptr);
    return count;
}

bool readiness_arm(struct readiness *readiness)
{
    readiness->is_armed = true;
    readiness->sleeps++;
    while (readiness->busy_count > 0)
        if (!return_oldest(readiness))
            return false;
    return true;
}
