#include "lib/p2p/copies.h"

#include "support/compiler.h"

#include <unistd.h>

enum {
    SMALLEST = 256 << 10, /* below it the calls' own cost shows, however many messages there are */
    USUAL_CACHE = 1 << 20,
    RECORDS = 128,
    SAMPLE = 16,      /* messages that are timed together */
    SHORT_SAMPLE = 4, /* after so many, a trial that goes badly is given up */
    SAMPLES_BETWEEN_MAX = 64,
    CREDIT = 1024, /* messages that one copy gets at most to bring huge pages about */
};

/* What a way may take, in percent of the other's time. One copy must win clearly, unless it is on credit. */
enum { BADLY = 130, ONE_COPY_LIMIT = 95, LIMIT_ON_CREDIT = 112 };

/* For one peer, and sizes of one power of two. */
struct record {
    const void *peer;
    unsigned magnitude;
    enum copy_way preferred, chosen, last_ended;
    unsigned samples_between, samples_to_trial, credit;
    bool is_on_credit;
    uint64_t last_end;
    float pace; /* of the preferred way's last sample, in nanoseconds a byte */
    unsigned count;
    float paces[SAMPLE]; /* of the messages in this sample so far, sorted */
};

static struct record records[RECORDS];

static size_t cache_size(void)
{
    static size_t size;

    if (!size) {
        long told = sysconf(_SC_LEVEL2_CACHE_SIZE);

        size = told > 0 ? (size_t)told : USUAL_CACHE;
    }
    return size;
}

static struct record *record_for(const void *peer, size_t size)
{
    unsigned magnitude = (unsigned)__builtin_clzll(size);
    struct record *record = &records[(((uintptr_t)peer * UINT64_C(0x9e3779b97f4a7c15) >> 32) + magnitude) % RECORDS];

    if (record->peer != peer || record->magnitude != magnitude)
        *record = (struct record){
            peer, magnitude, COPY_TWICE, COPY_TWICE, .samples_between = 1, .samples_to_trial = 2, .credit = CREDIT};
    return record;
}

enum copy_way copies_choose(const void *peer, size_t size, size_t in_flight)
{
    return size < SMALLEST || size * in_flight < cache_size() ? COPY_UNTIMED : record_for(peer, size)->chosen;
}

static void start_sample(struct record *record, enum copy_way way)
{
    record->chosen = way;
    record->count = 0;
}

/* Returns the sample's pace without its slowest quarter, in which the program may have done something else. */
static float add_to_sample(struct record *record, float pace)
{
    unsigned place = record->count++, kept = record->count - record->count / 4;
    float sum = 0;

    for (; place > 0 && record->paces[place - 1] > pace; place--)
        record->paces[place] = record->paces[place - 1];
    record->paces[place] = pace;
    for (unsigned i = 0; i < kept; i++)
        sum += record->paces[i];
    return sum / (float)kept;
}

static void end_ordinary_sample(struct record *record, float pace)
{
    enum copy_way other = record->preferred == COPY_ONCE ? COPY_TWICE : COPY_ONCE;

    record->pace = pace;
    start_sample(record, --record->samples_to_trial > 0 ? record->preferred : other);
}

/* A change may be luck, so it is soon tried again. */
static void end_trial(struct record *record, float pace)
{
    float one_copy_share = record->chosen == COPY_ONCE ? pace / record->pace : record->pace / pace;
    enum copy_way better =
        100 * one_copy_share < (record->is_on_credit ? LIMIT_ON_CREDIT : ONE_COPY_LIMIT) ? COPY_ONCE : COPY_TWICE;

    record->samples_between = better == record->preferred ? MIN(4 * record->samples_between, SAMPLES_BETWEEN_MAX) : 1;
    record->samples_to_trial = record->samples_between;
    start_sample(record, record->preferred = better);
}

void copies_note_end(const void *peer, size_t size, enum copy_way way, bool may_improve, uint64_t now)
{
    struct record *record = record_for(peer, size);
    /* The first message after a change finds the caches as the other way left them. */
    bool counts = way == record->chosen && way == record->last_ended;
    uint64_t time = now - record->last_end;

    record->last_ended = way;
    record->last_end = now;
    if (way == COPY_ONCE) {
        record->is_on_credit = may_improve && record->credit > 0;
        record->credit -= record->is_on_credit;
    }
    if (!counts)
        return;

    float pace = add_to_sample(record, (float)time / (float)size);
    if (way == record->preferred) {
        if (record->count == SAMPLE)
            end_ordinary_sample(record, pace);
    } else if (record->count == SAMPLE || (record->count >= SHORT_SAMPLE && 100 * pace > BADLY * record->pace)) {
        end_trial(record, pace);
    }
}
