/* The completion queue: receiving, finishing, and sleeping. */
#include "support/clock.h"
#include "support/system.h"
#include "transports/ofi/state.h"

#include <errno.h>

/* Wait sets are deprecated in libfabric 2, whose providers we never ask for one. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { COMPLETIONS_PER_POLL = 16 };

/* No provider promises a wake-up when an operation that it refused may work, as when a connection has come about. So a
 * refusal sets a timer, for longer each time until something is accepted. */
#define SHORTEST_PAUSE MILLISECOND
#define LONGEST_PAUSE (64 * MILLISECOND)

static int timer = -1;
static uint64_t next_pause, timer_due; /* the second is zero unless the timer is set */

static void set_timer(uint64_t due)
{
    timer_due = due;
    net_timer_set(timer, due);
}

void retry_soon(void)
{
    if (timer < 0 || timer_due)
        return;
    set_timer(clock_now() + next_pause);
    next_pause = MIN(2 * next_pause, LONGEST_PAUSE);
}

/* Providers pass on the error of a system call that a signal has interrupted. */
static bool is_passing(ssize_t result)
{
    return result == -FI_EAGAIN || result == -FI_EINTR;
}

bool was_accepted(ssize_t result, struct endpoint *endpoint)
{
    if (LIKELY(result == 0)) {
        next_pause = SHORTEST_PAUSE;
        return true;
    }
    if (!is_passing(result))
        net_lose(&endpoint->base, libfabric.strerror((int)-result));
    retry_soon();
    return false;
}

int queue_open(void)
{
    struct fi_cq_attr attributes = {.format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_NONE};

    if (ofi.provider->waking == WAKES_BY_QUEUE)
        attributes.wait_obj = FI_WAIT_FD;
    if (ofi.provider->waking == WAKES_BY_SET) {
        int result = fi_wait_open(ofi.fabric, &(struct fi_wait_attr){.wait_obj = FI_WAIT_FD}, &ofi.wait_set);

        if (result != 0)
            return library_check(result, "fi_wait_open");
        attributes.wait_obj = FI_WAIT_SET;
        attributes.wait_set = ofi.wait_set;
    }
    return library_check(fi_cq_open(ofi.domain, &attributes, &ofi.queue, NULL), "fi_cq_open");
}

static int watch_queue(void)
{
    struct fid *source = ofi.wait_set ? &ofi.wait_set->fid : &ofi.queue->fid;
    int descriptor, error = library_check(fi_control(source, FI_GETWAIT, &descriptor), "fi_control");

    if (!error)
        error = net_timer_open(&timer);
    return error ? error : net_watch(descriptor);
}

/* Posts the buffers of the inbox that the provider does not have. Returns its error, if it is not for lack of room. */
static ssize_t post_inbox(void)
{
    for (struct net_buffer *buffer; (buffer = net_buffer_take(&ofi.inbox.pool));) {
        ssize_t result = fi_recv(ofi.endpoint, buffer->bytes, ofi.inbox.capacity, ofi.inbox.registration.descriptor,
                                 FI_ADDR_UNSPEC, buffer);

        if (UNLIKELY(result != 0)) {
            net_buffer_give(&ofi.inbox.pool, buffer);
            retry_soon();
            return is_passing(result) ? 0 : result;
        }
    }
    return 0;
}

int queue_start(void)
{
    int error = 0;

    next_pause = SHORTEST_PAUSE;
    if (ofi.provider->waking == WAKES_NEVER)
        net.port->descriptor = -1;
    else
        error = watch_queue();
    return error ? error : library_check(post_inbox(), "fi_recv");
}

void queue_close(void)
{
    descriptor_close(&timer);
    timer_due = 0;
}

static COLD void fail(const char *what, ssize_t error)
{
    net.host->fail("%s failed on %s: %s", what, net.port->device, libfabric.strerror((int)error));
}

static bool lies_in(const struct buffers *buffers, const void *context)
{
    return (uintptr_t)context - (uintptr_t)buffers->pool.memory < buffers->pool.memory_size;
}

static COLD void take_error(void)
{
    struct fi_cq_err_entry entry = {0};

    if (fi_cq_readerr(ofi.queue, &entry, 0) != 1)
        return;
    if (lies_in(&ofi.inbox, entry.op_context)) {
        /* Too long, so not ours, or cut short by the end of its sender. */
        net.dropped++;
        net_buffer_give(&ofi.inbox.pool, entry.op_context);
    } else if (lies_in(&ofi.small, entry.op_context) || lies_in(&ofi.large, entry.op_context)) {
        send_fail(entry.op_context, entry.err);
    } else if (entry.op_context && !(entry.flags & FI_SEND)) {
        /* The TCP providers give a failed read no flags. */
        copy_fail_segment(entry.op_context, entry.err > 0 && entry.err < FI_ERRNO_OFFSET ? entry.err : EIO);
    } else if (entry.flags & FI_SEND) {
        /* It was injected, and so for a process of this job. */
        fail("sending to a rank that may have ended", entry.err);
    }
}

static void take_completion(const struct fi_cq_msg_entry *entry)
{
    struct net_buffer *buffer = entry->op_context;

    if (lies_in(&ofi.inbox, buffer)) {
        net_receive(buffer->bytes, MIN(entry->len, ofi.inbox.capacity));
        net_buffer_give(&ofi.inbox.pool, buffer);
    } else if (entry->flags & FI_RMA) {
        copy_finish_segment(entry->op_context);
    } else {
        send_finish(buffer);
    }
}

/* When a peer hangs up before its first message, libfabric 1.17 over TCP takes whatever errno holds for the cause. With
 * an old EAGAIN there it keeps the socket for good. */
static void forget_errno(void)
{
    errno = 0;
}

unsigned queue_poll(void)
{
    struct fi_cq_msg_entry entries[COMPLETIONS_PER_POLL];

    /* Whatever is refused from here on sets the timer again. */
    if (UNLIKELY(timer_due) && clock_now() >= timer_due)
        set_timer(0);

    forget_errno();
    ssize_t count = fi_cq_read(ofi.queue, entries, COUNT_OF(entries));
    ofi.is_polling = true;
    for (ssize_t i = 0; i < count; i++)
        take_completion(&entries[i]);
    ofi.is_polling = false;
    if (is_passing(count)) {
        count = 0;
    } else if (UNLIKELY(count == -FI_EAVAIL)) {
        take_error();
        count = 1;
    } else if (UNLIKELY(count < 0)) {
        fail("fi_cq_read", -count);
    }
    count += sends_resume() + copies_resume();

    ssize_t result = post_inbox();
    if (UNLIKELY(result != 0))
        fail("fi_recv", -result);
    net_end_poll();
    return (unsigned)count;
}

bool queue_arm(void)
{
    struct fid *queue = &ofi.queue->fid;

    forget_errno();
    if (ofi.provider->waking == WAKES_BY_SET)
        return fi_wait(ofi.wait_set, 0) == -FI_ETIMEDOUT;
    return ofi.provider->waking == WAKES_NEVER || fi_trywait(ofi.fabric, &queue, 1) == 0;
}

void queue_disarm(void)
{
}
