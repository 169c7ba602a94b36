/* Parents, children and a grandchild talk, merge and share a window, and the parents' processes stay as they were. */
#include "tests/dynamic/spawn/family.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

enum { CHILDREN = 2, LARGE = 300000 };

static void use_window(MPI_Comm all)
{
    int *counter, one = 1;
    MPI_Win window;

    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, all, &counter, &window);
    *counter = 0;
    MPI_Win_fence(0, window);
    for (int rank = 0; rank < size_of(all); rank++)
        MPI_Accumulate(&one, 1, MPI_INT, rank, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    CHECK_EQUAL(*counter, size_of(all));
    MPI_Win_free(&window);
}

static void work_together(MPI_Comm between, bool is_child)
{
    char *data = allocate(LARGE);
    int universe = world_attribute(MPI_UNIVERSE_SIZE), root = rank_in(between) == 0 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Comm all;

    fill(data, LARGE, is_child ? 1 : 2);
    MPI_Bcast(data, LARGE, MPI_BYTE, is_child ? 0 : root, between);
    CHECK(holds(data, LARGE, 2));
    free(data);
    MPI_Bcast(&universe, 1, MPI_INT, is_child ? 0 : root, between);
    CHECK_EQUAL(world_attribute(MPI_UNIVERSE_SIZE), universe < size_of(between) ? size_of(between) : universe);

    MPI_Intercomm_merge(between, is_child, &all);
    CHECK_EQUAL(rank_in(all), rank_in(between) + (is_child ? remote_size_of(between) : 0));
    use_window(all);
    MPI_Comm_disconnect(&all);
}

static void have_children(MPI_Comm comm, int count, char *role)
{
    int root = size_of(comm) - 1, codes[CHILDREN + 1] = {-1, -1, -1};
    bool is_root = rank_in(comm) == root;
    MPI_Comm children;

    MPI_Comm_spawn(is_root ? own_path() : NULL, (char *[]){role, NULL}, is_root ? count : -1, MPI_INFO_NULL, root, comm,
                   &children, codes);
    for (int i = 0; i <= CHILDREN; i++)
        CHECK_EQUAL(codes[i], i < count ? MPI_SUCCESS : -1);
    CHECK_EQUAL(remote_size_of(children), count);
    CHECK_EQUAL(size_of(children), size_of(comm));
    CHECK_EQUAL(rank_in(children), rank_in(comm));
    work_together(children, false);
    part(&children);
}

/* A program that a child runs was not spawned, whatever it has inherited. */
static void run_stranger(void)
{
    char *path = own_path();
    int status;
    pid_t stranger = fork();

    if (stranger == 0) {
        execl(path, path, "stranger", NULL);
        _exit(EXIT_FAILURE);
    }
    CHECK(waitpid(stranger, &status, 0) == stranger && status == 0);
}

static void be_child(const char *role)
{
    MPI_Comm parent = parent_comm();
    char name[MPI_MAX_OBJECT_NAME];
    int length;

    CHECK(parent != MPI_COMM_NULL && parent == parent_comm());
    MPI_Comm_get_name(parent, name, &length);
    CHECK(strcmp(name, "MPI_COMM_PARENT") == 0);
    CHECK_EQUAL(size_of(parent), size_of(MPI_COMM_WORLD));
    CHECK_EQUAL(rank_in(parent), rank_in(MPI_COMM_WORLD));
    if (strcmp(role, "child") == 0 && rank_in(parent) == 0) {
        have_children(MPI_COMM_SELF, 1, "grandchild");
        run_stranger();
    }
    work_together(parent, true);
    part(&parent);
    CHECK(parent_comm() == MPI_COMM_NULL);
}

int main(int count, char **arguments)
{
    struct sigaction action;

    MPI_Init(NULL, NULL);
    if (count > 1 && strcmp(arguments[1], "stranger") != 0)
        be_child(arguments[1]);
    else
        CHECK(parent_comm() == MPI_COMM_NULL);
    if (count == 1)
        have_children(MPI_COMM_WORLD, CHILDREN, "child");
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    CHECK(sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    MPI_Finalize();
    return 0;
}
