/* Rank 0 exposes 6 GiB of its own memory to all the others, who write and read back pieces all over it. Exposing
 * memory, by MPI_Win_create or by MPI_Win_attach, must not touch or pin all of it. */
#include "tests/harness/check.h"

#include <sys/mman.h>

enum { PIECE = 1 << 20, PIECES = 24 };

#define BYTES ((MPI_Aint)6 << 30)

static MPI_Aint place_of(int piece, int rank)
{
    return (piece + 1) * (BYTES / PIECES) - (MPI_Aint)rank * PIECE;
}

static void write_and_read(MPI_Win win, MPI_Aint start, int rank)
{
    char *out = allocate(PIECE), *in = allocate(PIECE);

    MPI_Win_lock_all(0, win);
    for (int i = 0; i < PIECES; i++) {
        fill(out, PIECE, (uint64_t)rank + i);
        MPI_Put(out, PIECE, MPI_BYTE, 0, start + place_of(i, rank), PIECE, MPI_BYTE, win);
        MPI_Win_flush(0, win);
        MPI_Get(in, PIECE, MPI_BYTE, 0, start + place_of(i, rank), PIECE, MPI_BYTE, win);
        MPI_Win_flush(0, win);
        CHECK_THAT(holds(in, PIECE, (uint64_t)rank + i), "rank %d read back a wrong piece %d", rank, i);
    }
    MPI_Win_unlock_all(win);
    free(out);
    free(in);
}

static void test_huge(bool is_dynamic)
{
    int rank = rank_in(MPI_COMM_WORLD), flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *base = rank == 0 ? mmap(NULL, BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) : NULL;
    MPI_Aint start = 0;
    MPI_Win win;

    CHECK(base != MAP_FAILED);
    if (is_dynamic) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_attach(win, base, rank == 0 ? BYTES : 0);
        MPI_Get_address(base, &start);
        MPI_Bcast(&start, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    } else {
        MPI_Win_create(base, rank == 0 ? BYTES : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    }
    if (rank != 0)
        write_and_read(win, start, rank);
    MPI_Win_free(&win);
    if (rank != 0)
        return;
    for (int from = 1; from < size_of(MPI_COMM_WORLD); from++)
        for (int i = 0; i < PIECES; i++)
            CHECK_THAT(holds(base + place_of(i, from), PIECE, (uint64_t)from + i), "piece %d is wrong", i);
    CHECK(SANITIZED || proc_kib("/proc/self/status", "VmHWM:") < 1 << 20);
    munmap(base, BYTES);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    test_huge(false);
    test_huge(true);
    return MPI_Finalize();
}
