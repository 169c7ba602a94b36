#include "progress/start.h"

#include "progress/channel.h"
#include "progress/core.h"
#include "progress/engine.h"
#include "progress/jobs/job.h"
#include "progress/locality.h"
#include "progress/lock.h"
#include "progress/loop.h"
#include "progress/network.h"
#include "progress/network_context.h"
#include "progress/path.h"
#include "progress/settings.h"
#include "progress/stall.h"
#include "progress/watch.h"
#include "support/message.h"
#include "transports/node.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

/* What the first process of a node tells the others. */
struct node_record {
    uint64_t job; /* the name, if that process is rank 0 */
    uint64_t uses_shm;
    unsigned char address[MINIMPI_ADDRESS_MAX];
};

struct paths paths;

static char problem[480];
static struct minimpi_host host;
static const struct key_value_store *kvs;

void progress_explain(const char *format, ...)
{
    char text[sizeof problem]; /* an argument may be the problem so far */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(problem, text, sizeof problem);
}

const char *progress_problem(void)
{
    return problem;
}

bool progress_random(void *bytes, size_t size)
{
    if (getrandom(bytes, size, 0) == (ssize_t)size)
        return true;
    progress_explain("cannot get random bytes: %s", strerror(errno));
    return false;
}

const struct minimpi_port *progress_network(void)
{
    return &paths.network.port;
}

static void reset(const struct job_layout *layout)
{
    host = (struct minimpi_host){
        .self = {.rank = layout->rank},
        .job_size = layout->size,
        .local_size = layout->local_size,
        .local_rank = layout->local_rank,
        .local_ranks = layout->local_ranks,
        .accept = peer_accept,
        .deliver = channel_deliver,
        .place = channel_place,
        .explain = progress_explain,
        .warn = message_print,
        .fail = message_fatal,
    };
    kvs = layout->kvs;
    network_init(&host, kvs);
    channels_open();
    core_init(layout->local_size);
}

/* A launcher's own names for jobs repeat, between clusters and sometimes within one, so rank 0 draws a number. */
static bool draw_name(void)
{
    if (host.self.rank != 0)
        return true;
    if (!progress_random(&host.self.job, sizeof host.self.job))
        return false;
    return host.local_size == host.job_size || kvs->put("job", &host.self.job, sizeof host.self.job);
}

/* The ranks of the first node have it from their node's record, which saves each a round trip. */
static bool learn_name(const struct node_record *record)
{
    size_t size;

    host.self.job = record->job;
    if (host.local_ranks[0] != 0 && !kvs->get(0, "job", &host.self.job, sizeof host.self.job, &size))
        return false;
    own_job->id = host.self.job;
    return true;
}

static bool open_node(void)
{
    const struct minimpi_port *port = &paths.local.port;
    struct node_record record = {.job = host.self.job, .uses_shm = settings.shm};

    paths.local.port = PORT_CLOSED;
    if (node_transport.base.open(&host, &paths.local.port) != 0)
        return false;
    paths.local.transport = &node_transport.base;
    if (host.local_rank != 0 || host.local_size == 1)
        return true;
    memcpy(record.address, port->address, port->address_size);
    return kvs->put("node", &record, offsetof(struct node_record, address) + port->address_size);
}

static bool join_node(struct loop *loop)
{
    struct node_record record = {.job = host.self.job, .uses_shm = settings.shm};
    size_t size = offsetof(struct node_record, address);

    if (host.local_rank != 0 && !kvs->get(host.local_ranks[0], "node", &record, sizeof record, &size))
        return false;
    if (size < offsetof(struct node_record, address) || record.uses_shm != settings.shm) {
        progress_explain("MINIMPI_SHM is %s here, but not at rank %u on the same node; give all ranks the same value",
                         settings.shm ? "on" : "off", host.local_ranks[0]);
        return false;
    }
    if (!learn_name(&record) || paths.local.transport->join(paths.local.port.instance, record.address,
                                                            size - offsetof(struct node_record, address)) != 0)
        return false;
    loop->attendance = paths.local.port.attendance;
    stall_open(&host, loop);
    localities_open(&host);
    return true;
}

static bool open_transports(struct loop *loop)
{
    bool needs_network = settings.shm ? host.local_size < host.job_size : host.job_size > 1;

    if (!draw_name() || !open_node() || (needs_network && !network_propose()))
        return false;
    if (!kvs->fence() || !join_node(loop))
        return false;
    return !needs_network || network_join();
}

bool progress_open(const struct job_layout *layout)
{
    reset(layout);
    lock_favour_caller();

    struct loop *loop = loop_open();
    if (!loop || !peers_open(&host) || !open_transports(loop) || !engine_start(loop)) {
        progress_close();
        return false;
    }
    if (paths.network.transport)
        network_watch();
    /* A quicker peer may have sent already, and found nobody to wake. This orders our joining before the poll. */
    atomic_thread_fence(memory_order_seq_cst);
    progress_catch_up();
    return true;
}

void progress_stop(void)
{
    jobs_leave();
    /* A network sends only while it is polled, and others may be waiting for our last frames. The engine sees to that
     * until the launcher says that everyone has come this far. */
    if (paths.is_network_shared) {
        network_refuse_newcomers();
        progress_work_begin();
        progress_catch_up();
        lock_release();
        kvs->fence();
        lock_acquire();
    }
    network_context_stop();
    engine_stop();
    stall_leave();
}

void progress_close(void)
{
    channels_close();
    jobs_close();
    network_context_close();
    wait_table_close();
    path_close(&paths.local);
    loop_close();
    peers_close();
    listeners_close();
    control_connections_close();
    watches_close();
}
