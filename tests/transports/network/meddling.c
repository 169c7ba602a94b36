/* What another thread does to signal handlers and variables while a network's library loads all stands, and a child
 * that it forks then has none of the plugin's variables. */
#include "tests/harness/check.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int meddlings;

static void on_signal(int number)
{
    _exit(128 + number);
}

static bool has_value(const char *name, const char *value)
{
    const char *found = getenv(name);

    return found && strcmp(found, value) == 0;
}

static bool has_variables_of_plugin(void)
{
    return getenv("UCX_MEM_EVENTS") || getenv("FI_MR_CACHE_MONITOR") || getenv("FI_PSM2_UUID");
}

static void *meddle(void *unused)
{
    int status;

    CHECK(has_variables_of_plugin());

    pid_t child = fork();
    if (child == 0)
        _exit(has_variables_of_plugin());
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(setenv("ADDED", "new", 1) == 0 && setenv("CHANGED", "new", 1) == 0 && unsetenv("REMOVED") == 0);
    /* The plugins set these too. */
    CHECK(setenv("UCX_DEBUG_SIGNO", "0", 1) == 0 && setenv("FI_OFI_RXM_MSG_RX_SIZE", "128", 1) == 0);
    signal(SIGSEGV, on_signal);
    signal(SIGINT, on_signal);
    signal(SIGUSR1, SIG_DFL);
    signal(SIGUSR2, SIG_IGN);
    meddlings++;
    return unused;
}

/* Takes the place of the C library's, to find the moment. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *dlopen(const char *name, int flags)
{
    void *(*open_library)(const char *name, int flags) = dlsym(RTLD_NEXT, "dlopen");
    pthread_t thread;

    if (name && (strcmp(name, "libucp.so.0") == 0 || strcmp(name, "libfabric.so.1") == 0))
        CHECK(pthread_create(&thread, NULL, meddle, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return open_library(name, flags);
}

int main(void)
{
    CHECK(setenv("CHANGED", "old", 1) == 0 && setenv("REMOVED", "old", 1) == 0);
    signal(SIGUSR1, on_signal);
    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();

    CHECK_EQUAL(meddlings, 1);
    CHECK(has_value("ADDED", "new") && has_value("CHANGED", "new") && !getenv("REMOVED"));
    CHECK(has_value("UCX_DEBUG_SIGNO", "0") && has_value("FI_OFI_RXM_MSG_RX_SIZE", "128"));
    CHECK(!has_variables_of_plugin());
    CHECK(signal(SIGSEGV, SIG_DFL) == on_signal && signal(SIGINT, SIG_DFL) == on_signal);
    CHECK(signal(SIGUSR1, SIG_DFL) == SIG_DFL && signal(SIGUSR2, SIG_DFL) == SIG_IGN);
    return 0;
}
