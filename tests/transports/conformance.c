/* What include/minimpi/transport.h promises, checked from above. A frame's contents follow from its sender and its
 * number, so its receiver checks every byte, and the order, by itself. */
#include "tests/transports/conformance.h"

#include <assert.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STREAM = 300, FLOOD_MAX = 1 << 18, NAPS = 30, ECHOES = 300, REGION = 3 << 20, COPY_ATTEMPTS = 50 };
enum { BURSTS = 12, BURST_STEP = 9 };
enum style { COPIED, PACKED, LENT, STYLES };

/* A payload that the transport may keep until it completes. */
struct loan {
    struct minimpi_completion completion;
    bool may_fail;
    size_t size;
    unsigned char bytes[];
};

unsigned open_loans;

static unsigned packs;
static uint32_t echoes_owed;
static bool is_echoing, is_bursting;
static unsigned char *watched; /* memory that must have been written when the next frame comes */

static uint64_t word_of(uint32_t seed, size_t index)
{
    uint64_t word = (seed + index) * UINT64_C(0x9E3779B97F4A7C15);

    return word ^ word >> 32;
}

static void fill(unsigned char *bytes, size_t size, uint32_t seed)
{
    size_t i = 0;

    for (; i + 8 <= size; i += 8)
        memcpy(bytes + i, &(uint64_t){word_of(seed, i)}, 8);
    for (; i < size; i++)
        bytes[i] = (unsigned char)word_of(seed, i);
}

static bool holds(const unsigned char *bytes, size_t size, uint32_t seed)
{
    size_t i = 0;

    for (uint64_t word; i + 8 <= size; i += 8) {
        memcpy(&word, bytes + i, sizeof word);
        if (word != word_of(seed, i))
            return false;
    }
    for (; i < size; i++)
        if (bytes[i] != (unsigned char)word_of(seed, i))
            return false;
    return true;
}

static uint32_t seed_of(uint32_t sender, uint32_t number)
{
    return (number * PROCESSES + sender) * 2654435761U;
}

static uint32_t header_size_of(uint32_t number)
{
    return 8 + number % (MINIMPI_HEADER_MAX / 8) * 8;
}

/* The extremes, every small size, the neighbours of powers of two, and sizes between. */
static uint32_t size_of(uint32_t number)
{
    uint32_t turn = number / 5, sizes[] = {0, turn % 450, (1U << turn / 3 % 20) + turn % 3 - 1,
                                           seed_of(0, number) % port.payload_max, port.payload_max - turn % 2};

    if (is_bursting)
        return number % 24;
    return sizes[number % 5] < port.payload_max ? sizes[number % 5] : port.payload_max;
}

static void pack(void *seed, void *payload, size_t size)
{
    packs++;
    fill(payload, size, *(uint32_t *)seed);
}

static void end_loan(struct loan *loan)
{
    /* Volatile, or the compiler drops a store that only a faulty transport would see. */
    static void *(*volatile spoil)(void *, int, size_t) = memset;

    spoil(loan->bytes, 0, loan->size);
    free(loan);
}

static void on_loan_returned(struct minimpi_completion *completion, int error)
{
    REQUIRE(is_polling && (error == 0 || ((struct loan *)completion)->may_fail) && open_loans > 0);
    open_loans--;
    end_loan((struct loan *)completion);
}

bool try_send(struct peer *peer)
{
    uint32_t seed = seed_of(own_rank, peer->sent), size = size_of(peer->sent), misalignment = peer->sent % 4;
    enum style style = peer->sent % STYLES;
    struct loan *loan = malloc(sizeof *loan + misalignment + size);
    uint64_t header[MINIMPI_HEADER_MAX / sizeof(uint64_t)];
    struct minimpi_frame frame = {.header = header, .header_size = header_size_of(peer->sent), .size = size};

    REQUIRE(loan);
    *loan = (struct loan){{on_loan_returned}, peer->rank == FOREIGN, misalignment + size};
    fill((unsigned char *)header, frame.header_size, ~seed);
    fill(loan->bytes + misalignment, size, seed);
    frame.data = style == PACKED ? (void *)&seed : loan->bytes + misalignment;
    frame.pack = style == PACKED && size ? pack : NULL;
    frame.completion = style == LENT ? &loan->completion : NULL;
    packs = 0;

    bool may_post = frame.completion && !peer->is_lost;
    enum minimpi_result result = transport->send(peer->endpoint, &frame);
    REQUIRE(result == MINIMPI_DONE || result == MINIMPI_RETRY || (result == MINIMPI_POSTED && may_post));
    REQUIRE(packs == (frame.pack && result != MINIMPI_RETRY));
    if (result == MINIMPI_POSTED)
        open_loans++;
    else
        end_loan(loan);
    peer->sent += result != MINIMPI_RETRY;
    return result != MINIMPI_RETRY; /* NOLINT(clang-analyzer-unix.Malloc): a posted loan ends in its completion */
}

void send_next(struct peer *peer)
{
    /* A poll that makes room need not count that, so the last attempt comes between it and the sleep. */
    while (!try_send(peer)) {
        if (poll_transport() || port.descriptor < 0)
            continue;
        if (try_send(peer))
            return;
        if (transport->arm(port.instance) && !is_woken_within(10000))
            host_fail("the descriptor did not wake a sender that was told to retry");
        transport->disarm(port.instance);
    }
}

static void pay_echoes(struct peer *peer)
{
    while (echoes_owed && try_send(peer))
        echoes_owed--;
}

void on_frame(struct peer *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    uint32_t number = peer->received++, seed = seed_of(peer->rank, number);

    /* The answer goes first, since sending must not disturb the frame that is being delivered. */
    if (is_echoing) {
        echoes_owed++;
        pay_echoes(peer);
    }
    if (header_size != header_size_of(number) || size != size_of(number) || !holds(header, header_size, ~seed) ||
        !holds(payload, size, seed))
        host_fail("frame %u from rank %u is not the one that was sent", number, peer->rank);
    REQUIRE(size == 0 || number % STYLES == LENT || (uintptr_t)payload % 8 == 0);
    REQUIRE(!watched || holds(watched, REGION, peer->rank));
    watched = NULL;
}

void await_frames(uint32_t rank, uint32_t count)
{
    while (peers[rank].received < count || open_loans)
        poll_or_sleep();
}

/* The count of frames from a peer, read before it can send more. */
static uint32_t settled_count(uint32_t rank)
{
    uint32_t count = peers[rank].received;

    meet();
    return count;
}

void act_as_stranger(void)
{
    struct peer *victim = reach(0);

    for (int attempt = 0; attempt < 1000; attempt++) {
        if (victim->sent < 10)
            try_send(victim);
        poll_or_pause();
    }
}

/* The host itself refuses the stranger's name, in accept() and deliver(). */
static void check_wrong_secret(void)
{
    while (is_network && !board->is_stranger_done)
        poll_or_pause();
}

static void check_accept(void)
{
    if (own_rank == 0) {
        send_next(reach(1));
        await_frames(1, 1);
    } else if (own_rank == 1) {
        await_frames(0, 1);
        REQUIRE(peers[0].was_accepted);
        send_next(&peers[0]);
    }
}

static void check_connecting_at_once(void)
{
    static_assert(MEMBERS == 3, "ranks 1 and 2 are the pair that has not talked yet");
    if (own_rank > 0)
        reach(MEMBERS - own_rank);
    meet();
    if (own_rank > 0) {
        send_next(&peers[MEMBERS - own_rank]);
        await_frames(MEMBERS - own_rank, 1);
    }
}

/* Among all. Only shared memory carries a process's frames to itself. */
static void check_streams(void)
{
    uint32_t before[MEMBERS];

    for (uint32_t rank = 0; rank < MEMBERS; rank++)
        before[rank] = settled_count(rank);
    for (uint32_t i = 0; i < STREAM * MEMBERS; i++)
        if (i % MEMBERS != own_rank || !is_network)
            send_next(reach(i % MEMBERS));
    for (uint32_t rank = 0; rank < MEMBERS; rank++)
        if (rank != own_rank || !is_network)
            await_frames(rank, before[rank] + STREAM);
}

/* Rank 1 takes nothing until rank 0 has been refused many times in a row. */
static void check_retry(void)
{
    uint32_t before = settled_count(0), count = 0;

    meet();
    if (own_rank == 0) {
        for (unsigned refusals = 0; refusals < 50; poll_transport()) {
            bool is_taken = try_send(&peers[1]);

            refusals = is_taken ? 0 : refusals + 1;
            count += is_taken;
            REQUIRE(count < FLOOD_MAX);
        }
        board->flood_size = count + STREAM;
        for (int i = 0; i < STREAM; i++)
            send_next(&peers[1]);
        await_frames(1, 0);
    } else if (own_rank == 1) {
        while (!board->flood_size)
            usleep(1000);
        usleep(20000);
        await_frames(0, before + board->flood_size);
    }
}

/* The pauses sweep the arrival of a frame across the receiver's way into sleep. */
static void check_wake(void)
{
    uint32_t other = !own_rank, before = settled_count(other);

    for (uint32_t i = 0; own_rank < 2 && i < NAPS; i++) {
        await_frames(other, before + i + own_rank);
        usleep(i * i * 2);
        send_next(&peers[other]);
    }
    if (own_rank < 2)
        await_frames(other, before + NAPS);
}

static void check_calls_while_armed(void)
{
    uint32_t other = !own_rank, before = settled_count(other);

    if (own_rank == 1) {
        await_frames(0, before + 1);
        send_next(&peers[0]);
    }
    if (own_rank != 0)
        return;
    for (bool is_sent = false; peers[1].received == before; poll_transport()) {
        bool may_sleep = transport->arm(port.instance) && port.descriptor >= 0;

        is_sent = is_sent || try_send(&peers[1]);
        if (may_sleep && (is_sent || transport->arm(port.instance)))
            REQUIRE(is_woken_within(10000));
        transport->disarm(port.instance);
    }
}

/* The sender's application stays away after each burst, so only the reminder gets it polled. */
static void check_bursts(void)
{
    /* After two small round trips, no earlier frame awaits a receipt that only a poll would take. */
    is_bursting = true;
    for (int i = 0; i < 2; i++) {
        check_calls_while_armed();
        meet();
    }

    uint32_t total = own_rank == 0 ? peers[1].sent : peers[0].received;
    for (uint32_t count = 1; port.reminder_descriptor >= 0 && count < BURSTS * BURST_STEP; count += BURST_STEP) {
        meet();
        total += count;
        while (own_rank == 0 && peers[1].sent < total)
            send_next(&peers[1]);
        while (own_rank == 0 && board->burst_end != total)
            if (poll(&(struct pollfd){port.reminder_descriptor, POLLIN, 0}, 1, 1) > 0)
                poll_transport();
        if (own_rank == 1) {
            await_frames(0, total);
            board->burst_end = total;
        }
    }
    meet();
    is_bursting = false;
}

/* How many polls a connection takes to wind down depends on when its other end gets to run. */
void check_rest(void)
{
    for (time_t start = time(NULL); port.descriptor >= 0;) {
        bool has_rested = !poll_transport() && transport->arm(port.instance) && !is_woken_within(30);

        transport->disarm(port.instance);
        if (has_rested)
            return;
        REQUIRE(time(NULL) - start < 20);
    }
}

static void check_sending_from_deliver(void)
{
    uint32_t before = peers[!own_rank].received;

    is_echoing = own_rank == 1;
    meet();
    for (int i = 0; own_rank == 0 && i < ECHOES; i++)
        send_next(&peers[1]);
    while (own_rank < 2 && (peers[!own_rank].received < before + ECHOES || echoes_owed)) {
        poll_or_pause();
        pay_echoes(&peers[0]);
    }
    is_echoing = false;
}

void on_copied(struct minimpi_completion *completion, int error)
{
    struct outcome *outcome = (struct outcome *)completion;

    REQUIRE(is_polling && outcome->calls++ == 0);
    outcome->error = error;
}

static bool try_copy(const struct minimpi_remote *remote, struct minimpi_copy copy)
{
    struct outcome outcome = {.completion = {on_copied}};
    enum minimpi_result result;

    copy.completion = &outcome.completion;
    while ((result = transport->memory->copy(peers[0].endpoint, remote, &copy)) == MINIMPI_RETRY)
        poll_or_pause();
    while (result == MINIMPI_POSTED && !outcome.calls)
        poll_or_sleep();
    return result != MINIMPI_FAILED && !outcome.error;
}

/* Copies the whole region, cut into unequal pieces whose ends differ on the two sides. */
static void copy_region(const struct minimpi_remote *remote, unsigned char *bytes, bool write, size_t local_count,
                        size_t remote_count)
{
    struct iovec local[MINIMPI_COPY_PIECES];
    struct minimpi_span spans[MINIMPI_COPY_PIECES];
    size_t local_size = REGION / local_count - 3, remote_size = REGION / remote_count - 5;

    for (size_t i = 0; i < local_count; i++)
        local[i] = (struct iovec){bytes + i * local_size, i + 1 < local_count ? local_size : REGION - i * local_size};
    for (size_t i = 0; i < remote_count; i++)
        spans[i] =
            (struct minimpi_span){i * remote_size, i + 1 < remote_count ? remote_size : REGION - i * remote_size};
    for (int attempts = 1;
         !try_copy(remote, (struct minimpi_copy){write, local, local_count, spans, remote_count, NULL});)
        REQUIRE(attempts++ < COPY_ATTEMPTS);
}

/* Reads what the rank before it left in rank 0's region, and writes its own. */
static void use_region(unsigned char *bytes)
{
    size_t pieces = own_rank == 1 ? 1 : MINIMPI_COPY_PIECES;
    struct minimpi_remote remote = {0};

    for (int attempts = 1; !transport->memory->attach(peers[0].endpoint, board->key, board->key_size, REGION, &remote);)
        REQUIRE(attempts++ < COPY_ATTEMPTS);
    copy_region(&remote, bytes, false, pieces, pieces / 2 + 1);
    REQUIRE(holds(bytes, REGION, own_rank - 1));
    fill(bytes, REGION, own_rank);
    copy_region(&remote, bytes, true, pieces / 2 + 1, pieces);
    send_next(&peers[0]);
    transport->memory->detach(peers[0].endpoint, &remote);
}

/* One key serves both peers, and a write is there before the frame that follows it. */
static void share_region(unsigned char *bytes)
{
    uint64_t registrations = port.registrations;

    for (uint32_t user = 1; user < MEMBERS; user++) {
        watched = own_rank == 0 ? bytes : NULL;
        meet();
        if (own_rank == user)
            use_region(bytes);
        while (watched)
            poll_or_sleep();
        meet();
    }
    REQUIRE(own_rank != 0 || port.registrations == registrations);
}

static void check_memory(void)
{
    unsigned char *block = malloc(REGION + 1), *bytes = block + 1;
    uint64_t registered = port.registered;
    void *registration = NULL;

    REQUIRE(block);
    fill(bytes, REGION, 0);
    for (int i = 0; own_rank == 0 && transport->memory && !board->key_size && i < COPY_ATTEMPTS; i++)
        board->key_size = transport->memory->register_region(
            port.instance, bytes, REGION, MINIMPI_MAY_READ | MINIMPI_MAY_WRITE, board->key, &registration);
    meet();
    REQUIRE(board->key_size <= MINIMPI_KEY_MAX);
    if (board->key_size)
        share_region(bytes);
    if (own_rank == 0 && board->key_size) {
        transport->memory->deregister_region(registration);
        REQUIRE(port.registered == registered);
    } else if (own_rank == 0) {
        fprintf(stderr, "note: it registers no memory here\n");
    }
    free(block);
}

static void check_budget(void)
{
    enum { COUNT = 5, SIZE = REGISTERED_MAX / (COUNT - 1) };
    const struct minimpi_memory *memory = transport->memory;
    uint64_t key[MINIMPI_KEY_MAX / sizeof(uint64_t)];
    void *registrations[COUNT];
    size_t count = 0;

    if (!memory || own_rank != 0)
        return;

    char *bytes = calloc(COUNT, SIZE);
    REQUIRE(bytes);
    for (size_t i = 0; i < COUNT; i++) {
        count += memory->register_region(port.instance, bytes + i * SIZE, SIZE, MINIMPI_MAY_READ | MINIMPI_MAY_WRITE,
                                         key, &registrations[count]) > 0;
        REQUIRE(port.registered <= port.registered_peak && port.registered_peak <= REGISTERED_MAX);
    }
    while (count > 0)
        memory->deregister_region(registrations[--count]);
    free(bytes);
}

static void check_completions(void)
{
    await_frames(0, 0);
}

const struct check checks[] = {
    {"a wrong secret delivers nothing", check_wrong_secret},
    {"the first frame announces its sender", check_accept},
    {"two processes connect to each other at once", check_connecting_at_once},
    {"frames of every size and style arrive in order", check_streams},
    {"a full queue says retry, loses nothing and wakes the sender", check_retry},
    {"a frame wakes a sleeper", check_wake},
    {"calls while armed keep the wake-up", check_calls_while_armed},
    {"a burst leaves with no poll but the reminder's", check_bursts},
    {"deliver may send", check_sending_from_deliver},
    {"registered memory is read and written by one key", check_memory},
    {"pinned memory stays within the budget", check_budget},
    {"other jobs come, go and die", check_fates},
    {"they leave no memory or descriptors", check_churn},
    {"every posted frame completes", check_completions},
    {"an idle descriptor stays quiet", check_rest},
    {0},
};
