/* The counters of minimpi.h follow the traffic from rank 0 to rank 1 exactly. */
#include "traffic.h"

int main(void)
{
    int rank = start(), number;
    int messages = rank == 0 ? MPIX_COUNTER_MESSAGES_SENT : MPIX_COUNTER_MESSAGES_RECEIVED;
    int bytes = rank == 0 ? MPIX_COUNTER_BYTES_SENT : MPIX_COUNTER_BYTES_RECEIVED;
    MPI_Count messages_before = read_counter(messages), bytes_before = read_counter(bytes), total = 0, live;
    MPI_Request request;
    const char *name;

    for (size_t i = 0; i < COUNT_OF(SIZES); total += SIZES[i++])
        (rank == 0 ? send_pattern : receive_pattern)(SIZES[i], 1 - rank, 0);
    CHECK_EQUAL(read_counter(messages) - messages_before, COUNT_OF(SIZES));
    CHECK_EQUAL(read_counter(bytes) - bytes_before, total);

    if (rank == 0) {
        await_signal(1);
        sleep_milliseconds(200);
        send_pattern(5000, 1, 1);
        await_signal(1); /* or the barrier below could add to the unexpected bytes */
    } else {
        signal_to(0);
        MPI_Probe(0, 1, WORLD, MPI_STATUS_IGNORE);
        CHECK(read_counter(MPIX_COUNTER_WAIT_NANOSECONDS) > 1000000);
        CHECK(read_counter(MPIX_COUNTER_UNEXPECTED_BYTES) > 5000);
        receive_pattern(5000, 0, 1);
        CHECK_EQUAL(read_counter(MPIX_COUNTER_UNEXPECTED_BYTES), 0);
        CHECK(read_counter(MPIX_COUNTER_PEAK_UNEXPECTED_BYTES) > 5000);
        signal_to(0);
    }
    live = read_counter(MPIX_COUNTER_LIVE_REQUESTS);
    MPI_Recv_init(NULL, 0, MPI_BYTE, 0, 0, WORLD, &request);
    CHECK_EQUAL(read_counter(MPIX_COUNTER_LIVE_REQUESTS), live + 1);
    MPI_Request_free(&request);
    CHECK_EQUAL(read_counter(MPIX_COUNTER_LIVE_REQUESTS), live);

    return_errors();
    MPIX_Counter_get_num(&number);
    MPIX_Counter_get_name(MPIX_COUNTER_MESSAGES_SENT, &name);
    CHECK(number > MPIX_COUNTER_PEAK_BSEND_BYTES && strcmp(name, "messages_sent") == 0);
    CHECK_ERROR(MPIX_Counter_read(number, &total), MPI_ERR_ARG, "counter");
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
