#include "lib/p2p/search.h"

#include <stdlib.h>

static bool has_found_all(const struct search *search)
{
    return search->found == search->wanted || (size_t)search->found == completions.unreaped;
}

/* Looks where the latest requests to complete were last seen. */
static void search_log(struct search *search)
{
    if (completions.end - completions.first > COMPLETION_LOG)
        completions.first = completions.end - COMPLETION_LOG;
    while (completions.first != completions.end && !has_found_all(search)) {
        uintptr_t home = (uintptr_t)completions.homes[completions.first++ % COMPLETION_LOG];
        size_t index = (home - (uintptr_t)search->handles) / sizeof(MPI_Request);
        struct request *request = index < (size_t)search->count ? request_lookup(search->handles[index]) : NULL;

        /* A home can be in the log twice, so mark the request as seen by forgetting it. */
        if (request && request->state == REQUEST_COMPLETE && request->home) {
            request->home = NULL;
            search->indices[search->found++] = (int)index;
        }
    }
}

/* Goes once round the array from `start`, and stops early if nothing more can be found there. Returns where. */
static int scan(struct search *search, int start, bool is_thorough)
{
    for (int step = 0, i = start; step < search->count; step++, i = i + 1 == search->count ? 0 : i + 1) {
        if (search->handles[i] == MPI_REQUEST_NULL)
            continue;
        struct request *request = request_lookup(search->handles[i]);
        if (!request) {
            search->bad = i;
            return i;
        }
        request->home = &search->handles[i];
        search->has_active |= request->state != REQUEST_INACTIVE;
        if (request->state == REQUEST_COMPLETE && search->found < search->wanted)
            search->indices[search->found++] = i;
        if (!is_thorough && search->has_active && has_found_all(search))
            return i;
    }
    return start;
}

/* Requests mostly complete in the order of their array, and then qsort() would cost more than reaping them. */
static void sort_indices(struct search *search)
{
    for (int i = 1; i < search->found; i++) {
        if (search->indices[i] < search->indices[i - 1]) {
            qsort(search->indices, (size_t)search->found, sizeof *search->indices, compare_uint32);
            return;
        }
    }
}

/* A long array must not be searched whole for each request that completes: so the log is tried first, and a scan starts
 * where the last one found something, or with nothing to find where the last such one met an active request. */
void search_array(struct search *search)
{
    static int last_found, last_active;

    search->searched_at = completions.end;
    search->found = 0;
    search->has_active = false;
    search->bad = -1;
    if (search->count <= SHORT_ARRAY) {
        scan(search, 0, true);
        return;
    }
    bool is_dense = search->wanted > 1 && completions.unreaped > (size_t)search->count / SHORT_ARRAY;
    if (!is_dense)
        search_log(search);
    if (completions.unreaped == 0) {
        last_active = scan(search, last_active < search->count ? last_active : 0, false);
    } else if (!search->found || !has_found_all(search)) {
        search->found = 0;
        scan(search, is_dense || last_found >= search->count ? 0 : last_found, false);
    }
    sort_indices(search);
    if (search->found)
        last_found = search->indices[search->found - 1];
}

bool search_if_news(void *argument)
{
    struct search *search = argument;

    if (search->searched_at != completions.end && !search_is_decided(search))
        search_array(search);
    return search_is_decided(search);
}
