#include "support/helper.h"

#include "support/code_file.h"
#include "support/compiler.h"
#include "support/text.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARENT_STACK = 32 << 10 };

/* A program that holds the static library may lie beside folders and links of other users. So each step from its own
 * folder on must belong to its owner, to this user or to root. */
static bool is_trusted(char *path, const char *own_path)
{
    struct stat step, own = {0};
    bool is_so_far = true;

    stat(own_path, &own);
    for (char *end = path + (strrchr(own_path, '/') - own_path); is_so_far && *end;) {
        char next = *(end = strchrnul(end + 1, '/'));

        *end = '\0';
        is_so_far = lstat(path, &step) == 0 && (step.st_uid == geteuid() || !step.st_uid || step.st_uid == own.st_uid);
        *end = next;
    }
    return is_so_far;
}

/* An installation may have been moved, and a program that holds the static library is in none. */
static bool find(const char *name, char path[PATH_MAX], struct code_file *own)
{
    /* From the installed library, a helper, an installed tool, and the folders of the build tree. */
    const char *const folders[] = {"minimpi",          ".",           bindir_to_helpers,    "../tools",
                                   "../tools/profile", "../../tools", "../../tools/profile"};

    for (size_t i = 0; i < COUNT_OF(folders) && (i > 0 || code_file_find((uintptr_t)&helper_start, own)); i++) {
        snprintf(path, PATH_MAX, "%.*s/%s/%s", (int)(strrchr(own->path, '/') - own->path), own->path, folders[i], name);
        if (is_trusted(path, own->path))
            return true;
    }
    snprintf(path, PATH_MAX, "%s/%s", installed_helpers, name);
    return access(path, X_OK) == 0;
}

static bool plan_descriptors(posix_spawn_file_actions_t *actions, const int descriptors[3])
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (descriptors[stream] < 0 ? posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0)
                                    : posix_spawn_file_actions_adddup2(actions, descriptors[stream], stream))
            return false;
    return true;
}

struct start {
    char path[PATH_MAX], *variables[3];
    struct code_file own;
    char *const *arguments;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    bool waits;
    alignas(16) char stack[PARENT_STACK];
};

static int be_parent(void *argument)
{
    struct start *start = argument;
    pid_t helper;

    if (posix_spawn(&helper, start->path, &start->actions, &start->attributes, start->arguments, start->variables) != 0)
        return EXIT_FAILURE;
    if (start->waits)
        waitpid(helper, NULL, 0);
    return EXIT_SUCCESS;
}

/* ThreadSanitizer would take clone() for a fork. */
int clone_unseen(int (*run)(void *argument), void *stack, int flags, void *argument) __asm__("__clone");

/* A child of the program's would raise SIGCHLD, and be found by its wait(). So the helper has a parent of its own,
 * which does neither, since it ends with no signal. */
static bool start_through_parent(struct start *start)
{
    sigset_t all, before;
    int status = -1;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    pid_t parent = clone_unseen(be_parent, start->stack + PARENT_STACK, CLONE_VM | CLONE_VFORK, start);
    if (parent > 0)
        waitpid(parent, &status, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0;
}

static bool prepare_and_start(struct start *start, const int descriptors[3])
{
    sigset_t none, all;

    if (!find(start->arguments[0], start->path, &start->own))
        return false;
    for (char **entry = environ; entry && *entry; entry++)
        if (starts_with(*entry, "LD_LIBRARY_PATH=") || starts_with(*entry, "TMPDIR="))
            start->variables[start->variables[0] != NULL] = *entry;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&start->attributes);
    posix_spawnattr_setsigmask(&start->attributes, &none);
    posix_spawnattr_setsigdefault(&start->attributes, &all);
    posix_spawnattr_setflags(&start->attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&start->actions);

    bool has_started = plan_descriptors(&start->actions, descriptors) && start_through_parent(start);
    posix_spawn_file_actions_destroy(&start->actions);
    posix_spawnattr_destroy(&start->attributes);
    return has_started;
}

/* The caller may have a small stack. */
static bool start_helper(const char *const arguments[], const int descriptors[3], bool waits)
{
    struct start *start = mmap(NULL, sizeof *start, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (start == MAP_FAILED)
        return false;
    start->arguments = (char *const *)arguments;
    start->waits = waits;

    bool has_started = prepare_and_start(start, descriptors);
    munmap(start, sizeof *start);
    return has_started;
}

bool helper_run(const char *const arguments[], const int descriptors[3])
{
    return start_helper(arguments, descriptors, true);
}

bool helper_start(const char *const arguments[], const int descriptors[3])
{
    return start_helper(arguments, descriptors, false);
}
