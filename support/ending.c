/* A timer's signal interrupts any wait, and unlike a watching thread it needs neither malloc() nor the loader. */
#include "support/ending.h"

#include "support/clock.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This one must be caught anyway. ThreadSanitizer would put off most others until the blocked call returns. */
enum { TICK_SIGNAL = SIGPIPE };

/* Ticks merge while the thread has no processor, so a step that is merely late gets its turn. */
enum { TICKS = 4 };

enum { FIRST_THREAD_SECONDS = 30 };

static _Atomic long ending_thread;
static int timer = -1;
static sigjmp_buf escape;
static volatile sig_atomic_t ticks_left;

static void count_tick(int signal)
{
    (void)signal;
    if (syscall(SYS_gettid) == ending_thread && ticks_left > 0 && --ticks_left == 0)
        siglongjmp(escape, 1);
}

/* The C library's timer_create() may allocate. */
static void make_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
    sigset_t tick;

    event._sigev_un._tid = (pid_t)ending_thread;
    syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
    sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = count_tick, .sa_flags = SA_RESTART}, NULL);
    sigemptyset(&tick);
    sigaddset(&tick, TICK_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &tick, NULL);
}

bool ending_begin(void)
{
    long self = syscall(SYS_gettid), first = 0;
    sigset_t all;

    if (ending_thread == self)
        return false;
    /* No handler of the program's may end the process in another way. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    /* The sleep ends only in a child that was forked meanwhile. */
    if (!atomic_compare_exchange_strong(&ending_thread, &first, self)) {
        sleep(FIRST_THREAD_SECONDS);
        ending_thread = self;
    }
    make_timer();
    return true;
}

static void set_timer(uint64_t period)
{
    struct itimerspec times = {clock_timespec(period), clock_timespec(period)};

    syscall(SYS_timer_settime, timer, 0, &times, NULL);
}

bool ending_attempt(void (*step)(void *argument), void *argument, uint64_t nanoseconds)
{
    if (sigsetjmp(escape, true) != 0)
        return false;
    set_timer(nanoseconds / TICKS);
    ticks_left = TICKS;
    step(argument);
    ticks_left = 0;
    return true;
}

void ending_spare_signal(sigset_t *blocked)
{
    if (ending_thread)
        sigdelset(blocked, TICK_SIGNAL);
}
