/* Does what its arguments say, in order, for the scripts of this folder. The arguments after "spawn" are the
 * children's, up to "end". */
#include "tests/dynamic/spawn/family.h"

#include <signal.h>

static MPI_Comm other = MPI_COMM_NULL, merged;
static pid_t parent_process;

/* Returns the last argument that it has used. */
static char **spawn(char **arguments)
{
    char **end = arguments;
    const char *host = getenv("SPAWN_HOST");
    MPI_Info info = info_with(host ? "host" : "unknown", host ? host : "");

    while (*end && strcmp(*end, "end") != 0)
        end++;
    CHECK(*end);
    *end = NULL;
    MPI_Comm_spawn(own_path(), arguments, 2, info, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    MPI_Info_free(&info);
    return end;
}

static void meet(void)
{
    pid_t own = getpid();

    MPI_Allreduce(&own, &parent_process, 1, MPI_INT, MPI_MAX, other);
}

static void outlive(void)
{
    while (kill(parent_process, 0) == 0)
        sleep_milliseconds(10);
}

/* Once all the parents are here, the children go on. */
static void release_children(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(other) == 0 && parent_comm() == MPI_COMM_NULL)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, other);
    else if (rank_in(other) == 0)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void notice_loss(void)
{
    MPI_Comm_set_errhandler(other, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED, "");
}

static void alarm_if_last(void)
{
    if (rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1)
        raise(SIGALRM);
}

static void print(const char *what)
{
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;

    if (strcmp(what, "process") == 0)
        printf("%d\n", getpid());
    else if (strcmp(what, "universe") == 0)
        printf("%d\n", world_attribute(MPI_UNIVERSE_SIZE));
    else if (strcmp(what, "host") == 0 && MPI_Get_processor_name(host, &length) == MPI_SUCCESS)
        puts(host);
    else
        puts(what);
    fflush(stdout);
}

static void save(int signal)
{
    (void)signal;
    sleep(4);
    _exit(write(STDOUT_FILENO, "saved\n", strlen("saved\n")) < 0);
}

#define IS(word) (strcmp(*step, word) == 0)

int main(int count, char **arguments)
{
    (void)count;
    for (char **step = arguments + 1; *step; step++) {
        if (IS("init") && MPI_Init(NULL, NULL) == MPI_SUCCESS)
            other = parent_comm();
        else if (IS("spawn"))
            step = spawn(step + 1);
        else if (IS("meet"))
            meet();
        else if (IS("merge"))
            MPI_Intercomm_merge(other, 0, &merged);
        else if (IS("free"))
            MPI_Comm_free(&other);
        else if (IS("disconnect"))
            MPI_Comm_disconnect(&other);
        else if (IS("outlive"))
            outlive();
        else if (IS("release"))
            release_children();
        else if (IS("notice"))
            notice_loss();
        else if (IS("sleep"))
            sleep_milliseconds(strtol(*++step, NULL, 10));
        else if (IS("print"))
            print(*++step);
        else if (IS("save"))
            signal(SIGTERM, save);
        else if (IS("crash"))
            raise(SIGKILL);
        else if (IS("lose-one"))
            alarm_if_last();
        else if (IS("exit"))
            return (int)strtol(*++step, NULL, 10);
        else
            CHECK(IS("finalize") && MPI_Finalize() == MPI_SUCCESS);
    }
    return 0;
}
