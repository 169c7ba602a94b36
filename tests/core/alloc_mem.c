/* MPI_Alloc_mem gives aligned memory that carries messages, and MPI_Free_mem takes back nothing else. */
#include "tests/core/pages.h"

#include <stddef.h>
#include <sys/prctl.h>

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
    enum { SIZE = 2 * MIB, MOST_KEPT = 64 * MIB };
    long before = proc_kib("/proc/self/status", "VmSize:");
    void *first, *second, *many[40];

    MPI_Alloc_mem(SIZE + 2, MPI_INFO_NULL, &first);
    memset(first, 1, SIZE);
    CHECK_EQUAL(MPI_Free_mem(first), MPI_SUCCESS);
    CHECK_ERROR(MPI_Free_mem(first), MPI_ERR_BASE, "has been freed");
    MPI_Alloc_mem(SIZE + 1, MPI_INFO_NULL, &second);
    CHECK(second == first && *(char *)second == 1);
    MPI_Free_mem(second);

    for (size_t i = 0; i < COUNT_OF(many); i++) {
        MPI_Alloc_mem((MPI_Aint)(i % 10 + 1) * SIZE, MPI_INFO_NULL, &many[i]);
        if (i >= 20)
            MPI_Free_mem(many[i - 20]);
    }
    for (size_t i = COUNT_OF(many) - 20; i < COUNT_OF(many); i++)
        MPI_Free_mem(many[i]);
    CHECK(SANITIZED || proc_kib("/proc/self/status", "VmSize:") - before <= (MOST_KEPT + MIB) / 1024);
}

/* Blocks come and go in any order, and each is known until it is freed. */
static void check_many(void)
{
    enum { COUNT = 20000 };
    static size_t *blocks[COUNT];
    uint64_t random = 1;

    for (size_t step = 0; step < (size_t)4 * COUNT; step++) {
        size_t i = random_below(&random, COUNT);

        CHECK(!blocks[i] || *blocks[i] == i);
        CHECK_EQUAL(MPI_Free_mem(blocks[i]), MPI_SUCCESS);
        CHECK_EQUAL(MPI_Alloc_mem((MPI_Aint)(sizeof i + step % 200), MPI_INFO_NULL, &blocks[i]), MPI_SUCCESS);
        CHECK((uintptr_t)blocks[i] % 64 == 0);
        *blocks[i] = i;
    }
    CHECK_ERROR(MPI_Free_mem((char *)blocks[0] + 8), MPI_ERR_BASE, "did not come from");
    for (size_t i = 0; i < COUNT; i++)
        CHECK_EQUAL(MPI_Free_mem(blocks[i]), MPI_SUCCESS);
}

static bool is_advised(const void *address)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    bool is_inside = false, result = false;
    char line[512], *end;

    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        uintptr_t start = strtoull(line, &end, 16);

        if (*end == '-')
            is_inside = start <= (uintptr_t)address && (uintptr_t)address < strtoull(end + 1, NULL, 16);
        else if (is_inside && strstr(line, "VmFlags:"))
            result = strstr(line, " hg");
    }
    fclose(maps);
    return result;
}

static void check_huge_pages(void)
{
    enum { SIZE = 65 * MIB };
    const char *path = "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size";
    long huge = access(path, R_OK) == 0 ? proc_kib(path, "") : 0;
    char *memory;

    MPI_Alloc_mem(SIZE, MPI_INFO_NULL, &memory);
    CHECK(!huge || is_advised(memory));
    CHECK(!huge || huge > SIZE || (uintptr_t)memory % (uintptr_t)huge == 0);
    CHECK_EQUAL(existing_bytes(memory, SIZE), 0);
    CHECK_EQUAL(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
    *memory = 1;
    CHECK_EQUAL(existing_bytes(memory, SIZE), getpagesize());
    MPI_Free_mem(memory);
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
    check_alignment(3 << 20, "16777216");
    check_reuse();
    check_many();
    check_huge_pages();
    check_memory_of_window();

    CHECK_ERROR(MPI_Alloc_mem(-1, MPI_INFO_NULL, &memory), MPI_ERR_ARG, "size is -1");
    CHECK_ERROR(MPI_Alloc_mem(8, MPI_INFO_NULL, NULL), MPI_ERR_ARG, "baseptr is NULL");
    CHECK_ERROR(MPI_Alloc_mem(8, (MPI_Info)MPI_COMM_WORLD, &memory), MPI_ERR_INFO, "info is");
    CHECK_ERROR(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM, "MPI_Alloc_mem");
    CHECK_ERROR(MPI_Alloc_mem(node_bytes() + 1, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM, "of memory and swap");
    CHECK_ERROR(MPI_Free_mem(&memory), MPI_ERR_BASE, "base is");
    MPI_Finalize();
    return 0;
}
