/* Frames. Each direction between two processes is a connection of its own, whose first packet is a greeting. */
#include "erratic.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

/* The payload limit is no power of two, since the library must not count on one. */
enum { PAYLOAD_MAX = 20008, QUEUE_MAX = 24, DELAY_MAX_NS = 60000, EVENTS_PER_POLL = 16, FRAMES_PER_EVENT = 16 };

struct greeting {
    struct minimpi_name name; /* the sender's, and in `tenant` 1 + the rank that it sends to */
    unsigned char secret[MINIMPI_SECRET_SIZE];
};

/* What precedes the payload in a packet. */
struct heading {
    uint64_t header_size;
    uint64_t header[MINIMPI_HEADER_MAX / sizeof(uint64_t)];
};

struct packet {
    struct packet *next;
    struct heading heading;
    struct iovec payload; /* the caller's own if the frame was posted; otherwise `copy` */
    struct minimpi_completion *completion;
    uint64_t copy[];
};

/* A descriptor in the epoll set. `on_ready` returns how many frames and completions it handed over. */
struct watch {
    int descriptor;
    unsigned (*on_ready)(struct watch *watch);
};

struct endpoint {
    struct watch out; /* -1 until the first frame */
    struct endpoint *next;
    struct minimpi_name name;
    bool is_lost;
    void *peer;
    struct packet *first, *last;
    unsigned queued;
};

struct inlet {
    struct watch in;
    struct endpoint *from; /* NULL until it has greeted */
    struct inlet *next;
};

struct late_completion {
    struct chore chore;
    struct minimpi_completion *completion;
    int error;
};

const struct minimpi_host *host;
struct minimpi_port *port;

static uint64_t random_state;
static int events = -1; /* the epoll set, which the port's descriptor follows only while it is armed */
static struct watch listener, timer;
static bool is_open, is_timer_set;
static struct endpoint *endpoints;
static struct inlet *inlets;
static struct chore *chores;

static uint32_t random_number(void)
{
    random_state = random_state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(random_state >> 33);
}

bool one_in(unsigned chances)
{
    return random_number() % chances == 0;
}

void *take_memory(size_t size)
{
    void *memory = calloc(1, size);

    if (!memory) {
        host->fail("the erratic transport is out of memory");
        abort();
    }
    return memory;
}

void wake_soon(void)
{
    struct itimerspec setting = {.it_value.tv_nsec = 1 + random_number() % DELAY_MAX_NS};

    if (!is_timer_set)
        timerfd_settime(timer.descriptor, 0, &setting, NULL);
    is_timer_set = true;
}

void do_later(struct chore *chore)
{
    chore->next = chores;
    chores = chore;
    wake_soon();
}

static void run_completion(struct chore *chore)
{
    struct late_completion late = *(struct late_completion *)chore;

    free(chore);
    late.completion->call(late.completion, late.error);
}

void complete_later(struct minimpi_completion *completion, int error)
{
    struct late_completion *late = take_memory(sizeof *late);

    *late = (struct late_completion){{.run = run_completion}, completion, error};
    do_later(&late->chore);
}

static int set_watch(struct watch *watch, int operation, uint32_t wanted)
{
    return epoll_ctl(events, operation, watch->descriptor, &(struct epoll_event){wanted, {.ptr = watch}});
}

bool is_foreign(const void *endpoint)
{
    return ((const struct endpoint *)endpoint)->name.job != host->self.job;
}

static void lose(struct endpoint *endpoint, int error)
{
    char cause[400];

    snprintf(cause, sizeof cause, "cannot send to %s: %s", host->describe(endpoint->name), strerror(error));
    endpoint->is_lost = true;
    host->lose(endpoint->name, cause);
}

/* One that `from` accepts, or with -1 an unconnected one. Where the program has closed a standard descriptor, a
 * placeholder keeps the socket out of it. */
static int new_socket(int from)
{
    int held[STDERR_FILENO + 2], count = 0;

    do
        held[count] = open("/", O_PATH | O_CLOEXEC);
    while ((unsigned)held[count++] <= STDERR_FILENO && count < STDERR_FILENO + 2);

    int made = from < 0 ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0) : accept4(from, NULL, NULL, SOCK_CLOEXEC);
    while (count-- > 0)
        if (held[count] >= 0)
            close(held[count]);
    return made;
}

/* Writes packets until the socket is full. Those for a process that has gone are dropped, and if it is of this job
 * its launcher reports that. */
static void flush(struct endpoint *endpoint)
{
    for (struct packet *packet; (packet = endpoint->first); free(packet)) {
        struct iovec parts[] = {{&packet->heading, sizeof packet->heading}, packet->payload};

        if (!endpoint->is_lost && sendmsg(endpoint->out.descriptor, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
                                          MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
            if (errno == EAGAIN) {
                set_watch(&endpoint->out, EPOLL_CTL_MOD, EPOLLOUT | EPOLLONESHOT);
                return;
            }
            if ((errno != EPIPE && errno != ECONNRESET) || is_foreign(endpoint))
                lose(endpoint, errno);
        }
        if (packet->completion)
            complete_later(packet->completion, endpoint->is_lost ? ECONNRESET : 0);
        if (endpoint->queued-- == QUEUE_MAX)
            wake_soon();
        endpoint->first = packet->next;
    }
}

static unsigned on_room(struct watch *watch)
{
    flush((struct endpoint *)watch);
    return 0;
}

static int dial(struct endpoint *endpoint)
{
    union {
        struct sockaddr socket;
        unsigned char bytes[MINIMPI_ADDRESS_MAX];
    } address;
    struct greeting greeting;
    size_t size;
    int error = host->find_address(endpoint->name, &address, &size);

    if (error)
        return error;
    memset(&greeting, 0, sizeof greeting);
    greeting.name.job = host->self.job;
    greeting.name.rank = endpoint->name.tenant ? endpoint->name.tenant - 1 : host->self.rank;
    greeting.name.tenant = endpoint->name.rank + 1;
    memcpy(greeting.secret, host->find_secret(endpoint->name), sizeof greeting.secret);
    endpoint->out = (struct watch){new_socket(-1), on_room};
    if (endpoint->out.descriptor >= 0 &&
        TEMP_FAILURE_RETRY(connect(endpoint->out.descriptor, &address.socket, (socklen_t)size)) == 0 &&
        send(endpoint->out.descriptor, &greeting, sizeof greeting, MSG_NOSIGNAL) > 0 &&
        set_watch(&endpoint->out, EPOLL_CTL_ADD, EPOLLONESHOT) == 0)
        return 0;
    error = errno;
    host->explain("its Unix socket does not answer: %s", strerror(error));
    return error;
}

/* The pointer to a process's endpoint, or to the NULL at the end of the list. */
static struct endpoint **place_of(struct minimpi_name name)
{
    struct endpoint **place = &endpoints;

    while (*place && memcmp(&(*place)->name, &name, sizeof name) != 0)
        place = &(*place)->next;
    return place;
}

static struct endpoint *endpoint_of(struct minimpi_name name)
{
    struct endpoint **place = place_of(name);

    if (!*place) {
        *place = take_memory(sizeof **place);
        **place = (struct endpoint){.out.descriptor = -1, .name = name};
    }
    return *place;
}

static void free_endpoint(struct endpoint *endpoint)
{
    *place_of(endpoint->name) = endpoint->next;
    if (endpoint->out.descriptor >= 0) {
        set_watch(&endpoint->out, EPOLL_CTL_DEL, 0);
        close(endpoint->out.descriptor);
    }
    free(endpoint);
}

static int connect_peer(void *instance, struct minimpi_name name, void *peer, void **result)
{
    struct endpoint *endpoint = endpoint_of(name);

    (void)instance;
    endpoint->peer = peer;
    *result = endpoint;
    return 0;
}

static struct packet *packet_of(const struct minimpi_frame *frame, bool is_posted)
{
    bool is_copied = frame->pack || !is_posted;
    struct packet *packet = take_memory(sizeof *packet + (is_copied ? frame->size : 0));

    packet->heading.header_size = frame->header_size;
    memcpy(packet->heading.header, frame->header, frame->header_size);
    packet->payload = (struct iovec){is_copied ? packet->copy : (void *)frame->data, frame->size};
    packet->completion = is_posted ? frame->completion : NULL;
    if (frame->pack)
        frame->pack((void *)frame->data, packet->copy, frame->size);
    else if (is_copied && frame->size)
        memcpy(packet->copy, frame->data, frame->size);
    return packet;
}

/* Delays are slow, so a program that sends millions of frames meets them only at first, and then in spells. */
bool is_stormy(void)
{
    enum { FIRST_STORM = 4096, SPELL = 128, SPELLS_PER_STORM = 32 };
    static uint64_t sends;

    sends++;
    return sends < FIRST_STORM || sends / SPELL % SPELLS_PER_STORM == 0;
}

static enum minimpi_result send_frame(void *argument, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = argument;

    if (frame->header_size % 8 || frame->header_size - 1 >= MINIMPI_HEADER_MAX || frame->size > PAYLOAD_MAX)
        host->fail("a frame of %u and %u bytes breaks the contract", frame->header_size, frame->size);

    int error = endpoint->out.descriptor < 0 && !endpoint->is_lost ? dial(endpoint) : 0;
    if (error)
        lose(endpoint, error);
    if (endpoint->queued == QUEUE_MAX || endpoint->is_lost)
        return MINIMPI_RETRY;

    bool may_delay = is_stormy();
    if (may_delay && one_in(8)) {
        wake_soon();
        return MINIMPI_RETRY;
    }

    bool is_posted = may_delay && frame->completion && one_in(2), is_first = !endpoint->first;
    struct packet *packet = packet_of(frame, is_posted);
    *(is_first ? &endpoint->first : &endpoint->last->next) = packet;
    endpoint->last = packet;
    endpoint->queued++;
    if (is_posted || (may_delay && one_in(16)))
        wake_soon();
    else if (is_first)
        flush(endpoint);
    return is_posted ? MINIMPI_POSTED : MINIMPI_DONE;
}

/* Returns NULL for a stranger. */
static struct endpoint *admit(const struct greeting *greeting, size_t size)
{
    if (size != sizeof *greeting || memcmp(greeting->secret, host->secret, sizeof host->secret) != 0)
        return NULL;

    struct minimpi_name name = greeting->name;
    if (name.tenant == host->self.rank + 1)
        name.tenant = 0;

    struct endpoint *endpoint = endpoint_of(name);
    if (!endpoint->peer)
        endpoint->peer = host->accept(name, endpoint);
    if (endpoint->peer)
        return endpoint;
    free_endpoint(endpoint);
    return NULL;
}

static void hang_up(struct inlet *inlet)
{
    struct inlet **link = &inlets;

    while (*link != inlet)
        link = &(*link)->next;
    *link = inlet->next;
    set_watch(&inlet->in, EPOLL_CTL_DEL, 0);
    close(inlet->in.descriptor);
    free(inlet);
}

static void disconnect(void *argument)
{
    struct endpoint *endpoint = argument;

    if (!is_foreign(endpoint))
        host->fail("a process of this job was disconnected");
    endpoint->is_lost = true;
    flush(endpoint);
    for (struct inlet *inlet = inlets, *next; inlet; inlet = next) {
        next = inlet->next;
        if (inlet->from == endpoint)
            hang_up(inlet);
    }
    free_endpoint(endpoint);
}

static unsigned on_packets(struct watch *watch)
{
    static union {
        struct greeting greeting;
        struct {
            struct heading heading;
            uint64_t payload[PAYLOAD_MAX / sizeof(uint64_t)];
        };
    } packet;
    struct inlet *inlet = (struct inlet *)watch;
    unsigned count = 0;

    while (count < FRAMES_PER_EVENT) {
        ssize_t size = recv(watch->descriptor, &packet, sizeof packet, MSG_DONTWAIT);

        if (size < 0 && errno == EAGAIN)
            break;
        if (size > 0 && inlet->from) {
            host->deliver(inlet->from->peer, packet.heading.header, packet.heading.header_size, packet.payload,
                          (size_t)size - sizeof packet.heading);
            /* Whoever kept a pointer into the frame now finds rubbish. */
            memset(&packet, 0xdb, (size_t)size);
            count++;
            continue;
        }
        inlet->from = size > 0 ? admit(&packet.greeting, (size_t)size) : NULL;
        if (!inlet->from) {
            hang_up(inlet);
            break;
        }
    }
    return count;
}

static unsigned on_caller(struct watch *watch)
{
    struct inlet *inlet = take_memory(sizeof *inlet);

    *inlet = (struct inlet){{new_socket(watch->descriptor), on_packets}, NULL, inlets};
    inlets = inlet;
    if (inlet->in.descriptor < 0 || set_watch(&inlet->in, EPOLL_CTL_ADD, EPOLLIN) != 0)
        host->fail("cannot accept a connection: %s", strerror(errno));
    return 0;
}

static unsigned on_timer(struct watch *watch)
{
    struct chore *due = chores;
    uint64_t expirations;
    unsigned count = 0;

    if (read(watch->descriptor, &expirations, sizeof expirations) < 0)
        return 0;
    is_timer_set = false;
    chores = NULL;
    for (struct endpoint *endpoint = endpoints; endpoint; endpoint = endpoint->next)
        flush(endpoint);
    while (due) {
        struct chore *chore = due;

        due = chore->next;
        if (one_in(4)) {
            do_later(chore);
        } else {
            count += chore->run == run_completion;
            chore->run(chore);
        }
    }
    return count;
}

static unsigned poll_events(void *instance)
{
    struct epoll_event ready[EVENTS_PER_POLL];
    int ready_count = epoll_wait(events, ready, EVENTS_PER_POLL, 0);
    unsigned count = 0;

    (void)instance;
    for (int i = 0; i < ready_count; i++) {
        struct watch *watch = ready[i].data.ptr;

        count += watch->on_ready(watch);
    }
    return count;
}

static int follow_events(int operation, uint32_t wanted)
{
    return epoll_ctl(port->descriptor, operation, events, &(struct epoll_event){.events = wanted});
}

static bool arm(void *instance)
{
    (void)instance;
    follow_events(EPOLL_CTL_MOD, EPOLLIN);
    return true;
}

static void disarm(void *instance)
{
    (void)instance;
    follow_events(EPOLL_CTL_MOD, 0);
}

static void close_transport(void *instance)
{
    (void)instance;
    for (struct endpoint *endpoint = endpoints, *next; endpoint; endpoint = next) {
        /* Frames that were answered "done" may still be here, and a peer waits for them. */
        for (flush(endpoint); endpoint->first; flush(endpoint))
            poll(&(struct pollfd){endpoint->out.descriptor, POLLOUT, 0}, 1, -1);
        next = endpoint->next;
        free_endpoint(endpoint);
    }
    if (chores || port->registered)
        host->fail("the transport was closed with %s", chores ? "unfinished operations" : "memory still registered");
    while (inlets)
        hang_up(inlets);
    close(listener.descriptor);
    close(timer.descriptor);
    close(events);
    close(port->descriptor);
    is_open = false;
}

static bool open_descriptors(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;

    events = epoll_create1(EPOLL_CLOEXEC);
    port->descriptor = epoll_create1(EPOLL_CLOEXEC);
    timer = (struct watch){timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), on_timer};
    listener = (struct watch){socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), on_caller};
    /* An address with no path gets an unused abstract name. */
    if (listener.descriptor < 0 || bind(listener.descriptor, (struct sockaddr *)&address, sizeof(sa_family_t)) != 0 ||
        listen(listener.descriptor, SOMAXCONN) != 0 ||
        getsockname(listener.descriptor, (struct sockaddr *)&address, &size) != 0)
        return false;
    memcpy(port->address, &address, size);
    port->address_size = size;
    return set_watch(&listener, EPOLL_CTL_ADD, EPOLLIN) == 0 && set_watch(&timer, EPOLL_CTL_ADD, EPOLLIN) == 0 &&
           follow_events(EPOLL_CTL_ADD, 0) == 0;
}

static int open_transport(const struct minimpi_host *new_host, struct minimpi_port *new_port)
{
    const char *seed = getenv("ERRATIC_SEED");

    if (is_open) {
        new_host->explain("the erratic transport is open already");
        return EBUSY;
    }
    host = new_host;
    port = new_port;
    random_state = (seed ? strtoull(seed, NULL, 0) << 32 : 0) + host->self.rank;
    is_timer_set = false;
    port->payload_max = PAYLOAD_MAX;
    port->payload_step = MINIMPI_PAYLOAD_MIN;
    port->fit = MINIMPI_FIT_SOCKETS;
    port->serves_tenants = true;
    port->urgent_descriptor = -1;
    strcpy(port->device, "Unix sockets");
    if (!pinning_open()) {
        host->explain("ERRATIC_PINNING must be on or faulty");
        return EINVAL;
    }
    if (!open_descriptors()) {
        int error = errno;

        host->explain("cannot open its descriptors: %s", strerror(error));
        return error;
    }
    is_open = true;
    return 0;
}

const struct minimpi_transport minimpi_transport_plugin = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "erratic",
    .open = open_transport,
    .close = close_transport,
    .connect = connect_peer,
    .disconnect = disconnect,
    .send = send_frame,
    .poll = poll_events,
    .arm = arm,
    .disarm = disarm,
    .memory = &pinning_memory,
};
