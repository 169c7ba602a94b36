#include "support/copy.h"

#include "support/clock.h"
#include "support/compiler.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <immintrin.h>

enum {
    VECTOR = sizeof(__m256i),
    STEP = 4 * VECTOR,
    AHEAD = 1024,         /* enough lines on their way to cover the time that one takes from another core */
    CACHED_MAX = 4 << 20, /* beyond this memcpy knows better how to spare the cache */
};

/* Only the source: fetching the target's lines as well makes a long stream up to 15% slower. */
static ALWAYS_INLINE void fetch(const char *from)
{
    for (size_t i = 0; i < STEP; i += CACHE_LINE)
        __builtin_prefetch(from + i);
}

/* `to` is aligned. */
__attribute__((target("avx2"))) static ALWAYS_INLINE void copy_step(char *to, const char *from, bool streams)
{
    const __m256i *source = (const __m256i *)(const void *)from;
    __m256i *target = (__m256i *)(void *)to;
    __m256i a = _mm256_loadu_si256(source), b = _mm256_loadu_si256(source + 1);
    __m256i c = _mm256_loadu_si256(source + 2), d = _mm256_loadu_si256(source + 3);

    if (streams) {
        _mm256_stream_si256(target, a);
        _mm256_stream_si256(target + 1, b);
        _mm256_stream_si256(target + 2, c);
        _mm256_stream_si256(target + 3, d);
    } else {
        _mm256_store_si256(target, a);
        _mm256_store_si256(target + 1, b);
        _mm256_store_si256(target + 2, c);
        _mm256_store_si256(target + 3, d);
    }
}

/* `size` is at least BULK_COPY_MIN. */
__attribute__((target("avx2"))) static ALWAYS_INLINE void copy_vectors(char *to, const char *from, size_t size,
                                                                       bool streams)
{
    size_t done = -(uintptr_t)to % CACHE_LINE;

    for (size_t i = 0; i < AHEAD && i + STEP <= size; i += STEP)
        fetch(from + i);
    if (done)
        memcpy(to, from, CACHE_LINE);
    for (; done + STEP <= size; done += STEP) {
        if (done + AHEAD + STEP <= size)
            fetch(from + done + AHEAD);
        copy_step(to + done, from + done, streams);
    }
    if (done < size)
        memcpy(to + done, from + done, size - done);
}

__attribute__((target("avx2"))) static void copy_cached(char *to, const char *from, size_t size)
{
    copy_vectors(to, from, size, false);
}

__attribute__((target("avx2"))) static void copy_uncached(char *to, const char *from, size_t size)
{
    copy_vectors(to, from, size, true);
    /* Streaming stores are not ordered with other stores, so a release alone would not publish them. */
    _mm_sfence();
}

/* A processor's own prefetching reaches further than our instructions for it, but keeps only so many lines on their way
 * for each run of addresses. Two runs side by side come a quarter sooner from a core that shares no cache with ours. */
__attribute__((target("avx2"))) static void copy_halves(char *to, const char *from, size_t size)
{
    size_t start = -(uintptr_t)to % CACHE_LINE, half = (size - start) / 2 / STEP * STEP;

    if (start)
        memcpy(to, from, CACHE_LINE);
    for (size_t done = start; done < start + half; done += STEP) {
        copy_step(to + done, from + done, false);
        copy_step(to + half + done, from + half + done, false);
    }
    if (start + 2 * half < size)
        memcpy(to + start + 2 * half, from + start + 2 * half, size - start - 2 * half);
}

void copy_by_halves(void *to, const void *from, size_t size)
{
    if (size <= CACHED_MAX && !copy_overlaps(to, from, size) && __builtin_cpu_supports("avx2"))
        copy_halves(to, from, size);
    else
        memmove(to, from, size);
}

void copy_by_vectors(void *to, const void *from, size_t size)
{
    if (__builtin_cpu_supports("avx2"))
        copy_cached(to, from, size);
    else
        memcpy(to, from, size);
}

void copy_by_string(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

enum { TRIAL_SIZE = 8 << 10, TRIAL_SHIFT = 16, TRIALS = 32 };

static alignas(4096) char trial_source[TRIAL_SIZE + TRIAL_SHIFT], trial_target[TRIAL_SIZE + TRIAL_SHIFT];

static void time_unlike_copies(copier *copy, uint64_t *best)
{
    uint64_t start = clock_now();

    copy(trial_target + TRIAL_SHIFT, trial_source, TRIAL_SIZE);
    copy(trial_target, trial_source + TRIAL_SHIFT, TRIAL_SIZE);

    uint64_t time = clock_now() - start;
    *best = MIN(*best, time);
}

/* The string instruction writes a line without first fetching it from the core that has it, and so fills a buffer that
 * a peer has read up to twice as fast. But on some processors it is four times slower unless both sides are aligned
 * alike, and no flag says on which. Sanitizers cannot see what it touches. */
static NOINLINE copier *choose_copier(void)
{
    uint64_t by_string = NEVER, by_vectors = NEVER;

    if (SANITIZED)
        return copy_by_vectors;
    memset(trial_source, 1, sizeof trial_source); /* or its pages would all be one and the same */
    for (int i = 0; i < TRIALS; i++) {
        time_unlike_copies(copy_by_string, &by_string);
        time_unlike_copies(copy_by_vectors, &by_vectors);
    }
    return by_string < 2 * by_vectors ? copy_by_string : copy_by_vectors;
}

void copy_long(void *to, const void *from, size_t size)
{
    static copier *_Atomic chosen;
    copier *copy = atomic_load_explicit(&chosen, memory_order_relaxed);

    if (UNLIKELY(!copy))
        chosen = copy = choose_copier();
    if (size <= CACHED_MAX)
        copy(to, from, size);
    else
        memcpy(to, from, size);
}

void copy_streaming(void *to, const void *from, size_t size)
{
    if (size >= BULK_COPY_MIN && __builtin_cpu_supports("avx2"))
        copy_uncached(to, from, size);
    else
        memcpy(to, from, size);
}

#else

void copy_long(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

__attribute__((alias("copy_long"))) copier copy_by_vectors, copy_by_string, copy_by_halves, copy_streaming;

#endif
