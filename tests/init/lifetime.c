/* What may be called before MPI_Init and after MPI_Finalize, and what starting gives, in a job with no launcher. */
#include "tests/core/child.h"

#include <pthread.h>

static int wanted_level;

static void check_state(int expected_initialized, int expected_finalized)
{
    int initialized, finalized;

    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    CHECK_EQUAL(initialized, expected_initialized);
    CHECK_EQUAL(finalized, expected_finalized);
}

static void use_what_is_always_allowed(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int number, other;
    MPI_Info info;

    MPI_Get_version(&number, &other);
    MPI_Get_library_version(text, &number);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "value");
    MPI_Info_free(&info);
    MPI_Info_get_nkeys(MPI_INFO_ENV, &number);
    MPI_Error_string(MPI_ERR_TAG, text, &number);
    MPI_Add_error_class(&number);
    MPI_Error_class(number, &other);
    CHECK_EQUAL(other, number);
    MPI_Remove_error_class(number);
}

static void job_of_one(void)
{
    int sent = 42, received = 0;

    check_state(false, false);
    use_what_is_always_allowed();
    MPI_Init(NULL, NULL);
    check_state(true, false);
    CHECK(size_of(MPI_COMM_WORLD) == 1 && rank_in(MPI_COMM_WORLD) == 0);
    MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(received, sent);
    MPI_Finalize();
    check_state(true, true);
    use_what_is_always_allowed();
}

static void barrier_before_init(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void finalize_before_init(void)
{
    MPI_Finalize();
}

/* The handlers end with their communicators. */
static void start_and_end(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Finalize();
}

static void barrier_after_finalize(void)
{
    start_and_end();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void finalize_twice(void)
{
    start_and_end();
    MPI_Finalize();
}

static void init_after_finalize(void)
{
    start_and_end();
    MPI_Init(NULL, NULL);
}

static void init_twice(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    CHECK_ERROR(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "MPI_Init: ");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

static void world_in_a_session(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    check_state(false, false);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *ask_if_main(void *flag)
{
    MPI_Is_thread_main(flag);
    return NULL;
}

static void init_with_level(void)
{
    int provided, queried, is_main;
    pthread_t thread;

    MPI_Init_thread(NULL, NULL, wanted_level, &provided);
    MPI_Query_thread(&queried);
    CHECK(provided >= wanted_level && queried == provided);
    MPI_Is_thread_main(&is_main);
    CHECK(is_main);
    CHECK(pthread_create(&thread, NULL, ask_if_main, &is_main) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(!is_main);
    MPI_Finalize();
}

int main(void)
{
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};

    CHECK_CHILD(job_of_one, 0, NULL);
    CHECK_CHILD(barrier_before_init, MPI_ERR_OTHER, "MPI_Barrier: called before MPI_Init");
    CHECK_CHILD(finalize_before_init, MPI_ERR_OTHER, "MPI_Finalize: called before MPI_Init");
    CHECK_CHILD(barrier_after_finalize, MPI_ERR_OTHER, "MPI_Barrier: called after MPI_Finalize");
    CHECK_CHILD(finalize_twice, MPI_ERR_OTHER, "MPI_Finalize: called after MPI_Finalize");
    CHECK_CHILD(init_after_finalize, MPI_ERR_OTHER, "MPI_Init: ");
    CHECK_CHILD(init_twice, 0, NULL);
    CHECK_CHILD(world_in_a_session, MPI_ERR_COMM, "comm is MPI_COMM_WORLD, which exists only between");
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        wanted_level = levels[i];
        CHECK_CHILD(init_with_level, 0, NULL);
    }
    wanted_level = 3;
    CHECK_CHILD(init_with_level, MPI_ERR_ARG, "required is 3");
    return 0;
}
