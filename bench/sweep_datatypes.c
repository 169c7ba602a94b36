/* The sweep's datatypes. Each takes `run` words out of every 2 * `run`, and is exchanged round the ring or packed. */
#include "bench.h"

#include <stdlib.h>

enum { FIELDS = 3 };

static MPI_Datatype type;
static int run;

static void commit(int words_in_run)
{
    run = words_in_run;
    MPI_Type_commit(&type);
}

static void free_type(void)
{
    MPI_Type_free(&type);
}

static void make_vector(size_t size)
{
    MPI_Type_vector(words_in(size), 1, 2, MPI_UINT64_T, &type);
    commit(1);
}

static void make_indexed(size_t size)
{
    int count = words_in(size) / 2, *starts = allocate(2 * (size_t)count * sizeof(int)), *lengths = starts + count;

    /* Pairs of runs change places, so that no vector describes it. */
    for (int i = 0; i < count; i++) {
        starts[i] = 4 * (i % 8 < 2 ? i ^ 1 : i);
        lengths[i] = 2;
    }
    MPI_Type_indexed(count, lengths, starts, MPI_UINT64_T, &type);
    free(starts);
    commit(2);
}

static void make_structs(size_t size)
{
    const int lengths[FIELDS] = {2, 2, 1};
    const MPI_Aint offsets[FIELDS] = {0, 16, 24};
    const MPI_Datatype types[FIELDS] = {MPI_DOUBLE, MPI_INT32_T, MPI_UINT64_T};
    MPI_Datatype fields, padded;

    MPI_Type_create_struct(FIELDS, lengths, offsets, types, &fields);
    MPI_Type_create_resized(fields, 0, 64, &padded);
    MPI_Type_contiguous(words_in(size) / 4, padded, &type);
    MPI_Type_free(&fields);
    MPI_Type_free(&padded);
    commit(4);
}

static void make_subarray(size_t size)
{
    int planes = words_in(size) / 128;

    MPI_Type_create_subarray(3, (int[]){planes, 4, 64}, (int[]){planes, 4, 32}, (int[]){0, 0, 0}, MPI_ORDER_C,
                             MPI_UINT64_T, &type);
    commit(32);
}

/* Only the ends of the data change from step to step, since the rest would take longer than some libraries do. */
static size_t last_word(size_t size)
{
    return 2 * (size_t)words_in(size) - run - 1;
}

static void write_ends(size_t size, uint64_t seed)
{
    outgoing[0] = outgoing[last_word(size)] = stamp_of(rank, seed);
    outgoing[run] = 0;
    incoming[run] = seed;
}

static void check_ends(int sender, size_t size, uint64_t seed)
{
    require(incoming[0] == stamp_of(sender, seed) && incoming[last_word(size)] == incoming[0] && incoming[run] == seed,
            "wrong data arrived");
}

static void exchange(size_t size, uint64_t seed)
{
    write_ends(size, seed);
    MPI_Sendrecv(outgoing, 1, type, next_rank(), 0, incoming, 1, type, previous_rank(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check_ends(previous_rank(), size, seed);
}

static void pack(size_t size, uint64_t seed)
{
    uint64_t *packed = &outgoing[words_in(BUFFER_SIZE / 2)];

    write_ends(size, seed);
    MPI_Pack(outgoing, 1, type, packed, (int)size, &(int){0}, MPI_COMM_WORLD);
    MPI_Unpack(packed, (int)size, &(int){0}, incoming, 1, type, MPI_COMM_WORLD);
    check_ends(rank, size, seed);
}

static void make_and_free(void (*make)(size_t size), size_t size)
{
    int made_size;

    make(size);
    MPI_Type_size(type, &made_size);
    require((size_t)made_size == size, "a datatype has a wrong size");
    free_type();
}

#define MAKING(name, make)                                                                                             \
    static void name(size_t size, uint64_t seed)                                                                       \
    {                                                                                                                  \
        (void)seed;                                                                                                    \
        make_and_free(make, size);                                                                                     \
    }

MAKING(new_vector, make_vector)
MAKING(new_indexed, make_indexed)
MAKING(new_structs, make_structs)
MAKING(new_subarray, make_subarray)

#define SIZES                                                                                                          \
    {                                                                                                                  \
        KIB, 32 * KIB, MIB                                                                                             \
    }

const struct row sweep_datatype_rows[] = {
    {"sweep-type-vector", "Sendrecv of single words at a stride", SIZES, .step = exchange, .begin = make_vector,
     free_type},
    {"sweep-type-indexed", "of irregular runs of 16 bytes", SIZES, .step = exchange, .begin = make_indexed, free_type},
    {"sweep-type-struct", "of padded structs of 32 bytes", SIZES, .step = exchange, .begin = make_structs, free_type},
    {"sweep-type-subarray", "of a subarray with rows of 256 bytes", SIZES, .step = exchange, .begin = make_subarray,
     free_type},
    {"sweep-pack-vector", "Pack and Unpack of the first", {32 * KIB}, .step = pack, .begin = make_vector, free_type},
    {"sweep-pack-indexed", "of the second", {32 * KIB}, .step = pack, .begin = make_indexed, free_type},
    {"sweep-pack-struct", "of the third", {32 * KIB}, .step = pack, .begin = make_structs, free_type},
    {"sweep-make-vector", "making, committing and freeing the first", {KIB}, .step = new_vector},
    {"sweep-make-indexed", "the second", {KIB, 32 * KIB}, .step = new_indexed},
    {"sweep-make-struct", "the third", {KIB}, .step = new_structs},
    {"sweep-make-subarray", "the fourth", {KIB}, .step = new_subarray},
    {0},
};
