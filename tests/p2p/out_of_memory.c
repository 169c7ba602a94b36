/* Under a limit on address space, calls give MPI_ERR_NO_MEM, and work again once memory is back. */
#include "traffic.h"

#include <sys/resource.h>

enum { MOST = 2 * MIB, HEADROOM = 16 * MIB, TOO_LARGE = 4 * HEADROOM };

static void exhaust_requests(MPI_Request *requests)
{
    int count = 0, result = MPI_SUCCESS;

    while (count < MOST && (result = MPI_Irecv(NULL, 0, MPI_BYTE, 0, count, WORLD, &requests[count])) == MPI_SUCCESS)
        count++;
    CHECK_ERROR(result, MPI_ERR_NO_MEM, "ulimit -v is ");
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(MPI_Cancel(&requests[i]), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Waitall(count, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

int main(void)
{
    static MPI_Request requests[MOST];
    static char message[TOO_LARGE];
    struct rlimit limit;
    MPI_Win window;
    void *memory;

    start();
    return_errors();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    CHECK_EQUAL(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = (rlim_t)proc_kib("/proc/self/status", "VmSize:") * KIB + HEADROOM;
    CHECK_EQUAL(setrlimit(RLIMIT_AS, &limit), 0);

    CHECK_ERROR(MPI_Alloc_mem(TOO_LARGE, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM, "ulimit -v is ");
    CHECK_ERROR(MPI_Win_allocate(TOO_LARGE, 1, MPI_INFO_NULL, WORLD, &memory, &window), MPI_ERR_NO_MEM,
                "ulimit -v is ");
    CHECK_ERROR(MPI_Bsend(message, TOO_LARGE, MPI_BYTE, 0, 0, WORLD), MPI_ERR_NO_MEM, "ulimit -v is ");
    CHECK_ERROR(MPI_Sendrecv_replace(message, TOO_LARGE, MPI_BYTE, 0, 0, 0, 0, WORLD, MPI_STATUS_IGNORE),
                MPI_ERR_NO_MEM, "ulimit -v is ");
    CHECK_EQUAL(MPI_Alloc_mem(HEADROOM * 2 / 3, MPI_INFO_NULL, &memory), MPI_SUCCESS);
    MPI_Free_mem(memory);
    CHECK_EQUAL(MPI_Win_allocate(HEADROOM * 2 / 3, 1, MPI_INFO_NULL, WORLD, &memory, &window), MPI_SUCCESS);
    MPI_Win_free(&window);
    exhaust_requests(requests);
    send_pattern(1000, 0, 0);
    receive_pattern(1000, 0, 0);
    return MPI_Finalize();
}
