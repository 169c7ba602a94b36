/* Chooses the rows, runs them in batches, and prints the results. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CASES_MAX = 512, BATCHES_MAX = 1000 };

/* A batch is short, so that most end in the placement in which they began. */
static const double BATCH_SECONDS = 2e-3;
/* A row stops early when its batches have taken this many times what was planned. */
static const double OVERRUN = 10;

static const char usage[] =
    "usage: mpiexec -n 2 minimpi-bench [OPTION]... [ROW]...\n"
    "Runs the named rows, or all that can share a job. A name also selects the rows that continue it\n"
    "with '-' or '/': 'wait' gives 'wait-any' and others, 'fresh' gives 'fresh/16K' and others.\n"
    "  --list       list the rows, with the ranks that each is meant for\n"
    "  --quick      fewer batches, sizes and steps\n"
    "  --batches N  batches for each row (default 25)\n"
    "  --csv        print every batch as CSV, instead of a table of medians\n";

/* A row at one of its sizes. */
struct bench_case {
    const struct row *row;
    size_t size;
    char label[48];
    bool in_quick_run, chosen;
};

static struct bench_case cases[CASES_MAX];
static size_t case_count;
static bool csv;
static long batch_count;

static void add_case(const struct row *row, size_t index)
{
    struct bench_case *added = &cases[case_count++];
    size_t size = row->sizes[index];

    *added = (struct bench_case){row, size, .in_quick_run = !(row->flags & ROW_BY_SIZE) || index % 3 == 0};
    if (!row->sizes[1])
        snprintf(added->label, sizeof added->label, "%s", row->name);
    else if (size % MIB == 0)
        snprintf(added->label, sizeof added->label, "%s/%zuM", row->name, size / MIB);
    else if (size % KIB == 0)
        snprintf(added->label, sizeof added->label, "%s/%zuK", row->name, size / KIB);
    else
        snprintf(added->label, sizeof added->label, "%s/%zu", row->name, size);
}

static void add_cases(const struct row *rows)
{
    for (const struct row *row = rows; row->name; row++)
        for (size_t i = 0; i == 0 || row->sizes[i]; i++)
            add_case(row, i);
}

static void list_cases(void)
{
    for (const struct bench_case *c = cases; c < cases + case_count; c++)
        printf("%-32s %3d ranks  %-6s  %s\n", c->label, c->row->ranks ? c->row->ranks : 2,
               c->row->flags & ROW_OWN_JOB ? "alone" : "shared", c->row->description);
}

/* Returns whether the name stands for any case. */
static bool choose(const char *name)
{
    size_t length = strlen(name);
    bool found = false;

    for (struct bench_case *c = cases; c < cases + case_count; c++) {
        if (strncmp(c->label, name, length) != 0 || !strchr("-/", c->label[length]))
            continue;
        c->chosen |= !quick || c->in_quick_run || c->label[length] == '\0';
        found = true;
        /* It has to run without those that continue its name. */
        if (c->label[length] == '\0' && c->row->flags & ROW_OWN_JOB)
            break;
    }
    return found;
}

static _Noreturn void refuse(const char *problem, const char *argument)
{
    fprintf(stderr, "minimpi-bench: %s '%s'; see --help and --list\n", problem, argument);
    exit(2);
}

static long parse_batch_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);

    if (*end || count < 1 || count > BATCHES_MAX)
        refuse("--batches takes a number from 1 to 1000, not", text);
    return count;
}

/* Moves the names of rows to the front of `arguments`, and returns how many there are. */
static int parse_options(char **arguments)
{
    int name_count = 0;

    for (char **next = arguments; *next; next++) {
        if (strcmp(*next, "--quick") == 0) {
            quick = true;
        } else if (strcmp(*next, "--csv") == 0) {
            csv = true;
        } else if (strcmp(*next, "--batches") == 0) {
            batch_count = parse_batch_count(next[1] ? *++next : "");
        } else if (strcmp(*next, "--list") == 0) {
            list_cases();
            exit(0);
        } else if (strcmp(*next, "--help") == 0) {
            fputs(usage, stdout);
            exit(0);
        } else if (**next == '-') {
            refuse("unknown option", *next);
        } else {
            arguments[name_count++] = *next;
        }
    }
    if (!batch_count)
        batch_count = quick ? 7 : 25;
    return name_count;
}

/* Returns the flags of all chosen rows together. */
static unsigned choose_cases(char **names, int name_count)
{
    const char *alone = NULL;
    unsigned flags = 0, chosen = 0;

    for (int i = 0; i < name_count; i++)
        if (!choose(names[i]))
            refuse("unknown row", names[i]);
    for (struct bench_case *c = cases; c < cases + case_count; c++) {
        if (name_count == 0)
            c->chosen = !(c->row->flags & ROW_OWN_JOB) && !c->row->step && (!quick || c->in_quick_run);
        if (!c->chosen)
            continue;
        chosen++;
        flags |= c->row->flags;
        if (c->row->flags & ROW_OWN_JOB)
            alone = c->label;
    }
    if (alone && chosen > 1)
        refuse("no other row can share a job with", alone);
    return flags;
}

static void print_heading(void)
{
    if (csv)
        puts("row,bytes,value,unit,hop_before_ns,hop_after_ns");
    else
        printf("%-32s %9s %15s %12s %9s\n", "row", "bytes", "median", "MB/s", "hop (ns)");
}

static void print_csv(const struct bench_case *c, double value, const char *unit, double before, double after)
{
    printf("%s,%zu,%.2f,%s,%.1f,%.1f\n", c->label, c->size, value, unit, 1e9 * before, 1e9 * after);
}

static void print_medians(const struct bench_case *c, double seconds, double hop)
{
    char bytes[24] = "", bandwidth[24] = "", hop_text[24] = "";

    if (c->size)
        snprintf(bytes, sizeof bytes, "%zu", c->size);
    if (c->row->flags & ROW_BANDWIDTH)
        snprintf(bandwidth, sizeof bandwidth, "%.0f", (double)c->size / seconds / 1e6);
    if (hop > 0)
        snprintf(hop_text, sizeof hop_text, "%.0f", 1e9 * hop);
    printf("%-32s %9s %12.3f us %12s %9s\n", c->label, bytes, 1e6 * seconds, bandwidth, hop_text);
}

/* Rank 0's answer, on all ranks. */
static bool agree(bool answer)
{
    int shared = answer;

    MPI_Bcast(&shared, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return shared;
}

/* From the first rank's start to the last one's end. Where ranks share cores, some finish before others have begun. */
static double run_steps(const struct bench_case *c, long repeats)
{
    static uint64_t seed;
    double start = now();

    for (long i = 0; i < repeats; i++)
        c->row->step(c->size, ++seed);
    MPI_Barrier(MPI_COMM_WORLD);

    double seconds = (now() - start) / (double)repeats;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static double run_batch(const struct bench_case *c, long repeats)
{
    batch_seed += UINT64_C(1) << 40;
    MPI_Barrier(MPI_COMM_WORLD);
    return c->row->step ? run_steps(c, repeats) : c->row->batch(c->size, repeats);
}

/* Also warms up. One slow batch, as from a page fault or a preemption, does not end the search. */
static long find_repeats(const struct bench_case *c)
{
    long repeats = 1;

    for (int long_enough = 0; long_enough < 2;) {
        double start = now();

        run_batch(c, repeats);
        if (agree(now() - start >= BATCH_SECONDS)) {
            long_enough++;
        } else {
            long_enough = 0;
            repeats *= 2;
        }
    }
    return repeats;
}

static double hop_for(const struct bench_case *c)
{
    return c->row->flags & ROW_NO_HOP || (c->row->step && rank_count > 2) ? 0 : measure_hop();
}

static void run_batches(const struct bench_case *c)
{
    static double times[BATCHES_MAX], hops[BATCHES_MAX + 1];
    long repeats, done = 0;
    double deadline;

    if (c->row->begin)
        c->row->begin(c->size);
    repeats = find_repeats(c);
    deadline = now() + OVERRUN * BATCH_SECONDS * (double)batch_count;
    hops[0] = hop_for(c);
    while (done < batch_count && agree(done < 3 || now() < deadline)) {
        times[done] = run_batch(c, repeats);
        /* A rank that spins on the hop makes no progress, so all must have finished the batch. */
        MPI_Barrier(MPI_COMM_WORLD);
        hops[++done] = hop_for(c);
    }
    if (c->row->end)
        c->row->end();
    for (long i = 0; rank == 0 && csv && i < done; i++)
        print_csv(c, 1e9 * times[i], "ns", hops[i], hops[i + 1]);
    if (rank == 0 && !csv)
        print_medians(c, median(times, (size_t)done), median(hops, (size_t)done + 1));
}

static void run_once(const struct bench_case *c)
{
    double value = c->row->once ? c->row->once() : growth_of(c->row);

    if (rank == 0 && csv)
        print_csv(c, value, c->row->unit, 0, 0);
    else if (rank == 0)
        printf("%-32s %9s %12.1f %s\n", c->label, "", value, c->row->unit);
}

static void run_case(const struct bench_case *c)
{
    if (c->row->unit) {
        run_once(c);
        return;
    }
    require(!c->row->step || rank_count <= SWEEP_RANKS_MAX, "the sweep takes at most 32 ranks");
    if (!outgoing) {
        outgoing = allocate(BUFFER_SIZE);
        incoming = allocate(BUFFER_SIZE);
    }
    run_batches(c);
    fflush(stdout);
}

static void start_mpi(bool threaded)
{
    int provided = MPI_THREAD_MULTIPLE;

    started_at = now();
    if (threaded)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    require(provided == MPI_THREAD_MULTIPLE, "the library does not provide MPI_THREAD_MULTIPLE");
    require(rank_count >= 2, "it takes at least 2 ranks: run it with mpiexec -n 2");
}

int main(int argc, char **argv)
{
    const struct row *chapters[] = {
        p2p_rows,          request_rows,   collective_rows,       window_rows,         file_rows,
        engine_rows,       connect_rows,   footprint_rows,        relay_rows,          tenfold_rows,
        thread_rows,       sweep_p2p_rows, sweep_collective_rows, sweep_datatype_rows, sweep_window_rows,
        sweep_object_rows, sweep_file_rows};
    int name_count, finalized;

    if (argc == 3 && strcmp(argv[1], "--client") == 0)
        return run_client(argv[2]);
    for (size_t i = 0; i < sizeof chapters / sizeof chapters[0]; i++)
        add_cases(chapters[i]);
    name_count = parse_options(argv + 1);
    start_mpi(choose_cases(argv + 1, name_count) & ROW_THREADED);
    if (rank == 0)
        print_heading();
    for (const struct bench_case *c = cases; c < cases + case_count; c++)
        if (c->chosen)
            run_case(c);
    free(outgoing);
    free(incoming);
    MPI_Finalized(&finalized);
    return finalized ? 0 : MPI_Finalize();
}
