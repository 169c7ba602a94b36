#include "lib/diagnosis/check/variables.h"

#include "lib/datatype/overlap.h"
#include "lib/datatype/signature.h"
#include "lib/diagnosis/check/memory.h"
#include "lib/diagnosis/check/variable.h"
#include "support/clock.h"
#include "support/code_file.h"
#include "support/helper.h"
#include "support/memory_file.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unwind.h>

/* A spot's buffers are examined so often, and after that only when one is larger than all before. */
enum { EXAMINATIONS = 32 };

/* The helper may run so often, and after that for this part of the time. */
enum { FREE_RUNS = 16, TIME_SHARE = 20 };

/* The variables of a function, as seen from one address in it; or the globals. */
struct listing {
    struct keyed_node node;
    struct list link;
    size_t count;
    struct variable variables[];
};

struct frame {
    uintptr_t address; /* that it is to hold */
    uintptr_t code;    /* 0 for the globals */
    uintptr_t bases[VARIABLE_BASES];
};

static struct keyed_queue by_code;
static struct list listings = LIST_EMPTY(listings);
static struct span executable; /* empty unless it is found */
static uintptr_t executable_bias;
static uint64_t started, time_spent;
static unsigned runs;

static struct listing *read_listing(int file)
{
    off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    struct listing *listing = check_allocate(sizeof *listing + (size_t)MAX(size, 0));

    if (size > 0 && pread(file, listing->variables, (size_t)size, 0) == size)
        listing->count = (size_t)size / sizeof *listing->variables;
    return listing;
}

static struct listing *ask_helper(uintptr_t code)
{
    static struct code_file file; /* the caller may have a small stack */
    char address[24];
    int descriptors[] = {-1, memory_file_create("variables", 0), -1};

    if (descriptors[1] >= 0 && code_file_find(code ? code : getauxval(AT_ENTRY), &file)) {
        snprintf(address, sizeof address, "%llx", (unsigned long long)(code - file.bias));
        helper_run((const char *[]){"minimpi-variables", file.path, code ? address : NULL, NULL}, descriptors);
    }
    struct listing *listing = read_listing(descriptors[1]);

    descriptor_close(&descriptors[1]);
    return listing;
}

/* NULL if there is no time to ask. */
static const struct listing *listing_at(uintptr_t code)
{
    struct keyed_node *node = *keyed_queue_place(&by_code, (struct queue_key){code, 0});

    if (node)
        return CONTAINER_OF(node, struct listing, node);
    uint64_t now = clock_now();

    if ((runs >= FREE_RUNS || time_spent > SECOND) && time_spent > (now - started) / TIME_SHARE)
        return NULL;
    int saved = errno;
    struct listing *listing = ask_helper(code);

    errno = saved;
    runs++;
    time_spent += clock_now() - now;
    keyed_queue_add(&by_code, (struct queue_key){code, 0}, &listing->node);
    list_append(&listings, &listing->link);
    return listing;
}

/* The unwinder's "CFA" is the stack pointer in this frame, and so the end of the one before. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct frame *frame = argument;
    uintptr_t stack_pointer = _Unwind_GetCFA(context);

    if (stack_pointer > frame->address) {
        frame->bases[BASE_CALL_FRAME] = stack_pointer;
        return _URC_END_OF_STACK;
    }
    frame->code = _Unwind_GetIP(context) - 1;
    frame->bases[BASE_FRAME_REGISTER] = FRAME_REGISTER < 0 ? 0 : _Unwind_GetGR(context, FRAME_REGISTER);
    return _URC_NO_REASON;
}

static bool find_frame(struct frame *frame)
{
    if ((int64_t)frame->address >= executable.low && (int64_t)frame->address < executable.high) {
        frame->bases[BASE_FILE] = executable_bias;
        return true;
    }
    if (!memory_is_on_stack(frame->address))
        return false;
    _Unwind_Backtrace(visit_frame, frame);
    return frame->code && frame->bases[BASE_CALL_FRAME];
}

static uintptr_t start_of(const struct variable *variable, const struct frame *frame)
{
    return frame->bases[variable->base % VARIABLE_BASES] + (uintptr_t)variable->offset;
}

static uintptr_t end_of(const struct variable *variable, const struct frame *frame)
{
    return start_of(variable, frame) + variable->size;
}

/* An optimiser lets variables share memory, and blurs their scopes. So one of those at the address must be in scope,
 * the one that reaches furthest is given, and `*is_alone` says whether there is no other. */
static const struct variable *find_variable(const struct listing *listing, const struct frame *frame, bool *is_alone)
{
    const struct variable *found = NULL;
    bool is_in_scope = false;

    for (const struct variable *each = listing->variables; each < listing->variables + listing->count; each++) {
        if (frame->address - start_of(each, frame) >= each->size)
            continue;
        is_in_scope |= each->is_in_scope;
        *is_alone = !found;
        if (!found || end_of(each, frame) > end_of(found, frame))
            found = each;
    }
    return is_in_scope ? found : NULL;
}

static enum scalar scalar_of(const struct datatype *element)
{
    switch (element->format.kind) {
    case ELEMENT_SIGNED:
        return SCALAR_SIGNED;
    case ELEMENT_UNSIGNED:
        return SCALAR_UNSIGNED;
    case ELEMENT_FLOATING:
        return SCALAR_FLOATING;
    default:
        return SCALAR_OTHER;
    }
}

#define TOO_SHORT "the call needs %zu bytes of %s, but the variable '%.59s' has %s %zu"

/* Programs do use variables as raw memory, so another type is no reason to end the job. */
static void compare(struct spot *spot, const char *argument, const struct block *block, const struct frame *frame,
                    const struct listing *listing)
{
    bool is_alone = false;
    const struct variable *variable = find_variable(listing, frame, &is_alone);
    const struct datatype *element = block->type->element;
    size_t needed = (uintptr_t)cursor_span(block->cursor).high - frame->address;

    if (!variable)
        return;
    size_t room = end_of(variable, frame) - frame->address;
    const char *only = frame->address == start_of(variable, frame) ? "only" : "from there on only";

    if (needed > room && !variable->may_share)
        finding(spot, NULL, "%s is too short: " TOO_SHORT, argument, needed, datatype_name(block->type), variable->name,
                only, room);
    if (needed > room)
        note(NOTE_VARIABLE, spot, NULL, "%s is too short, unless it is a temporary: " TOO_SHORT, argument, needed,
             datatype_name(block->type), variable->name, only, room);
    else if (is_alone && !variable->may_share && element && element->size > 1 && scalar_of(element) &&
             variable->scalar && (scalar_of(element) != variable->scalar || element->size != variable->width))
        note(NOTE_VARIABLE, spot, NULL, "the datatype of %s is %s, but the variable '%.59s' holds %.31s", argument,
             datatype_name(element), variable->name, variable->scalar_name);
}

void variable_examine(struct spot *spot, const char *argument, const struct block *block)
{
    if ((spot->examinations >= EXAMINATIONS && block->cursor.size <= spot->largest_examined) ||
        !signature_is_of_one_array(block->type))
        return;
    struct frame frame = {.address = cursor_first_address(block->cursor)};

    spot->examinations += spot->examinations < EXAMINATIONS;
    spot->largest_examined = MAX(spot->largest_examined, block->cursor.size);

    const struct listing *listing = find_frame(&frame) ? listing_at(frame.code) : NULL;

    if (listing)
        compare(spot, argument, block, &frame, listing);
}

static void find_executable(void)
{
    const ElfW(Phdr) *headers = (const void *)getauxval(AT_PHDR), *end = headers + getauxval(AT_PHNUM);
    const ElfW(Phdr) *own = headers;

    executable = EMPTY_SPAN;
    while (own < end && own->p_type != PT_PHDR)
        own++;
    if (own == end)
        return;
    executable_bias = (uintptr_t)headers - own->p_vaddr;
    for (const ElfW(Phdr) *header = headers; header < end; header++) {
        int64_t start = (int64_t)(executable_bias + header->p_vaddr);

        if (header->p_type == PT_LOAD)
            executable = spans_join(executable, (struct span){start, start + (int64_t)header->p_memsz});
    }
}

void variables_start(void)
{
    keyed_queue_init(&by_code);
    started = clock_now();
    find_executable();
}

void variables_stop(void)
{
    LIST_EACH (link, &listings)
        free(CONTAINER_OF(link, struct listing, link));
    list_init(&listings);
    keyed_queue_clear(&by_code);
}
