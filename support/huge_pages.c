#include "support/huge_pages.h"

#include "support/compiler.h"
#include "support/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SETTINGS "/sys/kernel/mm/transparent_hugepage"

enum {
    ADVICE_COLLAPSE = 25, /* MADV_COLLAPSE, from Linux 6.1 on */
    FRAMES = 4096,
    USES_TO_PAY = 32,   /* transfers whose gain is what a collapse costs */
    DOUBLINGS_MAX = 10, /* of that number */
    COLLAPSES_PER_USE = 8,
    SMALL_PAGES_MAX = 8192, /* in a huge one */
};

/* The addresses that one huge page would cover. */
struct frame {
    uintptr_t number;
    uint64_t carried : 56; /* bytes, since the last attempt */
    uint64_t attempts : 8;
};

static struct frame frames[FRAMES];

size_t huge_page_size(void)
{
    static size_t size;

    if (!size)
        size = read_number(SETTINGS, "hpage_pmd_size", "", 2 << 20);
    return size;
}

/* A collapse would override the system's "never". It heeds a process that turns them off later. */
static bool are_allowed(void)
{
    static bool is_known, answer;
    char path[100], text[64];

    if (!is_known) {
        snprintf(path, sizeof path, SETTINGS "/hugepages-%zukB/enabled", huge_page_size() >> 10);
        if (!read_short_file(path, text, sizeof text) || strstr(text, "[inherit]"))
            read_short_file(SETTINGS "/enabled", text, sizeof text);
        answer = *text && !strstr(text, "[never]") && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) <= 0;
        is_known = true;
    }
    return answer;
}

static struct frame *frame_at(uintptr_t address)
{
    uintptr_t number = address / huge_page_size();
    struct frame *frame = &frames[number % FRAMES];

    if (frame->number != number)
        *frame = (struct frame){.number = number};
    return frame;
}

static bool is_all_touched(void *start)
{
    unsigned char is_resident[SMALL_PAGES_MAX];
    size_t pages = huge_page_size() / (size_t)getpagesize();

    if (pages > sizeof is_resident || mincore(start, huge_page_size(), is_resident) != 0)
        return false;
    for (size_t page = 0; page < pages; page++)
        if (!(is_resident[page] & 1))
            return false;
    return true;
}

/* The program may have mapped the frame anew, so even one that was huge is tried again, which costs little if it still
 * is. Each attempt waits twice as long as the one before. */
static void collapse(struct frame *frame)
{
    void *start = (void *)(frame->number * huge_page_size());
    int error = errno;

    if (is_all_touched(start))
        madvise(start, huge_page_size(), ADVICE_COLLAPSE);
    frame->carried = 0;
    frame->attempts += frame->attempts < DOUBLINGS_MAX;
    errno = error;
}

bool huge_pages_note_use(const void *buffer, size_t size)
{
    unsigned collapses = 0;
    size_t untried = 0;

    if (!are_allowed())
        return false;
    for (uintptr_t at = (uintptr_t)buffer, end = at + size, next; at < end; at = next) {
        struct frame *frame = frame_at(at);

        next = MIN(end, (frame->number + 1) * huge_page_size());
        frame->carried += next - at;
        if (frame->carried >= USES_TO_PAY * huge_page_size() << frame->attempts && collapses++ < COLLAPSES_PER_USE)
            collapse(frame);
        untried += frame->attempts || frame->carried <= huge_page_size() ? 0 : next - at;
    }
    return untried > size / 2;
}
