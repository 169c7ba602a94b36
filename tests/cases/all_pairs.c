/* Any number of ranks. Every pair exchanges small and large messages, received from any source.
 * Run it with more ranks on a node than the node has network contexts. */
#include "tests/harness/check.h"

int main(int argc, char **argv)
{
    static const int sizes[] = {8, 300000, 0, 5000, 40};
    enum { KINDS = sizeof sizes / sizeof *sizes, LARGEST = 300000 };
    MPI_Init(&argc, &argv);
    int me = rank_in(MPI_COMM_WORLD), n = size_of(MPI_COMM_WORLD), *next = allocate(n * sizeof *next);
    char *out = allocate(LARGEST), *in = allocate(LARGEST);
    MPI_Request *sends = allocate(sizeof(MPI_Request) * n * KINDS);
    fill(out, LARGEST, me);
    for (int i = 0; i < n * KINDS; i++)
        MPI_Isend(out, sizes[i / n], MPI_BYTE, (me + i) % n, i / n, MPI_COMM_WORLD, &sends[i]);
    for (int i = 0; i < n * KINDS; i++) {
        MPI_Status status;
        int bytes;
        MPI_Recv(in, LARGEST, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        int from = status.MPI_SOURCE;
        CHECK_THAT(status.MPI_TAG == next[from]++, "messages from %d overtook each other", from);
        CHECK_THAT(bytes == sizes[status.MPI_TAG] && holds(in, bytes, from), "a message from %d is wrong", from);
    }
    MPI_Waitall(n * KINDS, sends, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (me == 0)
        printf("ok: %d ranks\n", n);
    free(next);
    free(out);
    free(in);
    free(sends);
    return MPI_Finalize();
}
