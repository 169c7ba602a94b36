/* What a PMIx launcher may do for a running job. Slurm refuses all of it. */
#include "lib/runtime/pmix_library.h"

#include <stdio.h>
#include <stdlib.h>

/* All the jobs that the launcher runs. */
static const pmix_info_t in_session = {.key = PMIX_RANGE, .value = {PMIX_DATA_RANGE, {.range = PMIX_RANGE_SESSION}}};

static void name_key(const char *key, pmix_key_t name)
{
    snprintf(name, sizeof(pmix_key_t), "minimpi.name.%s", key);
}

static void pmix_publish(const char *key, const char *port)
{
    pmix_info_t entries[] = {
        {.value = {PMIX_STRING, {.string = (char *)port}}},
        {.key = PMIX_PERSISTENCE, .value = {PMIX_PERSIST, {.persist = PMIX_PERSIST_PROC}}},
        in_session,
    };

    name_key(key, entries[0].key);
    PMIX_FUNCTION(PMIx_Publish)(entries, COUNT_OF(entries));
}

static void pmix_lookup(const char *key, char port[MPI_MAX_PORT_NAME])
{
    pmix_pdata_t entry = {0};

    name_key(key, entry.key);
    if (PMIX_FUNCTION(PMIx_Lookup)(&entry, 1, &in_session, 1) == PMIX_SUCCESS && entry.value.type == PMIX_STRING) {
        snprintf(port, MPI_MAX_PORT_NAME, "%s", entry.value.data.string);
        free(entry.value.data.string);
    }
}

static void pmix_unpublish(const char *key)
{
    pmix_key_t name;

    name_key(key, name);
    PMIX_FUNCTION(PMIx_Unpublish)((char *[]){name, NULL}, &in_session, 1);
}

const struct launcher_services pmix_services = {pmix_publish, pmix_lookup, pmix_unpublish};
