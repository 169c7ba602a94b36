/* MPI_Alloc_mem gives aligned memory that carries messages, and MPI_Free_mem takes back nothing else. */
#include "tests/harness/check.h"

#include <stddef.h>

static void exchange(MPI_Aint size)
{
    int rank = rank_in(MPI_COMM_WORLD), ranks = size_of(MPI_COMM_WORLD), left = (rank + ranks - 1) % ranks;
    void *out, *in;

    CHECK_EQUAL(MPI_Alloc_mem(size, MPI_INFO_NULL, &out), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Alloc_mem(size, MPI_INFO_ENV, &in), MPI_SUCCESS);
    CHECK((uintptr_t)out % _Alignof(max_align_t) == 0);
    fill(out, (size_t)size, (uint64_t)rank);
    CHECK_EQUAL(MPI_Sendrecv(out, (int)size, MPI_BYTE, (rank + 1) % ranks, 0, in, (int)size, MPI_BYTE, left, 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                MPI_SUCCESS);
    CHECK(holds(in, (size_t)size, (uint64_t)left));
    CHECK_EQUAL(MPI_Free_mem(out), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Free_mem(in), MPI_SUCCESS);
}

static void check_alignment(MPI_Aint size, const char *alignment)
{
    MPI_Info info = info_with("mpi_minimum_memory_alignment", alignment);
    void *memory;

    MPI_Info_set(info, "unknown", "ignored");
    CHECK_EQUAL(MPI_Alloc_mem(size, info, &memory), MPI_SUCCESS);
    CHECK((uintptr_t)memory % strtoul(alignment, NULL, 10) == 0);
    memset(memory, 1, (size_t)size);
    MPI_Free_mem(memory);
    MPI_Info_free(&info);
}

static void check_reuse(void)
{
    enum { SIZE = 1 << 20, MOST_KEPT = 64 << 20 };
    long before = proc_kib("/proc/self/status", "RssShmem:");
    void *first, *second, *many[40];

    MPI_Alloc_mem(SIZE, MPI_INFO_NULL, &first);
    memset(first, 1, SIZE);
    CHECK_EQUAL(MPI_Free_mem(first), MPI_SUCCESS);
    CHECK_ERROR(MPI_Free_mem(first), MPI_ERR_BASE, "has been freed");
    MPI_Alloc_mem(SIZE - 1, MPI_INFO_NULL, &second);
    CHECK(second == first && *(char *)second == 1);
    MPI_Free_mem(second);

    for (size_t i = 0; i < COUNT_OF(many); i++) {
        MPI_Alloc_mem((MPI_Aint)(i % 10 + 1) * SIZE, MPI_INFO_NULL, &many[i]);
        memset(many[i], 1, (i % 10 + 1) * SIZE);
        if (i >= 20)
            MPI_Free_mem(many[i - 20]);
    }
    for (size_t i = COUNT_OF(many) - 20; i < COUNT_OF(many); i++)
        MPI_Free_mem(many[i]);
    CHECK(proc_kib("/proc/self/status", "RssShmem:") - before <= MOST_KEPT / 1024);
}

static void check_memory_of_window(void)
{
    MPI_Win window;
    void *base;

    MPI_Win_allocate(1 << 20, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &window);
    CHECK_ERROR(MPI_Free_mem(base), MPI_ERR_BASE, "did not come from MPI_Alloc_mem");
    MPI_Win_free(&window);
}

int main(void)
{
    void *memory;

    MPI_Init(NULL, NULL);
    return_errors();
    exchange(0);
    for (MPI_Aint size = 1; size < 8 << 20; size = size * 7 + 1)
        exchange(size);
    check_alignment(10, "4096");
    check_alignment(1 << 20, "2097152");
    check_reuse();
    check_memory_of_window();

    CHECK_ERROR(MPI_Alloc_mem(-1, MPI_INFO_NULL, &memory), MPI_ERR_ARG, "size is -1");
    CHECK_ERROR(MPI_Alloc_mem(8, MPI_INFO_NULL, NULL), MPI_ERR_ARG, "baseptr is NULL");
    CHECK_ERROR(MPI_Alloc_mem(8, (MPI_Info)MPI_COMM_WORLD, &memory), MPI_ERR_INFO, "info is");
    if (!SANITIZED)
        CHECK_ERROR(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM, "MPI_Alloc_mem");
    CHECK_ERROR(MPI_Free_mem(&memory), MPI_ERR_BASE, "base is");
    MPI_Finalize();
    return 0;
}
