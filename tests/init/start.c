/* Usage: start world|session first|last|all
 * Starting meets a failed call on those ranks. It then works all the same, or gives an error that says why. */
#include "tests/harness/check.h"
#include "tests/harness/fault.h"

static int announced_size(void)
{
    const char *text = getenv("PMI_SIZE");

    return text ? (int)strtol(text, NULL, 10) : 1;
}

static void check_whole_job(MPI_Comm comm)
{
    int one = 1, sum;

    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, announced_size());
}

static void start_world(long fault)
{
    fault_arm(fault);
    MPI_Init(NULL, NULL);
    fault_disarm();
    check_whole_job(MPI_COMM_WORLD);
    MPI_Finalize();
}

/* The text names the call once, however many layers it has passed. In a larger job the cause may be another rank's. */
static void check_explanation(int error, const char *failed)
{
    char text[MPI_MAX_ERROR_STRING];

    MPI_Error_string(error, text, &(int){0});
    CHECK_THAT(!strstr(text + 1, "MPI_Session_init"), "%s", text);
    if (announced_size() == 1 && strstr(failed, "alloc"))
        CHECK_ERROR(error, MPI_ERR_NO_MEM, "MPI_Session_init");
}

/* A second try succeeds in a job of one. In a larger job it may be refused, since the others have gone on. */
static int start_session(long fault)
{
    char text[MPI_MAX_ERROR_STRING];
    MPI_Session session;

    fault_arm(fault);
    int error = MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    const char *failed = fault_disarm();
    if (error != MPI_SUCCESS) {
        check_explanation(error, failed);
        CHECK(session == MPI_SESSION_NULL);
        error = MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    }
    if (error != MPI_SUCCESS) {
        MPI_Error_string(error, text, &(int){0});
        CHECK_THAT(announced_size() > 1, "%s", text);
        fprintf(stderr, "minimpi: %s\n", text);
        return 1;
    }
    MPI_Comm comm = session_world(session);
    check_whole_job(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    return 0;
}

int main(int count, char **arguments)
{
    CHECK_EQUAL(count, 3);
    if (strcmp(arguments[1], "session") == 0)
        return start_session(fault_chosen_for(arguments[2]));
    start_world(fault_chosen_for(arguments[2]));
    return 0;
}
