/* Under our own mpiexec, a rank that dies of a fault or of Ctrl-C first tells it where it was. Only a signal that would
 * have ended the process is taken, as the library is loaded, so whatever handler the program sets replaces ours. The
 * rank then dies of the same signal, with the same core file. Nothing here takes a lock or memory. */
#include "lib/core/watch.h"
#include "lib/datatype/overlap.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/mailbox.h"
#include "lib/p2p/request.h"
#include "support/python.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SECONDS_TO_DIE = 5, SIGNAL_STACK = 128 << 10 };

/* An address that is further than this from a buffer has nothing to do with it. */
#define BUFFER_REACH (UINT64_C(1) << 34)

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT};
static char signal_stack[SIGNAL_STACK]; /* for a main thread whose own has overflowed */

static bool is_in_call(const struct stack *stack)
{
    for (unsigned i = 0; current_call.function && i < stack->depth; i++)
        if (stack->frames[i] == call_address(current_call))
            return true;
    return false;
}

/* Returns whether the address is in one of the call's own buffers. */
static bool note_buffers(struct wait_report_entry *entry, uintptr_t address)
{
    const struct watched_function *function = watched_function_named(current_call.function);
    uint64_t least = BUFFER_REACH;
    int nearest = -1;

    for (int i = 0; function && i < NOTED_BUFFERS && *function->noted_buffers[i]; i++) {
        if (address - (uintptr_t)this_thread.buffers[i] < least) {
            least = address - (uintptr_t)this_thread.buffers[i];
            nearest = i;
        }
    }
    if (nearest >= 0)
        wait_report_note(entry, "the address is %llu bytes into %s of %s: %s", (unsigned long long)least,
                         function->noted_buffers[nearest], call_name(current_call),
                         "is the count too large, or the memory freed or read-only?");
    else
        wait_report_note(entry, "this happened within %s", call_name(current_call));
    return nearest >= 0;
}

/* The engine, or any call, may be moving the data of an earlier one. */
static bool note_request(struct wait_report_entry *entry, uintptr_t address)
{
    const struct request *request;

    for (uint32_t index = 0; (request = pool_next(&request_pool, &index));) {
        if (!request->has_handle || request->state != REQUEST_ACTIVE || request->peer_rank == MPI_UNDEFINED)
            continue;
        struct span span =
            cursor_span((struct cursor){request->cursor.base, request->cursor.type, 0, request->cursor.size});

        if (spans_meet(span, (struct span){(int64_t)address, (int64_t)address + 1})) {
            wait_report_note(entry, "the address is %lld bytes into the buffer of %s, which has not completed: %s",
                             (long long)((int64_t)address - span.low), call_name(request->call),
                             "is the count too large, or the memory freed or read-only?");
            place_add_stack(&entry->origin, &(struct stack){1, {call_address(request->call)}});
            return true;
        }
    }
    return false;
}

/* Looking further may fault again, so what is known is sent first. */
static void describe_crash(struct letter *letter, const struct stack *stack, const siginfo_t *signal)
{
    bool has_address = (signal->si_signo == SIGSEGV || signal->si_signo == SIGBUS) && signal->si_code > 0 &&
                       signal->si_code != SI_KERNEL;
    uintptr_t address = has_address ? (uintptr_t)signal->si_addr : UINTPTR_MAX;

    if (has_address && address < FIRST_VALID_ADDRESS)
        wait_report_note(&letter->entry, "the address is %#zx, so a pointer is NULL", (size_t)address);
    mailbox_send(letter, -1);
    if (has_address && note_request(&letter->entry, address))
        return;
    if (!(is_in_call(stack) && note_buffers(&letter->entry, address)) && has_address && address >= FIRST_VALID_ADDRESS)
        wait_report_note(&letter->entry, "the address is %#zx", (size_t)address);
}

/* Returns the timer, or -1. */
static int limit_time(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    int timer = -1;

    syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_sec = SECONDS_TO_DIE}, NULL);
    return timer;
}

static void speak(int number, siginfo_t *signal, void *context)
{
    static atomic_bool has_speaker;
    static struct letter letter;
    struct stack stack;

    (void)context;
    /* The program's handler has called the one before it, which it would not have done with SIG_DFL. */
    if (number == SIGINT && program_handles(SIGINT))
        return;
    if (atomic_exchange(&has_speaker, true))
        sleep(SECONDS_TO_DIE);

    int timer = limit_time();
    letter = (struct letter){number == SIGINT ? LETTER_INTERRUPTED : LETTER_CRASHED, number, {.peer = NO_PEER}};
    stack_capture(&stack, FROM_SIGNAL, STACK_MAX);
    place_add_stack(&letter.entry.place, &stack);
    if (number != SIGINT && signal)
        describe_crash(&letter, &stack, signal);
    mailbox_send(&letter, -1);
    syscall(SYS_timer_delete, timer); /* a core file may take long to write */
    /* It stays blocked until this returns, so the process dies where it was. */
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

bool program_handles(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
           action.sa_sigaction != speak;
}

/* An interpreter sets its handler of SIGINT only if there is none. */
__attribute__((constructor)) static void listen_for_death(void)
{
    struct sigaction action = {.sa_sigaction = speak, .sa_flags = SA_SIGINFO | SA_ONSTACK}, before;
    stack_t stack;

    if (!getenv(PMI_OWN_VARIABLE) || !mailbox_find())
        return;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL &&
            (signals[i] != SIGINT || !python_is_linked()))
            sigaction(signals[i], &action, NULL);
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
}
