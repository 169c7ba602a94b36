/* minimpi's extensions to MPI. Like mpi.h, this header is C89. */
#ifndef MINIMPI_MINIMPI_H
#define MINIMPI_MINIMPI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The counters of this process. Traffic includes that of collectives. A counter keeps its number in later versions. */
#define MPIX_COUNTER_MESSAGES_SENT 0
#define MPIX_COUNTER_BYTES_SENT 1
#define MPIX_COUNTER_MESSAGES_RECEIVED 2
#define MPIX_COUNTER_BYTES_RECEIVED 3
#define MPIX_COUNTER_WAIT_NANOSECONDS 4 /* in blocking calls; the first microsecond or two of a wait is not timed */
#define MPIX_COUNTER_LIVE_REQUESTS 5    /* the library's own among them */
#define MPIX_COUNTER_UNEXPECTED_BYTES 6 /* held now for receives not yet posted, bookkeeping included */
#define MPIX_COUNTER_PEAK_UNEXPECTED_BYTES 7  /* the most of those at any time */
#define MPIX_COUNTER_BSEND_BYTES 8            /* in use now in all attached buffers, overhead included */
#define MPIX_COUNTER_PEAK_BSEND_BYTES 9       /* the most of those at any time */
#define MPIX_COUNTER_REGISTRATIONS 10         /* of memory with the network device, ever */
#define MPIX_COUNTER_REGISTERED_BYTES 11      /* pinned for it now */
#define MPIX_COUNTER_PEAK_REGISTERED_BYTES 12 /* the most of those at any time */

/* These may be called at any time. */

/* The version of the library that is running, which may be later than this header's. */
int MPIX_Get_minimpi_version(int *major, int *minor, int *patch);

/* How many counters the running library has. They are numbered from zero. */
int MPIX_Counter_get_num(int *number);

/* `*name` is a constant string, such as "messages_sent". */
int MPIX_Counter_get_name(int counter, const char **name);

int MPIX_Counter_read(int counter, MPI_Count *value);

#ifdef __cplusplus
}
#endif

#endif
