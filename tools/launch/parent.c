#include "tools/launch/parent.h"

#include "lib/pmi/pmi_wire.h"
#include "support/process.h"
#include "support/system.h"
#include "tools/launch/job.h"
#include "tools/tool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int parent = -1;
static int guardian = -1; /* the connection to the parent's mpiexec, which waits for as long as it is open */

/* Children that outlive their parent must not keep its files and network contexts open. */
static void close_inherited(void)
{
    DIR *listing = opendir("/proc/self/fd");
    int descriptor;

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (pmi_parse_number(entry->d_name, &descriptor) && descriptor > STDERR_FILENO && descriptor != dirfd(listing))
            close(descriptor);
    closedir(listing);
}

static void take_socket(void)
{
    int empty[2];

    parent = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    tool_divert(parent);
    if (parent < 0 || pipe2(empty, O_CLOEXEC) != 0 || dup2(empty[0], STDIN_FILENO) < 0)
        tool_fail(EXIT_FAILURE, "cannot create a pipe: %s", resource_error(errno));
    close(empty[0]);
    close(empty[1]);
}

/* Returns whether it agrees. */
static bool tell_guardian(const char *line)
{
    char reply[64] = "";

    if (!pmi_send(guardian, line, strlen(line), 0) || read(guardian, reply, sizeof reply - 1) <= 0)
        descriptor_close(&guardian);
    return strstr(reply, " rc=0") != NULL;
}

/* A parent that is bound to a core must not squeeze its children onto it. */
static void take_guardians_processors(void)
{
    struct processors processors;

    if (processors_allowed(process_at_other_end(guardian), &processors) > 0)
        sched_setaffinity(0, sizeof processors, processors.sets);
}

/* There is none if the parent has another launcher. */
static void find_guardian(void)
{
    const char *own = getenv(PMI_OWN_VARIABLE), *name = own ? strrchr(own, ':') : NULL;
    struct sockaddr_un address;

    if (!name)
        return;
    socklen_t length = pmi_own_address(name + 1, &address);
    guardian = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (guardian < 0 || connect(guardian, (struct sockaddr *)&address, length) != 0) {
        descriptor_close(&guardian);
        return;
    }
    take_guardians_processors();
    tell_guardian("cmd=adopt\n");
}

void parent_detach(void)
{
    close_inherited();
    take_socket();

    pid_t child = fork();
    if (child < 0)
        tool_fail(EXIT_FAILURE, "cannot start a process: %s", resource_error(errno));
    if (child > 0)
        _exit(EXIT_SUCCESS);
    find_guardian();
}

int parent_descriptor(void)
{
    return parent;
}

void parent_serve(void)
{
    char byte;
    ssize_t count = parent < 0 ? -1 : recv(parent, &byte, 1, MSG_DONTWAIT);

    if (parent < 0 || (count < 0 && errno == EAGAIN))
        return;
    tool_divert(-1);
    descriptor_close(&parent);
    if (count <= 0)
        job_fail(NULL, EXIT_FAILURE, "the process that was spawning this job has ended or given up");
}

bool parent_is_interrupted(void)
{
    return guardian >= 0 && tell_guardian("cmd=interrupted\n");
}

void parent_pass_failure(int status)
{
    char line[64];

    snprintf(line, sizeof line, "cmd=fail status=%d\n", status);
    if (guardian >= 0)
        tell_guardian(line);
}
