/* Programs that look deadlocked for a while and are not, one for each name. They must end well, and in silence. */
#include "tests/harness/check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { PAUSE = 700 /* milliseconds: several times what a report takes */, LARGE = 600000 };

static int rank;
static MPI_Request generalized;

static void send_to(int dest)
{
    MPI_Send(NULL, 0, MPI_BYTE, dest, 0, WORLD);
}

static void receive_from(int source)
{
    MPI_Recv(NULL, 0, MPI_BYTE, source, 0, WORLD, MPI_STATUS_IGNORE);
}

static void slow(void)
{
    if (rank == 0)
        sleep_milliseconds(PAUSE);
}

/* Rank 1 has long been stuck when it is stopped, and then a message is on its way to it while all wait. */
static void stopped(void)
{
    pid_t process = getpid(), waker = 0;

    MPI_Bcast(&process, sizeof process, MPI_BYTE, 1, WORLD);
    if (rank == 1) {
        receive_from(0);
        send_to(0);
        return;
    }
    sleep_milliseconds(PAUSE / 2);
    CHECK(kill(process, SIGSTOP) == 0 && (waker = fork()) >= 0);
    if (waker == 0) {
        sleep_milliseconds(PAUSE);
        _exit(kill(process, SIGCONT));
    }
    send_to(1);
    receive_from(1);
}

static void *send_later(void *unused)
{
    sleep_milliseconds(PAUSE);
    send_to(1 - rank);
    return unused;
}

static void *complete_later(void *unused)
{
    sleep_milliseconds(PAUSE);
    MPI_Grequest_complete(generalized);
    return unused;
}

static void thread(void)
{
    pthread_t other;

    CHECK(pthread_create(&other, NULL, send_later, NULL) == 0);
    receive_from(1 - rank);
    pthread_join(other, NULL);
}

/* Below MPI_THREAD_MULTIPLE, so that only the request stands in the way of a report. */
static void grequest(void)
{
    MPI_Request requests[2];
    pthread_t other;
    int index;

    MPI_Irecv(NULL, 0, MPI_BYTE, 1 - rank, 0, WORLD, &requests[0]);
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &requests[1]);
    generalized = requests[1];
    CHECK(pthread_create(&other, NULL, complete_later, NULL) == 0);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    pthread_join(other, NULL);
    send_to(1 - rank);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void on_alarm(int signal)
{
    (void)signal;
    send_to(1);
}

static void handler(void)
{
    if (rank == 0) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = PAUSE * 1000L}, NULL);
    }
    receive_from(1 - rank);
    if (rank == 1)
        send_to(0);
}

static void add_slowly(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)count, (void)type;
    sleep_milliseconds(PAUSE);
    *(int *)inout += *(int *)in;
}

/* The engine is inside the user's function when the application comes to wait. */
static void engine_thread(void)
{
    MPI_Request requests[2];
    MPI_Op add;
    int sum = 1, index;

    MPI_Op_create(add_slowly, true, &add);
    MPI_Irecv(NULL, 0, MPI_BYTE, 1 - rank, 0, WORLD, &requests[0]);
    sleep_milliseconds(rank * 50L);
    MPI_Ireduce(rank ? &sum : MPI_IN_PLACE, &sum, 1, MPI_INT, add, 0, WORLD, &requests[1]);
    sleep_milliseconds(150);
    MPI_Waitany(rank ? 1 : 2, requests, &index, MPI_STATUS_IGNORE);
    send_to(1 - rank);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(sum, rank ? 1 : 2);
    MPI_Op_free(&add);
}

/* Both buffers are full. One call fails and sends nothing, and then the program can go on. */
static void full_buffers(void)
{
    static char buffer[1 << 20], data[LARGE];
    int error, failures, flag, size;
    void *address;

    return_errors();
    MPI_Buffer_attach(buffer, sizeof buffer);
    CHECK_EQUAL(MPI_Bsend(data, LARGE, MPI_BYTE, 1 - rank, 1, WORLD), MPI_SUCCESS);
    error = MPI_Bsend(data, LARGE, MPI_BYTE, 1 - rank, 2, WORLD);
    if (error != MPI_SUCCESS) {
        CHECK_ERROR(error, MPI_ERR_BUFFER, "attach at least 1201024 bytes");
        MPI_Recv(data, LARGE, MPI_BYTE, 1 - rank, 2, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Recv(data, LARGE, MPI_BYTE, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&address, &size);
    MPI_Allreduce(&(int){error != MPI_SUCCESS}, &failures, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQUAL(failures, 1);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
}

static void meet_in_session(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm comm = session_world(session);
    rank = rank_in(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"slow", slow},
                  {"stopped", stopped},
                  {"thread", thread},
                  {"grequest", grequest},
                  {"handler", handler},
                  {"engine_thread", engine_thread},
                  {"full_buffers", full_buffers}};
    size_t i = 0;
    int provided;

    CHECK(argc == 2);
    if (strcmp(argv[1], "sessions") == 0) {
        meet_in_session();
        slow();
        meet_in_session();
        return 0;
    }
    while (strcmp(scenes[i].name, argv[1]) != 0)
        CHECK(++i < COUNT_OF(scenes));
    MPI_Init_thread(&argc, &argv, strstr(argv[1], "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
    rank = rank_in(WORLD);
    scenes[i].play();
    MPI_Finalize();
    return 0;
}
