/* Ranks 1 and 2 are tenants of rank 0, which never helps them from inside a call. With "sleeps" or "computes" it stays
 * away until they have finished, and with "leaves" it goes straight to MPI_Finalize. With "dies" they get an error. */
#include "tests/harness/check.h"

#include <signal.h>
#include <unistd.h>

enum { LARGE = 3 << 20 };

static volatile sig_atomic_t is_over;

static void end_absence(int number)
{
    (void)number;
    is_over = true;
}

static void talk(int other, int size)
{
    char *out = allocate(size), *in = allocate(size);

    fill(out, size, other);
    MPI_Sendrecv(out, size, MPI_BYTE, other, 0, in, size, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(holds(in, size, 3 - other));
    free(out);
    free(in);
}

static void be_owner(const char *manner)
{
    if (strcmp(manner, "dies") == 0)
        raise(SIGKILL);
    while (!is_over && strcmp(manner, "leaves") != 0)
        if (strcmp(manner, "sleeps") == 0)
            sleep_milliseconds(10);
}

int main(int count, char **arguments)
{
    int process = getpid();

    CHECK_EQUAL(count, 2);
    signal(SIGUSR1, SIG_IGN); /* by which Hydra tells of a death */
    signal(SIGUSR2, end_absence);
    MPI_Init(NULL, NULL);
    MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);

    int rank = rank_in(MPI_COMM_WORLD);
    if (rank == 0) {
        be_owner(arguments[1]);
        return MPI_Finalize();
    }
    sleep_milliseconds(100);
    for (int size = 1; size <= LARGE; size += size / 2 + 1)
        talk(3 - rank, size);
    if (rank == 1 && strcmp(arguments[1], "leaves") != 0)
        CHECK_EQUAL(kill(process, SIGUSR2), 0);
    return MPI_Finalize();
}
