/* Programs that look deadlocked for a while and are not, one for each name. They must end well, and in silence. */
#include "tests/harness/check.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { LARGE = 600000 };

static long pause_time = 700; /* milliseconds: several times what a report takes, or else the second argument */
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
        sleep_milliseconds(pause_time);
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
    sleep_milliseconds(pause_time / 2);
    CHECK(kill(process, SIGSTOP) == 0 && (waker = fork()) >= 0);
    if (waker == 0) {
        sleep_milliseconds(pause_time);
        _exit(kill(process, SIGCONT));
    }
    send_to(1);
    receive_from(1);
}

static void *send_later(void *unused)
{
    sleep_milliseconds(pause_time);
    send_to(1 - rank);
    return unused;
}

static void *complete_later(void *unused)
{
    sleep_milliseconds(pause_time);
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

static sem_t *batons;
static double relay_end;

/* At almost any moment, one of the two is asleep with no time limit and the other is about to be. */
static void *pass_baton(void *own)
{
    sem_t *other = own == batons ? batons + 1 : batons;

    for (bool is_last = false; !is_last; sem_post(other)) {
        while (sem_wait(own) != 0)
            continue;
        is_last = MPI_Wtime() >= relay_end;
    }
    if (own == batons)
        send_to(1 - rank);
    return NULL;
}

static void start_runners(int sharing, int count, pthread_t runners[])
{
    batons = mmap(NULL, 2 * sizeof *batons, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(batons != MAP_FAILED && sem_init(batons, sharing, 0) == 0 && sem_init(batons + 1, sharing, 0) == 0);
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&runners[i], NULL, pass_baton, batons + i) == 0);
}

static void relayed_thread(void)
{
    pthread_t runners[2];

    relay_end = MPI_Wtime() + (double)pause_time / 1000;
    start_runners(false, 2, runners);
    sem_post(batons);
    receive_from(1 - rank);
    pthread_join(runners[0], NULL);
    pthread_join(runners[1], NULL);
}

static void post_baton(int signal)
{
    (void)signal;
    sem_post(batons);
}

/* A thread with no time limit, which another process wakes: by a signal, or else through memory that they share. */
static void wake_from_outside(int signal)
{
    bool is_shared = signal == 0;
    pid_t parent = getpid();
    pthread_t runner;

    if (!is_shared)
        sigaction(signal, &(struct sigaction){.sa_handler = post_baton}, NULL);
    start_runners(is_shared, 1, &runner);
    if (fork() == 0) {
        sleep_milliseconds(pause_time);
        _exit(is_shared ? sem_post(batons) : kill(parent, signal));
    }
    receive_from(1 - rank);
    pthread_join(runner, NULL);
}

static void shared_thread(void)
{
    wake_from_outside(0);
}

static void signalled_thread(void)
{
    wake_from_outside(SIGUSR1);
}

static void terminated_thread(void)
{
    wake_from_outside(SIGTERM);
}

static void interrupted_thread(void)
{
    wake_from_outside(SIGINT);
}

static sem_t has_started;
static pthread_t maker;

static void *send_after_start(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    CHECK(sem_wait(&has_started) == 0);
    sleep_milliseconds(pause_time);
    send_to(1 - rank);
    return unused;
}

static void *make_sender(void *unused)
{
    pthread_t sender;

    sleep_milliseconds(pause_time / 4);
    CHECK(pthread_create(&sender, NULL, send_after_start, NULL) == 0 && pthread_join(sender, NULL) == 0);
    return unused;
}

/* Rank 0's sender appears, with a name of its own, while MPI_Init waits for rank 1. */
static void prepare_named_thread(void)
{
    const char *own = getenv("PMI_RANK");

    CHECK(own && sem_init(&has_started, 0, 0) == 0);
    if (strcmp(own, "0") == 0)
        CHECK(pthread_create(&maker, NULL, make_sender, NULL) == 0);
    else
        sleep_milliseconds(pause_time / 2);
}

static void named_thread(void)
{
    sem_post(&has_started);
    receive_from(1 - rank);
    if (rank == 0)
        pthread_join(maker, NULL);
    else
        send_to(0);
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
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {pause_time / 1000, pause_time % 1000 * 1000}}, NULL);
    }
    receive_from(1 - rank);
    if (rank == 1)
        send_to(0);
}

static void add_slowly(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)count, (void)type;
    sleep_milliseconds(pause_time);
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
                  {"relayed_thread", relayed_thread},
                  {"shared_thread", shared_thread},
                  {"signalled_thread", signalled_thread},
                  {"terminated_thread", terminated_thread},
                  {"interrupted_thread", interrupted_thread},
                  {"named_thread", named_thread},
                  {"grequest", grequest},
                  {"handler", handler},
                  {"engine_thread", engine_thread},
                  {"full_buffers", full_buffers}};
    size_t i = 0;
    int provided;

    CHECK(argc >= 2);
    pause_time = argc > 2 ? strtol(argv[2], NULL, 10) : pause_time;
    if (strcmp(argv[1], "sessions") == 0) {
        meet_in_session();
        slow();
        meet_in_session();
        return 0;
    }
    while (strcmp(scenes[i].name, argv[1]) != 0)
        CHECK(++i < COUNT_OF(scenes));
    if (scenes[i].play == named_thread)
        prepare_named_thread();
    MPI_Init_thread(&argc, &argv, strstr(argv[1], "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
    rank = rank_in(WORLD);
    scenes[i].play();
    MPI_Finalize();
    return 0;
}
