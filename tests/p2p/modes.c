/* Every send mode in its blocking, nonblocking and persistent form, at every size, round a ring. */
#include "traffic.h"

enum { BLOCKING, NONBLOCKING, PERSISTENT, FORMS };

static const struct mode {
    int (*blocking)(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    int (*nonblocking)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    int (*persistent)(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
} modes[] = {
    {MPI_Send, MPI_Isend, MPI_Send_init_c},
    {MPI_Ssend, MPI_Issend, MPI_Ssend_init_c},
    {MPI_Rsend, MPI_Irsend, MPI_Rsend_init_c},
    {MPI_Bsend, MPI_Ibsend, MPI_Bsend_init_c},
};

static int rank, next, previous;

static void pass_twice(const struct mode *mode, int form, int size, char *out, char *in)
{
    MPI_Request send = MPI_REQUEST_NULL, receive;
    MPI_Status status;

    MPI_Recv_init(in, size, MPI_BYTE, previous, form, WORLD, &receive);
    if (form == PERSISTENT)
        mode->persistent(out, size, MPI_BYTE, next, form, WORLD, &send);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&receive);
        fill(out, size, 2 * rank + round);
        MPI_Barrier(WORLD);
        if (form == BLOCKING)
            mode->blocking(out, size, MPI_BYTE, next, form, WORLD);
        else if (form == NONBLOCKING)
            mode->nonblocking(out, size, MPI_BYTE, next, form, WORLD, &send);
        else
            MPI_Startall(1, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        memset(out, 0, size);
        CHECK((send != MPI_REQUEST_NULL) == (form == PERSISTENT));
        MPI_Wait(&receive, &status);
        check_status(&status, previous, form, size);
        CHECK(holds(in, size, 2 * previous + round));
    }
    MPI_Wait(&receive, &status);
    check_status(&status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    MPI_Request_free(&receive);
    if (form == PERSISTENT)
        MPI_Request_free(&send);
}

static void exchange(int size, char *out, char *in)
{
    MPI_Request request;
    MPI_Status status;

    fill(out, size, rank);
    MPI_Sendrecv(out, size, MPI_BYTE, next, 5, in, MIB, MPI_BYTE, previous, MPI_ANY_TAG, WORLD, &status);
    check_status(&status, previous, 5, size);
    CHECK(holds(in, size, previous));
    MPI_Sendrecv_replace(in, size, MPI_BYTE, previous, 6, next, 6, WORLD, &status);
    check_status(&status, next, 6, size);
    CHECK(holds(in, size, rank));
    MPI_Isendrecv(out, size, MPI_BYTE, next, 7, in, size, MPI_BYTE, previous, 7, WORLD, &request);
    MPI_Wait(&request, &status);
    check_status(&status, previous, 7, size);
    CHECK(holds(in, size, previous));
    MPI_Isendrecv_replace(in, size, MPI_BYTE, previous, 8, next, 8, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(holds(in, size, rank));
}

static void use_null_process(const struct mode *mode)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    int value = 7;

    mode->blocking(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    mode->blocking(NULL, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(NULL, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    mode->nonblocking(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    mode->persistent(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MPI_Start(&requests[2]);
    memset(statuses, -1, sizeof statuses);
    MPI_Waitall(3, requests, statuses);
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL(statuses[i].MPI_ERROR, MPI_SUCCESS);
    MPI_Request_free(&requests[2]);
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &statuses[1]);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, WORLD, &statuses[2]);
    for (int i = 0; i < 3; i++)
        check_status(&statuses[i], MPI_PROC_NULL, MPI_ANY_TAG, 0);
    CHECK_EQUAL(value, 7);
}

static void synchronous_send_waits_for_its_receive(void)
{
    MPI_Request request;

    MPI_Issend(NULL, 0, MPI_DATATYPE_NULL, next, 9, WORLD, &request);
    MPI_Probe(previous, 9, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    CHECK(!is_complete(request));
    MPI_Barrier(WORLD);
    receive_pattern(0, previous, 9);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* With the argument "mapped", the buffers are a window's, which peers map. Either way they are misaligned. */
int main(int argc, char **argv)
{
    static char ordinary[2 * MIB + 8];
    char *memory = ordinary;
    MPI_Win window;

    rank = start();
    next = (rank + 1) % size_of(WORLD);
    previous = (rank + size_of(WORLD) - 1) % size_of(WORLD);
    if (argc > 1 && strcmp(argv[1], "mapped") == 0)
        MPI_Win_allocate(sizeof ordinary, 1, MPI_INFO_NULL, MPI_COMM_SELF, &memory, &window);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        for (size_t way = 0; way < COUNT_OF(modes) * FORMS; way++)
            pass_twice(&modes[way / FORMS], (int)(way % FORMS), SIZES[i], memory + 1, memory + MIB + 3);
        exchange(SIZES[i], memory + 1, memory + MIB + 3);
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        use_null_process(&modes[i]);
    synchronous_send_waits_for_its_receive();
    if (memory != ordinary)
        MPI_Win_free(&window);
    return MPI_Finalize();
}
