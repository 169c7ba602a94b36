#include "tests/fuzz/mirror.h"

#include "lib/p2p/protocol.h"
#include "lib/pmi/launcher.h"
#include "lib/window/frame.h"
#include "tests/fuzz/isolate.h"
#include "transports/node.h"

#include <errno.h>
#include <sys/mman.h>

enum { PAYLOAD_MAX = 32 << 10, IDLE_POLLS_MAX = 12, REGISTRATIONS_MAX = 255 };

/* What a byte of the script may do to a frame. Other values deliver it as it is. */
enum fate { DAMAGE_HEADER = 0xf0, DAMAGE_PAYLOAD = 0xf6, RESIZE = 0xfa, REPEAT, LOSE, DELAY, REFUSE, FAIL };

/* Header and payload have allocations of their own, so that ASan sees a read past either. */
struct frame {
    struct list link;
    uint8_t *header, *payload;
    size_t header_size, size;
};

struct input script;

static const struct minimpi_host *host;
static void *mirror_peer;
static struct list frames = LIST_EMPTY(frames);
static struct iovec registrations[REGISTRATIONS_MAX];
static unsigned idle_polls, registration_count;

void mirror_note_call(void)
{
    idle_polls = 0;
}

static size_t take_number(void)
{
    uint16_t number;

    input_take(&script, &number, sizeof number);
    return number;
}

static struct frame *queue_frame(size_t header_size, size_t size)
{
    struct frame *frame = malloc(sizeof *frame);

    REQUIRE(frame);
    *frame = (struct frame){.header = malloc(header_size), .payload = malloc(MAX(size, 1)), header_size, size};
    REQUIRE(frame->header && frame->payload);
    list_append(&frames, &frame->link);
    return frame;
}

void mirror_invent_frame(void)
{
    size_t header_size = 8 * (1 + input_byte(&script) % (MINIMPI_HEADER_MAX / 8));
    struct frame *frame = queue_frame(header_size, input_byte(&script));

    input_take(&script, frame->header, frame->header_size);
    input_take(&script, frame->payload, frame->size);
}

static void sign_as_rank_1(void *header)
{
    uint8_t kind = *(uint8_t *)header;

    if (kind == FRAME_EAGER)
        ((struct eager_header *)header)->context_source |= UINT64_C(1) << 32;
    else if (kind == FRAME_RTS)
        ((struct rts_header *)header)->envelope.source = 1;
    else if (kind >= FRAME_PUT && kind <= FRAME_ANSWER)
        ((struct window_header *)header)->rank = 1;
}

static enum minimpi_result send_frame(void *endpoint, const struct minimpi_frame *sent)
{
    REQUIRE(endpoint == mirror_peer && sent->size <= PAYLOAD_MAX);
    idle_polls = 0;
    if (input_byte(&script) == REFUSE)
        return MINIMPI_RETRY;

    struct frame *frame = queue_frame(sent->header_size, sent->size);
    memcpy(frame->header, sent->header, frame->header_size);
    sign_as_rank_1(frame->header);
    if (sent->pack)
        sent->pack((void *)sent->data, frame->payload, frame->size);
    else if (frame->size)
        memcpy(frame->payload, sent->data, frame->size);
    return MINIMPI_DONE;
}

/* Adds to a word, which reaches its neighbours, its extremes and any of its bytes. */
static void damage(uint8_t *bytes, size_t size)
{
    size_t offset = input_byte(&script) % MAX(size, 1), length = MIN(sizeof(uint64_t), size - offset);
    uint64_t word = 0, change = 0;
    uint8_t form = input_byte(&script);

    input_take(&script, &change, 1 + form % sizeof change);
    memcpy(&word, bytes + offset, length);
    word = form & 16 ? change : form & 8 ? word - change : word + change;
    memcpy(bytes + offset, &word, form & 16 ? MIN(length, 1 + form % sizeof change) : length);
}

static void resize(struct frame *frame, size_t size)
{
    uint8_t *payload = calloc(MAX(size, 1), 1);

    REQUIRE(payload);
    memcpy(payload, frame->payload, MIN(size, frame->size));
    free(frame->payload);
    frame->payload = payload;
    frame->size = size;
}

static void settle(struct frame *frame)
{
    uint8_t fate;

    while ((fate = input_byte(&script)) >= DAMAGE_HEADER && fate <= RESIZE) {
        if (fate == RESIZE)
            resize(frame, take_number() % (PAYLOAD_MAX + 1));
        else if (fate >= DAMAGE_PAYLOAD)
            damage(frame->payload, frame->size);
        else
            damage(frame->header, frame->header_size);
    }
    list_remove(&frame->link);
    if (fate != LOSE && fate != DELAY)
        host->deliver(mirror_peer, frame->header, frame->header_size, frame->payload, frame->size);
    if (fate == REPEAT || fate == DELAY) {
        list_append(&frames, &frame->link);
        return;
    }
    free(frame->header);
    free(frame->payload);
    free(frame);
}

static unsigned poll_frames(void *instance)
{
    (void)instance;
    if (list_is_empty(&frames)) {
        if (++idle_polls > IDLE_POLLS_MAX)
            isolate_finish();
        return 0;
    }
    settle(CONTAINER_OF(frames.next, struct frame, link));
    return 1;
}

/* Like a device, the mirror checks a key and its bounds. It trusts the library to stay within what it has attached. */
static size_t register_memory(void *instance, void *address, size_t size, unsigned rights, void *key, void **handle)
{
    (void)instance;
    (void)rights;
    if (registration_count == REGISTRATIONS_MAX)
        return 0;
    registrations[registration_count] = (struct iovec){address, size};
    *handle = &registrations[registration_count];
    *(uint8_t *)key = (uint8_t)registration_count++;
    return 1;
}

static void deregister_memory(void *handle)
{
    *(struct iovec *)handle = (struct iovec){0};
}

static bool attach(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    size_t index = key_size == 1 ? *(const uint8_t *)key : REGISTRATIONS_MAX;

    (void)endpoint;
    *remote = (struct minimpi_remote){.state = {index, size}};
    return index < registration_count && size <= registrations[index].iov_len && input_byte(&script) != FAIL;
}

static void detach(void *endpoint, struct minimpi_remote *remote)
{
    (void)endpoint;
    remote->state[1] = 0;
}

/* No data moves: it only touches the ends of each local piece. */
static enum minimpi_result copy(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy)
{
    uint8_t fate = input_byte(&script);

    (void)endpoint;
    idle_polls = 0;
    for (const struct minimpi_span *span = copy->remote; span < copy->remote + copy->remote_count; span++)
        REQUIRE(span->offset <= remote->state[1] && span->size <= remote->state[1] - span->offset);
    for (const struct iovec *piece = copy->local; piece < copy->local + copy->local_count; piece++)
        if (piece->iov_len)
            (void)(((volatile char *)piece->iov_base)[0] + ((volatile char *)piece->iov_base)[piece->iov_len - 1]);
    return fate == FAIL ? MINIMPI_FAILED : fate == REFUSE ? MINIMPI_RETRY : MINIMPI_DONE;
}

static int connect_peer(void *instance, struct minimpi_name name, void *peer, void **endpoint)
{
    (void)instance;
    if (name.rank == 1)
        mirror_peer = peer;
    *endpoint = peer;
    return 0;
}

static bool is_attending(void *endpoint)
{
    (void)endpoint;
    return input_byte(&script) & 1;
}

static bool never(void *instance)
{
    (void)instance;
    return false;
}

static void disarm(void *instance)
{
    (void)instance;
}

static void nothing(void)
{
}

static void *allocate_nothing(size_t size)
{
    (void)size;
    errno = EFBIG;
    return NULL;
}

static bool release_nothing(void *address)
{
    (void)address;
    return false;
}

static int open_mirror(const struct minimpi_host *new_host, struct minimpi_port *port)
{
    static uint32_t attendance;

    host = new_host;
    *port = (struct minimpi_port){.payload_max = PAYLOAD_MAX,
                                  .payload_step = MINIMPI_PAYLOAD_MIN,
                                  .descriptor = -1,
                                  .urgent_descriptor = -1,
                                  .attendance = &attendance};
    return 0;
}

static int join(void *instance, const void *address, size_t size)
{
    (void)instance;
    (void)address;
    (void)size;
    return 0;
}

/* Rank 1 never posts anything there, so no deadlock is found. */
static void *empty_wait_table(void)
{
    static void *wait_table;

    if (!wait_table) {
        wait_table = mmap(NULL, host->local_size * node_wait_table_share(host->local_size), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(wait_table != MAP_FAILED);
    }
    return wait_table;
}

static struct node_frame_count count_frames(uint32_t local_rank)
{
    (void)local_rank;
    return (struct node_frame_count){0};
}

static void note_turn(uint64_t end)
{
    (void)end;
}

static bool had_long_turn(int processor, uint64_t since)
{
    (void)processor;
    (void)since;
    return false;
}

static uint32_t count_others_on(int processor)
{
    (void)processor;
    return 0;
}

static uint32_t one(void)
{
    return 1;
}

const struct node_transport mirror_transport __asm__("__wrap_node_transport") = {
    .base.version = MINIMPI_TRANSPORT_VERSION,
    .base.name = "mirror",
    .base.open = open_mirror,
    .base.join = join,
    .base.connect = connect_peer,
    .base.send = send_frame,
    .base.poll = poll_frames,
    .base.arm = never,
    .base.disarm = disarm,
    .base.is_attending = is_attending,
    .base.memory = &(const struct minimpi_memory){register_memory, deregister_memory, attach, detach, copy, NULL},
    .allocate = allocate_nothing,
    .release = release_nothing,
    .count_others_on = count_others_on,
    .note_turn = note_turn,
    .had_long_turn = had_long_turn,
    .count_processors = one,
    .count_awake = one,
    .note_test = nothing,
    .wait_table = empty_wait_table,
    .count_frames = count_frames,
};

WRAP(int, launcher_open, struct launch *launch)
{
    static const uint32_t ranks[] = {0, 1};

    TRY(real_launcher_open(launch));
    launch->size = launch->local_size = COUNT_OF(ranks);
    launch->local_ranks = ranks;
    return MPI_SUCCESS;
}

/* Without an engine, and without giving the core away, an input runs the same way every time. */
WRAP(int, pthread_create, void)
{
    return 0;
}

WRAP(int, sched_yield, void)
{
    return 0;
}
