/* A thread that waits for the library's lock is about to call MPI, so it is not idle, unless it is one of ours. */
#include "progress/lock.h"
#include "support/threads.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <semaphore.h>

enum { WAITERS = 3, LOOKS = 20 }; /* the first waits for the mutex, and the others for their turn at that */

static void *take_lock(void *unused)
{
    lock_acquire();
    lock_release();
    return unused;
}

static void *take_semaphore(void *semaphore)
{
    assert_int_equal(sem_wait(semaphore), 0);
    return NULL;
}

static bool are_ever_idle(size_t expected)
{
    size_t count;

    for (int look = 0; look < LOOKS; look++) {
        sleep_milliseconds(10);
        if (threads_are_idle(NULL, 0, lock_has_futex, &count) && count == expected)
            return true;
    }
    return false;
}

static void the_programs_threads_are_not_idle(void **state)
{
    pthread_t threads[WAITERS];

    (void)state;
    lock_acquire();
    for (size_t i = 0; i < WAITERS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, take_lock, NULL), 0);
        assert_false(are_ever_idle(i + 1));
    }
    lock_release();
    for (size_t i = 0; i < WAITERS; i++)
        pthread_join(threads[i], NULL);
}

static void ours_do_not_count(void **state)
{
    pthread_t ours, parked;
    sem_t semaphore;

    (void)state;
    lock_acquire();
    threads_expect();
    assert_int_equal(pthread_create(&ours, NULL, take_lock, NULL), 0);
    threads_adopt();
    assert_int_equal(sem_init(&semaphore, false, 0), 0);
    assert_int_equal(pthread_create(&parked, NULL, take_semaphore, &semaphore), 0);
    while (!are_ever_idle(1))
        continue;
    lock_release();
    sem_post(&semaphore);
    pthread_join(ours, NULL);
    pthread_join(parked, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_programs_threads_are_not_idle),
                                       cmocka_unit_test(ours_do_not_count)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
