#include "lib/window/patience.h"

#include "lib/window/serve.h"

static uint64_t time_to_overtake(uint64_t waited)
{
    uint64_t opens = PATIENCE;

    while (waited >= 2 * opens)
        opens *= 4;
    return waited >= opens ? 0 : opens - waited;
}

bool patience_allows_overtaking(struct patience *patience, struct target *waiter)
{
    uint64_t now = clock_now();

    if (!patience->since)
        patience->since = now;

    uint64_t delay = time_to_overtake(now - patience->since);
    if (delay > 0 && patience->reminder != waiter)
        serve_answer(waiter->window, &waiter->lock_request, ANSWER_LATER, delay, NULL, 0);
    patience->reminder = delay > 0 ? waiter : NULL;
    return delay == 0;
}
