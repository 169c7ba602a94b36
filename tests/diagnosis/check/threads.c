/* Calls that the thread level forbids, on 2 ranks. The second argument is the level, from 0 to 3. */
#include "tests/diagnosis/check/cases.h"

#include <pthread.h>

static void *run(void *function)
{
    (*(void (**)(void))function)();
    return NULL;
}

/* The main thread does `own` meanwhile, unless that is NULL. */
static void in_thread(void (*function)(void), void (*own)(void))
{
    pthread_t thread;

    pthread_create(&thread, NULL, run, (void *)&function);
    if (own)
        own();
    pthread_join(thread, NULL);
}

static void ask_size(void)
{
    size_of(WORLD);
}

static void ask_whether_main(void)
{
    MPI_Is_thread_main(&(int){0});
    MPI_Query_thread(&(int){0});
}

static void wait_for_ever(void)
{
    MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void barrier(void)
{
    MPI_Barrier(WORLD);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void finalize_later(void)
{
    sleep_milliseconds(1000);
    MPI_Finalize();
}

static void other_thread(void)
{
    in_thread(ask_size, NULL);
}

static void harmless(void)
{
    in_thread(ask_whether_main, ask_size);
}

/* Rank 1 stays out of MPI, so that rank 0's calls do not end and are no deadlock. */
static void on_first_rank(void (*function)(void), void (*own)(void))
{
    if (rank == 0)
        in_thread(function, own);
    sleep_milliseconds(30000);
}

static void at_once(void)
{
    on_first_rank(wait_for_ever, wait_for_ever);
}

static void collectives_at_once(void)
{
    on_first_rank(barrier, barrier);
}

static void foreign_finalize(void)
{
    on_first_rank(finalize, NULL);
}

static void early_finalize(void)
{
    on_first_rank(wait_for_ever, finalize_later);
}

int main(int count, char **arguments)
{
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
    static const struct test_case cases[] = {
        CASE(other_thread),        CASE(harmless),         CASE(at_once),
        CASE(collectives_at_once), CASE(foreign_finalize), CASE(early_finalize),
    };

    return count == 3 ? run_cases(arguments, levels[arguments[2][0] % 4], cases, COUNT_OF(cases)) : EXIT_FAILURE;
}
