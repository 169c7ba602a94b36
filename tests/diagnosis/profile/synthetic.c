/* Writes the records of a job that is too large to run: a grid of 10 by 10 by 10 ranks, one of which is late. The
 * argument is where the profile goes. */
#include "lib/diagnosis/profile/outputs.h"
#include "lib/diagnosis/profile/record.h"

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 10, RANKS = SIDE * SIDE * SIDE, RANKS_PER_NODE = 40, LATE = 617, STEPS = 2000, NEIGHBOURS = 6 };

/* A tick is a nanosecond here. */
#define ELAPSED (60 * SECOND)

struct tables {
    struct record_header header;
    struct record_site send, wait, reduce;
    struct record_wait for_parent;
    struct record_pair pairs[NEIGHBOURS];
};

static void describe_site(struct record_site *site, const char *function, const char *place, uint64_t calls)
{
    *site = (struct record_site){.item = {ITEM_SITE}, .calls = calls, .ticks = SECOND, .smallest = UINT64_MAX};
    snprintf(site->function, sizeof site->function, "%s", function);
    snprintf(site->place.text, sizeof site->place.text, "=%s", place);
}

static void add_messages(struct record_site *site, enum site_kind kind, uint64_t size)
{
    site->kind = kind;
    site->sent += size * STEPS;
    site->sizes[size_class(size)] += STEPS;
    site->smallest = MIN(site->smallest, size);
    site->largest = MAX(site->largest, size);
}

static void add_halo(struct tables *tables, int rank)
{
    for (int i = 0, stride = 1; i < NEIGHBOURS; stride *= i++ % 2 ? SIDE : 1) {
        int position = rank / stride % SIDE, other = (position + (i % 2 ? 1 : SIDE - 1)) % SIDE;
        uint64_t size = UINT64_C(512) << (i / 2 * 4);

        tables->pairs[i] =
            (struct record_pair){{ITEM_PAIR}, rank + (other - position) * stride, .sent = {STEPS, STEPS * size}};
        add_messages(&tables->send, SITE_SEND, size);
    }
}

/* Each rank waits for its parent in a tree whose root is the late one. */
static void add_waiting(struct tables *tables, int rank)
{
    int from_late = (rank + RANKS - LATE) % RANKS;
    uint64_t waited = rank == LATE ? 0 : 18 * SECOND + (uint64_t)(rank * 7919 % 101) * 30 * MILLISECOND;

    tables->reduce.waited = waited;
    tables->reduce.ticks += waited;
    tables->for_parent = (struct record_wait){{ITEM_WAIT}, 2, (from_late / 2 + LATE) % RANKS, waited};
    tables->header.in_mpi.ticks = 3 * SECOND + waited;
}

static void write_rank(int rank, const char *path)
{
    struct tables tables = {.header = {.magic = RECORD_MAGIC,
                                       .measured = {ELAPSED, 0},
                                       .rank = rank,
                                       .job_size = RANKS,
                                       .node = rank - rank % RANKS_PER_NODE,
                                       .start = {1, 1},
                                       .end = {1 + ELAPSED, 1 + ELAPSED},
                                       .has_finished = true,
                                       .program = "grid",
                                       .trace = "off"}};

    snprintf(tables.header.profile, sizeof tables.header.profile, "%s", path);
    snprintf(tables.header.host, sizeof tables.header.host, "node%d", rank / RANKS_PER_NODE);
    describe_site(&tables.send, "MPI_Isend", "grid.c:40 in exchange", (uint64_t)NEIGHBOURS * STEPS);
    describe_site(&tables.wait, "MPI_Waitall", "grid.c:44 in exchange", STEPS);
    describe_site(&tables.reduce, "MPI_Allreduce", "grid.c:71 in step", STEPS);
    add_messages(&tables.reduce, SITE_COLLECTIVE, sizeof(double));
    add_halo(&tables, rank);
    add_waiting(&tables, rank);
    fwrite((uint64_t[RECORD_FILES]){sizeof tables}, sizeof(uint64_t), RECORD_FILES, stdout);
    fwrite(&tables, sizeof tables, 1, stdout);
}

int main(int count, char **arguments)
{
    for (int rank = 0; rank < RANKS && count == 2; rank++)
        write_rank(rank, arguments[1]);
    fwrite((uint64_t[RECORD_FILES]){FEED_END}, sizeof(uint64_t), RECORD_FILES, stdout);
    return count == 2 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
