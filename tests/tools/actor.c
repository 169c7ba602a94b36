/* Usage: actor [RANK:]STEP[=VALUE]...
 * An MPI program that does what its arguments say, in order, for the tests of launching. A step with a rank in front
 * is for that rank alone. */
#include "tests/progress/work.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Before MPI_Init only the launcher knows. */
static int own_rank(void)
{
    const char *rank = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "PMIX_RANK");

    return rank ? number(rank) : 0;
}

static uint64_t environment_hash(void)
{
    uint64_t hash = 0;

    for (char **entry = environ; *entry; entry++)
        for (const char *letter = *entry; *letter; letter++)
            hash = hash * 31 + (unsigned char)*letter;
    return hash;
}

static uint64_t signals_hash(void)
{
    uint64_t hash = 0;
    struct sigaction action;
    sigset_t mask;

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int signal = 1; signal < SIGSYS; signal++)
        if (sigaction(signal, NULL, &action) == 0)
            hash = hash * 31 + (uintptr_t)action.sa_handler + (uint64_t)sigismember(&mask, signal);
    return hash;
}

static void init(void)
{
    uint64_t before = environment_hash(), signals = signals_hash();

    MPI_Init(NULL, NULL);
    CHECK(environment_hash() == before);
    CHECK(signals_hash() == signals);
}

/* Prints the rank, its host and how many ranks share memory with it. */
static void locate(void)
{
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Comm node;
    int length;

    MPI_Get_processor_name(host, &length);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    printf("%d on %s of %d\n", rank_in(MPI_COMM_WORLD), host, size_of(node));
    MPI_Comm_free(&node);
}

/* Shows that all the ranks are in one job. */
static void greet(MPI_Comm comm)
{
    int rank = rank_in(comm), size = size_of(comm), sum, *application, found;

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    printf("%d of %d", rank, size);
    MPI_Comm_get_attr(comm, MPI_APPNUM, &application, &found);
    if (comm == MPI_COMM_WORLD && found && *application > 0)
        printf(" in program %d", *application);
    printf("\n");
    fflush(stdout);
}

static void greet_in_session(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm comm = session_world(session);
    greet(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

static bool is_forked;

/* LeakSanitizer asks this. In a forked child it would complain that it cannot find the parent's other threads. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return is_forked;
}

static void run_child(char *path, bool execs)
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        is_forked = true;
        if (execs)
            execl(path, path, "init", "greet", "finalize", NULL);
        exit(execs);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void print_universe_size(void)
{
    int *size, found;

    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &size, &found);
    printf("%d\n", found ? *size : -1);
}

/* The child takes its last step after MPI_Finalize. `variables` may be NULL. */
static void spawn(char *path, const char *variables, char *last_step)
{
    char *steps[] = {"init", "finalize", last_step, NULL};
    MPI_Comm children;
    MPI_Info info;

    MPI_Info_create(&info);
    if (variables)
        MPI_Info_set(info, "env", variables);
    MPI_Comm_spawn(path, steps, 1, info, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    MPI_Info_free(&info);
}

static void print_variables(void)
{
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "SPAWNED_", strlen("SPAWNED_")) == 0)
            puts(*entry);
}

static volatile sig_atomic_t signals_caught;

static void count_signal(int signal)
{
    (void)signal;
    signals_caught++;
}

/* A second signal kills, as after signal() in strict C. */
static void catch_once(int signal)
{
    sigaction(signal, &(struct sigaction){.sa_handler = count_signal, .sa_flags = (int)SA_RESETHAND}, NULL);
}

static void await_signal(void)
{
    while (!signals_caught)
        sleep_milliseconds(10);
}

static int saving_seconds;

static void save_and_exit(int signal)
{
    (void)signal;
    sleep((unsigned)saving_seconds);
    _exit(write(STDOUT_FILENO, "saved\n", strlen("saved\n")) < 0);
}

static void save_in_handler(int seconds)
{
    saving_seconds = seconds;
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = save_and_exit}, NULL);
}

static void act(char *path, const char *step, const char *value)
{
    if (strcmp(step, "init") == 0)
        init();
    else if (strcmp(step, "finalize") == 0)
        MPI_Finalize();
    else if (strcmp(step, "barrier") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(step, "greet") == 0)
        greet(MPI_COMM_WORLD);
    else if (strcmp(step, "share") == 0)
        work(0);
    else if (strcmp(step, "churn") == 0)
        for (uint64_t round = 0;; round++)
            work(round);
    else if (strcmp(step, "locate") == 0)
        locate();
    else if (strcmp(step, "universe") == 0)
        print_universe_size();
    else if (strcmp(step, "variables") == 0)
        print_variables();
    else if (strcmp(step, "spawn-with") == 0)
        spawn(path, value, "variables");
    else if (strcmp(step, "spawn-failure") == 0)
        spawn(path, NULL, "exit=3");
    else if (strcmp(step, "session") == 0)
        greet_in_session();
    else if (strcmp(step, "print") == 0)
        puts(value);
    else if (strcmp(step, "say") == 0)
        dprintf(STDOUT_FILENO, "%s\n", value);
    else if (strcmp(step, "catch") == 0)
        catch_once(number(value));
    else if (strcmp(step, "await") == 0)
        await_signal();
    else if (strcmp(step, "save") == 0)
        save_in_handler(number(value));
    else if (strcmp(step, "pid") == 0)
        dprintf(STDOUT_FILENO, "%d\n", getpid());
    else if (strcmp(step, "sleep") == 0)
        sleep_milliseconds(number(value));
    else if (strcmp(step, "child") == 0 || strcmp(step, "fork") == 0)
        run_child(path, strcmp(step, "child") == 0);
    else if (strcmp(step, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, number(value));
    else if (strcmp(step, "raise") == 0)
        raise(number(value));
    else if (strcmp(step, "exit") == 0)
        _exit(number(value));
    else
        CHECK_THAT(false, "unknown step %s", step);
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        char *value = arguments[i], *step = strsep(&value, "="), *colon = strchr(step, ':');

        if (!colon || number(step) == own_rank())
            act(arguments[0], colon ? colon + 1 : step, value ? value : "");
    }
    return 0;
}
