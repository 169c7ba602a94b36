#include "lib/diagnosis/check/memos.h"

#include "lib/diagnosis/memo.h"

int32_t check_clock;

static struct {
    size_t head_size;
    check_memo_handler *handler;
} kinds[CHECK_MEMOS];

static bool is_running;

void check_memo_handle(enum check_memo kind, size_t head_size, check_memo_handler *handler)
{
    kinds[kind].head_size = head_size;
    kinds[kind].handler = handler;
}

void check_memo_send(struct peer *peer, enum check_memo kind, struct memo_head *head, size_t head_size,
                     const void *rest, size_t rest_size)
{
    *head = (struct memo_head){kind, check_clock};
    memo_send(peer, MEMO_CHECK, head, head_size, rest, rest_size);
}

static void take(struct peer *peer, const void *bytes, size_t size)
{
    const struct memo_head *head = bytes;

    if (!is_running)
        return;
    if (!is_of_own_job(peer) || size < sizeof *head || head->kind >= CHECK_MEMOS || size < kinds[head->kind].head_size)
        channel_refuse(peer, "a damaged memo");
    size_t head_size = kinds[head->kind].head_size;

    check_clock = MAX(check_clock, head->clock);
    if (kinds[head->kind].handler)
        kinds[head->kind].handler(peer, bytes, (const char *)bytes + head_size, size - head_size);
}

void check_memos_start(void)
{
    is_running = true;
    memo_handle(MEMO_CHECK, take);
}

void check_memos_stop(void)
{
    is_running = false;
}
