#include "lib/diagnosis/check/contents.h"

#include "lib/datatype/overlap.h"

#include <stdlib.h>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

enum { LANES = 4, PIECE = 4096, DIGESTED = 1024, RUNS_MAX = 1 << 18, REMEMBERED = 4096 };

uint64_t as_defined(uint64_t value)
{
#ifdef VALGRIND_MAKE_MEM_DEFINED
    VALGRIND_MAKE_MEM_DEFINED(&value, sizeof value);
#endif
    return value;
}

/* Every step can be undone, so a change to one word always shows. */
static void add_bytes(uint64_t lanes[LANES], const char *bytes, size_t size)
{
    uint64_t words[LANES];

    for (; size >= sizeof words; bytes += sizeof words, size -= sizeof words) {
        memcpy(words, bytes, sizeof words);
        for (int i = 0; i < LANES; i++)
            lanes[i] = hash_mix(lanes[i], words[i]);
    }
    if (size == 0)
        return;
    memset(words, 0, sizeof words);
    memcpy(words, bytes, size);
    for (int i = 0; i < LANES; i++)
        lanes[i] = hash_mix(lanes[i], words[i]);
}

uint64_t contents_checksum(struct cursor cursor)
{
    uint64_t lanes[LANES] = {1, 2, 3, 4}, sum = 0;
    char piece[PIECE];

    if (!cursor.type)
        add_bytes(lanes, cursor.base, cursor.size);
    while (cursor.type && cursor_remaining(&cursor)) {
        size_t size = MIN(sizeof piece, cursor_remaining(&cursor));

        cursor_pack(&cursor, piece, size);
        add_bytes(lanes, piece, size);
    }
    for (int i = 0; i < LANES; i++)
        sum = hash_mix(sum, lanes[i]);
    return as_defined(sum);
}

uint64_t contents_digest(struct cursor cursor)
{
    char start[DIGESTED];
    size_t size = MIN(cursor.size, sizeof start);

    cursor_pack(&cursor, start, size);
    return hash_mix(contents_checksum(cursor_of_bytes(start, size)), cursor.size) | 1;
}

struct runs {
    struct iovec *items; /* by address; the caller frees them */
    size_t count;
};

static uintptr_t start_of(const struct iovec *run)
{
    return (uintptr_t)run->iov_base;
}

static uintptr_t end_of(const struct iovec *run)
{
    return start_of(run) + run->iov_len;
}

static int compare_runs(const void *a, const void *b)
{
    return (start_of(a) > start_of(b)) - (start_of(a) < start_of(b));
}

static struct runs sorted_runs(struct cursor cursor)
{
    size_t size = cursor.size, capacity = cursor.type ? MIN(size, RUNS_MAX) : 1;
    struct runs runs = {malloc(capacity * sizeof *runs.items), 0};

    if (runs.items)
        runs.count = cursor_runs(&cursor, runs.items, capacity, &size);
    for (size_t i = 1; i < runs.count; i++)
        if (compare_runs(&runs.items[i - 1], &runs.items[i]) > 0) {
            qsort(runs.items, runs.count, sizeof *runs.items, compare_runs);
            break;
        }
    return runs;
}

/* Programs ask the same at every step, so hashes of the questions whose answer was no are kept. */
static uint64_t denied[REMEMBERED];

/* A handle has a generation, so it tells a datatype from one that had its memory before. */
static uint64_t with_layout(uint64_t hash, struct cursor cursor)
{
    return hash_mix(hash_mix(hash, cursor.type ? (uintptr_t)cursor.type->object.handle : 0), cursor.size);
}

static bool runs_meet(struct runs a, struct runs b)
{
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        if (end_of(&a.items[i]) <= start_of(&b.items[j]))
            i++;
        else if (end_of(&b.items[j]) <= start_of(&a.items[i]))
            j++;
        else
            return true;
    }
    return false;
}

bool contents_overlap(struct cursor a, struct cursor b)
{
    if (!a.type && !b.type)
        return cursors_overlap(a, b);
    uint64_t question = with_layout(with_layout(hash_mix(1, (uintptr_t)a.base - (uintptr_t)b.base), a), b);

    if (denied[question % REMEMBERED] == question || !cursors_may_overlap(a, b))
        return false;
    struct runs first = sorted_runs(a), second = sorted_runs(b);
    bool do_meet = runs_meet(first, second);

    free(first.items);
    free(second.items);
    if (!do_meet)
        denied[question % REMEMBERED] = question;
    return do_meet;
}

bool contents_overlap_themselves(struct cursor cursor)
{
    uint64_t question = with_layout(2, cursor);
    bool do_meet = false;

    if (!cursor.type || denied[question % REMEMBERED] == question)
        return false;
    struct runs runs = sorted_runs(cursor);

    for (size_t i = 1; i < runs.count && !do_meet; i++)
        do_meet = end_of(&runs.items[i - 1]) > start_of(&runs.items[i]);
    free(runs.items);
    if (!do_meet)
        denied[question % REMEMBERED] = question;
    return do_meet;
}
