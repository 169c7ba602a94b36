#include "lib/core/origin.h"

#include "support/hash.h"
#include "support/keyed_queue.h"
#include "support/python.h"

#include <stdlib.h>
#include <string.h>

/* A mark is a number that no address in a program can be: this bit, then the origin's index, then the ticket. */
#define MARK (UINT64_C(1) << 63)

enum { ORIGINS_MAX = 1 << (63 - TICKET_BITS) };

struct known_origin {
    struct origin origin;
    struct keyed_node node; /* by a hash of the function, the frames and the script */
    struct place *place;    /* NULL until it is asked for */
    unsigned depth;
    const void *frames[PLACE_FRAMES];
    char script[];
};

static struct keyed_queue table;
static struct known_origin **by_index;
static uint32_t count;

static struct origin *add(struct queue_key key, const char *function, const struct stack *stack, const char *script)
{
    if ((count & (count - 1)) == 0) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it is an array of pointers
        struct known_origin **longer = reallocarray(by_index, MAX(2 * (size_t)count, 1), sizeof *longer);

        if (!longer)
            return NULL;
        by_index = longer;
    }
    struct known_origin *known = count < ORIGINS_MAX ? calloc(1, sizeof *known + strlen(script) + 1) : NULL;
    if (!known)
        return NULL;
    known->origin = (struct origin){.function = function, .site = stack->frames[0], .index = count};
    known->depth = stack->depth;
    memcpy(known->frames, stack->frames, stack->depth * sizeof *stack->frames);
    memcpy(known->script, script, strlen(script) + 1);
    if (count == 0)
        keyed_queue_init(&table);
    keyed_queue_add(&table, key, &known->node);
    by_index[count++] = known;
    return &known->origin;
}

static inline struct origin *find(struct queue_key key)
{
    struct keyed_node *node = count ? *keyed_queue_place(&table, key) : NULL;

    return node ? &CONTAINER_OF(node, struct known_origin, node)->origin : NULL;
}

/* Taking the interpreter's lock may run the script's own code. */
static void read_script(struct place *script, unsigned lines)
{
    *script->text = '\0';
    if (!python_is_running())
        return;
    struct call call = call_suspend();
    python_add_lines(script, lines);
    call_resume(call);
}

static NOINLINE struct origin *find_slowly(const char *function, const void *site, bool with_callers)
{
    struct stack stack = {1, {site}};
    struct place script;
    uint64_t hash = (uintptr_t)site;

    read_script(&script, with_callers ? PLACE_FRAMES - 1 : 1);
    if (with_callers && !*script.text)
        stack_capture(&stack, site, PLACE_FRAMES);
    for (unsigned i = 1; i < stack.depth; i++)
        hash = hash_mix(hash_mix(hash, i), (uintptr_t)stack.frames[i]);
    for (const char *letter = script.text; *letter; letter++)
        hash = hash_mix(hash, (unsigned char)*letter);

    struct queue_key key = {hash, (uint32_t)(uintptr_t)function};
    struct origin *origin = find(key);
    return origin ? origin : add(key, function, &stack, script.text);
}

struct origin *origin_find(const char *function, const void *site, bool with_callers)
{
    struct origin *origin = with_callers || python_is_linked()
                                ? NULL
                                : find((struct queue_key){(uintptr_t)site, (uint32_t)(uintptr_t)function});

    return LIKELY(origin) ? origin : find_slowly(function, site, with_callers);
}

/* Below a script's line, only the call itself is of interest, and not even that if mpi4py has made it. */
static void join(struct place *place, const struct stack *stack, const char *script)
{
    *place->text = '\0';
    place_add_stack(place, stack);
    if (!*script)
        return;
    place->text[strstr(place->text, "/mpi4py/") ? 0 : strcspn(place->text, "\t")] = '\0';
    place_add_frames(place, script);
}

const struct place *origin_place(struct origin *origin)
{
    static const struct place none;
    struct known_origin *known = CONTAINER_OF(origin, struct known_origin, origin);
    struct stack stack = {.depth = known->depth};

    if (!known->place && (known->place = calloc(1, sizeof *known->place))) {
        memcpy(stack.frames, known->frames, sizeof known->frames);
        join(known->place, &stack, known->script);
    }
    return known->place ? known->place : &none;
}

void origins_clear(void)
{
    if (count > 0)
        keyed_queue_clear(&table);
    while (count > 0) {
        free(by_index[--count]->place);
        free(by_index[count]);
    }
    free(by_index);
    by_index = NULL;
}

const void *origin_mark(const struct origin *origin, uint64_t ticket)
{
    return (const void *)(uintptr_t)(MARK | (uint64_t)origin->index << TICKET_BITS | ticket);
}

struct origin *call_origin(struct call call)
{
    uint64_t index = ((uintptr_t)call.site ^ MARK) >> TICKET_BITS;

    return index < count ? &by_index[index]->origin : NULL;
}

uint64_t call_ticket(struct call call)
{
    return (uintptr_t)call.site & MARK ? (uintptr_t)call.site & TICKET_MASK : 0;
}

const void *call_address(struct call call)
{
    const struct origin *origin = call_origin(call);

    return origin ? origin->site : (uintptr_t)call.site & MARK ? NULL : call.site;
}

void call_locate(struct call call, struct place *place)
{
    if (call_origin(call))
        *place = *origin_place(call_origin(call));
    else
        join(place, &(struct stack){call_address(call) != NULL, {call_address(call)}}, "");
}

void call_locate_current(struct place *place)
{
    struct stack stack = {.depth = 0};
    struct place script;

    read_script(&script, PLACE_FRAMES - 1);
    if (call_address(current_call))
        stack_capture(&stack, call_address(current_call), PLACE_FRAMES);
    join(place, &stack, script.text);
}
