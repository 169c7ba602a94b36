#include "lib/diagnosis/check/finding.h"

#include "lib/diagnosis/check/callers.h"
#include "lib/diagnosis/check/memos.h"
#include "lib/pmi/launcher.h"
#include "progress/notice.h"
#include "support/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Its two texts follow. */
struct spot_memo {
    struct memo_head head;
    uint32_t number, unused;
};

/* That a peer knows one of our spots. */
struct telling {
    struct keyed_node node;
    struct list link;
};

static struct list spots = LIST_EMPTY(spots), tellings = LIST_EMPTY(tellings);
static struct keyed_queue told_to_us, told_by_us; /* by peer and number */

static COLD _Noreturn void run_out_of_memory(void)
{
    message_fatal("check: out of memory; run a smaller case, or without --check");
}

void *check_allocate(size_t size)
{
    void *memory = calloc(1, size);

    if (!memory)
        run_out_of_memory();
    return memory;
}

static struct spot *spot_of_origin(struct origin *origin)
{
    if (!origin)
        run_out_of_memory();
    if (!origin->checker) {
        struct spot *spot = origin->checker = check_allocate(sizeof *spot);

        *spot = (struct spot){.function = origin->function + 1, .rank = job_rank_of(own_peer), .origin = origin};
        list_append(&spots, &spot->link);
    }
    return origin->checker;
}

struct spot *spot_of_call(struct watched_call *call)
{
    if (!call->origin)
        call->origin = callers_find(call);
    return spot_of_origin(call->origin);
}

struct spot *spot_of_site(const char *function, const void *site)
{
    return spot_of_origin(origin_find(function, site, false));
}

static const char *place_text(const struct spot *spot)
{
    return spot->origin ? origin_place(spot->origin)->text : spot->texts + strlen(spot->texts) + 1;
}

uint32_t spot_tell(struct peer *peer, const struct spot *spot)
{
    struct spot_memo memo = {.number = spot->origin->index};
    struct queue_key key = {(uintptr_t)peer, memo.number};
    char texts[2 * PLACE_MAX];

    if (*keyed_queue_place(&told_by_us, key))
        return memo.number;
    struct telling *telling = check_allocate(sizeof *telling);
    int length = snprintf(texts, sizeof texts, "%s%c%s", spot->function, '\0', place_text(spot));

    keyed_queue_add(&told_by_us, key, &telling->node);
    list_append(&tellings, &telling->link);
    check_memo_send(peer, CHECK_MEMO_SPOT, &memo.head, sizeof memo, texts, (size_t)length);
    return memo.number;
}

static void take_spot(struct peer *peer, const void *head, const void *texts, size_t size)
{
    const struct spot_memo *memo = head;
    struct spot *spot = check_allocate(sizeof *spot + size + 2);

    memcpy(spot->texts, texts, size);
    spot->function = spot->texts;
    spot->rank = job_rank_of(peer);
    list_append(&spots, &spot->link);
    keyed_queue_add(&told_to_us, (struct queue_key){(uintptr_t)peer, memo->number}, &spot->node);
}

struct spot *spot_told(struct peer *peer, uint32_t number)
{
    struct keyed_node *node = *keyed_queue_place(&told_to_us, (struct queue_key){(uintptr_t)peer, number});

    if (!node)
        channel_refuse(peer, "a memo about an unknown place");
    return CONTAINER_OF(node, struct spot, node);
}

void spots_start(void)
{
    keyed_queue_init(&told_to_us);
    keyed_queue_init(&told_by_us);
    check_memo_handle(CHECK_MEMO_SPOT, sizeof(struct spot_memo), take_spot);
}

void spots_stop(void)
{
    LIST_EACH (link, &spots)
        free(CONTAINER_OF(link, struct spot, link));
    LIST_EACH (link, &tellings)
        free(CONTAINER_OF(link, struct telling, link));
    list_init(&spots);
    list_init(&tellings);
    keyed_queue_clear(&told_to_us);
    keyed_queue_clear(&told_by_us);
}

static void compose(struct notice *notice, const char *sort, const struct spot *here, const struct spot *there,
                    const char *text)
{
    char owner[32] = "";

    if (here->rank != job_rank_of(own_peer))
        snprintf(owner, sizeof owner, "rank %d's ", here->rank);
    snprintf(notice->text, sizeof notice->text, "%s: %s%s: %s", sort, owner, here->function, text);
    snprintf(notice->place.text, sizeof notice->place.text, "%s", place_text(here));
    if (!there)
        return;
    if (there->origin)
        snprintf(notice->other, sizeof notice->other, "the %s", there->function);
    else
        snprintf(notice->other, sizeof notice->other, "rank %d's %s", there->rank, there->function);
    snprintf(notice->other_place.text, sizeof notice->other_place.text, "%s", place_text(there));
}

enum { TEXT_MAX = 640 };

void finding(const struct spot *here, const struct spot *there, const char *format, ...)
{
    struct notice notice = {0};
    char text[TEXT_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    compose(&notice, "check", here, there, text);
    notice_last(&notice);
    launcher_abort(EXIT_FAILURE);
}

void note(enum note kind, struct spot *here, const struct spot *there, const char *format, ...)
{
    if (has_note(here, kind))
        return;
    struct notice notice = {0};
    char text[TEXT_MAX];
    va_list arguments;

    here->notes |= 1U << kind;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    compose(&notice, "note", here, there, text);
    notice_print(&notice);
}
