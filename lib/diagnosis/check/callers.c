/* A call from the same site at the same depth has the same callers if their return addresses are where they were. */
#include "lib/diagnosis/check/callers.h"

#include "lib/diagnosis/check/finding.h"
#include "support/python.h"

#include <stdlib.h>
#include <unwind.h>

enum { CHAINS_MAX = 4096, CHAINS_OF_SITE = 16 };

/* Elsewhere the unwinder does not say where a return address is kept. */
#if defined(__x86_64__)
enum { CALLS_PUSH_RETURN_ADDRESS = true };
#else
enum { CALLS_PUSH_RETURN_ADDRESS = false };
#endif

struct chain {
    struct keyed_node node; /* by site and depth */
    struct list link;
    struct origin *origin;
    const void *site;
    unsigned length;
    const uintptr_t *slots[PLACE_FRAMES];
    uintptr_t addresses[PLACE_FRAMES];
};

static struct keyed_queue by_site;
static struct list chains = LIST_EMPTY(chains);
static unsigned chain_count;

/* Each slot is read only if the frames below it are as they were, and so lies within the stack. */
__attribute__((no_sanitize_address)) static bool still_holds(const struct chain *chain)
{
    for (unsigned i = 0; i < chain->length; i++)
        if (*chain->slots[i] != chain->addresses[i])
            return false;
    return true;
}

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    struct chain *chain = argument;
    uintptr_t address = _Unwind_GetIP(context);

    if (address == 0)
        return _URC_END_OF_STACK;
    if (chain->length > 0 || address == (uintptr_t)chain->site) {
        chain->slots[chain->length] = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
        chain->addresses[chain->length++] = address;
    }
    return chain->length < PLACE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void remember(struct queue_key key, const void *site, struct origin *origin)
{
    struct chain chain = {.origin = origin, .site = site};

    _Unwind_Backtrace(take_frame, &chain);
    if (!still_holds(&chain))
        return;
    struct chain *kept = check_allocate(sizeof *kept);

    *kept = chain;
    keyed_queue_add(&by_site, key, &kept->node);
    list_append(&chains, &kept->link);
    chain_count++;
}

struct origin *callers_find(const struct watched_call *call)
{
    struct queue_key key = {(uintptr_t)call->stack, (uint32_t)(uintptr_t)call->site};
    struct keyed_node *first = *keyed_queue_place(&by_site, key), *node = first;
    unsigned tried = 0;

    for (; node && (tried == 0 || node != first); tried++) {
        const struct chain *chain = CONTAINER_OF(node, struct chain, node);

        if (chain->site == call->site && chain->origin->function == call->function->name && still_holds(chain))
            return chain->origin;
        node = CONTAINER_OF(node->same_key.next, struct keyed_node, same_key);
    }
    struct origin *origin = origin_find(call->function->name, call->site, true);

    /* A script's lines do not show in the stack. */
    if (CALLS_PUSH_RETURN_ADDRESS && origin && tried < CHAINS_OF_SITE && chain_count < CHAINS_MAX &&
        !python_is_linked())
        remember(key, call->site, origin);
    return origin;
}

void callers_start(void)
{
    keyed_queue_init(&by_site);
}

void callers_stop(void)
{
    LIST_EACH (link, &chains)
        free(CONTAINER_OF(link, struct chain, link));
    list_init(&chains);
    chain_count = 0;
    keyed_queue_clear(&by_site);
}
