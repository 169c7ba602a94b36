/* What a PMIx launcher may do for a running job. Slurm refuses all of it. */
#include "lib/pmi/pmix_library.h"

#include "support/system.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void add_text(pmix_app_t *app, const char *key, const char *text)
{
    if (text) {
        pmix_info_t *info = &app->info[app->ninfo++];

        snprintf(info->key, sizeof info->key, "%s", key);
        info->value = (pmix_value_t){PMIX_STRING, {.string = (char *)text}};
    }
}

/* PMIx takes an info array without a count for one that marks its own end. */
static bool describe(const struct launcher_program *program, const char *port_entry, pmix_app_t *app)
{
    bool has_info = program->hosts || program->host_file;

    *app = (pmix_app_t){.cmd = (char *)program->path,
                        .argv = calloc((size_t)program->argument_count + 2, sizeof(char *)),
                        .env = calloc((size_t)program->variable_count + 3, sizeof(char *)),
                        .cwd = (char *)program->directory,
                        .maxprocs = program->count,
                        .info = has_info ? calloc(2, sizeof(pmix_info_t)) : NULL};
    if (!app->argv || !app->env || (has_info && !app->info))
        return false;
    app->env[0] = (char *)port_entry;
    for (int i = 0; i < program->variable_count; i++)
        app->env[i + 1] = program->variables[i];
    /* Children get the launcher's variables, not their parent's, and may need a front as it does. */
    if (getenv("LD_AUDIT"))
        app->env[program->variable_count + 1] = getenv("LD_AUDIT") - strlen("LD_AUDIT=");
    app->argv[0] = app->cmd;
    for (int i = 0; i < program->argument_count; i++)
        app->argv[i + 1] = program->arguments[i];
    add_text(app, PMIX_HOST, program->hosts);
    add_text(app, PMIX_HOSTFILE, program->host_file);
    return true;
}

/* The spawned jobs that have ended last, as pmix_hash() of their names. PMIx's thread writes them. */
static _Atomic uint64_t ended_jobs[64];
static bool is_listening;

void pmix_services_forget(void)
{
    is_listening = false;
}

static void note_end(size_t handler, pmix_status_t event, const pmix_proc_t *source, pmix_info_t info[], size_t count,
                     pmix_info_t *results, size_t result_count, pmix_event_notification_cbfunc_fn_t go_on, void *data)
{
    static size_t next;

    (void)handler, (void)event, (void)source, (void)results, (void)result_count;
    for (size_t i = 0; i < count; i++)
        if (strcmp(info[i].key, PMIX_EVENT_AFFECTED_PROC) == 0 && info[i].value.type == PMIX_PROC)
            ended_jobs[next++ % COUNT_OF(ended_jobs)] = pmix_hash(info[i].value.data.proc->nspace);
    go_on(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
}

static bool pmix_has_ended(uint64_t job)
{
    for (size_t i = 0; i < COUNT_OF(ended_jobs); i++)
        if (ended_jobs[i] == job)
            return true;
    return false;
}

static bool start_apps(const pmix_app_t apps[], int count, uint64_t *job)
{
    /* Without the first, a launcher that is short of slots ends the parents. */
    static const pmix_info_t directives[] = {
        {.key = PMIX_MAPBY, .value = {PMIX_STRING, {.string = "slot:OVERSUBSCRIBE"}}},
        {.key = PMIX_NOTIFY_COMPLETION, .value = {PMIX_BOOL, {.flag = true}}},
    };
    static pmix_status_t end = PMIX_ERR_JOB_TERMINATED;
    /* Open MPI 4's launcher prints an error instead of the notice. */
    size_t used = COUNT_OF(directives) - (getenv("OMPI_MCA_orte_num_nodes") != NULL);
    pmix_nspace_t name = "";

    if (!is_listening)
        is_listening = PMIX_FUNCTION(PMIx_Register_event_handler)(&end, 1, NULL, 0, note_end, NULL, NULL) >= 0;
    if (PMIX_FUNCTION(PMIx_Spawn)(directives, used, apps, (size_t)count, name) != PMIX_SUCCESS)
        return false;
    *job = pmix_hash(name);
    return true;
}

/* These launchers end the parents when a child fails, so they are not asked to do what can be done on this node. Open
 * MPI 4's counts only the nodes that the job is on, but all the slots. */
static bool needs_other_nodes(const struct launcher_program programs[], int count)
{
    for (int i = 0; i < count; i++)
        if (programs[i].hosts || programs[i].host_file)
            return true;

    /* The launcher's daemon has the job's whole cpuset, whereas it may have bound this rank. */
    int processors = processors_allowed(getppid(), &(struct processors){0});
    return pmix_job_number(PMIX_NUM_NODES) > 1 || pmix_job_number(PMIX_UNIV_SIZE) > processors;
}

static bool pmix_spawn(const struct launcher_program programs[], int count, const char *port_entry, uint64_t *job)
{
    if (!needs_other_nodes(programs, count))
        return false;

    pmix_app_t *apps = calloc((unsigned)count, sizeof *apps);
    bool succeeds = apps != NULL;

    for (int i = 0; succeeds && i < count; i++)
        succeeds = describe(&programs[i], port_entry, &apps[i]);
    succeeds = succeeds && start_apps(apps, count, job);
    for (int i = 0; apps && i < count; i++) {
        free(apps[i].argv);
        free(apps[i].env);
        free(apps[i].info);
    }
    free(apps);
    return succeeds;
}

const struct launcher_services pmix_services = {pmix_publish, pmix_lookup, pmix_unpublish, pmix_spawn, pmix_has_ended};
