/* Every collective against a serial result: in all forms, with int and large counts, in place or not, on intra- and
 * intercommunicators, with a different layout on each rank, at sizes on both sides of every threshold.
 *
 * Arguments: the number of rounds, and a seed. */
#include "tests/coll/forms.h"
#include "tests/coll/model.h"

enum kind {
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    KINDS
};

/* The library's thresholds, in items or ranks. */
enum {
    TINY_MESSAGE = 16,
    FORWARDED_BLOCK = 32,
    AGGREGATED_RANKS = 32,
    LARGE_BLOCK = 512,
    LARGE_MESSAGE = 4096,
    PIECE = 8192,
    ACROSS = 131072
};

enum scale { TINY, AT_SMALL, AT_LARGE_BLOCK, AT_LARGE_MESSAGE, AT_PIECE, IN_PIECES, SCALES };

/* Ranks here are those of MPI_COMM_WORLD. In an intracommunicator the two groups are the same. */
struct group {
    int first, size;
};

struct trial {
    uint64_t seed;
    enum kind kind;
    enum form form;
    MPI_Comm comm;
    struct group local, remote;
    bool is_inter, is_large, in_place;
    int count, root;
    MPI_Op op;
    const struct layout *send_layout, *receive_layout;
};

/* A buffer with a block for each rank, in each shape that a call may want it. */
struct side {
    struct array array;
    void *buffer;
    int count; /* of this rank's one block, or of each where they are equal */
    MPI_Datatype type, types[MAX_RANKS];
    int starts[MAX_RANKS], counts[MAX_RANKS], displacements[MAX_RANKS], offsets[MAX_RANKS];
    MPI_Count counts_c[MAX_RANKS];
    MPI_Aint displacements_c[MAX_RANKS], offsets_c[MAX_RANKS];
};

static int me;
static MPI_Op ops[3] = {MPI_SUM};

static bool is_reduction(enum kind kind)
{
    return kind >= REDUCE;
}

static bool is_scattering(const struct trial *trial)
{
    return trial->kind == BCAST || trial->kind == SCATTER || trial->kind == SCATTERV;
}

static bool is_gathering(const struct trial *trial)
{
    return trial->kind == GATHER || trial->kind == GATHERV || trial->kind == REDUCE;
}

static bool sends_one_block(const struct trial *trial)
{
    return trial->kind == BCAST || is_gathering(trial) || trial->kind == ALLGATHER || trial->kind == ALLGATHERV;
}

static bool varies(const struct trial *trial)
{
    return trial->kind == GATHERV || trial->kind == SCATTERV || trial->kind == ALLGATHERV || trial->kind == ALLTOALLV ||
           trial->kind == ALLTOALLW || trial->kind == REDUCE_SCATTER;
}

/* Names the data that goes from one rank to another. */
static uint64_t data_seed(const struct trial *trial, int from, int to)
{
    return (trial->seed % 4096 * MAX_RANKS + (uint64_t)from) * MAX_RANKS + (uint64_t)(sends_one_block(trial) ? 0 : to);
}

static int items_between(const struct trial *trial, int from, int to)
{
    if (!varies(trial))
        return trial->count;
    /* In place, what two ranks send each other has one size. */
    uint64_t state = trial->in_place && trial->kind >= ALLTOALLV && from > to ? data_seed(trial, to, from)
                                                                              : data_seed(trial, from, to);
    uint64_t bounds[] = {0, FORWARDED_BLOCK / 8, 2 * (uint64_t)trial->count, 2 * (uint64_t)trial->count};
    uint64_t bound = bounds[random_below(&state, COUNT_OF(bounds))];

    return (int)random_below(&state, bound + 1);
}

static int root_argument(const struct trial *trial)
{
    if (trial->root >= trial->remote.first && trial->root < trial->remote.first + trial->remote.size)
        return trial->root - trial->remote.first;
    return trial->root == me ? MPI_ROOT : MPI_PROC_NULL;
}

/* Lays the blocks out in rank order, or else backwards with gaps between them. */
static void side_open(struct side *side, const struct layout *layout, const int items[], int blocks, bool is_loose)
{
    int total = 0;

    for (int step = 0; step < blocks; step++) {
        int index = is_loose ? blocks - 1 - step : step;

        side->starts[index] = total;
        side->counts_c[index] = side->counts[index] = items[index] * layout->per_item;
        side->displacements_c[index] = side->displacements[index] = total * layout->per_item;
        side->offsets_c[index] = side->offsets[index] = total * layout->stride * (int)sizeof(uint32_t);
        side->types[index] = layout->type;
        total += items[index] + is_loose;
    }
    side->array = array_new(layout, total);
    side->buffer = side->array.words;
    side->count = side->counts[0];
    side->type = layout->type;
}

static void put_block(struct array array, int start, int items, uint64_t seed)
{
    for (int index = 0; index < items; index++)
        array_set(array, start + index, item_of(seed, index));
}

static struct array array_copy(struct array array)
{
    array.words = memcpy(allocate(array.size), array.words, array.size);
    return array;
}

#define RUN(name, nonblocking_name, ARGUMENTS)                                                                         \
    (trial->is_large ? IN_FORM(trial->form, name, nonblocking_name, _c, ARGUMENTS(_c), trial->comm)                    \
                     : IN_FORM(trial->form, name, nonblocking_name, , ARGUMENTS(), trial->comm))
#define ONE(side) (side)->buffer, (side)->count, (side)->type
#define V(side, c) (side)->buffer, (side)->counts##c, (side)->displacements##c, (side)->type
#define W(side, c) (side)->buffer, (side)->counts##c, (side)->offsets##c, (side)->types
#define BCAST_ARGUMENTS(c) ONE(trial->root == me ? send : receive), root_argument(trial)
#define EVEN(c) ONE(send), ONE(receive)
#define EVEN_ROOTED(c) EVEN(c), root_argument(trial)
#define ONE_TO_V(c) ONE(send), V(receive, c)
#define ONE_TO_V_ROOTED(c) ONE_TO_V(c), root_argument(trial)
#define V_TO_ONE_ROOTED(c) V(send, c), ONE(receive), root_argument(trial)
#define V_TO_V(c) V(send, c), V(receive, c)
#define W_TO_W(c) W(send, c), W(receive, c)
#define REDUCTION(c) send->buffer, receive->buffer, send->count, send->type, trial->op
#define REDUCTION_ROOTED(c) REDUCTION(c), root_argument(trial)
#define REDUCTION_V(c) send->buffer, receive->buffer, send->counts##c, send->type, trial->op

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): the macros are all of it. */
static int run(const struct trial *trial, const struct side *send, const struct side *receive)
{
    switch (trial->kind) {
    case BCAST:
        return RUN(Bcast, Ibcast, BCAST_ARGUMENTS);
    case GATHER:
        return RUN(Gather, Igather, EVEN_ROOTED);
    case GATHERV:
        return RUN(Gatherv, Igatherv, ONE_TO_V_ROOTED);
    case SCATTER:
        return RUN(Scatter, Iscatter, EVEN_ROOTED);
    case SCATTERV:
        return RUN(Scatterv, Iscatterv, V_TO_ONE_ROOTED);
    case ALLGATHER:
        return RUN(Allgather, Iallgather, EVEN);
    case ALLGATHERV:
        return RUN(Allgatherv, Iallgatherv, ONE_TO_V);
    case ALLTOALL:
        return RUN(Alltoall, Ialltoall, EVEN);
    case ALLTOALLV:
        return RUN(Alltoallv, Ialltoallv, V_TO_V);
    case ALLTOALLW:
        return RUN(Alltoallw, Ialltoallw, W_TO_W);
    case REDUCE:
        return RUN(Reduce, Ireduce, REDUCTION_ROOTED);
    case ALLREDUCE:
        return RUN(Allreduce, Iallreduce, REDUCTION);
    case REDUCE_SCATTER_BLOCK:
        return RUN(Reduce_scatter_block, Ireduce_scatter_block, REDUCTION);
    case REDUCE_SCATTER:
        return RUN(Reduce_scatter, Ireduce_scatter, REDUCTION_V);
    case SCAN:
        return RUN(Scan, Iscan, REDUCTION);
    default:
        return RUN(Exscan, Iexscan, REDUCTION);
    }
}

static void compare(const struct trial *trial, const char *name, struct array actual, struct array expected)
{
    CHECK_THAT(memcmp(actual.words, expected.words, expected.size) == 0,
               "%s is wrong on rank %d: kind %d, form %d, count %d, root %d, inter %d, in place %d, seed %llu", name,
               me, trial->kind, trial->form, trial->count, trial->root, trial->is_inter, trial->in_place,
               (unsigned long long)trial->seed);
}

/* Compares both buffers, gaps included, and frees everything. */
static void run_and_compare(const struct trial *trial, struct side *send, struct side *receive, struct array expected)
{
    struct array sent = array_copy(send->array);

    CHECK_EQUAL(run(trial, send, receive), MPI_SUCCESS);
    compare(trial, "recvbuf", receive->array, expected);
    compare(trial, "sendbuf", send->array, sent);
    free(sent.words);
    free(expected.words);
    free(send->array.words);
    free(receive->array.words);
}

static bool talks(const struct trial *trial, int from, int to)
{
    if (is_scattering(trial))
        return from == trial->root;
    return !is_gathering(trial) || to == trial->root;
}

static void check_movement(const struct trial *trial)
{
    int first = trial->remote.first, size = trial->remote.size, sent[MAX_RANKS] = {0}, received[MAX_RANKS] = {0};
    int send_blocks = sends_one_block(trial) ? 1 : size, receive_blocks = is_scattering(trial) ? 1 : size;
    bool in_place = trial->in_place && trial->kind != BCAST && talks(trial, me, me);
    struct side send, receive;

    for (int index = 0; index < size; index++) {
        sent[index] = items_between(trial, me, first + index);
        received[index] = items_between(trial, is_scattering(trial) ? trial->root : first + index, me);
    }
    side_open(&send, trial->send_layout, sent, send_blocks, varies(trial));
    side_open(&receive, trial->receive_layout, received, receive_blocks, varies(trial));
    for (int index = 0; index < send_blocks; index++)
        put_block(send.array, send.starts[index], sent[index], data_seed(trial, me, first + index));
    struct array expected = array_copy(receive.array);

    for (int index = 0; index < receive_blocks; index++) {
        int from = is_scattering(trial) ? trial->root : first + index;
        bool stays = from == me && is_scattering(trial) && (in_place || trial->kind == BCAST);

        if (talks(trial, from, me) && !stays && from >= first && from < first + size)
            put_block(expected, receive.starts[index], received[index], data_seed(trial, from, me));
        if (in_place && !is_scattering(trial) && (from == me || trial->kind >= ALLTOALL))
            put_block(receive.array, receive.starts[index], received[index], data_seed(trial, me, from));
    }
    if (in_place)
        (is_scattering(trial) ? &receive : &send)->buffer = MPI_IN_PLACE;
    run_and_compare(trial, &send, &receive, expected);
}

/* Divides the input among this group for a Reduce_scatter, or else makes it one block. Returns how many blocks. */
static int divide_input(const struct trial *trial, int items[])
{
    if (trial->kind != REDUCE_SCATTER_BLOCK && trial->kind != REDUCE_SCATTER) {
        items[0] = trial->count;
        return 1;
    }
    /* The two groups of an intercommunicator need the same total. */
    int each = trial->is_inter ? (trial->count / trial->local.size / trial->remote.size + 1) * trial->remote.size
                               : trial->count;
    uint64_t state = trial->seed;

    for (int index = 0; index < trial->local.size; index++) {
        int moved = varies(trial) && index ? (int)random_below(&state, (uint64_t)items[index - 1] + 1) : 0;

        items[index] = each + moved;
        if (moved)
            items[index - 1] -= moved;
    }
    return trial->local.size;
}

static struct item reduce_serially(const struct trial *trial, int end, int index)
{
    struct item sum = item_of(data_seed(trial, trial->remote.first, 0), index);

    for (int from = trial->remote.first + 1; from < end; from++)
        sum = (trial->op == ops[2] ? compose : add)(sum, item_of(data_seed(trial, from, 0), index));
    return sum;
}

static void check_reduction(const struct trial *trial)
{
    int items[MAX_RANKS] = {0}, blocks = divide_input(trial, items), own = blocks > 1 ? me - trial->local.first : 0;
    int end = trial->kind >= SCAN ? me + (trial->kind == SCAN) : trial->remote.first + trial->remote.size;
    bool has_result = talks(trial, me, me) && end > 0, in_place = trial->in_place && talks(trial, me, me);
    struct side send, receive;

    side_open(&send, trial->send_layout, items, blocks, false);
    int total = send.starts[blocks - 1] + items[blocks - 1];

    side_open(&receive, trial->send_layout, in_place ? &total : &items[own], 1, false);
    put_block(in_place ? receive.array : send.array, 0, total, data_seed(trial, me, 0));
    struct array expected = array_copy(receive.array);

    for (int index = 0; has_result && index < items[own]; index++)
        array_set(expected, index, reduce_serially(trial, end, send.starts[own] + index));
    if (in_place)
        send.buffer = MPI_IN_PLACE;
    run_and_compare(trial, &send, &receive, expected);
}

static int draw_count(const struct trial *trial, enum scale scale, int side, uint64_t *state)
{
    int ranks = size_of(MPI_COMM_WORLD);
    bool is_whole = trial->kind == BCAST || trial->kind == REDUCE || trial->kind == ALLREDUCE || trial->kind >= SCAN;
    int blocks = is_whole ? ranks : 1;

    switch (scale) {
    case TINY:
        return (int)random_below(state, 4);
    case AT_SMALL:
        return (is_whole ? TINY_MESSAGE : FORWARDED_BLOCK) + side;
    case AT_LARGE_BLOCK:
        return LARGE_BLOCK * blocks - side;
    case AT_LARGE_MESSAGE:
        return LARGE_MESSAGE / (is_whole || trial->kind < REDUCE ? 1 : ranks) - side;
    case AT_PIECE:
        return PIECE + side;
    default:
        return (trial->is_inter && is_whole ? ACROSS : PIECE * blocks) + (int)random_below(state, 1000);
    }
}

/* The sizes that need several pieces are slow with many ranks, so each round takes only some of them. */
static bool is_drawn(enum scale scale, uint64_t *state)
{
    uint64_t ranks = (uint64_t)size_of(MPI_COMM_WORLD);

    return scale < AT_PIECE || random_below(state, ranks * ranks) < 16;
}

/* A communicator remembers that forwarding did not pay, so most trials that may forward get a new one. */
static void check_forwarding(struct trial trial)
{
    if (trial.seed % 4 == 0) {
        check_movement(&trial);
        return;
    }
    MPI_Comm_dup(trial.comm, &trial.comm);
    check_movement(&trial);
    MPI_Comm_free(&trial.comm);
}

/* Takes both sides of each threshold, and the forms in turn. With many ranks, only for the kinds that change then. */
static void check_kind(struct trial trial, uint64_t *state)
{
    uint64_t form = random_below(state, FORMS);
    bool has_many_ranks = size_of(MPI_COMM_WORLD) >= AGGREGATED_RANKS;

    if (has_many_ranks && (is_reduction(trial.kind) || !(varies(&trial) || trial.kind == ALLTOALL)))
        return;
    for (int turn = 0; turn < 2 * SCALES - 1; turn++) {
        enum scale scale = (enum scale)(turn / 2);

        trial.seed = random_below(state, UINT64_MAX);
        trial.form = (enum form)(form++ % FORMS);
        trial.is_large = random_below(state, 2);
        trial.in_place = !trial.is_inter && random_below(state, 3) == 0;
        trial.root = (int)random_below(state, has_many_ranks && turn % 3 ? 4 : (uint64_t)size_of(MPI_COMM_WORLD));
        trial.op = ops[random_below(state, COUNT_OF(ops))];
        trial.count = draw_count(&trial, scale, turn % 2, state);

        /* Only a reduction needs one datatype on all ranks, and a user's function needs whole items. */
        uint64_t own_state = trial.seed + (is_reduction(trial.kind) ? 0 : (uint64_t)me);
        uint64_t lowest = is_reduction(trial.kind) && trial.op != MPI_SUM;

        trial.send_layout = &layouts[lowest + random_below(&own_state, LAYOUTS - lowest)];
        trial.receive_layout = &layouts[random_below(&own_state, LAYOUTS)];
        if (!is_drawn(scale, state))
            continue;
        if (has_many_ranks)
            check_forwarding(trial);
        else
            (is_reduction(trial.kind) ? check_reduction : check_movement)(&trial);
    }
}

static void check_intercommunicator(uint64_t *state)
{
    int size = size_of(MPI_COMM_WORLD), borders = size > AGGREGATED_RANKS ? size - AGGREGATED_RANKS : size - 1;
    int border = 1 + (int)random_below(state, (uint64_t)borders);
    struct group lower = {0, border}, upper = {border, size - border};
    struct trial trial = {
        .local = me < border ? lower : upper, .remote = me < border ? upper : lower, .is_inter = true};
    MPI_Comm half;

    MPI_Comm_split(MPI_COMM_WORLD, me < border, me, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, trial.remote.first, 0, &trial.comm);
    for (trial.kind = BCAST; trial.kind < SCAN; trial.kind++)
        check_kind(trial, state);
    MPI_Comm_free(&trial.comm);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct group world = {0, size_of(MPI_COMM_WORLD)};
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1 + 4 / world.size;
    uint64_t state = argc > 2 ? strtoull(argv[2], NULL, 10) : (uint64_t)world.size;

    CHECK(world.size <= MAX_RANKS);
    me = rank_in(MPI_COMM_WORLD);
    commit_layouts();
    MPI_Op_create_c(user_add, true, &ops[1]);
    MPI_Op_create(user_compose, false, &ops[2]);
    for (long round = 0; round < rounds; round++) {
        for (enum kind kind = BCAST; kind < KINDS; kind++)
            check_kind((struct trial){.kind = kind, .comm = MPI_COMM_WORLD, .local = world, .remote = world}, &state);
        if (world.size > 1)
            check_intercommunicator(&state);
    }
    MPI_Op_free(&ops[1]);
    MPI_Op_free(&ops[2]);
    free_layouts();
    MPI_Finalize();
    return 0;
}
