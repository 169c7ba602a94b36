/* The table of counters, and the functions of minimpi.h. */
#include "lib/diagnosis/counters.h"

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

static const struct counter table[] = {
    [MPIX_COUNTER_MESSAGES_SENT] = {"messages_sent", "messages sent, those of collectives too",
                                    MPI_T_PVAR_CLASS_COUNTER, &counters.sent.messages, NULL},
    [MPIX_COUNTER_BYTES_SENT] = {"bytes_sent", "bytes of messages_sent", MPI_T_PVAR_CLASS_AGGREGATE,
                                 &counters.sent.bytes, NULL},
    [MPIX_COUNTER_MESSAGES_RECEIVED] = {"messages_received", "messages received, those of collectives too",
                                        MPI_T_PVAR_CLASS_COUNTER, &counters.received.messages, NULL},
    [MPIX_COUNTER_BYTES_RECEIVED] = {"bytes_received", "bytes of messages_received", MPI_T_PVAR_CLASS_AGGREGATE,
                                     &counters.received.bytes, NULL},
    [MPIX_COUNTER_WAIT_NANOSECONDS] = {"wait_nanoseconds", "nanoseconds spent idle in waits", MPI_T_PVAR_CLASS_TIMER,
                                       NULL, progress_time_waited},
    [MPIX_COUNTER_LIVE_REQUESTS] = {"live_requests", "requests that exist", MPI_T_PVAR_CLASS_LEVEL, NULL,
                                    live_requests},
    [MPIX_COUNTER_UNEXPECTED_BYTES] = {"unexpected_bytes", "bytes held for receives not yet posted",
                                       MPI_T_PVAR_CLASS_LEVEL, &counters.unexpected.now, NULL},
    [MPIX_COUNTER_PEAK_UNEXPECTED_BYTES] = {"peak_unexpected_bytes", "the most of unexpected_bytes since MPI started",
                                            MPI_T_PVAR_CLASS_GENERIC, &counters.unexpected.peak, NULL},
    [MPIX_COUNTER_BSEND_BYTES] = {"bsend_bytes", "bytes in use in the buffers of buffered sends",
                                  MPI_T_PVAR_CLASS_LEVEL, &counters.bsend.now, NULL},
    [MPIX_COUNTER_PEAK_BSEND_BYTES] = {"peak_bsend_bytes", "the most of bsend_bytes since MPI started",
                                       MPI_T_PVAR_CLASS_GENERIC, &counters.bsend.peak, NULL},
    [MPIX_COUNTER_REGISTRATIONS] = {"registrations", "registrations of memory with the network",
                                    MPI_T_PVAR_CLASS_COUNTER, NULL, registrations},
    [MPIX_COUNTER_REGISTERED_BYTES] = {"registered_bytes", "bytes registered with the network", MPI_T_PVAR_CLASS_LEVEL,
                                       NULL, registered_bytes},
    [MPIX_COUNTER_PEAK_REGISTERED_BYTES] = {"peak_registered_bytes", "the most of registered_bytes since MPI started",
                                            MPI_T_PVAR_CLASS_GENERIC, NULL, peak_registered_bytes},
};

int counter_count(void)
{
    return (int)COUNT_OF(table);
}

const struct counter *counter_at(int number)
{
    return number >= 0 && number < counter_count() ? &table[number] : NULL;
}

static int check_counter(int counter)
{
    if (!counter_at(counter))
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
    *value = (MPI_Count)counter_read(&table[counter]);
    return MPI_SUCCESS;
}

#include "api/diagnosis/counters.inc"
