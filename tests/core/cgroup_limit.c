/* A size beyond the limit of any cgroup above the process is refused. The cgroups are mock-ups in a mount namespace. */
#include "tests/core/child.h"
#include "tests/core/pages.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

enum { LIMIT = 64 * MIB, SKIPPED = 77 };

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");

    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void mock_up(const char *membership, const char *mount_point)
{
    write_file("/sys/fs/cgroup/membership", membership);
    CHECK_EQUAL(mount("/sys/fs/cgroup/membership", "/proc/self/cgroup", NULL, MS_BIND, NULL), 0);
    CHECK(chdir(mount_point) == 0 && mkdir("job", 0700) == 0 && mkdir("job/task", 0700) == 0);
}

static void check_limit(void)
{
    MPI_Win win;
    char *base;

    MPI_Init(NULL, NULL);
    return_errors();
    CHECK_EQUAL(MPI_Alloc_mem(LIMIT, MPI_INFO_NULL, &base), MPI_SUCCESS);
    MPI_Free_mem(base);
    CHECK_ERROR(MPI_Alloc_mem(LIMIT + 1, MPI_INFO_NULL, &base), MPI_ERR_NO_MEM, "the cgroup allows 67108864 bytes");
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++)
        CHECK_ERROR(make_window(kind, LIMIT + 1, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM, "the cgroup allows");
    MPI_Finalize();
}

static void version_1(void)
{
    CHECK_EQUAL(mkdir("/sys/fs/cgroup/memory", 0700), 0);
    mock_up("5:pids:/\n4:memory:/job/task\n0::/\n", "/sys/fs/cgroup/memory");
    write_file("job/task/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("job/memory.limit_in_bytes", "67108864\n");
    write_file("job/memory.memsw.limit_in_bytes", "67108864\n");
    check_limit();
}

static void version_2(void)
{
    mock_up("0::/job/task\n", "/sys/fs/cgroup");
    write_file("job/task/memory.max", "max\n");
    write_file("job/task/memory.swap.max", "0\n");
    write_file("job/memory.max", "67108864\n");
    check_limit();
}

int main(void)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("mock", "/sys/fs/cgroup", "tmpfs", 0, NULL) != 0) {
        puts("skipped: there is no mount namespace to be had");
        return SKIPPED;
    }
    CHECK_CHILD(version_1, 0, NULL);
    CHECK_CHILD(version_2, 0, NULL);
    return 0;
}
