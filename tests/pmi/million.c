/* In a job of a million ranks, MPI_Init, MPI_COMM_WORLD, its placement on nodes and a strided group take under 1 MiB.
 * This process is the launcher. It starts one rank at a time, which has a node to itself; the others do not exist. */
#include "tests/harness/check.h"

#include <malloc.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MILLION = 1 << 20, KEYS = 64, LINE = 1024 };

static void set_number(const char *name, int number)
{
    char text[16];

    snprintf(text, sizeof text, "%d", number);
    setenv(name, text, 1);
}

/* It tells its launcher the growth of its memory, and ends without MPI_Finalize, which would wait for the others. */
static _Noreturn void be_rank(int connection, int rank, int size)
{
    long before = proc_kib("/proc/self/status", "RssAnon:");
    int translated;
    MPI_Request barrier;
    MPI_Group world, evens;

    set_number("PMI_FD", connection);
    set_number("PMI_RANK", rank);
    set_number("PMI_SIZE", size);
    MPI_Init(NULL, NULL);
    long started = proc_kib("/proc/self/status", "RssAnon:");

    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &barrier);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -2}}, &evens);
    MPI_Group_translate_ranks(world, 1, (int[]){0}, evens, &translated);
    CHECK_EQUAL(translated, size / 2);
    malloc_trim(0); /* those calls have freed their working memory */
    long ended = proc_kib("/proc/self/status", "RssAnon:");

    dprintf(connection, "cmd=grown kib=%ld\n", (started > ended ? started : ended) - before);
    _exit(0);
}

static const char *fixed_answer(const char *command)
{
    static const char *const answers[][2] = {
        {"init", "response_to_init"},
        {"get_maxes", "maxes vallen_max=512"},
        {"get_appnum", "appnum appnum=0"},
        {"get_universe_size", "universe_size size=1"},
        {"get_my_kvsname", "my_kvsname kvsname=job"},
        {"barrier_in", "barrier_out"},
        {"put", "put_result"},
    };

    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (strcmp(command, answers[i][0]) == 0)
            return answers[i][1];
    return NULL;
}

/* What one rank has published is kept for the next. */
static long serve(FILE *requests, const char *mapping)
{
    static char keys[KEYS][LINE] = {"PMI_process_mapping"}, values[KEYS][LINE];
    static int count = 1;
    char line[LINE], command[LINE];

    snprintf(values[0], LINE, "%s", mapping);
    for (;;) {
        CHECK(count < KEYS && fgets(line, sizeof line, requests));
        int fields = sscanf(line, "cmd=%s kvsname=job key=%s value=%s", command, keys[count], values[count]), found = 0;

        if (strcmp(command, "grown") == 0)
            return strtol(strrchr(line, '=') + 1, NULL, 10);
        if (fixed_answer(command)) {
            dprintf(fileno(requests), "cmd=%s\n", fixed_answer(command));
            count += fields == 3;
            continue;
        }
        CHECK_THAT(fields == 2, "the rank says %s", line);
        while (strcmp(keys[found], keys[count]) != 0)
            found++;
        dprintf(fileno(requests), "cmd=get_result rc=%d value=%s\n", found == count, values[found]);
    }
}

static void check_growth(int rank, int size, int ranks_a_node)
{
    char mapping[64];
    int ends[2], status;

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        be_rank(ends[1], rank, size);
    close(ends[1]);
    snprintf(mapping, sizeof mapping, "(vector,(0,%d,%d))", size, ranks_a_node);

    FILE *requests = fdopen(ends[0], "r");
    CHECK(requests);
    long growth = serve(requests, mapping);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    fclose(requests);
    printf("ranks on a node: %d; growth: %ld KiB\n", ranks_a_node, growth);
    CHECK_THAT(SANITIZED || growth < 1024, "memory grew by %ld KiB", growth);
}

int main(void)
{
    check_growth(0, MILLION + 1, 1);
    check_growth(MILLION, MILLION + 1, 128);
    return 0;
}
