/* Finds where a running process is. Unlike a signal, PTRACE_INTERRUPT leaves no trace: a sleep goes on afterwards. */
#include "tools/lines/lines.h"

#include "support/compiler.h"
#include "support/place.h"
#include "support/process.h"
#include "support/system.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

struct walk {
    Dwfl *session;
    Dwfl_Module *module; /* of the frame before */
    unsigned depth;
    struct place place;
};

static int take_frame(Dwfl_Frame *frame, void *argument)
{
    struct walk *walk = argument;
    Dwarf_Addr address, bias;
    bool is_interrupted;

    if (!dwfl_frame_pc(frame, &address, &is_interrupted) || ++walk->depth > STACK_MAX)
        return DWARF_CB_ABORT;
    address -= !is_interrupted;

    Dwfl_Module *module = dwfl_addrmodule(walk->session, address), *before = walk->module;
    if (!module || !dwfl_module_getelf(module, &bias))
        return DWARF_CB_OK;
    walk->module = module;
    const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    return place_add_code(&walk->place, address - bias, module == before ? NULL : path) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Other calls would return a short count, or fail with EINTR. */
static bool can_be_stopped(pid_t process)
{
    static const uint64_t harmless[] = {
#ifdef SYS_poll
        SYS_poll,   SYS_select,    SYS_pause,
#endif
        SYS_futex,  SYS_nanosleep, SYS_clock_nanosleep, SYS_ppoll, SYS_pselect6, SYS_wait4,
        SYS_waitid, SYS_read,      SYS_restart_syscall, UINT64_MAX /* it runs, or is in no call */};
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%d", process);

    uint64_t call = read_number(folder, "syscall", "", UINT64_MAX);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (call == harmless[i])
            return true;
    return process_is_stopped(process);
}

void print_sample(pid_t process)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    struct walk walk = {.session = process > 0 ? dwfl_begin(&callbacks) : NULL};
    int status;

    if (walk.session && dwfl_linux_proc_report(walk.session, process) == 0 &&
        dwfl_report_end(walk.session, NULL, NULL) == 0 && dwfl_linux_proc_attach(walk.session, process, true) == 0 &&
        can_be_stopped(process) && ptrace(PTRACE_SEIZE, process, NULL, NULL) == 0 &&
        ptrace(PTRACE_INTERRUPT, process, NULL, NULL) == 0 && waitpid(process, &status, __WALL) == process &&
        WIFSTOPPED(status)) {
        dwfl_getthread_frames(walk.session, process, take_frame, &walk);
        /* A signal may have stopped it first, and must not be lost. */
        ptrace(PTRACE_DETACH, process, NULL, (void *)(long)(status >> 16 ? 0 : WSTOPSIG(status)));
    }
    dwfl_end(walk.session);
    fputs(walk.place.text, stdout);
}
