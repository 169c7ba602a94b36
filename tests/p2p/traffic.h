/* What the point-to-point tests share. */
#ifndef TESTS_P2P_TRAFFIC_H
#define TESTS_P2P_TRAFFIC_H

#include "tests/harness/check.h"

#include <minimpi/minimpi.h>

#define WORLD MPI_COMM_WORLD

enum { KIB = 1024, MIB = 1024 * 1024, SIGNAL_TAG = 30000 };

/* One size for each way in which a message may travel. */
static const int SIZES[] = {0, 1, 40, 41, 1000, 5000, 64 * KIB, 64 * KIB + 1, 300001, MIB};

/* Returns the rank. */
static inline int start(void)
{
    MPI_Init(NULL, NULL);
    return rank_in(WORLD);
}

static inline void *filled(size_t size, uint64_t seed)
{
    void *buffer = allocate(size);

    fill(buffer, size, seed);
    return buffer;
}

static inline void check_status(const MPI_Status *status, int source, int tag, MPI_Count bytes)
{
    MPI_Count count;
    int cancelled;

    MPI_Get_count_c(status, MPI_BYTE, &count);
    MPI_Test_cancelled(status, &cancelled);
    CHECK_THAT(status->MPI_SOURCE == source && status->MPI_TAG == tag && count == bytes && !cancelled,
               "the status has source %d, tag %d, %lld bytes, cancelled %d; expected %d, %d, %lld, 0",
               status->MPI_SOURCE, status->MPI_TAG, (long long)count, cancelled, source, tag, (long long)bytes);
}

/* These two move a message whose data follows from its tag. */
static inline void send_pattern(int size, int destination, int tag)
{
    void *buffer = filled(size, tag);

    CHECK_EQUAL(MPI_Send(buffer, size, MPI_BYTE, destination, tag, WORLD), MPI_SUCCESS);
    free(buffer);
}

static inline void receive_pattern_on(MPI_Comm comm, int size, int source, int tag)
{
    char *buffer = allocate((size_t)size + 1);
    MPI_Status status;

    CHECK_EQUAL(MPI_Recv(buffer, size + 1, MPI_BYTE, source, tag, comm, &status), MPI_SUCCESS);
    check_status(&status, source, tag, size);
    CHECK_THAT(holds(buffer, size, tag) && buffer[size] == 0, "the %d bytes with tag %d are wrong", size, tag);
    free(buffer);
}

static inline void receive_pattern(int size, int source, int tag)
{
    receive_pattern_on(WORLD, size, source, tag);
}

static inline void signal_to(int destination)
{
    MPI_Send(NULL, 0, MPI_BYTE, destination, SIGNAL_TAG, WORLD);
}

static inline void await_signal(int source)
{
    MPI_Recv(NULL, 0, MPI_BYTE, source, SIGNAL_TAG, WORLD, MPI_STATUS_IGNORE);
}

static inline bool is_complete(MPI_Request request)
{
    int flag;

    MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    return flag;
}

static inline MPI_Count read_counter(int counter)
{
    MPI_Count value;

    CHECK_EQUAL(MPIX_Counter_read(counter, &value), MPI_SUCCESS);
    return value;
}

#endif
