/* Usage: instances shm|tcp|PLUGIN one|many|device
 * One process opens a transport twice. Either the second is refused with EBUSY, or the two are ranks of one job that
 * talk to each other, and neither needs the other's state. On a device they are the first two of a large job. */
#include "support/system.h"
#include "transports/builtin.h"
#include "transports/node.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail("line %d: %s (%s)", __LINE__, #condition, problem))

enum { RANKS = 3, FRAMES = 200, SIZE = 3000, LARGE_JOB = 100000 };

static struct rank {
    struct minimpi_host host;
    struct minimpi_port port;
    bool is_open;
    void *endpoints[RANKS];
    uint64_t sent[RANKS], received[RANKS];
} ranks[RANKS], *polling;

static const struct minimpi_transport *transport;
static uint32_t job_size = RANKS;
static char problem[400];

static void explain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
}

static _Noreturn void fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

static int find_address(struct minimpi_name name, void *address, size_t *size)
{
    *size = ranks[name.rank].port.address_size;
    memcpy(address, ranks[name.rank].port.address, *size);
    return 0;
}

static const unsigned char *find_secret(struct minimpi_name name)
{
    return ranks[name.rank].host.secret;
}

static const char *describe(struct minimpi_name name)
{
    return name.rank ? "a later instance" : "the first instance";
}

static void lose(struct minimpi_name name, const char *cause)
{
    fail("rank %u: %s", name.rank, cause);
}

/* A peer is the count of its frames, in the rank that receives them. */
static void *accept_peer(struct minimpi_name name, void *endpoint)
{
    polling->endpoints[name.rank] = endpoint;
    return &polling->received[name.rank];
}

static void deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    uint64_t *received = peer;

    REQUIRE(polling && (uintptr_t)received - (uintptr_t)polling->received < sizeof polling->received);
    REQUIRE(header_size == sizeof *received && size == SIZE && memcmp(header, received, header_size) == 0);
    REQUIRE(((const char *)payload)[SIZE - 1] == polling - ranks);
    ++*received;
}

static int open_rank(uint32_t number)
{
    struct rank *rank = &ranks[number];

    rank->host = (struct minimpi_host){.self = {.job = 1, .rank = number},
                                       .job_size = job_size,
                                       .local_size = 1,
                                       .local_ranks = &rank->host.self.rank,
                                       .secret = "known to all",
                                       .registered_max = 32 << 20,
                                       .find_address = find_address,
                                       .find_secret = find_secret,
                                       .accept = accept_peer,
                                       .deliver = deliver,
                                       .explain = explain,
                                       .describe = describe,
                                       .lose = lose,
                                       .warn = explain,
                                       .fail = fail};
    rank->port = (struct minimpi_port){.descriptor = -1, .urgent_descriptor = -1, .reminder_descriptor = -1};

    int error = transport->open(&rank->host, &rank->port);
    rank->is_open = error == 0;
    return error;
}

static void close_rank(uint32_t number)
{
    transport->close(ranks[number].port.instance);
    ranks[number].is_open = false;
}

static void poll_all(void)
{
    for (polling = ranks; polling < ranks + RANKS; polling++)
        if (polling->is_open)
            transport->poll(polling->port.instance);
    polling = NULL;
}

static void stream(uint32_t from, uint32_t to)
{
    struct rank *sender = &ranks[from];
    char payload[SIZE] = {[SIZE - 1] = (char)to};
    struct minimpi_frame frame = {&sender->sent[to], sizeof *sender->sent, SIZE, .data = payload};

    if (!sender->endpoints[to])
        REQUIRE(transport->connect(sender->port.instance, ranks[to].host.self, &sender->received[to],
                                   &sender->endpoints[to]) == 0);
    for (; ranks[to].received[from] < FRAMES; poll_all())
        if (sender->sent[to] < FRAMES && transport->send(sender->endpoints[to], &frame) == MINIMPI_DONE)
            sender->sent[to]++;
}

static void test_many(void)
{
    REQUIRE(open_rank(0) == 0 && open_rank(1) == 0);
    REQUIRE(ranks[0].port.instance != ranks[1].port.instance);
    stream(0, 1);
    stream(1, 0);
    REQUIRE(open_rank(2) == 0);
    stream(2, 1);
    close_rank(0);
    stream(1, 2);
    close_rank(2);
    close_rank(1);
}

static bool is_copied;

static void note_copied(struct minimpi_completion *completion, int error)
{
    (void)completion;
    REQUIRE(error == 0);
    is_copied = true;
}

/* Rank 1 is not polled. */
static void write_unaided(void)
{
    static uint64_t target, value = 42;
    const struct minimpi_memory *memory = transport->memory;
    uint64_t key[MINIMPI_KEY_MAX / sizeof(uint64_t)];
    struct minimpi_completion completion = {note_copied};
    struct minimpi_copy copy = {
        true, &(struct iovec){&value, sizeof value}, 1, &(struct minimpi_span){0, sizeof value}, 1, &completion};
    struct minimpi_remote remote;
    void *registration;
    size_t key_size =
        memory->register_region(ranks[1].port.instance, &target, sizeof target, MINIMPI_MAY_WRITE, key, &registration);

    REQUIRE(key_size && memory->attach(ranks[0].endpoints[1], key, key_size, sizeof target, &remote));
    REQUIRE(memory->copy(ranks[0].endpoints[1], &remote, &copy) == MINIMPI_POSTED);
    for (polling = &ranks[0]; !is_copied;)
        transport->poll(polling->port.instance);
    REQUIRE(target == value);
    memory->detach(ranks[0].endpoints[1], &remote);
    memory->deregister_region(registration);
}

static void test_device(void)
{
    job_size = LARGE_JOB;
    REQUIRE(open_rank(0) == 0 && open_rank(1) == 0 && ranks[0].port.has_rdma);
    stream(0, 1);
    stream(1, 0);

    uint64_t kib = read_number("/proc/self", "status", "VmPin:", 0) / 2;
    fprintf(stderr, "note: in a job of %d ranks, %d KiB pinned for the first peer\n", LARGE_JOB, (int)kib);
    REQUIRE(kib > 0 && kib < 8 << 10);
    write_unaided();
    close_rank(0);
    close_rank(1);
}

static void test_one(void)
{
    REQUIRE(open_rank(0) == 0);
    REQUIRE(open_rank(1) == EBUSY && strstr(problem, "open already"));
    if (transport->join)
        REQUIRE(transport->join(ranks[0].port.instance, ranks[0].port.address, ranks[0].port.address_size) == 0);
    poll_all();
    close_rank(0);
    REQUIRE(open_rank(1) == 0);
    close_rank(1);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    if (strcmp(argv[1], "shm") == 0)
        transport = &node_transport.base;
    else if (strcmp(argv[1], "tcp") == 0)
        transport = &builtin_network;
    else
        transport = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "minimpi_transport_plugin");
    REQUIRE(transport);
    (strcmp(argv[2], "many") == 0 ? test_many : strcmp(argv[2], "device") == 0 ? test_device : test_one)();
    return 0;
}
