/* 2 ranks. 1.3 MB buffered sends through a 128 MB buffer, to a receiver that starts late.
 * The buffer fills; every message must still arrive, in order, within the attached memory.
 * The standard lets a library fail here; minimpi deliberately does not. */
#include "tests/harness/check.h"

int main(int argc, char **argv)
{
    enum { BYTES = 1300000, MESSAGES = 400 };
    int size = 128 << 20;
    MPI_Init(&argc, &argv);
    char *message = allocate(BYTES);
    if (rank_in(MPI_COMM_WORLD) == 0) {
        void *buffer = allocate(size);
        long before = resident_kib();
        MPI_Buffer_attach(buffer, size);
        for (int i = 0; i < MESSAGES; i++) {
            fill(message, BYTES, i);
            MPI_Bsend(message, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        }
        MPI_Buffer_detach(&buffer, &size);
        free(buffer);
        long grown = (proc_kib("/proc/self/status", "VmHWM:") - before) / 1024;
        CHECK_THAT(SANITIZED || grown < 160, "the sender grew by %ld MiB with 128 MiB attached", grown);
    } else {
        sleep_milliseconds(2000);
        for (int i = 0; i < MESSAGES; i++) {
            MPI_Recv(message, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK_THAT(holds(message, BYTES, i), "message %d is wrong", i);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("ok: %d buffered messages\n", MESSAGES);
    free(message);
    return MPI_Finalize();
}
