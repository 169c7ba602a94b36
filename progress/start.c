#include "progress/start.h"

#include "progress/lock.h"
#include "progress/state.h"
#include "support/message.h"
#include "transports/shm/shm.h"

#include <stdarg.h>
#include <stdio.h>

static char problem[400];
static struct minimpi_host host;

void progress_explain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
}

const char *progress_problem(void)
{
    return problem;
}

bool progress_open(const struct job_layout *layout, const struct minimpi_port **port)
{
    host = (struct minimpi_host){
        .self = layout->self,
        .job_size = layout->size,
        .local_size = layout->local_size,
        .local_rank = layout->local_rank,
        .local_ranks = layout->local_ranks,
        .accept = peer_accept,
        .deliver = channel_deliver,
        .explain = progress_explain,
        .fail = message_fatal,
    };
    if (layout->local_size != layout->size) {
        progress_explain("only %u of the job's %u ranks are on this node, and this version runs on one node only",
                         layout->local_size, layout->size);
        return false;
    }
    list_init(&progress.sleepers);
    list_init(&progress.blocked);
    list_init(&progress.awaited);
    list_init(&progress.alarms);
    list_init(&progress.tasks);
    progress.task_count = 0;
    atomic_store(&progress.work, 0);
    waiting_init(layout->local_size);
    lock_favour_caller();
    if (!peers_open(&host) || !sleep_open() || shm_transport.open(&host, &progress.port) != 0) {
        progress_close();
        return false;
    }
    progress.transport = &shm_transport;
    *port = &progress.port;
    return true;
}

bool progress_join(const void *address, size_t address_size)
{
    static uint32_t unseen_attendance;

    if (progress.transport->join(address, address_size) != 0)
        return false;
    progress.attendance = progress.port.attendance ? progress.port.attendance : &unseen_attendance;
    /* A quicker peer may have sent already, and found nobody to urge. This orders our joining before the poll. */
    atomic_thread_fence(memory_order_seq_cst);
    progress_catch_up();
    return true;
}

void progress_close(void)
{
    channels_close();
    if (progress.transport)
        progress.transport->close();
    progress.transport = NULL;
    sleep_close();
    peers_close();
}
