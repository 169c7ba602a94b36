#include "lib/pmi/pmix_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    pmix_proc_t self;
    uint32_t job_size;
    int round, fences;
} store;

static const pmix_info_t in_job = {.key = PMIX_RANGE, .value = {PMIX_DATA_RANGE, {.range = PMIX_RANGE_NAMESPACE}}};

/* Open MPI 4's daemons otherwise give up on an answer after 2 s. */
static const pmix_info_t patiently = {.key = PMIX_TIMEOUT, .value = {PMIX_INT, {.integer = PMIX_PATIENCE_SECONDS}}};

static const pmix_value_t mark = {PMIX_BOOL, {.flag = true}};

static void name_key(uint32_t rank, const char *key, pmix_key_t name)
{
    snprintf(name, sizeof(pmix_key_t), "minimpi.%u.%d.%s.%s", rank, store.round, key, store.self.nspace);
}

pmix_status_t pmix_store_put(const char *key, const pmix_value_t *value)
{
    pmix_info_t entries[] = {
        {.value = *value},
        {.key = PMIX_PERSISTENCE, .value = {PMIX_PERSIST, {.persist = PMIX_PERSIST_APP}}},
        in_job,
        patiently,
    };

    name_key(store.self.rank, key, entries[0].key);
    return PMIX_FUNCTION(PMIx_Publish)(entries, COUNT_OF(entries));
}

pmix_status_t pmix_store_open(const pmix_proc_t *self, uint32_t job_size, int round)
{
    store.self = *self;
    store.job_size = job_size;
    store.round = round;
    store.fences = 0;
    return pmix_store_put("open", &mark);
}

static pmix_status_t look_up(uint32_t rank, const char *key, pmix_value_t *value)
{
    const pmix_info_t directives[] = {in_job, patiently};
    pmix_pdata_t entry = {0};

    name_key(rank, key, entry.key);
    pmix_status_t status = PMIX_FUNCTION(PMIx_Lookup)(&entry, 1, directives, COUNT_OF(directives));
    *value = entry.value;
    return status;
}

pmix_status_t pmix_store_get(uint32_t rank, const char *key, pmix_value_t **value)
{
    *value = malloc(sizeof **value);
    return *value ? look_up(rank, key, *value) : PMIX_ERR_NOMEM;
}

/* This polls, since a lookup with PMIX_WAIT expires, and a rank may be any time in coming. */
static pmix_status_t await_mark(uint32_t rank, const char *key)
{
    enum { FIRST_MICROSECONDS = 1000, MOST_MICROSECONDS = 200000 };
    pmix_status_t status;
    pmix_value_t value;

    for (unsigned pause = FIRST_MICROSECONDS; (status = look_up(rank, key, &value)) == PMIX_ERR_NOT_FOUND;
         pause = MIN(pause + pause / 2, (unsigned)MOST_MICROSECONDS))
        usleep(pause);
    return status;
}

/* A rank's mark says that its subtree of a binary tree has arrived, and so that of rank 0 says that all have. */
pmix_status_t pmix_store_fence(void)
{
    uint32_t rank = store.self.rank;
    pmix_status_t status = PMIX_SUCCESS;
    char key[32];

    snprintf(key, sizeof key, "fence%d", store.fences++);
    for (uint32_t child = 2 * rank + 1; status == PMIX_SUCCESS && child < MIN(2 * rank + 3, store.job_size); child++)
        status = await_mark(child, key);
    if (status == PMIX_SUCCESS)
        status = pmix_store_put(key, &mark);
    return status == PMIX_SUCCESS ? await_mark(0, key) : status;
}
