/* Programs with a known fault or known traffic, for the scripts here. The argument names one. The scripts find a line
 * by the word in its comment. */
#include "tests/harness/check.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { ROUNDS = 5, DELAY = 100, FLOOD = 200000, LARGE = 1 << 20 };

static int rank, size, last, next, previous, number;
static char *data, *room;

static void delay_if(bool is_late)
{
    if (is_late)
        sleep_milliseconds(DELAY);
}

static void late_for_allreduce(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        delay_if(rank == last - 1);
        MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD); /* allreduce */
    }
}

/* A communicator gets its arena only after some collectives. */
static void late_in_arena(void)
{
    for (int i = 0; i < 100; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < ROUNDS; i++) {
        delay_if(rank == last - 1);
        MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD); /* arena */
    }
}

static void late_for_fence(void)
{
    MPI_Win window;

    MPI_Win_create(room, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    for (int i = 0; i < ROUNDS; i++) {
        delay_if(rank == last - 1);
        MPI_Win_fence(0, window); /* fence */
    }
    MPI_Win_free(&window);
}

static void late_for_ring(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        if (rank != 0 || i > 0)
            MPI_Recv(&number, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* ring */
        delay_if(rank == last - 1);
        if (rank != last || i < ROUNDS - 1)
            MPI_Send(&number, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    }
}

static void late_for_halo(void)
{
    for (int i = 0; i < 3 * ROUNDS; i++) {
        MPI_Request requests[4];

        delay_if(rank == last - 1 && i % 3 == 0);
        MPI_Irecv(room, 8, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(room + 8, 8, MPI_BYTE, next, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(data, 8, MPI_BYTE, next, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(data, 8, MPI_BYTE, previous, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); /* halo */
    }
}

static void late_for_wildcard(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        delay_if(rank == last - 1);
        for (int other = 0; other < size && rank == last - 1; other++)
            if (other != rank)
                MPI_Ssend(&number, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
        if (rank != last - 1)
            MPI_Recv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* wildcard */
    }
}

static void late_for_nonblocking(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request request;

        delay_if(rank == last - 1);
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* nonblocking */
    }
}

static void late_for_tests(void)
{
    MPI_Request request;

    if (rank == 0) {
        MPI_Irecv(&number, 1, MPI_INT, last, 0, MPI_COMM_WORLD, &request);
        MPI_Send(NULL, 0, MPI_INT, last, 0, MPI_COMM_WORLD);
        for (int is_done = 0; !is_done;)
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); /* tests */
    } else if (rank == last) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        delay_if(true);
        MPI_Send(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
}

static void uneven(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        sleep_milliseconds((long)DELAY * rank / last);
        MPI_Barrier(MPI_COMM_WORLD); /* uneven */
    }
}

static void flood(void)
{
    for (int i = 0; i < FLOOD; i++) {
        if (rank == last)
            MPI_Send(data, 4, MPI_BYTE, 0, 0, MPI_COMM_WORLD); /* flood */
        else if (rank == 0)
            MPI_Recv(room, 4, MPI_BYTE, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void count_messages(MPI_Comm comm)
{
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Datatype triple;

    MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    for (int i = 0; i < 3; i++) {
        MPI_Irecv(room, LARGE, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]); /* irecv */
        MPI_Send(data, i ? LARGE / i : 0, MPI_BYTE, next, i, comm);                        /* send */
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Send(data, 99, MPI_BYTE, MPI_PROC_NULL, 0, comm);                                            /* nobody */
    MPI_Sendrecv(data, 2, triple, next, 3, room, 99, MPI_INT, previous, 3, comm, MPI_STATUS_IGNORE); /* sendrecv */
    MPI_Isend(data, 7, MPI_BYTE, next, 4, comm, &requests[0]);
    MPI_Mprobe(previous, 4, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(room, 99, MPI_BYTE, &message, MPI_STATUS_IGNORE); /* mrecv */
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Send_init(data, 10, MPI_BYTE, next, 5, comm, &requests[0]);     /* send_init */
    MPI_Recv_init(room, 99, MPI_BYTE, previous, 5, comm, &requests[1]); /* recv_init */
    for (int i = 0; i < 4; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* waitall */
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Irecv(room, 1, MPI_BYTE, previous, 6, comm, &requests[0]); /* cancelled */
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Type_free(&triple);
}

static void count_unused_blocks(MPI_Comm comm)
{
    MPI_Comm line;

    MPI_Allgather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, room, 7, MPI_BYTE, comm); /* allgather */
    MPI_Exscan(data, room, 2, MPI_INT, MPI_BOR, comm);                           /* exscan */
    MPI_Cart_create(comm, 1, &(int){last + 1}, &(int){false}, false, &line);
    MPI_Neighbor_alltoall(data, 10, MPI_BYTE, room, 10, MPI_BYTE, line); /* neighbours */
    MPI_Comm_free(&line);
}

static void count_collectives(MPI_Comm comm)
{
    MPI_Request request;

    MPI_Bcast(data, 100, MPI_BYTE, 1, comm);                                                          /* bcast */
    MPI_Gather(data, 5, MPI_BYTE, room, rank ? -1 : 5, rank ? MPI_DATATYPE_NULL : MPI_BYTE, 0, comm); /* gather */
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, room, 2, MPI_INT, comm);                         /* alltoall */
    MPI_Allreduce_init(data, room, 3, MPI_INT, MPI_MAX, comm, MPI_INFO_NULL, &request); /* allreduce_init */
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void count_accesses(MPI_Comm comm)
{
    MPI_Win window;

    MPI_Win_create(room, 1024, 1, MPI_INFO_NULL, comm, &window);
    MPI_Win_fence(0, window);
    MPI_Put(data, 30, MPI_BYTE, next, 0, 30, MPI_BYTE, window);             /* put */
    MPI_Get(data + 512, 50, MPI_BYTE, previous, 512, 50, MPI_BYTE, window); /* get */
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* The ranks are in the opposite order, so that those of the job must be worked out. */
static void counts(void)
{
    MPI_Comm comm;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    rank = rank_in(comm);
    next = (rank + 1) % size;
    previous = (rank + last) % size;
    count_messages(comm);
    count_unused_blocks(comm);
    count_collectives(comm);
    count_accesses(comm);
    MPI_Comm_free(&comm);
}

static void shift(int bytes)
{
    MPI_Sendrecv(data, bytes, MPI_BYTE, next, 0, room, 99, MPI_BYTE, previous, 0, MPI_COMM_WORLD, /* shift */
                 MPI_STATUS_IGNORE);
}

/* Rank 0 goes on recording, so the ranks disagree about which messages are in the trace. */
static void control(void)
{
    shift(1);
    MPI_Pcontrol(rank == 0);
    shift(2);
    MPI_Pcontrol(2);
    shift(4);
    MPI_Pcontrol(1);
    shift(8);
    MPI_Pcontrol(0);
}

static void *shift_in_thread(void *tag)
{
    for (int i = 0; i < 1000; i++)
        MPI_Sendrecv_replace(&i, 1, MPI_INT, next, *(int *)tag, previous, *(int *)tag, MPI_COMM_WORLD, /* thread */
                             MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void)
{
    pthread_t other;

    CHECK_EQUAL(pthread_create(&other, NULL, shift_in_thread, &(int){1}), 0);
    shift_in_thread(&(int){0});
    pthread_join(other, NULL);
}

static void stay_level(void)
{
    long before = 0;

    for (int i = 0; i < FLOOD; i++) {
        MPI_Request request;

        if (i == FLOOD / 10)
            before = resident_kib();
        MPI_Irecv(room, 8, MPI_BYTE, 0, i, MPI_COMM_SELF, &request);
        MPI_Send(data, 8, MPI_BYTE, 0, i, MPI_COMM_SELF);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK_THAT(SANITIZED || resident_kib() - before < 1024, "it has grown by %ld KiB", resident_kib() - before);
}

/* The others are known to be in their receives, or about to be, when the last rank returns from here. */
static void leave_others_waiting(void)
{
    shift(1);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != last)
        MPI_Recv(room, 1, MPI_BYTE, last, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* forever */
    sleep_milliseconds((long)ROUNDS * DELAY);
}

static void end_by_abort(void)
{
    leave_others_waiting();
    MPI_Abort(MPI_COMM_WORLD, 7);
}

static void end_by_error(void)
{
    leave_others_waiting();
    MPI_Send(data, -1, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void end_by_kill(void)
{
    leave_others_waiting();
    raise(SIGKILL);
}

static void end_by_deadlock(void)
{
    leave_others_waiting();
    MPI_Recv(room, 1, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exit_after_signal(void)
{
    raise(SIGTERM);
    exit(EXIT_SUCCESS);
}

static void await_signal(void)
{
    leave_others_waiting();
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}

static void spawn(void)
{
    MPI_Comm children;

    MPI_Comm_spawn(program_invocation_name, (char *[]){"child", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    if (rank == 0)
        MPI_Send(data, 5, MPI_BYTE, 0, 0, children);
    MPI_Comm_disconnect(&children);
}

static void child(void)
{
    MPI_Comm parents;

    MPI_Comm_get_parent(&parents);
    MPI_Recv(room, 5, MPI_BYTE, 0, 0, parents, MPI_STATUS_IGNORE); /* child */
    MPI_Comm_disconnect(&parents);
}

/* The ranks leave their job only as they exit, which the last does late. */
static int run_in_session(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm comm = session_world(session);
    bool is_last = rank_in(comm) == size_of(comm) - 1;
    MPI_Barrier(comm); /* session */
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    delay_if(is_last);
    return 0;
}

static void hostile(void);

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {
        {"allreduce", late_for_allreduce},
        {"arena", late_in_arena},
        {"fence", late_for_fence},
        {"ring", late_for_ring},
        {"halo", late_for_halo},
        {"wildcard", late_for_wildcard},
        {"nonblocking", late_for_nonblocking},
        {"tests", late_for_tests},
        {"uneven", uneven},
        {"flood", flood},
        {"counts", counts},
        {"control", control},
        {"threads", threads},
        {"level", stay_level},
        {"abort", end_by_abort},
        {"error", end_by_error},
        {"kill", end_by_kill},
        {"deadlock", end_by_deadlock},
        {"signal", await_signal},
        {"woken", exit_after_signal},
        {"spawn", spawn},
        {"child", child},
        {"hostile", hostile},
        {"nothing", NULL},
    };
    size_t chosen = 0;

    CHECK(count == 2);
    if (strcmp(arguments[1], "session") == 0)
        return run_in_session();
    while (strcmp(programs[chosen].name, arguments[1]) != 0)
        CHECK(++chosen < COUNT_OF(programs));
    MPI_Init_thread(NULL, NULL, programs[chosen].run == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    last = size - 1;
    next = (rank + 1) % size;
    previous = (rank + last) % size;
    data = allocate(LARGE);
    room = allocate(LARGE);
    if (programs[chosen].run)
        programs[chosen].run();
    MPI_Finalize();
    free(data);
    free(room);
    return 0;
}

#line 1 "<img src=x onerror=alert(1)>&\"'.c"
static void hostile(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}
