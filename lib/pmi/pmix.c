/* The PMIx client. libpmix is loaded only in a process that a PMIx launcher has started. */
#include "lib/pmi/pmix_library.h"

#include "lib/pmi/pmi_connect.h"
#include "lib/pmi/pmi_wire.h"
#include "lib/pmi/pmix_store.h"
#include "support/ending.h"
#include "support/siphash.h"
#include "support/variables.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY_NAME "libpmix.so.2"

/* The header's macros for making and releasing values call into the library, so this file does without them. */
static struct {
    void *handle;
    __typeof__(PMIx_Init) *init;
    __typeof__(PMIx_Finalize) *finalize;
    __typeof__(PMIx_Abort) *abort;
    __typeof__(PMIx_Put) *put;
    __typeof__(PMIx_Commit) *commit;
    __typeof__(PMIx_Fence) *fence;
    __typeof__(PMIx_Get) *get;
    __typeof__(PMIx_Error_string) *error_string;
} library;

static struct {
    pid_t process; /* that has connected, or 0; a forked child leaves the connection alone */
    bool is_connected;
    pmix_proc_t self;
    int round;              /* how often the launcher has been opened before; it keeps the keys of each use apart */
    bool has_fenced;        /* in this round */
    bool uses_name_service; /* in this round */
    struct launch launch;   /* kept, since Open MPI 4 tells a second connection of another node's ranks */
} pmix;

void *pmix_find_function(const char *name)
{
    return dlsym(library.handle, name);
}

#define FIND(member, name) (library.member = PMIX_FUNCTION(name))

/* The library stays loaded: not every version survives dlclose(). */
static int load_library(void)
{
    library.handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    if (!library.handle)
        library.handle = dlopen(PMIX_DIRECTORY "/" LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    if (library.handle && FIND(init, PMIx_Init) && FIND(finalize, PMIx_Finalize) && FIND(abort, PMIx_Abort) &&
        FIND(put, PMIx_Put) && FIND(commit, PMIx_Commit) && FIND(fence, PMIx_Fence) && FIND(get, PMIx_Get) &&
        FIND(error_string, PMIx_Error_string))
        return MPI_SUCCESS;
    return FAILURE(MPI_ERR_OTHER,
                   "the launcher speaks PMIx, whose library cannot be loaded: %s. Install it or put it in "
                   "LD_LIBRARY_PATH, or start the job with Hydra or srun --mpi=pmi2",
                   dlerror());
}

static int check(pmix_status_t status, const char *action)
{
    if (status != PMIX_SUCCESS)
        return FAILURE(MPI_ERR_OTHER, "the PMIx launcher cannot %s: %s", action, library.error_string(status));
    return MPI_SUCCESS;
}

/* The thread that PMIx_Init starts inherits a full mask, and so never takes the program's signals. */
static int start_library(void)
{
    sigset_t all, original;

    sigfillset(&all);
    ending_spare_signal(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    pmix_status_t status = library.init(&pmix.self, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &original, NULL);

    if (status != PMIX_SUCCESS)
        return FAILURE(MPI_ERR_OTHER,
                       "PMIX_RANK is set, but the PMIx launcher cannot be reached: %s. To run alone, unset PMIX_RANK",
                       library.error_string(status));
    return MPI_SUCCESS;
}

static int pmix_resume(void)
{
    static const char *const set_by_library[] = {"PMIX_MCA_", NULL};

    if (pmix.is_connected)
        return MPI_SUCCESS;
    if (!variables_begin(set_by_library))
        return FAILURE_NO_MEMORY();
    /* On a second connection the stores in shared memory of PMIx 4 have lost the facts about the job. */
    if (pmix.process)
        variables_set("PMIX_MCA_gds", "hash");

    int error = variables_publish() ? start_library() : FAILURE_NO_MEMORY();
    variables_end();
    pmix.is_connected = error == MPI_SUCCESS;
    return error;
}

static void pmix_pause(void)
{
    if (pmix.is_connected)
        library.finalize(NULL, 0);
    pmix.is_connected = false;
    pmix_services_forget();
}

static int connect_to_launcher(void)
{
    TRY(load_library());
    TRY(pmix_resume());
    pmix.process = getpid();
    pmi_leave_mark();
    pmi_admit_siblings(getppid());
    return MPI_SUCCESS;
}

static pmix_status_t fetch(pmix_rank_t rank, const char *key, const pmix_info_t *directive, pmix_value_t **value)
{
    pmix_proc_t owner = pmix.self;
    pmix_key_t padded = ""; /* older headers declare the argument as a whole array */

    owner.rank = rank;
    snprintf(padded, sizeof padded, "%s", key);
    return library.get(&owner, padded, directive, 1, value);
}

static void release(pmix_value_t *value)
{
    if (value && value->type == PMIX_STRING)
        free(value->data.string);
    else if (value && value->type == PMIX_BYTE_OBJECT)
        free(value->data.bo.bytes);
    free(value);
}

/* What the launcher said at the start, or NULL. This takes no round trip. */
static pmix_value_t *find_fact(pmix_rank_t rank, const char *key)
{
    static const pmix_info_t optional = {.key = PMIX_OPTIONAL, .value = {PMIX_BOOL, {.flag = true}}};
    pmix_value_t *value = NULL;

    return fetch(rank, key, &optional, &value) == PMIX_SUCCESS ? value : NULL;
}

/* Slurm gives as an int what the standard makes unsigned. */
static int find_number(pmix_rank_t rank, const char *key, int otherwise)
{
    pmix_value_t *value = find_fact(rank, key);
    int number = otherwise;

    if (value && value->type == PMIX_UINT32)
        number = (int)value->data.uint32;
    else if (value && value->type == PMIX_INT)
        number = value->data.integer;
    release(value);
    return number;
}

int pmix_job_number(const char *key)
{
    return find_number(PMIX_RANK_WILDCARD, key, 0);
}

/* `list` is like "0,2,4", in any order. */
static int take_local_ranks(const char *list, uint32_t ranks[], struct launch *launch)
{
    bool has_self = false;
    char *end;

    for (const char *next = list; *next; next = end + (*end == ',')) {
        unsigned long rank = strtoul(next, &end, 10);

        if (end == next || rank >= launch->size || (*end && *end != ','))
            return FAILURE(MPI_ERR_OTHER, "the PMIx launcher's local peers are \"%s\", not a list of ranks", list);
        ranks[launch->local_size++] = (uint32_t)rank;
        launch->local_rank += rank < launch->rank;
        has_self |= rank == launch->rank;
    }
    if (!has_self)
        return FAILURE(MPI_ERR_OTHER, "the PMIx launcher does not say which ranks share this node: it lists \"%s\"",
                       list);
    qsort(ranks, launch->local_size, sizeof *ranks, compare_uint32);
    launch->local_ranks = ranks;
    return MPI_SUCCESS;
}

static int describe_job(struct launch *launch)
{
    int size = pmix_job_number(PMIX_JOB_SIZE);
    int universe_size = pmix_job_number(PMIX_UNIV_SIZE);

    if (size < 1 || pmix.self.rank >= (uint32_t)size)
        return FAILURE(MPI_ERR_OTHER, "the PMIx launcher calls this process rank %u of %d", pmix.self.rank, size);
    *launch = (struct launch){.rank = pmix.self.rank,
                              .size = (uint32_t)size,
                              .application_number = find_number(pmix.self.rank, PMIX_APPNUM, 0),
                              .universe_size = MAX(universe_size, size),
                              .parent_port = getenv(PMI_PARENT_VARIABLE)};

    pmix_value_t *peers = find_fact(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS);
    const char *list = peers && peers->type == PMIX_STRING ? peers->data.string : "";
    uint32_t *ranks = calloc(strlen(list) / 2 + 1, sizeof *ranks);
    int error = ranks ? take_local_ranks(list, ranks, launch) : FAILURE_NO_MEMORY();

    if (error != MPI_SUCCESS)
        free(ranks);
    release(peers);
    return error;
}

static void pmix_close(void)
{
    pmix.round++;
    pmix.has_fenced = false;
    pmix_pause();
}

/* Slurm has no name service, and needs none: it notes PMIx_Finalize on the thread that sees the client hang up. */
static int open_name_service(void)
{
    pmix_status_t status = pmix_store_open(&pmix.self, pmix.launch.size, pmix.round);

    pmix.uses_name_service = status == PMIX_SUCCESS;
    return status == PMIX_ERR_NOT_SUPPORTED ? MPI_SUCCESS : check(status, "bring the ranks together again");
}

static int pmix_open(struct launch *launch, bool *joined)
{
    if (!pmix.process && getenv("PMIX_RANK") && !pmi_is_innermost() && !pmi_descends_from_rank())
        TRY(connect_to_launcher());
    if (!pmix.process || pmix.process != getpid())
        return MPI_SUCCESS;
    TRY(pmix_resume());
    if (!pmix.launch.local_ranks)
        TRY(describe_job(&pmix.launch));
    if (launch && pmix.round > 0)
        TRY(open_name_service());
    if (launch)
        *launch = pmix.launch;
    *joined = true;
    return MPI_SUCCESS;
}

static void name_key(const char *key, pmix_key_t name)
{
    snprintf(name, sizeof(pmix_key_t), "minimpi.%d.%s", pmix.round, key);
}

static int pmix_put(const char *key, const void *value, size_t size)
{
    pmix_value_t bytes = {PMIX_BYTE_OBJECT, {.bo = {(char *)value, size}}};
    pmix_key_t name;

    name_key(key, name);
    return check(pmix.uses_name_service ? pmix_store_put(key, &bytes) : library.put(PMIX_GLOBAL, name, &bytes),
                 "take a value");
}

static int commit(void)
{
    return check(library.commit(), "publish this rank's values");
}

static int await_key(uint32_t rank, const char *key)
{
    enum { PAUSE_MICROSECONDS = 10000 };
    static const pmix_info_t immediate = {.key = PMIX_IMMEDIATE, .value = {PMIX_BOOL, {.flag = true}}};
    pmix_value_t *value = NULL;
    pmix_status_t status;
    pmix_key_t name;

    name_key(key, name);
    while ((status = fetch(rank, name, &immediate, &value)) == PMIX_ERR_NOT_FOUND)
        usleep(PAUSE_MICROSECONDS);
    release(value);
    return check(status, "bring the ranks together again");
}

/* When a rank disconnects, its node's server fails the fences that others have begun. So no rank begins one until all
 * of its node have left the last round and come back. */
static int await_return_of_node(void)
{
    TRY(pmix_put("back", "", 1));
    TRY(commit());
    for (uint32_t i = 0; i < pmix.launch.local_size; i++)
        TRY(await_key(pmix.launch.local_ranks[i], "back"));
    return MPI_SUCCESS;
}

/* The first fence moves no values: a node fetches a rank's when one of them is first asked for. A launcher does not
 * fetch them twice, so those of later fences are sent to all. */
static int pmix_fence(void)
{
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {PMIX_BOOL, {.flag = pmix.round > 0 || pmix.has_fenced}}};

    if (pmix.uses_name_service)
        return check(pmix_store_fence(), "bring the ranks together");
    TRY(pmix.round > 0 && !pmix.has_fenced ? await_return_of_node() : commit());
    pmix.has_fenced = true;
    return check(library.fence(NULL, 0, &collect, 1), "bring the ranks together");
}

static int pmix_get(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size)
{
    static const pmix_info_t timeout = {.key = PMIX_TIMEOUT, .value = {PMIX_INT, {.integer = PMIX_PATIENCE_SECONDS}}};
    pmix_value_t *found = NULL;
    pmix_key_t name;

    name_key(key, name);
    pmix_status_t status =
        pmix.uses_name_service ? pmix_store_get(rank, key, &found) : fetch(rank, name, &timeout, &found);
    if (status != PMIX_SUCCESS) {
        release(found);
        return FAILURE(MPI_ERR_OTHER, "the PMIx launcher cannot fetch \"%s\" of rank %u: %s", key, rank,
                       library.error_string(status));
    }

    bool fits = found->type == PMIX_BYTE_OBJECT && found->data.bo.size <= capacity;
    *size = fits ? found->data.bo.size : 0;
    if (*size > 0)
        memcpy(value, found->data.bo.bytes, *size);
    release(found);
    if (!fits)
        return FAILURE(MPI_ERR_OTHER, "rank %u has published no \"%s\" of at most %zu bytes", rank, key, capacity);
    return MPI_SUCCESS;
}

uint32_t pmix_hash(const char *name)
{
    static const unsigned char no_secret[SIPHASH_KEY_SIZE];

    return (uint32_t)siphash(no_secret, name, strlen(name));
}

/* The name comes first, since Slurm gives every rank the asker's PMIX_NODEID. */
static uint32_t pmix_node_of(uint32_t rank)
{
    pmix_value_t *host = find_fact(rank, PMIX_HOSTNAME);
    uint32_t node =
        host && host->type == PMIX_STRING ? pmix_hash(host->data.string) : (uint32_t)find_number(rank, PMIX_NODEID, 0);

    release(host);
    return node;
}

static void pmix_abort(int status)
{
    library.abort(status, "the job was aborted", NULL, 0);
}

const struct launcher_client pmix_client = {pmix_open,  pmix_put,    pmix_fence, pmix_get,   pmix_node_of,
                                            pmix_pause, pmix_resume, pmix_close, pmix_abort, &pmix_services};
