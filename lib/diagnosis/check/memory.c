#include "lib/diagnosis/check/memory.h"

#include "lib/core/watch.h"
#include "lib/datatype/overlap.h"
#include "lib/diagnosis/check/contents.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): AddressSanitizer's name */
extern EXPORTED void *__asan_region_is_poisoned(void *start, size_t size) __attribute__((weak));

enum { RUNS_AT_ONCE = 64, PAGES_AT_ONCE = 1024 };

/* What glibc writes in the second word of a block that it keeps for the thread's next malloc(); or 0. */
static uintptr_t mark_of_freed;

const char *memory_poisoned(struct cursor cursor)
{
    struct iovec runs[RUNS_AT_ONCE];

    while (__asan_region_is_poisoned && cursor_remaining(&cursor)) {
        bool is_first = cursor.position == 0;
        size_t size = cursor_remaining(&cursor), count = cursor_runs(&cursor, runs, COUNT_OF(runs), &size);

        for (size_t i = 0; i < count; i++) {
            const void *bad = __asan_region_is_poisoned(runs[i].iov_base, runs[i].iov_len);

            if (bad && is_first && bad == runs[0].iov_base)
                return "has been freed, is out of scope or was never allocated, says AddressSanitizer";
            if (bad)
                return "is too short for its count and datatype, says AddressSanitizer";
        }
    }
    return NULL;
}

/* Unlike msync(), mincore() does not make valgrind look at the memory. */
static bool is_mapped(uintptr_t start, size_t size)
{
    unsigned char pages[PAGES_AT_ONCE];
    size_t page_size = (size_t)getpagesize(), step = sizeof pages * page_size;
    int saved = errno;
    bool is_there = true;

    size += start % page_size;
    start -= start % page_size;
    for (size_t done = 0; done < size && is_there; done += step)
        is_there = mincore((void *)(start + done), MIN(step, size - done), pages) == 0 || errno != ENOMEM;
    errno = saved;
    return is_there;
}

/* The gaps of a layout need not be mapped, so only its lowest and highest bytes are asked about. */
const char *memory_unmapped(struct cursor cursor)
{
    struct span span = cursor_span(cursor);
    uintptr_t first = cursor_first_address(cursor);

    if (cursor.type ? is_mapped((uintptr_t)span.low, 1) && is_mapped((uintptr_t)span.high - 1, 1)
                    : is_mapped(first, cursor.size))
        return NULL;
    if (!is_mapped(first, 1))
        return "is not mapped: it has been freed, or was never allocated";
    return cursor.type
               ? "reaches memory that is not mapped; check the count, and the datatype's displacements and extent"
               : "is too short: it runs into memory that is not mapped";
}

static struct span find_stack(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return EMPTY_SPAN;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return (struct span){(intptr_t)low, (intptr_t)((uintptr_t)low + size)};
}

/* With no limit on its size, the main thread's stack is said to reach down to the heap, which then grows into that. So
 * only what is near this frame or above it counts. */
bool memory_is_on_stack(uintptr_t address)
{
    enum { NEAR = 8 << 20 };
    static THREAD_LOCAL struct span stack;
    int64_t frame = (intptr_t)__builtin_frame_address(0);

    if (stack.high == 0)
        stack = find_stack();
    return frame >= stack.low && frame < stack.high && (int64_t)address >= MAX(stack.low, frame - NEAR) &&
           (int64_t)address < stack.high;
}

const char *memory_out_of_scope(struct cursor cursor)
{
    uintptr_t address = cursor_first_address(cursor);

    if (watched_call && address < (uintptr_t)watched_call->stack && memory_is_on_stack(address))
        return "was a local variable of a function that has returned";
    return NULL;
}

const char *memory_freed(struct cursor cursor)
{
    uintptr_t words[2];

    /* An aligned pair of words lies in one page, so it can be read even if the memory is shorter. */
    if (!mark_of_freed || cursor.type || (uintptr_t)cursor.base % sizeof words != 0)
        return NULL;
    memcpy(words, cursor.base, sizeof words);
    return as_defined(words[1]) == ~mark_of_freed ? "has been freed" : NULL;
}

struct lent_memory memory_lend(struct cursor cursor, const struct spot *lender)
{
    return (struct lent_memory){cursor, lender, memory_is_on_stack((uintptr_t)cursor.base) || memory_freed(cursor)};
}

const char *lent_memory_gone(const struct lent_memory *memory)
{
    struct cursor first = cursor_of_bytes(memory->cursor.base, 1);
    const char *fault = memory_poisoned(first);

    if (!fault)
        fault = memory_unmapped(first);
    return fault || memory->may_look_freed ? fault : memory_freed(memory->cursor);
}

/* The second word of a block that has just been freed, if allocating the block again clears that. The kernel reads it,
 * so that neither a memory checker nor an allocator that unmaps it is upset. The result is inverted, since a copy that
 * was left on the stack would make a variable there look freed. */
static uintptr_t learn_mark(size_t size)
{
    static uintptr_t word;
    void *volatile block = malloc(size);
    struct iovec to = {&word, sizeof word}, from = {(void *)((uintptr_t)block + sizeof word), sizeof word};

    free(block);
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof word || word == 0)
        return 0;
    uintptr_t inverted = ~word;

    block = malloc(size);
    bool is_cleared = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof word && word == 0;

    free(block);
    return is_cleared ? inverted : 0;
}

void memory_start_checking(void)
{
    if (__asan_region_is_poisoned)
        return;
    uintptr_t mark = learn_mark(200);

    mark_of_freed = mark == learn_mark(600) ? mark : 0;
}
