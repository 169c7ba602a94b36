/* Large messages from buffers that keep coming back, enough of them to be tried in each way that they can move. */
#include "tests/harness/check.h"

enum { WORDS = (3 << 20) / 8 + 5, MESSAGES = 64, STRIDE = 509 };

static uint64_t word(int sender, int message, size_t index)
{
    return (uint64_t)sender << 48 | (uint64_t)message << 32 | index;
}

int main(void)
{
    uint64_t *out = calloc(WORDS, sizeof *out), *in = calloc(WORDS + 1, sizeof *in);
    int rank;

    CHECK(out && in);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int message = 0; message < MESSAGES; message++) {
        for (size_t i = (WORDS - 1) % STRIDE; i < WORDS; i += STRIDE)
            out[i] = word(rank, message, i);
        MPI_Sendrecv(out, WORDS, MPI_UINT64_T, !rank, 0, in, WORDS + 1, MPI_UINT64_T, !rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        for (size_t i = (WORDS - 1) % STRIDE; i < WORDS; i += STRIDE)
            CHECK_EQUAL(in[i], word(!rank, message, i));
        CHECK_EQUAL(in[WORDS], 0);
    }
    free(out);
    free(in);
    return MPI_Finalize();
}
