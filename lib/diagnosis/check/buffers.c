#include "lib/diagnosis/check/buffers.h"

#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/contents.h"
#include "lib/diagnosis/check/intervals.h"
#include "lib/diagnosis/check/memory.h"
#include "lib/diagnosis/check/variables.h"

#include <stdlib.h>

/* Layouts that interleave all meet each other, so a use is compared with only so many. */
enum { NEIGHBOURS_MAX = 64 };

/* Smaller buffers are not worth a system call: freeing one hardly ever unmaps it. */
enum { MAPPING_WORTH_ASKING = 32 << 10 };

/* A power of two, so that an aligned piece of this size lies within a page. */
enum { SAMPLE_MAX = 64 };

/* One block of a buffer. */
struct use {
    struct interval interval;
    struct use *next;
    const struct buffers *owner;
    const char *name;
    struct cursor cursor; /* retained */
    bool is_written;
    bool is_shared; /* with another use, byte for byte */
    /* Of the data that it, or a use that it shares its memory with, is known to move; or 0. */
    uint64_t digest;
    const struct spot *digest_from;
    size_t matched; /* of a receive: the size of its message, once that is known */
    /* Of a receive whose count reaches over another use: what it can take without harm, and who that is; or NULL. */
    size_t room;
    const struct spot *neighbour;
    size_t sealed; /* the bytes that `checksum` covers */
    uint64_t checksum;
    size_t sampled; /* the bytes of `sample` */
    char sample[SAMPLE_MAX];
};

static struct intervals pending[2]; /* by `is_written` */

/* A receive may have a generous count, so memory that is to be written need not be mapped to its end. */
static void examine(struct spot *spot, const struct watched_buffer *buffer, const struct block *block, bool is_read)
{
    const char *fault = memory_poisoned(block->cursor);

    if (!fault)
        fault = memory_out_of_scope(block->cursor);
    if (!fault)
        variable_examine(spot, buffer->name, block);
    struct span span = cursor_span(block->cursor);

    if (!fault && is_read && (uint64_t)span.high - (uint64_t)span.low >= MAPPING_WORTH_ASKING)
        fault = memory_unmapped(block->cursor);
    if (fault)
        finding(spot, NULL, "%s, which is to hold %zu bytes, %s", buffer->name, block->cursor.size, fault);
}

static void add(struct buffers *buffers, const char *name, struct cursor cursor, bool is_written)
{
    struct use *use = check_allocate(sizeof *use);

    use->interval.span = cursor_span(cursor);
    use->next = buffers->uses;
    use->owner = buffers;
    use->name = name;
    use->cursor = cursor;
    use->is_written = is_written;
    cursor_retain(&cursor);
    buffers->uses = use;
}

static void gather_buffer(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm,
                          struct spot *spot, struct buffers *buffers)
{
    bool is_split =
        buffer->displacements.width || buffer->blocks == BLOCKS_INDEGREE || buffer->blocks == BLOCKS_OUTDEGREE;
    bool is_written = buffer_is_written(call, buffer, comm);
    int count = is_split ? buffer_block_count(call, buffer, comm) : 1;
    struct block block;

    for (int i = 0; i < count; i++) {
        if (!(is_split ? buffer_block(buffer, comm, i, &block) : buffer_whole(call, buffer, comm, &block)))
            return;
        if (block.cursor.size == 0 || (is_split && block_is_void(buffer, comm, i)))
            continue;
        examine(spot, buffer, &block, !is_written);
        /* The standard lets a comparand share memory with the result. */
        if (buffers && strcmp(buffer->name, "compare_addr") != 0)
            add(buffers, buffer->name, block.cursor, is_written);
    }
}

void buffers_gather(const struct watched_call *call, struct spot *spot, struct buffers *buffers)
{
    const struct comm *comm = comm_lookup(call->comm);

    if (call->function->is_collective && !comm)
        return;
    for (int i = 0; i < call->buffer_count; i++)
        if (buffer_is_significant(call, &call->buffers[i], comm))
            gather_buffer(call, &call->buffers[i], comm, spot, buffers);
}

static COLD _Noreturn void report_overlap(const struct use *use, const struct use *other, const struct spot *here)
{
    if (other->owner != use->owner)
        finding(here, other->owner->spot,
                "%s overlaps %s of a pending %s, which %s it; complete that first, or use separate memory", use->name,
                other->name, other->owner->spot->function, other->is_written ? "writes to" : "reads");
    if (other->name == use->name)
        finding(here, NULL, "two blocks of %s overlap; check the counts and displacements", use->name);
    finding(here, NULL,
            "%s (%zu bytes) and %s (%zu bytes) overlap; check the counts and datatypes, and use separate memory or the "
            "call's in-place form",
            use->name, use->cursor.size, other->name, other->cursor.size);
}

static bool are_same(const struct use *a, const struct use *b)
{
    return a->cursor.base == b->cursor.base && a->cursor.type == b->cursor.type && a->cursor.size == b->cursor.size;
}

/* Two gets may share a buffer if they fetch the same. A receive shares one on trial, until its message comes. */
static bool share(struct use *use, struct use *other)
{
    if (use->owner == other->owner || !use->is_written || !are_same(use, other))
        return false;
    if (use->owner->source ? use->owner->source != other->owner->source || !other->is_written
                           : !use->owner->are_of_message || !other->owner->are_of_message)
        return false;
    use->is_shared = other->is_shared = true;
    if (!other->is_written || other->digest) {
        use->digest = other->is_written ? other->digest : contents_digest(other->cursor);
        use->digest_from = other->is_written ? other->digest_from : other->owner->spot;
    }
    return true;
}

static struct cursor start_of(const struct use *use, size_t size)
{
    return (struct cursor){use->cursor.base, use->cursor.type, 0, size};
}

/* Programs give generous counts, which do no harm unless the message is as long. */
static bool confine(struct use *receive, const struct use *other)
{
    size_t fits = MAX(receive->matched, 1), overlaps = receive->cursor.size;

    if (!receive->is_written || !receive->owner->are_of_message || fits >= overlaps ||
        contents_overlap(start_of(receive, fits), other->cursor))
        return false;
    while (overlaps - fits > 1) {
        size_t middle = fits + (overlaps - fits) / 2;

        *(contents_overlap(start_of(receive, middle), other->cursor) ? &overlaps : &fits) = middle;
    }
    if (!receive->neighbour || fits < receive->room) {
        receive->room = fits;
        receive->neighbour = other->owner->spot;
    }
    note(NOTE_OVERLAP, receive->owner->spot, other->owner->spot,
         "its count makes %s reach over the buffer of %s; the standard forbids that, and it works only while the "
         "message has "
         "at most %zu bytes",
         receive->name, other->owner->spot->function, fits);
    return true;
}

static void check_against(const struct intervals *set, struct use *use, struct spot *here)
{
    struct interval *found[NEIGHBOURS_MAX];
    size_t count = intervals_meeting(set, use->interval.span, found, COUNT_OF(found));

    for (size_t i = 0; i < count; i++) {
        struct use *other = CONTAINER_OF(found[i], struct use, interval);

        if (share(use, other))
            note(NOTE_OVERLAP, here, other->owner->spot,
                 "%s is also the buffer of a pending %s; the standard forbids that, and it works only while both move "
                 "the "
                 "same data",
                 use->name, other->owner->spot->function);
        else if (contents_overlap(use->cursor, other->cursor) && !confine(use, other) && !confine(other, use))
            report_overlap(use, other, here);
    }
}

static void pass_digest_on(const struct use *use)
{
    struct interval *found[NEIGHBOURS_MAX];
    size_t count = intervals_meeting(&pending[true], use->interval.span, found, COUNT_OF(found));

    for (size_t i = 0; i < count; i++) {
        struct use *other = CONTAINER_OF(found[i], struct use, interval);

        if (are_same(use, other)) {
            other->digest = use->digest;
            other->digest_from = use->digest_from;
        }
    }
}

void buffers_note_data(struct buffers *buffers, uint64_t digest)
{
    for (struct use *use = buffers->uses; use && buffers->are_pending; use = use->next) {
        if (!use->is_written)
            continue;
        if (use->digest && use->digest != digest)
            finding(
                buffers->spot, use->digest_from,
                "%s overlaps the buffer of a pending %s, and the two move different data; complete that first, or use "
                "separate memory",
                use->name, use->digest_from->function);
        use->digest = digest;
        use->digest_from = buffers->spot;
        if (use->is_shared)
            pass_digest_on(use);
    }
}

void buffers_claim(struct buffers *buffers, struct spot *here)
{
    buffers_release(buffers);
    for (struct use *use = buffers->uses; use; use = use->next) {
        if (use->is_written && contents_overlap_themselves(use->cursor))
            finding(here, NULL,
                    "the datatype of %s names some bytes twice, which only a send may do; check its strides, "
                    "displacements and extent",
                    use->name);
        check_against(&pending[true], use, here);
        if (use->is_written)
            check_against(&pending[false], use, here);
        intervals_add(&pending[use->is_written], &use->interval);
    }
    buffers->are_pending = true;
}

static void seal(struct buffers *buffers, bool is_written, size_t size)
{
    for (struct use *use = buffers->uses; use; use = use->next) {
        if (use->is_written != is_written || (is_written && use->is_shared))
            continue;
        use->sealed = MIN(size, use->cursor.size);
        use->checksum = contents_checksum(start_of(use, use->sealed));
    }
}

void buffers_seal_read(struct buffers *buffers)
{
    seal(buffers, false, SIZE_MAX);
}

void buffers_seal_written(struct buffers *buffers, size_t size)
{
    seal(buffers, true, size);
}

/* Only the part that the message fills is known to be the program's, and its size is not known yet. So this keeps a
 * copy, of which any part can be compared. */
void buffers_seal_empty(struct buffers *buffers)
{
    for (struct use *use = buffers->uses; use; use = use->next) {
        if (!use->is_written || use->cursor.type)
            continue;
        use->sampled = MIN(use->cursor.size, SAMPLE_MAX - (uintptr_t)use->cursor.base % SAMPLE_MAX);
        memcpy(use->sample, use->cursor.base, use->sampled);
    }
}

static COLD _Noreturn void report_fault(const struct use *use, const char *fault, bool is_completing)
{
    const struct spot *end = is_completing ? spot_of_call(watched_call) : NULL;

    finding(use->owner->spot, end, "%s %s, while the operation was pending; leave it alone until %s", use->name, fault,
            end ? "the call that completes it has returned" : "a wait or test has completed it");
}

void buffers_note_match(struct buffers *buffers, size_t size)
{
    for (struct use *use = buffers->uses; use; use = use->next) {
        struct cursor sampled = cursor_of_bytes(use->cursor.base, MIN(size, use->sampled));
        const char *fault = memory_poisoned(sampled);

        if (!fault && sampled.size && !use->is_shared &&
            contents_checksum(cursor_of_bytes(use->sample, sampled.size)) != contents_checksum(sampled))
            fault = "was changed";
        if (use->neighbour && size > use->room)
            finding(buffers->spot, use->neighbour,
                    "its message of %zu bytes makes %s overlap the buffer of %s, and both were pending at once; "
                    "complete one first, or use separate memory",
                    size, use->name, use->neighbour->function);
        if (fault)
            report_fault(use, fault, false);
        use->sampled = 0;
        use->matched = size;
    }
}

static const char *find_fault(const struct use *use)
{
    const char *fault = memory_out_of_scope(use->cursor);

    if (!fault)
        fault = memory_poisoned(use->cursor);
    if (!fault && use->sealed >= MAPPING_WORTH_ASKING)
        fault = memory_unmapped(start_of(use, use->sealed));
    if (fault || use->sealed == 0 || (use->is_shared && use->is_written) ||
        contents_checksum(start_of(use, use->sealed)) == use->checksum)
        return fault;
    fault = memory_freed(use->cursor);
    return fault ? fault : "was changed";
}

void buffers_complete(struct buffers *buffers)
{
    for (struct use *use = buffers->uses; use && buffers->are_pending; use = use->next) {
        const char *fault = find_fault(use);

        if (fault)
            report_fault(use, fault, watched_call != NULL);
    }
    buffers_release(buffers);
}

void buffers_release(struct buffers *buffers)
{
    for (struct use *use = buffers->uses; use && buffers->are_pending; use = use->next) {
        intervals_remove(&pending[use->is_written], &use->interval);
        use->sealed = use->sampled = use->matched = 0;
        use->neighbour = NULL;
        use->digest = 0;
        use->is_shared = false;
    }
    buffers->are_pending = false;
}

void buffers_clear(struct buffers *buffers)
{
    buffers_release(buffers);
    while (buffers->uses) {
        struct use *use = buffers->uses;

        buffers->uses = use->next;
        cursor_release(&use->cursor);
        free(use);
    }
}
