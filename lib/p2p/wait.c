/* The Wait, Test and Request_get_status families. */
#include "lib/core/status.h"
#include "lib/p2p/search.h"

#include <stdio.h>

enum manner {
    WAIT,
    TEST,
    INSPECT, /* Request_get_status: like TEST, but the request stays as it is */
};

static void set_empty(MPI_Status *status)
{
    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    if (status)
        status->MPI_ERROR = MPI_SUCCESS;
}

static inline MPI_Status *status_at(MPI_Status statuses[], int index)
{
    return statuses ? &statuses[index] : MPI_STATUS_IGNORE;
}

static inline void give_status(const struct request *request, MPI_Status *status)
{
    if (status) {
        status_set(status, request->source, request->tag, request->bytes);
        status_set_cancelled(status, request->is_cancelled);
    }
}

/* Gives the outcome of a complete request, and unless it is only inspected, retires it. */
static ALWAYS_INLINE int reap(struct request *request, MPI_Request *handle, enum manner manner, MPI_Status *status)
{
    if (UNLIKELY(p2p_is_observed))
        p2p_show_reaping(request);

    int error = request->error;
    if (UNLIKELY(request->class->query))
        error = request->class->query(request, status);
    else
        give_status(request, status);
    if (UNLIKELY(error != MPI_SUCCESS))
        request_blame(request, error);
    if (manner == INSPECT)
        return error;
    if (request->class->start) {
        request->state = REQUEST_INACTIVE;
        completions.unreaped--;
        return error;
    }
    *handle = MPI_REQUEST_NULL;
    int free_error = request_free(request);
    return error != MPI_SUCCESS ? error : free_error;
}

static ALWAYS_INLINE int complete_one(enum manner manner, MPI_Request *handle, int *flag, MPI_Status *status)
{
    struct request *request = NULL;

    TRY(check_pointer(handle, "request"));
    TRY(check_pointer(flag, "flag"));
    if (*handle != MPI_REQUEST_NULL)
        TRY(request_find(*handle, "request", &request));
    if (!request || request->state == REQUEST_INACTIVE) {
        *flag = true;
        set_empty(status);
        return MPI_SUCCESS;
    }
    if (request->state == REQUEST_ACTIVE) {
        if (manner == WAIT)
            request_wait(request);
        else
            progress_test_for(request_has_ended, request);
    }
    *flag = request->state == REQUEST_COMPLETE;
    return *flag ? reap(request, handle, manner, status) : MPI_SUCCESS;
}

static COLD int reject(const MPI_Request handles[], int index)
{
    char argument[40];

    snprintf(argument, sizeof argument, "array_of_requests[%d]", index);
    return error_nonzero(object_reject(handles[index], OBJECT_REQUEST, argument));
}

static int check_array(int count, const char *count_name, const MPI_Request handles[])
{
    TRY(check_count(count, count_name));
    return count > 0 ? check_pointer(handles, "array_of_requests") : MPI_SUCCESS;
}

/* The failures among the requests that one call completes. */
struct failures {
    int first;
    bool is_fatal;
};

static COLD void note_first_failure(struct failures *failures, MPI_Status statuses[], int index, int error)
{
    *failures = (struct failures){error, call_error_is_fatal()};
    for (int i = 0; statuses && i < index; i++)
        statuses[i].MPI_ERROR = MPI_SUCCESS;
}

/* MPI_ERROR is written only when some request fails, unless `always`. */
static inline void note_outcome(struct failures *failures, MPI_Status statuses[], int index, int error, bool always)
{
    if (UNLIKELY(error != MPI_SUCCESS) && failures->first == MPI_SUCCESS)
        note_first_failure(failures, statuses, index, error);
    if (statuses && (always || failures->first != MPI_SUCCESS))
        statuses[index].MPI_ERROR = error;
}

static inline int conclude(const struct failures *failures)
{
    if (LIKELY(failures->first == MPI_SUCCESS))
        return MPI_SUCCESS;
    call_set_cause(failures->first);
    return MPI_ERR_IN_STATUS;
}

/* Checks every handle. Gives the index of the first active request, or `count`. */
static inline int find_first_active(int count, const MPI_Request handles[], int *first)
{
    *first = count;
    for (int i = count; i-- > 0;) {
        const struct request *request = request_lookup(handles[i]);

        if (UNLIKELY(!request) && handles[i] != MPI_REQUEST_NULL)
            return reject(handles, i);
        if (request && request->state == REQUEST_ACTIVE)
            *first = i;
    }
    return MPI_SUCCESS;
}

struct unfinished {
    const MPI_Request *handles;
    int count, index;
};

/* For a loop that tests a long array, which must not be read whole each time: goes on from the active request that the
 * last call found. Returns false if it finds none that way; the caller then checks every handle. */
static NOINLINE bool has_active_still(int count, const MPI_Request handles[], struct unfinished *last)
{
    if (last->handles != handles || last->count != count)
        return false;
    for (; last->index < count; last->index++) {
        const struct request *request = request_lookup(handles[last->index]);

        if (request ? request->state == REQUEST_ACTIVE : handles[last->index] != MPI_REQUEST_NULL)
            return request != NULL;
    }
    return false;
}

/* Gives whether no request is active. */
static inline int test_array(int count, const MPI_Request handles[], int *flag)
{
    static THREAD_LOCAL struct unfinished last;
    int first_active;

    *flag = false;
    if (count > SHORT_ARRAY && has_active_still(count, handles, &last))
        return MPI_SUCCESS;
    TRY(find_first_active(count, handles, &first_active));
    *flag = first_active == count;
    if (count > SHORT_ARRAY)
        last = (struct unfinished){handles, count, first_active};
    return MPI_SUCCESS;
}

static bool has_ended_or_failed(void *argument)
{
    struct remainder *rest = argument;

    for (; rest->next < rest->end; rest->next++) {
        const struct request *request = request_lookup(*rest->next);

        if (request && request->state == REQUEST_ACTIVE)
            return false;
        if (request && request->state == REQUEST_COMPLETE && request->error != MPI_SUCCESS)
            break;
    }
    return true;
}

static bool subscribe_to_remainder(void *rest, unsigned asked, struct queue_key *subject)
{
    return request_end.subscribe(request_lookup(*((struct remainder *)rest)->next), asked, subject);
}

static const struct condition end_of_remainder = {WAIT_ALL_REQUESTS, has_ended_or_failed, subscribe_to_remainder};

/* Waits at least for the first. One at a time, requests are reaped while the later ones arrive; but each wait spins
 * afresh, so once the call has become long the rest are one wait, which can sleep. */
static NOINLINE void wait_in_array(struct request *first, struct remainder rest, uint64_t waited_before)
{
    if (progress_time_waited() - waited_before < MILLISECOND)
        request_wait(first);
    else
        condition_wait(&end_of_remainder, &rest);
}

/* Reaps from `index` on for MPI_Waitall, as long as that takes nothing but freeing. Returns where it has stopped. */
static NOINLINE int reap_successes(int index, int count, MPI_Request handles[], MPI_Status statuses[])
{
    for (struct request *request; index < count && (request = request_lookup(handles[index])); index++) {
        const struct request_class *class = request->class;

        if (request->state != REQUEST_COMPLETE || request->error != MPI_SUCCESS || class->query || class->start ||
            class->destroy)
            break;
        if (statuses) {
            give_status(request, &statuses[index]);
            statuses[index].MPI_ERROR = MPI_SUCCESS;
        }
        handles[index] = MPI_REQUEST_NULL;
        completions.unreaped--;
        request_release(request);
    }
    return index;
}

static ALWAYS_INLINE int complete_all(enum manner manner, int count, MPI_Request handles[], int *flag,
                                      MPI_Status statuses[])
{
    struct failures failures = {MPI_SUCCESS, false};
    uint64_t waited_before = progress_time_waited();

    TRY(check_array(count, "count", handles));
    TRY(check_pointer(flag, "flag"));
    if (manner == WAIT) {
        TRY(find_first_active(count, handles, &(int){0}));
        *flag = true;
    } else {
        TRY(test_array(count, handles, flag));
        if (!*flag) {
            progress_test_for(count <= SHORT_ARRAY ? has_ended_or_failed : NULL,
                              &(struct remainder){handles, &handles[count]});
            TRY(test_array(count, handles, flag));
        }
    }
    /* A failure that will end the job must not wait for the other requests, which may never complete. */
    for (int i = 0; *flag && i < count && !failures.is_fatal; i++) {
        if (manner == WAIT && LIKELY(!p2p_is_observed) && (i = reap_successes(i, count, handles, statuses)) == count)
            break;

        struct request *request = request_lookup(handles[i]);
        int error = MPI_SUCCESS;

        if (UNLIKELY(!request && handles[i] != MPI_REQUEST_NULL)) {
            error = reject(handles, i);
        } else if (!request || request->state == REQUEST_INACTIVE) {
            set_empty(status_at(statuses, i));
        } else {
            if (request->state == REQUEST_ACTIVE)
                wait_in_array(request, (struct remainder){&handles[i], &handles[count]}, waited_before);
            error = reap(request, &handles[i], manner, status_at(statuses, i));
        }
        /* Open MPI, MPICH and Intel MPI all set it after a successful MPI_Waitall, so programs read it there. */
        note_outcome(&failures, statuses, i, error, manner == WAIT);
    }
    return conclude(&failures);
}

/* It takes a pass over the array, which a long one pays only once being asked has cost about as much. */
static bool subscribe_to_search(void *argument, unsigned asked, struct queue_key *subject)
{
    enum { REQUESTS_PER_ASKING = 16 };
    const struct search *search = argument;

    if (asked < (unsigned)search->count / REQUESTS_PER_ASKING)
        return false;
    *subject = subject_at(search->handles);
    for (int i = 0; i < search->count; i++) {
        struct request *request = request_lookup(search->handles[i]);

        if (request && !request_announce_end(request, search->handles))
            return false;
    }
    return true;
}

static const struct condition end_of_search = {WAIT_ANY_REQUEST, search_if_news, subscribe_to_search};

static int run_search(struct search *search, enum manner manner)
{
    search_array(search);
    if (manner == WAIT) {
        condition_wait(&end_of_search, search);
    } else if (!search_is_decided(search)) {
        progress_test();
        search_if_news(search);
    }
    return search->bad < 0 ? MPI_SUCCESS : reject(search->handles, search->bad);
}

static int complete_any(enum manner manner, int count, MPI_Request handles[], int *index, int *flag, MPI_Status *status)
{
    struct search search = {.handles = handles, .count = count, .wanted = 1, .indices = index};

    TRY(check_array(count, "count", handles));
    TRY(check_pointer(index, "index"));
    TRY(check_pointer(flag, "flag"));
    TRY(run_search(&search, manner));
    *flag = search.found || !search.has_active;
    if (search.found)
        return reap(request_lookup(handles[*index]), &handles[*index], manner, status);
    *index = MPI_UNDEFINED;
    if (*flag)
        set_empty(status);
    return MPI_SUCCESS;
}

static int complete_some(enum manner manner, int count, MPI_Request handles[], int *outcount, int indices[],
                         MPI_Status statuses[])
{
    struct search search = {.handles = handles, .count = count, .wanted = count, .indices = indices};
    struct failures failures = {MPI_SUCCESS, false};

    TRY(check_array(count, "incount", handles));
    TRY(check_pointer(outcount, "outcount"));
    if (count > 0)
        TRY(check_pointer(indices, "array_of_indices"));
    /* Whatever has arrived counts, so that a server that calls this in a loop is fair to its clients. */
    progress_catch_up();
    TRY(run_search(&search, manner));
    *outcount = search.found || search.has_active ? search.found : MPI_UNDEFINED;
    for (int i = 0; i < search.found; i++) {
        MPI_Request *handle = &handles[indices[i]];
        struct request *request = request_lookup(*handle);
        bool is_repeated = !request || request->state != REQUEST_COMPLETE;
        int error = is_repeated ? reject(handles, indices[i]) : reap(request, handle, manner, status_at(statuses, i));

        note_outcome(&failures, statuses, i, error, false);
    }
    return conclude(&failures);
}

#include "api/p2p/wait.inc"
