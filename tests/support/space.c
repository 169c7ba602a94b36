/* The allocator of buffered sends against the standard's model, a circular queue of entries of a message's size plus
 * MPI_BSEND_OVERHEAD: whatever the model accepts must fit. An argument is the first seed. */
#include "support/space.h"

#include "tests/support/unit.h"

enum { SEEDS = 300, STEPS = 400, CAPACITY_MAX = 64 << 10, ALIGNMENTS = 16, UNTOUCHED = 0xa5 };

struct message {
    struct space_block block;
    const char *known; /* where its owner has been told that it is */
    bool is_pending;
    size_t start, end; /* of its entry in the model */
};

static struct run {
    uint64_t seed, random;
    struct space space;
    size_t charged;
    struct message messages[STEPS];
    size_t head, tail; /* the model's queue is the messages between these */
} run;

static uint64_t first_seed = 1, moves, refusals;

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition))

static void broken(const char *condition)
{
    fail_msg("seed %llu, message %zu: %s", (unsigned long long)run.seed, run.tail, condition);
}

static size_t charge_for(size_t size)
{
    return size + MPI_BSEND_OVERHEAD;
}

static void note_move(struct space_block *block)
{
    ((struct message *)block)->known = block->bytes;
    moves++;
}

/* Entries leave only from the head. A new one is contiguous: after the tail, or else at the buffer's start. */
static bool model_accepts(struct message *message, size_t size)
{
    while (run.head < run.tail && !run.messages[run.head].is_pending)
        run.head++;
    bool is_empty = run.head == run.tail;
    size_t head = is_empty ? 0 : run.messages[run.head].start, tail = is_empty ? 0 : run.messages[run.tail - 1].end;
    bool is_wrapped = !is_empty && tail <= head;

    if (charge_for(size) <= (is_wrapped ? head : run.space.capacity) - tail)
        message->start = tail;
    else if (!is_wrapped && charge_for(size) <= head)
        message->start = 0;
    else
        return false;
    message->end = message->start + charge_for(size);
    return true;
}

static bool has_room(size_t size)
{
    return charge_for(size) <= run.space.capacity - run.charged;
}

static void store(size_t size)
{
    struct message *message = &run.messages[run.tail];

    space_take(&run.space, &message->block, size);
    REQUIRE(message->block.bytes >= run.space.base && message->block.size == size);
    REQUIRE(message->block.bytes + size <= run.space.base + run.space.capacity);
    fill(message->block.bytes, size, run.tail++);
    message->known = message->block.bytes;
    message->is_pending = true;
    run.charged += charge_for(size);
}

static void depart(size_t number)
{
    struct message *message = &run.messages[number];

    if (!message->is_pending)
        return;
    REQUIRE(message->known == message->block.bytes && holds(message->known, message->block.size, number));
    space_give(&run.space, &message->block);
    message->is_pending = false;
    run.charged -= charge_for(message->block.size);
}

static void depart_any(void)
{
    size_t number = run.tail ? random_below(&run.random, run.tail) : 0;

    while (number < run.tail && !run.messages[number].is_pending)
        number++;
    if (number < run.tail)
        depart(number);
}

/* Small ones, large ones, and those that take exactly what is left. */
static size_t random_size(void)
{
    size_t left = run.space.capacity - run.charged;

    if (left >= MPI_BSEND_OVERHEAD && random_below(&run.random, 8) == 0)
        return left - MPI_BSEND_OVERHEAD;
    return random_below(&run.random, 1 + (run.space.capacity >> random_below(&run.random, 12)));
}

static void send_as_the_model_does(void)
{
    size_t size = random_size();

    if (model_accepts(&run.messages[run.tail], size)) {
        REQUIRE(has_room(size));
        store(size);
    } else {
        refusals++;
        depart_any();
    }
}

/* Buffered send accepts more than the model: anything whose charge is free, wherever that room is. */
static void send_whatever_is_paid_for(void)
{
    size_t size = random_size();

    if (has_room(size))
        store(size);
    else
        depart_any();
}

static void drive(uint64_t seed, void (*send)(void))
{
    static char memory[CAPACITY_MAX + 2 * ALIGNMENTS];

    run = (struct run){.seed = seed, .random = seed};
    char *base = memory + 1 + seed % ALIGNMENTS;
    size_t capacity = MPI_BSEND_OVERHEAD + random_below(&run.random, CAPACITY_MAX - MPI_BSEND_OVERHEAD);

    memset(memory, UNTOUCHED, sizeof memory);
    space_init(&run.space, base, capacity, note_move);
    for (int step = 0; step < STEPS; step++)
        (random_below(&run.random, 4) ? send : depart_any)();
    for (size_t number = 0; number < run.tail; number++)
        depart(number);
    REQUIRE(run.space.used == 0 && base[-1] == (char)UNTOUCHED && base[capacity] == (char)UNTOUCHED);
}

static void what_the_model_accepts_fits(void **state)
{
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + SEEDS; seed++)
        drive(seed, send_as_the_model_does);
    assert_true(refusals > 0);
}

static void moved_blocks_keep_their_bytes(void **state)
{
    (void)state;
    moves = 0;
    for (uint64_t seed = first_seed; seed < first_seed + SEEDS; seed++)
        drive(seed, send_whatever_is_paid_for);
    assert_true(moves > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_model_accepts_fits),
        cmocka_unit_test(moved_blocks_keep_their_bytes),
    };

    if (argc > 1)
        first_seed = strtoull(argv[1], NULL, 10);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
