#include "lib/diagnosis/check/threads.h"

#include "lib/core/environment.h"
#include "lib/core/runtime.h"
#include "lib/diagnosis/check/finding.h"

/* A thread that is in a call. */
struct visit {
    struct list link;
    struct call call;
    const struct comm *collective;
};

static struct list visits = LIST_EMPTY(visits);
static THREAD_LOCAL struct visit own_visit;

static COLD _Noreturn void report_company(struct watched_call *call, struct call other, const char *rule)
{
    const struct spot *there = spot_of_site(other.function, other.site);

    finding(spot_of_call(call), there, "another thread is in %s at the same time; %s", there->function, rule);
}

static const struct visit *first_visit(void)
{
    return CONTAINER_OF(visits.next, struct visit, link);
}

static void check_finalize(struct watched_call *call)
{
    if (!pthread_equal(pthread_self(), runtime.main_thread))
        finding(spot_of_call(call), NULL, "this is not the thread that initialised MPI, which alone may finalize it");
    if (!list_is_empty(&visits) && !runtime.has_had_session)
        report_company(call, first_visit()->call, "all threads must have finished their calls first");
}

static void check_level(struct watched_call *call)
{
    if (runtime.thread_level < MPI_THREAD_SERIALIZED && !pthread_equal(pthread_self(), runtime.main_thread))
        finding(spot_of_call(call), NULL,
                "the thread level is %s, but this is not the thread that initialised MPI; ask MPI_Init_thread for "
                "MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE",
                thread_level_name(runtime.thread_level));
    if (runtime.thread_level == MPI_THREAD_SERIALIZED && !list_is_empty(&visits))
        report_company(call, first_visit()->call,
                       "MPI_THREAD_SERIALIZED forbids that, so ask MPI_Init_thread for MPI_THREAD_MULTIPLE");
}

static bool is_for_any_thread(enum family family)
{
    return family == FAMILY_IS_THREAD_MAIN || family == FAMILY_QUERY_THREAD;
}

void thread_enter(struct watched_call *call, const struct comm *collective)
{
    if (is_for_any_thread(call->function->family))
        return;
    if (call->function->family == FAMILY_FINALIZE && runtime.world == WORLD_RUNNING)
        check_finalize(call);
    /* Each session has a level of its own, and many calls do not say which session they are for. */
    if (!runtime.has_had_session)
        check_level(call);
    for (const struct list *link = visits.next; collective && link != &visits; link = link->next)
        if (CONTAINER_OF(link, struct visit, link)->collective == collective)
            report_company(call, CONTAINER_OF(link, struct visit, link)->call,
                           "collective calls on one communicator, window or file need an order, so give each thread "
                           "its own");
    own_visit = (struct visit){.call = {call->function->name, call->site}, .collective = collective};
    list_append(&visits, &own_visit.link);
}

void thread_leave(void)
{
    if (own_visit.link.next)
        list_remove(&own_visit.link);
    own_visit.link.next = NULL;
}

void threads_stop(void)
{
    LIST_EACH (link, &visits)
        link->next = NULL;
    list_init(&visits);
}
