/* The tool interface starts without MPI, counts its users, offers settings and counters, and never calls an error
 * handler. */
#include "tests/harness/check.h"

enum { TEXT_MAX = 1024 };

/* Every variable is found by its name, and is in one category. */
static void check_lists(void)
{
    char name[TEXT_MAX];
    int settings, counters, count, index, size, class, members[64];

    CHECK(MPI_T_cvar_get_num(&settings) == MPI_SUCCESS && MPI_T_pvar_get_num(&counters) == MPI_SUCCESS);
    CHECK(MPI_T_event_get_num(&count) == MPI_SUCCESS && count == 0);
    CHECK_EQUAL(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);
    for (int i = 0; i < settings; i++) {
        MPI_T_cvar_get_info(i, name, &(int){TEXT_MAX}, NULL, NULL, NULL, NULL, &size, NULL, NULL);
        CHECK(size > 1 && MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS && index == i);
    }
    for (int i = 0; i < counters; i++) {
        MPI_T_pvar_get_info(i, name, &(int){TEXT_MAX}, NULL, &class, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        CHECK(MPI_T_pvar_get_index(name, class, &index) == MPI_SUCCESS && index == i);
    }
    CHECK_EQUAL(MPI_T_category_get_index("counters", &index), MPI_SUCCESS);
    size = 4;
    CHECK_EQUAL(MPI_T_category_get_info(index, name, &size, NULL, NULL, NULL, &count, NULL), MPI_SUCCESS);
    CHECK(strcmp(name, "cou") == 0 && count == counters);
    CHECK(MPI_T_category_get_pvars(index, 64, members) == MPI_SUCCESS && members[counters - 1] == counters - 1);
    CHECK_EQUAL(MPI_T_cvar_get_index("anything", &index), MPI_T_ERR_INVALID_NAME);
    CHECK_EQUAL(MPI_T_cvar_handle_alloc(settings, NULL, &(MPI_T_cvar_handle){0}, &count), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(MPI_T_cvar_read(MPI_T_CVAR_HANDLE_NULL, name), MPI_T_ERR_INVALID_HANDLE);
}

/* Tries to write the setting, and returns the error. */
static int change_bsend(const char *value, const char *expected)
{
    MPI_T_cvar_handle handle;
    char text[TEXT_MAX];
    int index, count;

    MPI_T_cvar_get_index("MINIMPI_BSEND", &index);
    CHECK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) == MPI_SUCCESS && count <= TEXT_MAX);

    int error = MPI_T_cvar_write(handle, value);
    CHECK(MPI_T_cvar_read(handle, text) == MPI_SUCCESS && strcmp(text, expected) == 0);
    CHECK(MPI_T_cvar_handle_free(&handle) == MPI_SUCCESS && handle == MPI_T_CVAR_HANDLE_NULL);
    return error;
}

static MPI_T_pvar_handle open_counter(MPI_T_pvar_session session, const char *name, int class)
{
    MPI_T_pvar_handle handle;
    int index, count;

    CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    CHECK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count) == MPI_SUCCESS && count == 1);
    return handle;
}

static unsigned long long value_of(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    unsigned long long value;

    CHECK_EQUAL(MPI_T_pvar_read(session, handle, &value), MPI_SUCCESS);
    return value;
}

static void send_bytes(int count)
{
    char bytes[100] = "";

    MPI_Sendrecv_replace(bytes, count, MPI_BYTE, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void check_counting(MPI_T_pvar_session session)
{
    MPI_T_pvar_handle sent = open_counter(session, "bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle live = open_counter(session, "live_requests", MPI_T_PVAR_CLASS_LEVEL);
    unsigned long long value;
    MPI_Request request;

    send_bytes(1);
    CHECK_EQUAL(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
    send_bytes(10);
    MPI_T_pvar_stop(session, sent);
    send_bytes(100);
    CHECK_EQUAL(value_of(session, sent), 10);
    MPI_T_pvar_start(session, sent);
    send_bytes(5);
    CHECK(MPI_T_pvar_readreset(session, sent, &value) == MPI_SUCCESS && value == 15);
    send_bytes(2);
    CHECK_EQUAL(value_of(session, sent), 2);
    MPI_Recv_init(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    CHECK_EQUAL(value_of(session, live), 1);
    MPI_Request_free(&request);
    CHECK_EQUAL(MPI_T_pvar_stop(session, live), MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK_EQUAL(MPI_T_pvar_write(session, live, &value), MPI_T_ERR_PVAR_NO_WRITE);
    CHECK(MPI_T_pvar_handle_free(session, &live) == MPI_SUCCESS && live == MPI_T_PVAR_HANDLE_NULL);
}

static void check_session(void)
{
    MPI_T_pvar_session session, freed;
    MPI_T_pvar_handle handle;
    int count;

    CHECK_EQUAL(MPI_T_pvar_session_create(&session), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_pvar_handle_alloc(session, -1, NULL, &handle, &count), MPI_T_ERR_INVALID_INDEX);
    check_counting(session);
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
    check_lists();
    CHECK_EQUAL(change_bsend("perhaps", "wait"), MPI_T_ERR_INVALID);
    CHECK_EQUAL(change_bsend("fail", "fail"), MPI_SUCCESS);
    MPI_Init(NULL, NULL);
    CHECK_EQUAL(change_bsend("wait", "fail"), MPI_T_ERR_CVAR_SET_NEVER);
    CHECK_EQUAL(MPI_T_init_thread(MPI_THREAD_SINGLE, &number), MPI_SUCCESS);
    check_session();
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
    MPI_Finalize();
    check_lists();
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    return 0;
}
