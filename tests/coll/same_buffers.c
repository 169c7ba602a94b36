/* A collective whose two buffers are the same, or stand where MPI_IN_PLACE would put them, leaves what it would have
 * left in a separate receive buffer. That holds also if only some ranks do so. */
#include "tests/coll/forms.h"
#include "tests/comm/common.h"

enum { MOST_BLOCKS = 8, LARGE = 18000 };

enum call {
    ALLGATHER,
    ALLGATHERV,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    ALLREDUCE,
    REDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    SCAN,
    EXSCAN,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,
    CALLS
};

struct side {
    MPI_Datatype type, types[MOST_BLOCKS];
    int extent, start; /* in bytes */
    int places[MOST_BLOCKS], byte_places[MOST_BLOCKS];
    MPI_Aint wide_places[MOST_BLOCKS];
};

struct trial {
    enum call call;
    enum form form;
    MPI_Comm comm;
    int count, counts[MOST_BLOCKS], root;
    struct side out, in;
};

#define RUN(name, nonblocking_name, ...) IN_FORM(t->form, name, nonblocking_name, , send, __VA_ARGS__, t->comm)
#define ONE(side) t->count, t->side.type
#define MANY(side) t->counts, t->side.places, t->side.type
#define TYPED(side, places) t->counts, t->side.places, t->side.types

static int run_reduction(const struct trial *t, const char *send, char *receive)
{
    switch (t->call) {
    case ALLREDUCE:
        return RUN(Allreduce, Iallreduce, receive, ONE(in), MPI_SUM);
    case REDUCE:
        return RUN(Reduce, Ireduce, receive, ONE(in), MPI_SUM, t->root);
    case REDUCE_SCATTER:
        return RUN(Reduce_scatter, Ireduce_scatter, receive, t->counts, t->in.type, MPI_SUM);
    case REDUCE_SCATTER_BLOCK:
        return RUN(Reduce_scatter_block, Ireduce_scatter_block, receive, ONE(in), MPI_SUM);
    case SCAN:
        return RUN(Scan, Iscan, receive, ONE(in), MPI_SUM);
    default:
        return RUN(Exscan, Iexscan, receive, ONE(in), MPI_SUM);
    }
}

static int run_with_neighbors(const struct trial *t, const char *send, char *receive)
{
    switch (t->call) {
    case NEIGHBOR_ALLGATHER:
        return RUN(Neighbor_allgather, Ineighbor_allgather, ONE(out), receive, ONE(in));
    case NEIGHBOR_ALLGATHERV:
        return RUN(Neighbor_allgatherv, Ineighbor_allgatherv, ONE(out), receive, MANY(in));
    case NEIGHBOR_ALLTOALL:
        return RUN(Neighbor_alltoall, Ineighbor_alltoall, ONE(out), receive, ONE(in));
    case NEIGHBOR_ALLTOALLV:
        return RUN(Neighbor_alltoallv, Ineighbor_alltoallv, MANY(out), receive, MANY(in));
    default:
        return RUN(Neighbor_alltoallw, Ineighbor_alltoallw, TYPED(out, wide_places), receive, TYPED(in, wide_places));
    }
}

static int run(const struct trial *t, const char *send, char *receive)
{
    send += t->out.start;
    receive += t->in.start;
    switch (t->call) {
    case ALLGATHER:
        return RUN(Allgather, Iallgather, ONE(out), receive, ONE(in));
    case ALLGATHERV:
        return RUN(Allgatherv, Iallgatherv, ONE(out), receive, MANY(in));
    case GATHER:
        return RUN(Gather, Igather, ONE(out), receive, ONE(in), t->root);
    case GATHERV:
        return RUN(Gatherv, Igatherv, ONE(out), receive, MANY(in), t->root);
    case SCATTER:
        return RUN(Scatter, Iscatter, ONE(out), receive, ONE(in), t->root);
    case SCATTERV:
        return RUN(Scatterv, Iscatterv, MANY(out), receive, ONE(in), t->root);
    case ALLTOALL:
        return RUN(Alltoall, Ialltoall, ONE(out), receive, ONE(in));
    case ALLTOALLV:
        return RUN(Alltoallv, Ialltoallv, MANY(out), receive, MANY(in));
    case ALLTOALLW:
        return RUN(Alltoallw, Ialltoallw, TYPED(out, byte_places), receive, TYPED(in, byte_places));
    default:
        return (t->call < NEIGHBOR_ALLGATHER ? run_reduction : run_with_neighbors)(t, send, receive);
    }
}

static MPI_Datatype spaced;
static int blocks;
static uint64_t state = 1, seed;

static struct side draw_side(int count)
{
    bool is_spaced = random_below(&state, 2);
    int shift = (int)random_below(&state, (uint64_t)blocks);
    struct side side = {.type = is_spaced ? spaced : MPI_UNSIGNED, .extent = is_spaced ? 8 : 4};

    for (int i = 0; i < blocks; i++) {
        side.types[i] = side.type;
        side.places[i] = (i + shift) % blocks * count;
        side.wide_places[i] = side.byte_places[i] = side.places[i] * side.extent;
    }
    return side;
}

static void stand_at_own_block(struct trial *t)
{
    int rank = rank_in(t->comm);

    if (t->call == ALLGATHER || t->call == GATHER)
        t->out.start = rank * t->count * t->in.extent;
    else if (t->call == ALLGATHERV || t->call == GATHERV)
        t->out.start = t->in.byte_places[rank];
    else if (t->call == SCATTER || t->call == REDUCE_SCATTER || t->call == REDUCE_SCATTER_BLOCK)
        t->in.start = rank * t->count * t->out.extent;
    else if (t->call == SCATTERV)
        t->in.start = t->out.byte_places[rank];
}

static void compare(const struct trial *t, bool aliases)
{
    size_t size = (size_t)t->count * (size_t)blocks * 8;
    char *send = allocate(size), *expected = allocate(size), *both = allocate(size);

    fill(send, size, seed += MOST_BLOCKS);
    memcpy(expected, send, size);
    memcpy(both, send, size);
    run(t, send, expected);
    run(t, aliases ? both : send, both);
    CHECK_THAT(memcmp(both, expected, size) == 0, "call %d in form %d, with a count of %d", t->call, t->form, t->count);
    free(send);
    free(expected);
    free(both);
}

static void check_call(enum call call, MPI_Comm comm, bool is_inter, int count, int round)
{
    int rank = rank_in(MPI_COMM_WORLD), root = (int)random_below(&state, (uint64_t)size_of(MPI_COMM_WORLD));
    struct trial t = {.call = call, .form = (enum form)(round % FORMS), .comm = comm, .count = count, .root = root};

    t.out = draw_side(count);
    t.in = call >= ALLREDUCE && call <= EXSCAN ? t.out : draw_side(count);
    for (int i = 0; i < blocks; i++)
        t.counts[i] = count;
    if (is_inter)
        t.root = rank == root ? MPI_ROOT : rank % 2 == root % 2 ? MPI_PROC_NULL : root / 2;
    else if (round % 2)
        stand_at_own_block(&t);
    compare(&t, random_below(&state, 3) || rank % 2);
}

static void check_calls(enum call first, enum call end, MPI_Comm comm, bool is_inter)
{
    for (enum call call = first; call < end; call++)
        for (int round = 0; round < 8; round++)
            check_call(call, comm, is_inter, round < 6 ? 1 + round / 2 * 40 : LARGE, round);
}

/* Each start sends what the buffer holds then. */
static void check_restart(void)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD), data[MOST_BLOCKS];
    MPI_Request request;

    MPI_Alltoall_init(data, 1, MPI_INT, data, 1, MPI_INT, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int start = 0; start < 2; start++) {
        for (int i = 0; i < size; i++)
            data[i] = 100 * start + 10 * rank + i;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
        for (int i = 0; i < size; i++)
            CHECK_EQUAL(data[i], 100 * start + 10 * i + rank);
    }
    MPI_Request_free(&request);
}

static void check_local_calls(void)
{
    enum { COUNT = 5000 };
    static unsigned data[2 * COUNT];
    int position = 0;

    for (unsigned i = 0; i < 2 * COUNT; i++)
        data[i] = i;
    MPI_Reduce_local(data, data, 2 * COUNT, MPI_UNSIGNED, MPI_SUM);
    MPI_Unpack(data, sizeof data, &position, data, COUNT, spaced, MPI_COMM_SELF);
    for (size_t i = 0; i < COUNT; i++)
        CHECK_EQUAL(data[2 * i], 2 * i);
    position = 400;
    MPI_Pack(data, COUNT, spaced, data, sizeof data, &position, MPI_COMM_SELF);
    for (size_t i = 0; i < COUNT; i++)
        CHECK_EQUAL(data[100 + i], 2 * i);
}

int main(int argc, char **argv)
{
    MPI_Comm ring;

    MPI_Init(&argc, &argv);
    int size = size_of(MPI_COMM_WORLD);

    CHECK(size <= MOST_BLOCKS);
    blocks = size < 2 ? 2 : size;
    seed = (uint64_t)rank_in(MPI_COMM_WORLD);
    MPI_Type_create_resized(MPI_UNSIGNED, 0, 8, &spaced);
    MPI_Type_commit(&spaced);
    check_calls(ALLGATHER, NEIGHBOR_ALLGATHER, MPI_COMM_WORLD, false);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){true}, false, &ring);
    check_calls(NEIGHBOR_ALLGATHER, CALLS, ring, false);
    MPI_Comm_free(&ring);
    if (size % 2 == 0) {
        MPI_Comm inter = make_intercomm();

        check_calls(ALLGATHER, SCAN, inter, true);
        MPI_Comm_free(&inter);
    }
    check_restart();
    check_local_calls();
    MPI_Type_free(&spaced);
    MPI_Finalize();
    return 0;
}
