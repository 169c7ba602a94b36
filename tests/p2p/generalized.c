/* When the callbacks of a generalised request run, and where their results go. */
#include "traffic.h"

static struct calls {
    int queries, frees, cancels, was_complete, result;
} calls;

static int query(void *state, MPI_Status *status)
{
    CHECK(state == &calls);
    calls.queries++;
    MPI_Status_set_source(status, 3);
    MPI_Status_set_tag(status, 4);
    MPI_Status_set_elements(status, MPI_BYTE, 5);
    return MPI_Status_set_cancelled(status, calls.cancels > 0);
}

static int release(void *state)
{
    CHECK(state == &calls);
    calls.frees++;
    return calls.result;
}

static int cancel(void *state, int complete)
{
    CHECK(state == &calls);
    calls.cancels++;
    calls.was_complete = complete;
    return MPI_SUCCESS;
}

static MPI_Request begin(int result)
{
    MPI_Request request;

    calls = (struct calls){.result = result};
    MPI_Grequest_start(query, release, cancel, &calls, &request);
    return request;
}

int main(void)
{
    MPI_Request request, copy;
    MPI_Status status;
    int cancelled;

    start();
    return_errors();
    request = begin(MPI_SUCCESS);
    CHECK(!is_complete(request) && calls.queries == 0);
    MPI_Grequest_complete(request);
    CHECK(is_complete(request) && calls.queries == 1 && calls.frees == 0);
    MPI_Wait(&request, &status);
    check_status(&status, 3, 4, 5);
    CHECK(request == MPI_REQUEST_NULL && calls.queries == 2 && calls.frees == 1);

    request = begin(MPI_SUCCESS);
    MPI_Cancel(&request);
    CHECK(calls.cancels == 1 && !calls.was_complete);
    MPI_Grequest_complete(request);
    MPI_Cancel(&request);
    CHECK(calls.cancels == 2 && calls.was_complete);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);

    copy = request = begin(MPI_SUCCESS);
    MPI_Request_free(&request);
    CHECK_EQUAL(calls.frees, 0);
    CHECK_EQUAL(MPI_Grequest_complete(copy), MPI_SUCCESS);
    CHECK(calls.frees == 1 && calls.queries == 0);

    request = begin(MPI_ERR_OTHER);
    MPI_Grequest_complete(request);
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_OTHER, "");
    request = begin(MPI_ERR_OTHER);
    MPI_Grequest_complete(request);
    CHECK_EQUAL(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    CHECK_ERROR(status.MPI_ERROR, MPI_ERR_OTHER, "");
    return MPI_Finalize();
}
