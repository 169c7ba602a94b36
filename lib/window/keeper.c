/* Lockers, the origins in MPI_Win_lock_all, can be admitted while there is no loan. Claims can be met while no locker
 * is counted. When both kinds wait they take turns, each all at once, but for the overtaking of patience.h.
 *
 * WORD_QUEUED is set while there is a claim or a loan. Only the keeper then adds to the count or takes the last one
 * off, so no locker enters alone and the end of the last epoch does not go unnoticed. */
#include "lib/window/keeper.h"

#include "lib/window/lock_word.h"
#include "lib/window/serve.h"
#include "lib/window/slot.h"

static struct target *borrower_at(struct list *link)
{
    return CONTAINER_OF(link, struct target, loan_link);
}

static void note_loan(struct keeper *keeper, struct target *borrower)
{
    list_detach(&borrower->loan_link);
    list_append(&keeper->unrecalled, &borrower->loan_link);
    borrower->loan = LOAN_OUT;
    keeper->loans++;
    keeper->has_lent_last = true;
}

/* A window that spans jobs starts with every lock lent, so that its exclusive locks do not need a keeper that may
 * leave. */
int keeper_start(struct window *window)
{
    if (!window_spans_jobs(window)) {
        atomic_store(&window->control->lock, WORD_KEPT);
    } else if (window->comm->rank == KEEPER) {
        atomic_store(&window->control->all, WORD_QUEUED);
        for (int rank = 0; rank < window->rank_count; rank++) {
            struct target *borrower = target_of(window, rank);

            if (!borrower)
                return ERROR_NO_MEMORY();
            note_loan(&window->keeper, borrower);
        }
    }
    return MPI_SUCCESS;
}

static bool has_holders(const struct window *window)
{
    return atomic_load(&window->control->all) >= WORD_SHARED || slots_scan_for_all(window->control);
}

static void lend(struct target *borrower)
{
    note_loan(&borrower->window->keeper, borrower);
    serve_notify(borrower, FRAME_LEND, 0);
}

static void meet_claims(struct window *window)
{
    LIST_EACH (link, &window->keeper.claims)
        lend(borrower_at(link));
}

static void recall_loans(struct window *window)
{
    LIST_EACH (link, &window->keeper.unrecalled) {
        list_detach(link);
        borrower_at(link)->loan = LOAN_RECALLED;
        serve_notify(borrower_at(link), FRAME_RECALL, 0);
    }
}

static void admit_lockers(struct window *window)
{
    window->keeper.has_lent_last = false;
    LIST_EACH (link, &window->keeper.lockers) {
        list_detach(link);
        atomic_fetch_add(&window->control->all, WORD_SHARED);
        serve_answer(window, &lock_waiter_at(link)->lock_request, ANSWER_GRANTED, 0, NULL, 0);
    }
}

static void serve_in_turn(struct window *window)
{
    struct keeper *keeper = &window->keeper;
    bool has_lockers = !list_is_empty(&keeper->lockers), has_claims = !list_is_empty(&keeper->claims);

    if (has_lockers && keeper->loans == 0 && (!has_claims || keeper->has_lent_last))
        admit_lockers(window);
    else if (has_claims && !has_holders(window) && (!has_lockers || !keeper->has_lent_last))
        meet_claims(window);
    else if (has_lockers || has_claims)
        return;
    keeper->patience = (struct patience){0};
}

static void decide(struct window *window)
{
    struct keeper *keeper = &window->keeper;

    serve_in_turn(window);
    if (!list_is_empty(&keeper->lockers) && !list_is_empty(&keeper->claims) &&
        patience_allows_overtaking(&keeper->patience, lock_waiter_at(keeper->lockers.next)))
        (keeper->loans > 0 ? meet_claims : admit_lockers)(window);
    if (!list_is_empty(&keeper->lockers))
        recall_loans(window);
    /* Pairs with the compare-and-swap in take_alone(): a locker sees what the exclusive holders before it wrote. */
    if (keeper->loans == 0 && list_is_empty(&keeper->claims))
        atomic_fetch_and(&window->control->all, ~(unsigned)WORD_QUEUED);
}

/* A rank repeats its claim when it becomes FRAME_NESTED, and that may cross the loan. A nested claim does not wait for
 * lockers, since they are waiting for its origin. */
static void take_claim(struct target *borrower, bool is_nested)
{
    struct window *window = borrower->window;

    if (borrower->loan == LOAN_NONE) {
        borrower->loan = LOAN_CLAIMED;
        list_append(&window->keeper.claims, &borrower->loan_link);
        atomic_fetch_or(&window->control->all, WORD_QUEUED);
    }
    if (borrower->loan == LOAN_CLAIMED && is_nested && !has_holders(window))
        lend(borrower);
}

static void end_loan(struct target *borrower)
{
    borrower->window->keeper.loans -= borrower->loan >= LOAN_OUT;
    borrower->loan = LOAN_NONE;
    list_detach(&borrower->loan_link);
}

static void serve_locker(struct target *origin, const struct window_header *request)
{
    struct window *window = origin->window;

    if (request->kind == FRAME_LOCK)
        lock_waiter_append(&window->keeper.lockers, origin, request);
    else if (request->kind == FRAME_REMIND)
        window->keeper.patience.reminder = NULL;
    else if (!(request->flags & FRAME_BY_SLOT) && atomic_fetch_sub(&window->control->all, WORD_SHARED) < WORD_SHARED)
        channel_refuse(origin->peer, "the release of a window's locks that are not held");
}

void keeper_serve(struct target *origin, const struct window_header *request)
{
    if (origin->window->comm->rank != KEEPER)
        channel_refuse(origin->peer, "a request for a window's keeper to another rank");
    if (request->kind == FRAME_CLAIM)
        take_claim(origin, request->flags & FRAME_NESTED);
    else if (request->kind != FRAME_RETURN)
        serve_locker(origin, request);
    else if (origin->loan == LOAN_RECALLED || origin->peer->is_lost)
        end_loan(origin);
    else
        channel_refuse(origin->peer, "a window's lock that was not recalled");
    decide(origin->window);
}

void keeper_forget(struct target *target)
{
    if (target->loan == LOAN_NONE)
        return;
    end_loan(target);
    decide(target->window);
}
