/* Keeps a provider from changing the process that loads it. */
#include "support/system.h"
#include "transports/net/net.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { LOADER_PATIENCE_SECONDS = 1 };

static struct {
    struct net *net;
    int (*const *steps)(struct net *net);
    size_t count;
    int error;
} start;

/* The number of the start that no thread has taken yet, or 0. */
static atomic_uintptr_t open_ticket;

static int explain_lack_of_memory(const struct net *net)
{
    net->host->explain("out of memory");
    return ENOMEM;
}

bool net_find_symbol(void *library, const char *name, void *place)
{
    void *symbol = dlsym(library, name);

    memcpy(place, &symbol, sizeof symbol);
    return symbol != NULL;
}

int net_publish_variables(struct net *net)
{
    return variables_publish() ? 0 : explain_lack_of_memory(net);
}

/* Any other handler is the program's, whose threads may set one at any time. */
static bool is_of_provider(const struct sigaction *action)
{
    static const char *const libraries[] = {"/libucs.", "/libfabric.", "/libpsm", "/libinfinipath.", "-fi.so"};
    Dl_info code;

    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN || !dladdr((void *)action->sa_handler, &code))
        return false;

    const char *file = strrchr(code.dli_fname, '/');
    for (size_t i = 0; file && i < COUNT_OF(libraries); i++)
        if (strstr(file, libraries[i]))
            return true;
    return false;
}

static void remove_handler_of_provider(int number, const struct sigaction *before)
{
    struct sigaction now, replaced;

    if (sigaction(number, NULL, &now) != 0 || now.sa_handler == before->sa_handler || !is_of_provider(&now))
        return;
    if (sigaction(number, before, &replaced) == 0 && replaced.sa_handler != now.sa_handler)
        sigaction(number, &replaced, NULL); /* the program has just set one */
}

static int take_step(int (*step)(struct net *net))
{
    static struct sigaction before[NSIG];

    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);

    int error = step(start.net);
    for (int number = 1; number < NSIG; number++)
        remove_handler_of_provider(number, &before[number]);
    return error;
}

static void take_steps(void)
{
    for (size_t i = 0; i < start.count && !start.error; i++)
        start.error = take_step(start.steps[i]);
}

static bool take_ticket(uintptr_t ticket)
{
    return atomic_compare_exchange_strong(&open_ticket, &ticket, 0);
}

static void *run_starter(void *ticket)
{
    dladdr(&start, &(Dl_info){0}); /* waits for the loader's lock */
    if (take_ticket((uintptr_t)ticket))
        take_steps();
    return NULL;
}

static void take_steps_on_this_thread(void)
{
    sigset_t all, mask;
    stack_t stack;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    sigaltstack(NULL, &stack);
    take_steps();
    sigaltstack(&stack, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* The PSM libraries bind the thread that loads them to one core for a tenth of a second, and UCX gives it a stack for
 * signals. So that is a thread of ours, unless it cannot load anything: a program that starts MPI in a constructor
 * holds the loader's lock until we return. */
static int run_steps(void)
{
    static uintptr_t tickets;
    uintptr_t ticket = ++tickets;
    struct timespec deadline;
    pthread_t starter;

    atomic_store(&open_ticket, ticket);

    int error = thread_start(&starter, run_starter, (void *)ticket);
    if (error) {
        start.net->host->explain("cannot start a thread: %s", resource_error(error));
        return error;
    }
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOADER_PATIENCE_SECONDS;
    if (pthread_timedjoin_np(starter, NULL, &deadline) == 0)
        return start.error;
    if (take_ticket(ticket)) {
        pthread_detach(starter);
        take_steps_on_this_thread();
    } else {
        pthread_join(starter, NULL);
    }
    return start.error;
}

int net_start_provider(struct net *net, int (*const steps[])(struct net *net), size_t count)
{
    /* The PSM libraries and their providers pass options to each other through these. */
    static const char *const prefixes[] = {"PSM_", "PSM2_", "PSM3_", "HFI_", "IPATH_", NULL};

    if (!variables_begin(prefixes))
        return explain_lack_of_memory(net);
    start.net = net;
    start.steps = steps;
    start.count = count;
    start.error = 0;

    int error = run_steps();
    variables_end();
    return error;
}
