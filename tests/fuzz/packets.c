/* Packets from a network. The input is a series of steps, each followed by the bytes of a packet's frames. */
#include "tests/fuzz/fuzz.h"
#include "transports/net/net.h"

enum { JOB = 7, JOBS = 2, RANKS = 2, FRAMES_SIZE_MAX = UINT8_MAX };

/* Small numbers stand for the prefix's wide fields, so that packets often belong together. */
struct step {
    uint8_t job, source, destination, epoch;
    int8_t sequence;
    uint8_t size, apart_size, misalignment;
    uint8_t damage; /* if below the size of the prefix, the byte of it that is changed */
    uint8_t disconnects;
};

static struct net net;
static struct minimpi_host host;
static bool has_shown_secret;
static unsigned frames;

static const unsigned char *find_secret(struct minimpi_name name)
{
    (void)name;
    return host.secret;
}

static void *accept_peer(struct minimpi_name name, void *endpoint)
{
    REQUIRE(has_shown_secret && name.tenant <= RANKS);
    return name.job - JOB < JOBS && name.rank < RANKS ? endpoint : NULL;
}

static volatile unsigned char sum; /* so that every byte is read */

static void deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    REQUIRE(has_shown_secret && !((struct net_peer *)peer)->is_disconnected);
    REQUIRE(header_size >= 8 && header_size <= MINIMPI_HEADER_MAX && header_size % 8 == 0);
    REQUIRE((uintptr_t)header % 8 == 0 && size <= FRAMES_SIZE_MAX);
    for (size_t i = 0; i < header_size; i++)
        sum += ((const unsigned char *)header)[i];
    for (size_t i = 0; i < size; i++)
        sum += ((const unsigned char *)payload)[i];
    frames++;
}

/* Each part ends where its memory does. */
static unsigned receive(const unsigned char *packet, size_t size, size_t apart_size, size_t misalignment)
{
    size_t head_size = size - apart_size;
    unsigned char *head = malloc(1 + misalignment + head_size), *apart = malloc(1 + apart_size);

    REQUIRE(head && apart);
    memcpy(head + 1 + misalignment, packet, head_size);
    memcpy(apart + 1, packet + head_size, apart_size);

    unsigned count = net_receive_split(&net, head + 1 + misalignment, head_size, apart + 1, apart_size);
    free(head);
    free(apart);
    return count;
}

static void take_step(const struct step *step, struct input *input)
{
    unsigned char packet[sizeof(struct net_prefix) + FRAMES_SIZE_MAX];
    struct net_prefix prefix = {.version = NET_WIRE_VERSION,
                                .sequence = (uint32_t)step->sequence,
                                .source_job = JOB + step->job,
                                .source_rank = step->source,
                                .destination_rank = step->destination,
                                .epoch = step->epoch};
    size_t size = sizeof prefix + input_take(input, packet + sizeof prefix, step->size);

    memcpy(prefix.secret, host.secret, sizeof prefix.secret);
    memcpy(packet, &prefix, sizeof prefix);
    if (step->damage < sizeof prefix)
        packet[step->damage] ^= 0x80;
    has_shown_secret = memcmp(packet + offsetof(struct net_prefix, secret), host.secret, sizeof host.secret) == 0;
    frames = 0;
    REQUIRE(receive(packet, size, MIN(step->apart_size, size), step->misalignment % 8) == frames);
    if (step->disconnects && !list_is_empty(&net.peers)) {
        struct net_peer *peer = CONTAINER_OF(net.peers.next, struct net_peer, known);

        net_disconnect(peer);
        net_free(peer);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct minimpi_port port;
    struct input input = {data, size};

    host = (struct minimpi_host){.self = {.job = JOB},
                                 .job_size = RANKS,
                                 .secret = "0123456789abcde",
                                 .find_secret = find_secret,
                                 .accept = accept_peer,
                                 .deliver = deliver};
    REQUIRE(net_open(&net, &host, &port, sizeof(struct net_peer)) == 0);
    for (struct step step; input_take(&input, &step, sizeof step) == sizeof step;)
        take_step(&step, &input);
    net_close(&net);
    return 0;
}
