/* What another thread sets while MPI starts stays, and nothing else is added. */
#include "tests/harness/check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { VARIABLES_MAX = 2000 };

static atomic_bool has_started;
static int set_count;

static int count_variables(void)
{
    int count = 0;

    while (environ[count])
        count++;
    return count;
}

static const char *name_of(int number)
{
    static char name[32];

    snprintf(name, sizeof name, "SET_MEANWHILE_%d", number);
    return name;
}

/* It only replaces values, since a list that grows is not safe to read in any other thread. */
static void *set_variables(void *unused)
{
    for (; set_count < VARIABLES_MAX && !has_started; set_count++) {
        setenv(name_of(set_count), "new", 1);
        sleep_milliseconds(1);
    }
    return unused;
}

int main(void)
{
    MPI_Session session;
    pthread_t thread;

    for (int i = 0; i < VARIABLES_MAX; i++)
        setenv(name_of(i), "old", 1);
    int count = count_variables();

    CHECK(pthread_create(&thread, NULL, set_variables, NULL) == 0);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Finalize();
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    has_started = true;
    pthread_join(thread, NULL);

    for (int i = 0; i < set_count; i++) {
        const char *value = getenv(name_of(i));

        CHECK_THAT(value && strcmp(value, "new") == 0, "%s is lost", name_of(i));
    }
    CHECK_EQUAL(count_variables(), count);
    return MPI_Session_finalize(&session);
}
