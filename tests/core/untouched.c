/* A window has only the pages that the user has touched, and one that the node could never hold is refused. */
#include "tests/core/pages.h"

#include <glob.h>
#include <sys/stat.h>

/* A system may give shared memory huge pages, and a window may start or end within one. */
enum { SIZE = 256 * MIB, SLACK = 4 * MIB };

/* What the node's shared memory holds. Unlike mincore(), this counts pages that are only reserved. */
static long long held_bytes(void)
{
    long long bytes = 0;
    struct stat file;
    glob_t found;

    CHECK_EQUAL(glob("/proc/self/fd/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char name[64] = "";

        if (readlink(found.gl_pathv[i], name, sizeof name - 1) > 0 && strstr(name, "memfd:minimpi") &&
            stat(found.gl_pathv[i], &file) == 0)
            bytes += (long long)file.st_blocks * 512;
    }
    globfree(&found);
    return bytes;
}

static void test_pages(enum window_kind kind, MPI_Comm comm)
{
    MPI_Win win;
    char *base;

    CHECK_EQUAL(make_window(kind, SIZE, comm, &base, &win), MPI_SUCCESS);
    MPI_Win_fence(0, win);
    CHECK(existing_bytes(base, SIZE) <= SLACK);
    CHECK(held_bytes() < SIZE / 2);
    MPI_Win_fence(0, win);
    MPI_Put("x", 1, MPI_CHAR, (rank_in(comm) + 1) % size_of(comm), SIZE / 2, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    CHECK(base[SIZE / 2] == 'x' && base[SIZE / 2 + 1] == 0);
    CHECK(existing_bytes(base, SIZE) > 0 && existing_bytes(base, SIZE) <= SLACK + SLACK);
    base[SIZE / 2 + 1] = 'y'; /* the next window is zeros again */
    MPI_Win_free(&win);
}

static void test_impossible(enum window_kind kind, MPI_Comm node)
{
    MPI_Win win;
    char *base;

    CHECK_ERROR(make_window(kind, rank_in(node) == 0 ? node_bytes() + 1 : 0, node, &base, &win), MPI_ERR_NO_MEM,
                rank_in(node) == 0 ? "of memory and swap" : "");
    CHECK_ERROR(make_window(kind, node_bytes() / size_of(node) + 1, node, &base, &win), MPI_ERR_NO_MEM, "");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm node = node_comm();
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        test_pages(kind, kind == ALLOCATED ? MPI_COMM_WORLD : node);
        test_impossible(kind, node);
    }
    MPI_Comm_free(&node);
    return MPI_Finalize();
}
