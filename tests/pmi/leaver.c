/* Usage: leaver STEP...
 * Uses MPI in turns, and then the odd ranks leave in a way that runs no exit handler, while the others stay a while. */
#include "tests/progress/work.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank;

static void meet(MPI_Comm comm)
{
    int size = size_of(comm), sum;

    rank = rank_in(comm);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
}

/* The last rank is slow to finalize and to come back. */
static void use_world(void)
{
    MPI_Init(NULL, NULL);
    meet(MPI_COMM_WORLD);
    bool is_last = rank == size_of(MPI_COMM_WORLD) - 1;
    MPI_Finalize();
    sleep_milliseconds(is_last ? 50 : 0);
}

static MPI_Session open_session(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm comm = session_world(session);
    meet(comm);
    MPI_Comm_free(&comm);
    return session;
}

/* A PMIx server sometimes takes a rank that has finalized for one that has died. A child that connects as this rank and
 * vanishes makes it do so every time. */
static void be_taken_for_dead(char *program)
{
    pid_t child;
    int status;

    CHECK(posix_spawn(&child, program, NULL, NULL, (char *[]){program, (char[]){"vanish"}, NULL}, environ) == 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void vanish(void)
{
    void *library = dlopen("libpmix.so.2", RTLD_NOW);
    int (*init)(void *self, void *info, size_t count);

    CHECK(library != NULL);
    *(void **)&init = dlsym(library, "PMIx_Init");
    setenv("PMIX_MCA_gds", "hash", 1);
    _exit(init(NULL, NULL, 0) != 0);
}

/* For a job that the launcher is to end. */
static void linger(void)
{
    sleep_milliseconds(20000);
    printf("%d outlived the job\n", rank);
}

static void leave(const char *way)
{
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    if (rank % 2 == 0) {
        sleep_milliseconds(200);
        printf("%d stayed\n", rank);
    } else if (strcmp(way, "exec") == 0) {
        CHECK(execlp("sleep", "sleep", "0.1", NULL) == 0);
    } else {
        _exit(0);
    }
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "world") == 0)
            use_world();
        else if (strcmp(arguments[i], "session") == 0)
            MPI_Session_finalize(&(MPI_Session){open_session()});
        else if (strcmp(arguments[i], "open") == 0)
            open_session();
        else if (strcmp(arguments[i], "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 42);
        else if (strcmp(arguments[i], "miscount") == 0)
            be_taken_for_dead(arguments[0]);
        else if (strcmp(arguments[i], "vanish") == 0)
            vanish();
        else if (strcmp(arguments[i], "linger") == 0)
            linger();
        else
            leave(arguments[i]);
    }
    return 0;
}
