/* A spawn that cannot work fails on every parent with the cause, and leaves them fit to spawn again. */
#include "tests/dynamic/spawn/family.h"

#include <signal.h>

static MPI_Comm children;
static int codes[3];

static int spawn(const char *command, char *argument, int maxprocs, const char *key, const char *value)
{
    MPI_Info info = info_with(key ? key : "unknown", key ? value : "");
    int error =
        MPI_Comm_spawn(command, (char *[]){argument, NULL}, maxprocs, info, 0, MPI_COMM_WORLD, &children, codes);

    MPI_Info_free(&info);
    CHECK((error == MPI_SUCCESS) == (children != MPI_COMM_NULL));
    return error;
}

static void check_arguments(void)
{
    char *self = own_path(), *commands[] = {self, NULL};
    MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    MPI_Comm world = MPI_COMM_WORLD;
    int ones[] = {1, 1}, last = size_of(world) - 1;

    CHECK_ERROR(spawn(NULL, NULL, 1, NULL, NULL), MPI_ERR_ARG, "command is NULL");
    CHECK_ERROR(spawn(self, NULL, 0, NULL, NULL), MPI_ERR_ARG, "maxprocs is 0");
    CHECK_ERROR(spawn(self, NULL, 1, "soft", "1-4"), MPI_ERR_INFO_VALUE, "soft is \"1-4\"");
    CHECK_ERROR(spawn(self, NULL, 1, "soft", "1:4:0"), MPI_ERR_INFO_VALUE, "soft is \"1:4:0\"");
    CHECK_ERROR(MPI_Comm_spawn(self, NULL, 1, infos[0], 0, MPI_COMM_NULL, &children, NULL), MPI_ERR_COMM, "comm");
    CHECK_ERROR(MPI_Comm_spawn(self, NULL, 1, infos[0], 9, world, &children, NULL), MPI_ERR_ROOT, "root is 9");
    CHECK_ERROR(MPI_Comm_spawn(self, NULL, 1, (MPI_Info)world, 0, world, &children, NULL), MPI_ERR_INFO, "info");
    CHECK_ERROR(MPI_Comm_spawn(self, NULL, 1, infos[0], 0, world, rank_in(world) == last ? NULL : &children, NULL),
                MPI_ERR_ARG, "intercomm is NULL");
    CHECK_ERROR(MPI_Comm_spawn_multiple(0, commands, NULL, ones, infos, 0, world, &children, NULL), MPI_ERR_ARG,
                "count is 0");
    CHECK_ERROR(MPI_Comm_spawn_multiple(2, commands, NULL, ones, infos, 0, world, &children, NULL), MPI_ERR_ARG,
                "array_of_commands[1] is NULL");
    CHECK_ERROR(MPI_Comm_spawn_multiple(1, commands, NULL, NULL, infos, 0, world, &children, NULL), MPI_ERR_ARG,
                "array_of_maxprocs is NULL");
    CHECK_ERROR(MPI_Comm_spawn_multiple(2, commands, NULL, (int[]){INT_MAX, 1}, infos, 0, world, &children, NULL),
                MPI_ERR_ARG, "adds up to");
    CHECK_ERROR(MPI_Comm_get_parent(NULL), MPI_ERR_ARG, "parent is NULL");
}

static void check_programs(void)
{
    CHECK_ERROR(spawn("no-such-program", NULL, 2, NULL, NULL), MPI_ERR_SPAWN, "\"no-such-program\": No such file");
    CHECK_ERROR(codes[0], MPI_ERR_SPAWN, "no-such-program");
    CHECK_ERROR(codes[1], MPI_ERR_SPAWN, "no-such-program");
    CHECK_EQUAL(codes[2], 0);
    CHECK_ERROR(spawn("", NULL, 1, NULL, NULL), MPI_ERR_SPAWN, "\"\": No such file");
    CHECK_ERROR(spawn("/", NULL, 1, NULL, NULL), MPI_ERR_SPAWN, "Is a directory");
    CHECK_ERROR(spawn("/etc/passwd", NULL, 1, NULL, NULL), MPI_ERR_SPAWN, "Permission denied");
    CHECK_ERROR(spawn(own_path(), NULL, 1, "wdir", "/absent"), MPI_ERR_SPAWN, "\"/absent\" (the key wdir)");
    CHECK_ERROR(spawn(own_path(), NULL, 1, "soft", "2:4"), MPI_ERR_SPAWN, "no number from 1 to 1");
    CHECK_ERROR(spawn(own_path(), NULL, 1, "host", "elsewhere.invalid"), MPI_ERR_SPAWN, "names another node");
    CHECK_ERROR(spawn(own_path(), NULL, 1, "hostfile", "/absent"), MPI_ERR_SPAWN, "/absent");
}

static void check_early_deaths(void)
{
    CHECK_ERROR(spawn("true", NULL, 2, NULL, NULL), MPI_ERR_SPAWN, "ended without calling MPI_Init");
    CHECK_ERROR(spawn("false", NULL, 1, NULL, NULL), MPI_ERR_SPAWN, "(false) exited with status 1");
    CHECK_ERROR(spawn(own_path(), "leave", 2, NULL, NULL), MPI_ERR_SPAWN, "before MPI_Init");
    CHECK_ERROR(spawn(own_path(), "crash", 2, NULL, NULL), MPI_ERR_SPAWN, "killed by signal 9");
    CHECK_ERROR(spawn(own_path(), "refuse", 1, NULL, NULL), MPI_ERR_SPAWN, "rank 0");
}

/* The last of two children does so, while the other waits in MPI_Init. */
static void misbehave(const char *how)
{
    const char *rank = getenv("PMI_RANK");

    if (strcmp(how, "refuse") == 0)
        setenv("MINIMPI_BSEND", "sometimes", 1);
    else if (rank && *rank == '1' && strcmp(how, "crash") == 0)
        raise(SIGKILL);
    else if (rank && *rank == '1')
        _exit(0);
}

int main(int count, char **arguments)
{
    if (count > 1)
        misbehave(arguments[1]);
    MPI_Init(NULL, NULL);
    children = parent_comm();
    if (children == MPI_COMM_NULL) {
        return_errors();
        check_arguments();
        check_early_deaths();

        int descriptors = count_entries("/proc/self/fd");
        check_programs();
        CHECK(count_entries("/proc/self/fd") <= descriptors || size_of(MPI_COMM_WORLD) > 1);
        CHECK_EQUAL(spawn(own_path(), NULL, 1, NULL, NULL), MPI_SUCCESS);
    }
    part(&children);
    MPI_Finalize();
    return 0;
}
