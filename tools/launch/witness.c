#include "tools/launch/witness.h"

#include "tools/launch/inspect.h"

#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct origin *origin;
static pid_t witness; /* 0 while there is none, and every signal then counts as sent to mpiexec alone */

/* Whoever picks mpiexec by its name or its arguments must not hit this process too. */
static _Noreturn void stand_by(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "signal-witness");
    for (char **argument = origin->arguments; *argument; argument++)
        memset(*argument, 0, strlen(*argument));
    while (getppid() == parent)
        pause();
    _exit(0);
}

void witness_start(const struct origin *job_origin)
{
    pid_t parent = getpid();

    origin = job_origin;

    /* Unlike fork(), this makes no copies of the descriptors, and a child that only __WCLONE waits for. */
    long child = syscall(SYS_clone, CLONE_FILES, NULL, NULL, NULL, NULL);
    if (child == 0)
        stand_by(parent);
    witness = child > 0 ? (pid_t)child : 0;
    if (witness && origin->group)
        setpgid(witness, origin->group);
}

void witness_stop(void)
{
    if (witness && kill(witness, SIGKILL) == 0)
        waitpid(witness, NULL, (int)__WCLONE);
    witness = 0;
}

uint64_t witness_take_signals(void)
{
    uint64_t signals = witness ? inspect_pending_signals(witness) : 0;

    if (signals) {
        witness_stop();
        witness_start(origin);
    }
    return signals;
}

pid_t witness_process(void)
{
    return witness;
}

pid_t witness_group(void)
{
    return origin->group;
}
