/* 2 ranks. Each step sends a header, waits for an acknowledgement, then sends a body whose size
 * the receiver did not know. Memory must stay flat.
 * With the argument "forget", the header's request is never completed, an error that is the usual
 * cause of such growth: the run must finish and the library must say which call leaked how many requests. */
#include "tests/harness/check.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int forget = argc > 1, steps = forget ? 20000 : 200000, me = rank_in(MPI_COMM_WORLD);
    static int header[64];
    static char body[1 << 17];
    long warm = 0;
    for (int step = 0; step < steps; step++) {
        int bytes = (int)(step * 7919L % (step % 100 ? 4000 : (long)sizeof body)), ack = 0;
        MPI_Request head, rest[2];
        if (me == 0) {
            header[0] = bytes;
            MPI_Irecv(&ack, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, &rest[0]);
            MPI_Isend(header, 64, MPI_INT, 1, 1, MPI_COMM_WORLD, &head);
            MPI_Wait(&rest[0], MPI_STATUS_IGNORE);
            if (!forget)
                MPI_Wait(&head, MPI_STATUS_IGNORE);
            fill(body, bytes, step);
            MPI_Isend(body, bytes, MPI_BYTE, 1, 3, MPI_COMM_WORLD, &rest[1]);
            MPI_Wait(&rest[1], MPI_STATUS_IGNORE);
        } else {
            MPI_Irecv(header, 64, MPI_INT, 0, 1, MPI_COMM_WORLD, &head);
            MPI_Wait(&head, MPI_STATUS_IGNORE);
            MPI_Irecv(body, header[0], MPI_BYTE, 0, 3, MPI_COMM_WORLD, &rest[0]);
            MPI_Isend(&ack, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &rest[1]);
            MPI_Waitall(2, rest, MPI_STATUSES_IGNORE);
            CHECK_THAT(holds(body, bytes, step), "step %d is wrong", step);
        }
        if (step == steps / 4)
            warm = resident_kib();
    }
    long grown = resident_kib() - warm;
    CHECK_THAT(SANITIZED || forget || grown <= 256, "rank %d grew by %ld KiB", me, grown);
    MPI_Barrier(MPI_COMM_WORLD);
    if (me == 0)
        printf("ok: grew %ld KiB\n", grown);
    return MPI_Finalize();
}
