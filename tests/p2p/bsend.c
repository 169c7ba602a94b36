/* Buffered sends from rank 0 to rank 1. The argument "fail" goes with MINIMPI_BSEND=fail. */
#include "traffic.h"

/* LARGE is too large to leave before its receive is posted, so it stays in the buffer. */
enum { LARGE = 300001, SLOTS = 4, ROOM = SLOTS * (LARGE + MPI_BSEND_OVERHEAD) };

static char space[ROOM + 16], message[ROOM + 1];
static int rank;

static int bsend_on(MPI_Comm comm, int size, int tag)
{
    int result;

    fill(message, size, tag);
    result = MPI_Bsend(message, size, MPI_BYTE, 1, tag, comm);
    memset(message, 0, size);
    return result;
}

static void fill_buffer(int offset)
{
    CHECK_EQUAL(MPI_Buffer_attach(space + offset, ROOM), MPI_SUCCESS);
    for (int tag = 0; tag < SLOTS; tag++)
        CHECK_EQUAL(bsend_on(WORLD, LARGE, tag), MPI_SUCCESS);
}

static void detach(int offset)
{
    void *address;
    int size;

    CHECK_EQUAL(MPI_Buffer_detach(&address, &size), MPI_SUCCESS);
    CHECK(address == space + offset && size == ROOM);
    CHECK_EQUAL(read_counter(MPIX_COUNTER_BSEND_BYTES), 0);
    memset(space, 0, sizeof space);
}

static void receive_tags(int first, int end)
{
    for (int tag = first; tag < end; tag++)
        receive_pattern(LARGE, 0, tag);
}

/* The standard's formula suffices at this alignment, and a hole in the middle is used again and again. */
static void reuse_middle(int offset)
{
    if (rank == 0)
        fill_buffer(offset);
    MPI_Barrier(WORLD);
    for (int round = 0; round < 3; round++) {
        if (rank == 1)
            receive_pattern(LARGE, 0, 1);
        while (read_counter(MPIX_COUNTER_BSEND_BYTES) > ROOM - LARGE)
            MPI_Iprobe(1, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
        if (rank == 0)
            CHECK_EQUAL(bsend_on(WORLD, LARGE, 1), MPI_SUCCESS);
    }
    if (rank == 0)
        detach(offset);
    else
        receive_tags(0, SLOTS);
}

/* The receiver asks first for the two messages that find no room. */
static void full_buffer_waits(void)
{
    MPI_Request request;

    if (rank == 1) {
        await_signal(0);
        receive_pattern(LARGE, 0, SLOTS + 1);
        receive_pattern(LARGE, 0, SLOTS);
        receive_tags(0, SLOTS);
        return;
    }
    fill_buffer(0);
    fill(message + LARGE, LARGE, SLOTS);
    MPI_Ibsend(message + LARGE, LARGE, MPI_BYTE, 1, SLOTS, WORLD, &request);
    CHECK(!is_complete(request));
    signal_to(1);
    CHECK_EQUAL(bsend_on(WORLD, LARGE, SLOTS + 1), MPI_SUCCESS);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    detach(0);
}

static void refusals(bool fails_when_full)
{
    if (rank == 1) {
        await_signal(0);
        receive_tags(0, SLOTS);
        return;
    }
    CHECK_ERROR(bsend_on(WORLD, 8, 9), MPI_ERR_BUFFER, "attach");
    fill_buffer(0);
    CHECK_ERROR(MPI_Buffer_attach(message, 1000), MPI_ERR_BUFFER, "attached");
    CHECK_ERROR(bsend_on(WORLD, ROOM + 1, 9), MPI_ERR_BUFFER, "1202052");
    if (fails_when_full)
        CHECK_ERROR(bsend_on(WORLD, LARGE, 9), MPI_ERR_BUFFER, "1202052");
    signal_to(1);
    detach(0);
}

/* A communicator's buffer comes before its session's. */
static void other_owners(void)
{
    MPI_Request flushes[2];
    MPI_Session session;
    void *address;
    int size;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm comm = session_world(session);
    if (rank == 0) {
        MPI_Session_attach_buffer(session, space, LARGE + MPI_BSEND_OVERHEAD);
        bsend_on(comm, LARGE, 0);
        MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
        for (int tag = 1; tag < 10; tag++)
            bsend_on(comm, LARGE, tag);
        MPI_Session_iflush_buffer(session, &flushes[0]);
        MPI_Comm_iflush_buffer(comm, &flushes[1]);
        CHECK(!is_complete(flushes[0]) && !is_complete(flushes[1]));
        signal_to(1);
        MPI_Waitall(2, flushes, MPI_STATUSES_IGNORE);
        CHECK_EQUAL(read_counter(MPIX_COUNTER_BSEND_BYTES), 0);
        bsend_on(comm, LARGE, 10);
        MPI_Comm_flush_buffer(comm);
        MPI_Session_flush_buffer(session);
        CHECK_EQUAL(read_counter(MPIX_COUNTER_BSEND_BYTES), 0);
        MPI_Comm_detach_buffer(comm, &address, &size);
        CHECK(address == MPI_BUFFER_AUTOMATIC);
        MPI_Session_detach_buffer(session, &address, &size);
        CHECK(address == space);
    } else {
        await_signal(0);
        for (int tag = 0; tag <= 10; tag++)
            receive_pattern_on(comm, LARGE, 0, tag);
    }
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    bool fails_when_full = argc > 1 && strcmp(argv[1], "fail") == 0;

    rank = start();
    return_errors();
    for (int offset = 0; offset < 16; offset++)
        reuse_middle(offset);
    refusals(fails_when_full);
    if (!fails_when_full)
        full_buffer_waits();
    other_owners();

    /* MPI_Finalize delivers what is left. */
    if (rank == 0) {
        fill_buffer(0);
    } else {
        sleep_milliseconds(50);
        receive_tags(0, SLOTS);
    }
    return MPI_Finalize();
}
