/* A work queue that is only a shared counter. Every rank draws the number of its next task from it, so fast ranks do
 * more tasks than slow ones. Rank 0 owns the counter, and never calls MPI while the others draw: it works on a long
 * task of its own.
 *
 *   mpicc work_queue.c -o work_queue && mpiexec -n 4 ./work_queue
 */
#include <mpi.h>
#include <stdio.h>

enum { TASKS = 200, NUMBERS_PER_TASK = 750, OWNER = 0 };

static long count_primes(long first, long end)
{
    long primes = 0;

    for (long number = first < 2 ? 2 : first; number < end; number++) {
        long divisor = 2;

        while (divisor * divisor <= number && number % divisor != 0)
            divisor++;
        primes += divisor * divisor > number;
    }
    return primes;
}

static long draw_task(MPI_Win queue)
{
    long one = 1, task;

    MPI_Win_lock(MPI_LOCK_SHARED, OWNER, 0, queue);
    MPI_Fetch_and_op(&one, &task, MPI_LONG, OWNER, 0, MPI_SUM, queue);
    MPI_Win_unlock(OWNER, queue);
    return task;
}

int main(int argc, char **argv)
{
    long counter = 0, limit = (long)TASKS * NUMBERS_PER_TASK, expected = 0, primes = 0, total = 0;
    int rank, size;
    MPI_Win queue;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_create(&counter, rank == OWNER ? sizeof counter : 0, sizeof counter, MPI_INFO_NULL, MPI_COMM_WORLD, &queue);

    /* The owner does the whole job alone, as a check, and only then looks whether any task is left. */
    if (rank == OWNER)
        expected = count_primes(0, limit);
    for (long task = draw_task(queue); task < TASKS; task = draw_task(queue))
        primes += count_primes(task * NUMBERS_PER_TASK, (task + 1) * NUMBERS_PER_TASK);

    MPI_Reduce(&primes, &total, 1, MPI_LONG, MPI_SUM, OWNER, MPI_COMM_WORLD);
    if (rank == OWNER)
        printf("%d ranks found %ld primes below %ld; the owner's share was %ld.\n", size, total, limit, primes);
    MPI_Win_free(&queue);
    MPI_Finalize();
    return total != expected;
}
