#include "support/helper.h"

#include "support/code_file.h"
#include "support/compiler.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A program that holds the static library may lie beside folders of other users. */
static bool is_trusted(const char *path, const char *own_path)
{
    struct stat helper, own;

    return stat(path, &helper) == 0 && (helper.st_uid == geteuid() || helper.st_uid == 0 ||
                                        (stat(own_path, &own) == 0 && helper.st_uid == own.st_uid));
}

/* An installation may have been moved, and a program that holds the static library is in none. */
static bool find(const char *name, char path[PATH_MAX])
{
    /* From the installed library, a helper, an installed tool, and the folders of the build tree. */
    const char *const folders[] = {"minimpi",          ".",           bindir_to_helpers,    "../tools",
                                   "../tools/profile", "../../tools", "../../tools/profile"};
    struct code_file own;

    for (size_t i = 0; i < COUNT_OF(folders) && (i > 0 || code_file_find((uintptr_t)&helper_start, &own)); i++) {
        snprintf(path, PATH_MAX, "%.*s/%s/%s", (int)(strrchr(own.path, '/') - own.path), own.path, folders[i], name);
        if (is_trusted(path, own.path))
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

pid_t helper_start(const char *const arguments[], const int descriptors[3])
{
    char path[PATH_MAX], *variables[3] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    pid_t helper = -1;

    if (!find(arguments[0], path))
        return -1;
    for (char **entry = environ; entry && *entry; entry++)
        if (starts_with(*entry, "LD_LIBRARY_PATH=") || starts_with(*entry, "TMPDIR="))
            variables[variables[0] != NULL] = *entry;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    if (!plan_descriptors(&actions, descriptors) ||
        posix_spawn(&helper, path, &actions, &attributes, (char *const *)arguments, variables) != 0)
        helper = -1;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return helper;
}

void helper_wait(pid_t helper)
{
    while (waitpid(helper, NULL, 0) < 0 && errno == EINTR)
        continue;
}
