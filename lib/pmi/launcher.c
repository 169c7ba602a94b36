/* Chooses the client that fits how this process was started. */
#include "lib/pmi/launcher_client.h"

#include "lib/pmi/pmi_variables.h"
#include "lib/pmi/pmi_wire.h"
#include "support/clock.h"
#include "support/descriptor.h"
#include "support/ending.h"
#include "support/streams.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define ABORT_PATIENCE (4 * SECOND)

/* In the order of asking. The last one takes any process. */
static const struct launcher_client *const clients[] = {
#ifdef PMIX_DIRECTORY
    &pmix_client,
#endif
    &pmi_client, &alone_client};

static const struct launcher_client *client; /* NULL while closed */
static int job_size;                         /* 0 until a client has been opened */
static bool is_paused;
bool launcher_spans_nodes;
void (*launcher_before_abort)(void);

int launcher_open(struct launch *launch)
{
    for (size_t i = 0; !client && i < COUNT_OF(clients); i++) {
        bool joined = false;

        TRY(SPARING_STANDARD_DESCRIPTORS(clients[i]->open(launch, &joined)));
        if (joined) {
            client = clients[i];
            job_size = (int)launch->size;
            launcher_spans_nodes = launch->local_size < launch->size;
            if (launch->size > 1)
                pmi_parse_number(getenv(PMI_PROGRAM_VARIABLE), &launch->application_number);
        }
    }
    return MPI_SUCCESS;
}

int launcher_put(const char *key, const void *value, size_t size)
{
    return client->put(key, value, size);
}

int launcher_fence(void)
{
    return client->fence();
}

int launcher_get(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size)
{
    return client->get(rank, key, value, capacity, size);
}

uint32_t launcher_node_of(uint32_t rank)
{
    return launcher_spans_nodes ? client->node_of(rank) : 0;
}

int launcher_job_size(void)
{
    int size = job_size;

    if (size > 0 || pmi_parse_number(pmi_variable("PMI_SIZE"), &size))
        return size;
    return getenv("PMI_PORT") || getenv("PMIX_RANK") ? 0 : 1;
}

void launcher_publish(const char *key, const char *port)
{
    if (client->services)
        client->services->publish(key, port);
}

void launcher_lookup(const char *key, char port[MPI_MAX_PORT_NAME])
{
    *port = '\0';
    if (client->services)
        client->services->lookup(key, port);
}

void launcher_unpublish(const char *key)
{
    if (client->services)
        client->services->unpublish(key);
}

bool launcher_spawn(const struct launcher_program programs[], int count, const char *port_entry, uint64_t *job)
{
    return client->services && client->services->spawn(programs, count, port_entry, job);
}

bool launcher_has_ended(uint64_t job)
{
    return client->services->has_ended(job);
}

void launcher_pause(void)
{
    client->pause();
    is_paused = true;
}

int launcher_resume(void)
{
    if (is_paused)
        TRY(SPARING_STANDARD_DESCRIPTORS(client->resume()));
    is_paused = false;
    return MPI_SUCCESS;
}

void launcher_close(void)
{
    if (client)
        client->close();
    client = NULL;
    is_paused = false;
}

/* Hydra ends the job as soon as it is asked to, and drops the output that it has not yet read: the reason among it. */
static void await_reader(int descriptor)
{
    enum { PAUSES_MAX = 500, PAUSE_MICROSECONDS = 1000 };
    struct stat file;
    int unread;

    if (fstat(descriptor, &file) != 0 || !S_ISFIFO(file.st_mode))
        return;
    for (int pauses = 0; pauses < PAUSES_MAX && ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0; pauses++)
        usleep(PAUSE_MICROSECONDS);
}

static const struct launcher_client *reach_for_abort(void)
{
    bool joined = false;

    if (client)
        return launcher_resume() == MPI_SUCCESS ? client : NULL;
    for (size_t i = 0;
         i < COUNT_OF(clients) && SPARING_STANDARD_DESCRIPTORS(clients[i]->open(NULL, &joined)) == MPI_SUCCESS; i++)
        if (joined)
            return clients[i];
    return NULL;
}

static void request_abort(void *status)
{
    await_reader(STDERR_FILENO);
    await_reader(STDOUT_FILENO);

    const struct launcher_client *reached = reach_for_abort();
    if (reached)
        reached->abort(*(int *)status);
}

void launcher_abort(int status)
{
    if (launcher_before_abort)
        launcher_before_abort();
    if (ending_begin())
        streams_flush_all();
    ending_attempt(request_abort, &status, ABORT_PATIENCE);
    _exit(exit_status_for(status));
}

void launcher_fail(int status, bool has_finalized)
{
    if (!has_finalized || client)
        launcher_abort(status);
    if (ending_begin())
        streams_flush_all();
    _exit(exit_status_for(status));
}
