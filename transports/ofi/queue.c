/* The completion queue: receiving, finishing, and sleeping. */
#include "transports/ofi/queue.h"
#include "support/clock.h"
#include "transports/ofi/buffers.h"
#include "transports/ofi/copy.h"
#include "transports/ofi/send.h"

#include <errno.h>

/* Wait sets are deprecated in libfabric 2, whose providers we never ask for one. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { COMPLETIONS_PER_POLL = 32 };

/* No provider promises a wake-up when an operation that it refused may work, as when a connection has come about. So a
 * refusal sets a timer, for longer each time until something is accepted. */
#define SHORTEST_PAUSE MILLISECOND
#define LONGEST_PAUSE (64 * MILLISECOND)

static void set_timer(struct ofi *ofi, uint64_t due)
{
    ofi->timer_due = due;
    net_timer_set(ofi->timer, due);
}

void retry_soon(struct ofi *ofi)
{
    if (ofi->timer < 0 || ofi->timer_due)
        return;
    set_timer(ofi, clock_now() + ofi->next_pause);
    ofi->next_pause = MIN(2 * ofi->next_pause, LONGEST_PAUSE);
}

/* Providers pass on the error of a system call that a signal has interrupted. */
static bool is_passing(ssize_t result)
{
    return result == -FI_EAGAIN || result == -FI_EINTR;
}

bool was_accepted(ssize_t result, struct endpoint *endpoint)
{
    if (LIKELY(result == 0)) {
        ofi_of(endpoint)->next_pause = SHORTEST_PAUSE;
        ofi_of(endpoint)->has_sent = true;
        endpoint->base.next_attempt = 0;
        return true;
    }
    if (!is_passing(result) && (result != -FI_ETIMEDOUT || !net_postpone(&endpoint->base)))
        net_lose(&endpoint->base, libfabric.strerror((int)-result));
    retry_soon(ofi_of(endpoint));
    return false;
}

int queue_open(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    struct fi_cq_attr attributes = {.format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_NONE};

    ofi->waking = ofi->provider->waking;
    /* Before 2.5 EFA may accept the request, and then never wake anyone. */
    if (strcmp(ofi->provider->name, "efa") == 0 && libfabric.version() < FI_VERSION(2, 5))
        ofi->waking = WAKES_NEVER;
    if (ofi->waking == WAKES_MOSTLY) {
        if (fi_cq_open(ofi->domain, &(struct fi_cq_attr){.format = attributes.format, .wait_obj = FI_WAIT_FD},
                       &ofi->queue, NULL) == 0)
            return 0;
        ofi->waking = WAKES_NEVER;
    }
    if (ofi->waking == WAKES_BY_QUEUE)
        attributes.wait_obj = FI_WAIT_FD;
    if (ofi->waking == WAKES_BY_SET) {
        TRY(library_check(net,
                          fi_wait_open(ofi->fabric, &(struct fi_wait_attr){.wait_obj = FI_WAIT_FD}, &ofi->wait_set),
                          "fi_wait_open"));
        attributes.wait_obj = FI_WAIT_SET;
        attributes.wait_set = ofi->wait_set;
    }
    return library_check(net, fi_cq_open(ofi->domain, &attributes, &ofi->queue, NULL), "fi_cq_open");
}

static int watch_queue(struct ofi *ofi)
{
    struct fid *source = ofi->wait_set ? &ofi->wait_set->fid : &ofi->queue->fid;
    int descriptor;

    TRY(library_check(&ofi->net, fi_control(source, FI_GETWAIT, &descriptor), "fi_control"));
    TRY(net_timer_open(&ofi->net, &ofi->timer));
    return net_watch(&ofi->net, descriptor);
}

/* Posts the buffers of the inbox that the provider does not have. Returns its error, if it is not for lack of room. */
static ssize_t post_inbox(struct ofi *ofi)
{
    for (struct net_buffer *buffer; (buffer = buffer_take(ofi, &ofi->inbox));) {
        ssize_t result = fi_recv(ofi->endpoint, buffer->bytes, ofi->inbox.capacity,
                                 buffer_descriptor(&ofi->inbox, buffer), FI_ADDR_UNSPEC, buffer);

        if (UNLIKELY(result != 0)) {
            net_buffer_give(&ofi->inbox.pool, buffer);
            retry_soon(ofi);
            return is_passing(result) ? 0 : result;
        }
    }
    return 0;
}

int queue_start(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);

    ofi->next_pause = SHORTEST_PAUSE;
    if (ofi->waking == WAKES_NEVER)
        net->port->descriptor = -1;
    else
        TRY(watch_queue(ofi));
    return library_check(net, post_inbox(ofi), "fi_recv");
}

static COLD void fail(const struct ofi *ofi, const char *what, ssize_t error)
{
    ofi->net.host->fail("%s failed on %s: %s", what, ofi->net.port->device, libfabric.strerror((int)error));
}

static COLD void take_error(struct ofi *ofi)
{
    struct fi_cq_err_entry entry = {0};

    if (fi_cq_readerr(ofi->queue, &entry, 0) != 1)
        return;
    if (buffers_have(&ofi->inbox, entry.op_context)) {
        /* Too long, so not ours, or cut short by the end of its sender. */
        ofi->net.dropped++;
        net_buffer_give(&ofi->inbox.pool, entry.op_context);
    } else if (buffers_have(&ofi->small, entry.op_context) || buffers_have(&ofi->large, entry.op_context)) {
        send_fail(entry.op_context, entry.err);
    } else if (entry.op_context == &ofi->fragment_size) {
        /* The last part of its packet fails too. */
        return;
    } else if (entry.op_context && !(entry.flags & FI_SEND)) {
        /* The TCP providers give a failed read no flags. */
        copy_fail_segment(ofi, entry.op_context, entry.err > 0 && entry.err < FI_ERRNO_OFFSET ? entry.err : EIO);
    } else if (entry.flags & FI_SEND) {
        /* It was injected, and so for a process of this job. */
        ofi->net.host->fail("sending to a rank that may have ended failed on %s: %s", ofi->net.port->device,
                            send_failure_text(ofi, entry.err));
    }
}

static void take_completion(struct ofi *ofi, const struct fi_cq_msg_entry *entry)
{
    struct net_buffer *buffer = entry->op_context;

    if (buffers_have(&ofi->inbox, buffer)) {
        net_receive(&ofi->net, buffer->bytes, MIN(entry->len, ofi->inbox.capacity));
        net_buffer_give(&ofi->inbox.pool, buffer);
    } else if (entry->flags & (FI_RMA | FI_ATOMIC)) {
        copy_finish_segment(entry->op_context);
    } else if (entry->op_context != &ofi->fragment_size) {
        send_finish(buffer);
    }
}

/* When a peer hangs up before its first message, libfabric 1.17 over TCP takes whatever errno holds for the cause. With
 * an old EAGAIN there it keeps the socket for good. */
static void forget_errno(void)
{
    errno = 0;
}

unsigned queue_poll(void *instance)
{
    struct ofi *ofi = instance;
    struct fi_cq_msg_entry entries[COMPLETIONS_PER_POLL];

    /* Whatever is refused from here on sets the timer again. */
    if (UNLIKELY(ofi->timer_due) && clock_now() >= ofi->timer_due)
        set_timer(ofi, 0);

    forget_errno();
    ssize_t count = fi_cq_read(ofi->queue, entries, COUNT_OF(entries));
    ofi->is_polling = true;
    for (ssize_t i = 0; i < count; i++)
        take_completion(ofi, &entries[i]);
    ofi->is_polling = false;
    if (is_passing(count)) {
        count = 0;
    } else if (UNLIKELY(count == -FI_EAVAIL)) {
        take_error(ofi);
        count = 1;
    } else if (UNLIKELY(count < 0)) {
        fail(ofi, "fi_cq_read", -count);
    }
    count += sends_resume(ofi) + copies_resume(ofi);

    ssize_t result = post_inbox(ofi);
    if (UNLIKELY(result != 0))
        fail(ofi, "fi_recv", -result);
    net_regions_poll(&ofi->regions);
    net_note_unsent(&ofi->net, sends_are_unfinished(ofi));
    net_end_poll(&ofi->net);
    return (unsigned)count;
}

bool queue_arm(void *instance)
{
    struct ofi *ofi = instance;
    struct fid *queue = &ofi->queue->fid;

    forget_errno();
    if (ofi->waking == WAKES_BY_SET)
        return fi_wait(ofi->wait_set, 0) == -FI_ETIMEDOUT;
    if (ofi->waking == WAKES_MOSTLY)
        retry_soon(ofi);
    return ofi->waking == WAKES_NEVER || fi_trywait(ofi->fabric, &queue, 1) == 0;
}
