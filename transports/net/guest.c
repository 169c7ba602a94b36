/* Keeps a provider from changing the process that loads it. */
#include "transports/net/net.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct sigaction saved_actions[NSIG];
static stack_t saved_stack;

static void save_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &saved_actions[number]);
    sigaltstack(NULL, &saved_stack);
}

/* system() ignores these two until its command ends, and another thread may have been in it. */
static bool may_have_been_paused(int number)
{
    return (number == SIGINT || number == SIGQUIT) && saved_actions[number].sa_handler == SIG_IGN;
}

static void restore_signals(void)
{
    struct sigaction now;

    /* Only those that changed: setting an action that ignores a signal also discards a pending one. */
    for (int number = 1; number < NSIG; number++) {
        const struct sigaction *saved = &saved_actions[number];

        if (!may_have_been_paused(number) && sigaction(number, NULL, &now) == 0 &&
            (now.sa_handler != saved->sa_handler || now.sa_flags != saved->sa_flags))
            sigaction(number, saved, NULL);
    }
    sigaltstack(&saved_stack, NULL);
}

int net_start_provider(int (*const steps[])(void), size_t count)
{
    sigset_t all, before;
    int error = 0;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    save_signals();
    for (size_t i = 0; i < count && !error; i++)
        error = steps[i]();
    restore_signals();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

bool net_is_rma_forced(void)
{
    const char *value = getenv("TEST_FORCE_RMA");

    return value && strcmp(value, "1") == 0;
}
