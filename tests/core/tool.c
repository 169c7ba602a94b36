/* The tool interface starts without MPI, counts its users, offers nothing, and never calls an error handler. */
#include "tests/harness/check.h"

static void check_lists_are_empty(void)
{
    static int (*const counters[])(int *) = {MPI_T_cvar_get_num, MPI_T_pvar_get_num, MPI_T_category_get_num,
                                             MPI_T_event_get_num, MPI_T_source_get_num};
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    int number;

    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        number = -1;
        CHECK(counters[i](&number) == MPI_SUCCESS && number == 0);
        CHECK_EQUAL(counters[i](NULL), MPI_T_ERR_INVALID);
    }
    CHECK_EQUAL(MPI_T_cvar_get_index("anything", &number), MPI_T_ERR_INVALID_NAME);
    CHECK_EQUAL(MPI_T_cvar_handle_alloc(0, NULL, &handle, &number), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(MPI_T_cvar_read(handle, &number), MPI_T_ERR_INVALID_HANDLE);
}

static void check_session(void)
{
    MPI_T_pvar_session session, freed;
    MPI_T_pvar_handle handle;
    int count;

    CHECK_EQUAL(MPI_T_pvar_session_create(&session), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_pvar_handle_alloc(session, 0, NULL, &handle, &count), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_pvar_stop(session, MPI_T_PVAR_HANDLE_NULL), MPI_T_ERR_INVALID_HANDLE);
    freed = session;
    CHECK(MPI_T_pvar_session_free(&session) == MPI_SUCCESS && session == MPI_T_PVAR_SESSION_NULL);
    CHECK_EQUAL(MPI_T_pvar_reset(freed, MPI_T_PVAR_ALL_HANDLES), MPI_T_ERR_INVALID_SESSION);
    CHECK_EQUAL(MPI_T_pvar_session_free(&session), MPI_T_ERR_INVALID_SESSION);
}

int main(void)
{
    int number;

    CHECK_EQUAL(MPI_T_cvar_get_num(&number), MPI_T_ERR_NOT_INITIALIZED);
    CHECK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &number) == MPI_SUCCESS && number == MPI_THREAD_MULTIPLE);
    check_lists_are_empty();
    MPI_Init(NULL, NULL);
    CHECK_EQUAL(MPI_T_init_thread(MPI_THREAD_SINGLE, &number), MPI_SUCCESS);
    check_session();
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
    MPI_Finalize();
    check_lists_are_empty();
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    return 0;
}
