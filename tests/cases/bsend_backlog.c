/* Usage: bsend_backlog [BUFFER_MIB MESSAGES], with 2 ranks. 400 buffered sends of 1.3 MB through a 128 MB buffer, to a
 * receiver that starts late. The buffer fills; every message must still arrive, in order, within the attached memory.
 * The standard lets a library fail here; minimpi deliberately does not. */
#include "tests/harness/check.h"

int main(int argc, char **argv)
{
    enum { BYTES = 1300000 };
    int mib = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 128, size = mib << 20;
    int messages = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 400;
    MPI_Init(&argc, &argv);
    char *message = allocate(BYTES);
    if (rank_in(MPI_COMM_WORLD) == 0) {
        void *buffer = allocate(size);
        long before = resident_kib();
        MPI_Buffer_attach(buffer, size);
        for (int i = 0; i < messages; i++) {
            fill(message, BYTES, i);
            MPI_Bsend(message, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        }
        MPI_Buffer_detach(&buffer, &size);
        free(buffer);
        long grown = (proc_kib("/proc/self/status", "VmHWM:") - before) / 1024;
        CHECK_THAT(SANITIZED || grown < mib + 32, "the sender grew by %ld MiB with %d MiB attached", grown, mib);
    } else {
        sleep_milliseconds(2000);
        for (int i = 0; i < messages; i++) {
            MPI_Recv(message, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK_THAT(holds(message, BYTES, i), "message %d is wrong", i);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("ok: %d buffered messages\n", messages);
    free(message);
    return MPI_Finalize();
}
