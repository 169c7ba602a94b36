#include "lib/pmi/pmi_keeper.h"

#include "lib/pmi/pmi_wire.h"
#include "support/descriptor.h"
#include "support/local_socket.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* The keeper must not hold the program's pipes open. */
static void close_other_descriptors(posix_spawn_file_actions_t *actions)
{
    DIR *folder = opendir("/proc/self/fd");
    int descriptor;

    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (pmi_parse_number(entry->d_name, &descriptor) && descriptor > STDOUT_FILENO)
            posix_spawn_file_actions_addclose(actions, descriptor);
    if (folder)
        closedir(folder);
}

/* A newline dismisses the keeper. It runs in the background of a shell, so that it is no child for wait() to find. */
static bool start_keeper(int line, int connection)
{
    static char script[] = "trap '' HUP INT QUIT TERM USR1 USR2; exec 3<&0; "
                           "{ read -r text <&3 || { echo cmd=finalize; read -r text <&1; }; } &";
    char *arguments[] = {(char[]){"minimpi-keeper"}, (char[]){"-c"}, script, NULL};
    posix_spawn_file_actions_t actions;
    pid_t shell;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, line, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, connection, STDOUT_FILENO);
    close_other_descriptors(&actions);
    if (!error)
        error = posix_spawn(&shell, _PATH_BSHELL, &actions, NULL, arguments, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    /* The program's own handler may be the one to reap it. */
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(shell, &status, 0));
    return !error && status == 0;
}

/* The connection waits in the line's own queue, so that the process has no more descriptors than before MPI_Init. */
bool pmi_park(int connection)
{
    int ends[2];

    if (SPARING_STANDARD_DESCRIPTORS(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) != 0)
        return false;
    bool is_parked = local_socket_send(ends[1], "", 1, connection, 0) == 1 && start_keeper(ends[1], connection);
    if (is_parked)
        dup3(ends[0], connection, O_CLOEXEC);
    close(ends[0]);
    close(ends[1]);
    return is_parked;
}

bool pmi_unpark(int connection)
{
    int parked = -1;

    if (local_socket_receive(connection, &(char){0}, 1, &parked, MSG_DONTWAIT) != 1 || parked < 0)
        return false;
    pmi_send(connection, "\n", 1, 0);
    dup3(parked, connection, O_CLOEXEC);
    close(parked);
    return true;
}
