/* Programs that go wrong at known lines, one for each name. places.py finds the lines by their comments. */
#include "lib/diagnosis/mailbox.h"
#undef COUNT_OF
#undef SANITIZED
#include "tests/harness/check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define APART static __attribute__((noinline))

static int rank, word;
static int *volatile nowhere;
static volatile bool goes_on = true;

static inline __attribute__((always_inline)) void take(int source)
{
    MPI_Recv(&word, 1, MPI_INT, source, 0, WORLD, MPI_STATUS_IGNORE); /* take */
}

APART void wrapper(int source)
{
    take(source); /* wrapper */
}

/* Calls that a compiler has merged have no line. */
APART void deadlock(void)
{
    if (rank == 0)
        wrapper(1); /* first */
    if (goes_on)
        wrapper(0); /* others */
}

APART void error(void)
{
    wrapper(99); /* error */
}

APART void errors(void)
{
    wrapper(100 + rank); /* errors */
}

APART void post(int tag)
{
    MPI_Request request;

    MPI_Irecv(NULL, 0, MPI_BYTE, rank, tag, WORLD, &request); /* post */
}

APART void leak(void)
{
    MPI_Datatype type;

    post(5);                                /* leak */
    MPI_Type_contiguous(2, MPI_INT, &type); /* type */
}

APART void late_leak(void)
{
    for (int i = 0; i < 1000; i++)
        rank_in(WORLD);
    for (int i = 0; i < 1000; i++)
        post(5); /* late_leak */
}

APART __attribute__((no_sanitize("undefined"))) void store(void)
{
    *nowhere = 1; /* store */
}

APART void null(void)
{
    store(); /* null */
}

APART void aborting(void)
{
    abort(); /* aborting */
}

APART int descend(int depth) // NOLINT(misc-no-recursion)
{
    volatile char room[1000];

    room[0] = (char)depth;
    return goes_on ? descend(depth + 1) + room[0] : 0; /* descend */
}

APART void overflow(void)
{
    word = descend(0);
}

/* A page, and after it none. */
static char *short_buffer(void)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return pages + page - 64;
}

APART void short_send(void)
{
    if (rank == 0)
        MPI_Send(short_buffer(), 100, MPI_INT, 1, 0, WORLD); /* short_send */
    wrapper(0);
}

/* The engine moves the data, since the rank never calls again. */
APART void short_receive(void)
{
    static char data[1 << 20];
    MPI_Request request;

    if (rank == 0)
        MPI_Irecv(short_buffer(), sizeof data, MPI_BYTE, 1, 0, WORLD, &request); /* short_receive */
    MPI_Barrier(WORLD);
    sleep_milliseconds(rank * 100L);
    if (rank == 1)
        MPI_Send(data, sizeof data, MPI_BYTE, 0, 0, WORLD);
    pause();
}

static void exit_with_9(int signal)
{
    (void)signal;
    _exit(9);
}

APART void handled(void)
{
    store();
}

static struct sigaction earlier_action;

static void note_and_pass_on(int signal, siginfo_t *cause, void *context)
{
    word = signal;
    if (earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN)
        earlier_action.sa_sigaction(signal, cause, context);
}

static void catch (int signal)
{
    sigaction(signal, &(struct sigaction){.sa_sigaction = note_and_pass_on, .sa_flags = SA_SIGINFO}, &earlier_action);
}

APART void chained(void)
{
    catch (SIGINT);
    CHECK(raise(SIGINT) == 0 && word == SIGINT);
}

/* It is asked while the reader of its output rests. */
APART void undisturbed(void)
{
    static char data[1 << 20];

    catch (SIGCHLD);
    if (rank == 0) {
        dprintf(STDOUT_FILENO, "%d\n", getpid());
        CHECK(write(STDOUT_FILENO, data, sizeof data) == sizeof data);
    }
    CHECK(word == 0 && wait(NULL) < 0);
}

APART void compute(void)
{
    while (goes_on)
        word ^= 1;
}

APART void poll_for(int source)
{
    for (int flag = false; !flag;)
        MPI_Iprobe(source, 0, WORLD, &flag, MPI_STATUS_IGNORE);
}

static void *await_input(void *unused)
{
    char letter;

    CHECK(read(STDIN_FILENO, &letter, 1) == 1);
    goes_on = false;
    return unused;
}

/* Until rank 0 has input, it computes, rank 1 polls, rank 2 sleeps and the others wait. */
APART void mixed(void)
{
    struct timespec nap = {4, 0};
    pthread_t thread;

    MPI_Barrier(WORLD);
    if (rank == 0) {
        dprintf(STDOUT_FILENO, "%d\n", getpid());
        CHECK(pthread_create(&thread, NULL, await_input, NULL) == 0);
        compute(); /* computes */
        pthread_join(thread, NULL);
        for (int other = 1; other < size_of(WORLD); other++)
            MPI_Send(&word, 1, MPI_INT, other, 0, WORLD);
        return;
    }
    if (rank == 1)
        poll_for(0); /* polls */
    for (int flag = rank != 2; !flag; MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE))
        CHECK(nanosleep(&nap, NULL) == 0); /* sleeps */
    wrapper(0);                            /* waits */
}

#define SCENE(name)                                                                                                    \
    {                                                                                                                  \
#name, name                                                                                                    \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(deadlock), SCENE(error),    SCENE(errors),   SCENE(leak),       SCENE(late_leak),
                  SCENE(null),     SCENE(aborting), SCENE(overflow), SCENE(short_send), SCENE(short_receive),
                  SCENE(handled),  SCENE(mixed),    SCENE(chained),  SCENE(undisturbed)};
    size_t i = 0;
    int provided;

    CHECK(argc == 2);
    if (strcmp(argv[1], "letter") == 0)
        return printf("%zu\n", sizeof(struct letter)) < 0;
    if (strcmp(argv[1], "early") == 0)
        store(); /* early */
    if (strcmp(argv[1], "handled") == 0)
        signal(SIGSEGV, exit_with_9);
    while (strcmp(scenes[i].name, argv[1]) != 0)
        CHECK(++i < COUNT_OF(scenes));
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    rank = rank_in(WORLD);
    MPI_Barrier(WORLD);
    scenes[i].play(); /* main */
    MPI_Finalize();
    return 0;
}
