/* Sessions work without MPI_Init, beside it, and again after the last one has ended. */
#include "tests/core/info_value.h"

static MPI_Session open_session(MPI_Info info)
{
    MPI_Session session;

    CHECK_EQUAL(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    return session;
}

static void close_session(MPI_Session session)
{
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    CHECK(session == MPI_SESSION_NULL);
}

/* Sums over the set, and returns its size. */
static int use_set(MPI_Session session, const char *name)
{
    int one = 1, sum;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info info;
    char size[16];

    CHECK_EQUAL(MPI_Group_from_session_pset(session, name, &group), MPI_SUCCESS);
    MPI_Comm_create_from_group(group, "sessions test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, size_of(comm));
    MPI_Comm_free(&comm);

    snprintf(size, sizeof size, "%d", sum);
    MPI_Session_get_pset_info(session, name, &info);
    CHECK(info_has(info, "mpi_size", size));
    MPI_Info_free(&info);
    return sum;
}

static void check_set_names(MPI_Session session)
{
    char name[MPI_MAX_PSET_NAME_LEN];
    int count, size = 0;

    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQUAL(count, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &size, NULL);
    CHECK_EQUAL(size, sizeof "mpi://WORLD");
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &size, name);
    CHECK(strcmp(name, "mpi://SELF") == 0);
    size = 4;
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &size, name);
    CHECK(strcmp(name, "mpi") == 0);
    CHECK_ERROR(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 2, &size, name), MPI_ERR_ARG, "n is 2");
    CHECK_ERROR(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &size, NULL), MPI_ERR_ARG, "pset_name is NULL");
}

static void check_hints(void)
{
    MPI_Session session;
    MPI_Info info, used;

    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "many");
    CHECK_ERROR(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE, "thread_level is \"many\"");
    MPI_Info_set(info, "thread_level", "MPI_THREAD_FUNNELED");
    MPI_Info_set(info, "mpi_memory_alloc_kinds", "cuda:device,mpi:win_allocate_shared,system");
    MPI_Info_set(info, "unknown", "ignored");
    session = open_session(info);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &used);
    CHECK(info_has(used, "thread_level", "MPI_THREAD_FUNNELED") && info_has(used, "unknown", NULL));
    CHECK(info_has(used, "mpi_memory_alloc_kinds", "mpi,system,mpi:win_allocate_shared"));
    MPI_Info_free(&used);
    close_session(session);
}

/* Returns the size of the job. */
static int check_alone(void)
{
    MPI_Session session = open_session(MPI_INFO_NULL);
    int size = use_set(session, "mpi://WORLD");

    CHECK_EQUAL(use_set(session, "mpi://SELF"), 1);
    check_set_names(session);
    close_session(session);
    return size;
}

static void check_beside_the_world(int size)
{
    MPI_Session early = open_session(MPI_INFO_NULL);
    int count;

    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Session late = open_session(MPI_INFO_NULL);
    CHECK(size_of(MPI_COMM_WORLD) == size && use_set(early, "mpi://WORLD") == size);
    close_session(early);
    CHECK_ERROR(MPI_Session_get_num_psets(early, MPI_INFO_NULL, &count), MPI_ERR_SESSION, "has been freed");
    CHECK_ERROR(MPI_Session_finalize(&early), MPI_ERR_SESSION, "has been freed");
    MPI_Finalize();
    CHECK_EQUAL(use_set(late, "mpi://WORLD"), size);
    close_session(late);
}

int main(void)
{
    int size = check_alone();

    CHECK_EQUAL(check_alone(), size);
    check_hints();
    check_beside_the_world(size);
    CHECK_EQUAL(check_alone(), size);
    return 0;
}
