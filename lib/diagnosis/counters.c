/* The functions of minimpi.h. */
#include "lib/core/counters.h"
#include "lib/p2p/request.h"
#include "progress/start.h"

#include <minimpi/minimpi.h>

static uint64_t live_requests(void)
{
    return pool_used(&request_pool);
}

static uint64_t registrations(void)
{
    return progress_network()->registrations;
}

static uint64_t registered_bytes(void)
{
    return progress_network()->registered;
}

static uint64_t peak_registered_bytes(void)
{
    return progress_network()->registered_peak;
}

static const struct {
    const char *name;
    const uint64_t *value;
    uint64_t (*read)(void); /* if it has no `value` */
} table[] = {
    [MPIX_COUNTER_MESSAGES_SENT] = {"messages_sent", &counters.sent.messages, NULL},
    [MPIX_COUNTER_BYTES_SENT] = {"bytes_sent", &counters.sent.bytes, NULL},
    [MPIX_COUNTER_MESSAGES_RECEIVED] = {"messages_received", &counters.received.messages, NULL},
    [MPIX_COUNTER_BYTES_RECEIVED] = {"bytes_received", &counters.received.bytes, NULL},
    [MPIX_COUNTER_WAIT_NANOSECONDS] = {"wait_nanoseconds", NULL, progress_time_waited},
    [MPIX_COUNTER_LIVE_REQUESTS] = {"live_requests", NULL, live_requests},
    [MPIX_COUNTER_UNEXPECTED_BYTES] = {"unexpected_bytes", &counters.unexpected.now, NULL},
    [MPIX_COUNTER_PEAK_UNEXPECTED_BYTES] = {"peak_unexpected_bytes", &counters.unexpected.peak, NULL},
    [MPIX_COUNTER_BSEND_BYTES] = {"bsend_bytes", &counters.bsend.now, NULL},
    [MPIX_COUNTER_PEAK_BSEND_BYTES] = {"peak_bsend_bytes", &counters.bsend.peak, NULL},
    [MPIX_COUNTER_REGISTRATIONS] = {"registrations", NULL, registrations},
    [MPIX_COUNTER_REGISTERED_BYTES] = {"registered_bytes", NULL, registered_bytes},
    [MPIX_COUNTER_PEAK_REGISTERED_BYTES] = {"peak_registered_bytes", NULL, peak_registered_bytes},
};

static int check_counter(int counter)
{
    if (counter < 0 || counter >= (int)COUNT_OF(table))
        return ERROR(MPI_ERR_ARG, "counter is %d, but the counters are 0 to %zu", counter, COUNT_OF(table) - 1);
    return MPI_SUCCESS;
}

static int get_name(int counter, const char **name)
{
    TRY(check_counter(counter));
    *name = table[counter].name;
    return MPI_SUCCESS;
}

static int read_counter(int counter, MPI_Count *value)
{
    TRY(check_counter(counter));
    *value = (MPI_Count)(table[counter].value ? *table[counter].value : table[counter].read());
    return MPI_SUCCESS;
}

#include "api/diagnosis/counters.inc"
