/* Random views, datatypes, hints, forms and rank counts, against a serial model of the file. Every rank makes the plans
 * of all from one seed. Where ranks overlap they write the same values, so the result is defined.
 * Arguments: the number of cases, and the first seed. */
#include "tests/io/files.h"

enum { MOST_RANKS = 16, MOST_TILE = 400, MOST_COUNT = 6000, MOST_ELEMENTS = 30000, UNTOUCHED = 0x5a };

enum form { INDEPENDENT, INDEPENDENT_AT, NONBLOCKING, ALL, ALL_AT, NONBLOCKING_ALL, SPLIT, SPLIT_AT, FORMS };

/* What the ranks of a case have in common. Places count elements. */
struct setting {
    uint64_t seed;
    MPI_Comm comm;
    MPI_File file;
    int size, turn;
    MPI_Datatype element;
    size_t width, file_width;
    bool is_external;
};

struct plan {
    int displacement, extent, tile_size, tile[MOST_TILE];
    int offset, count, spacing; /* of the elements in memory */
    MPI_Datatype filetype;
};

static unsigned char model[MOST_ELEMENTS * sizeof(long)], actual[sizeof model];
static size_t model_size;

static int below(uint64_t *state, int limit)
{
    return (int)random_below(state, (uint64_t)limit);
}

static void add_run(struct plan *plan, int start, int length)
{
    for (int i = 0; i < length; i++)
        plan->tile[plan->tile_size++] = start + i;
}

static MPI_Datatype make_vector(uint64_t *state, const struct setting *setting, struct plan *plan)
{
    int count = below(state, 12), length = 1 + below(state, 30), stride = length + below(state, 20);
    MPI_Datatype type;

    for (int i = 0; i < count; i++)
        add_run(plan, i * stride, length);
    plan->extent = count * stride + 1;
    MPI_Type_vector(count, length, stride, setting->element, &type);
    return type;
}

static MPI_Datatype make_indexed(uint64_t *state, const struct setting *setting, struct plan *plan)
{
    int count = 1 + below(state, 40), lengths[40], starts[40], end = 0;
    MPI_Datatype type;

    for (int i = 0; i < count; i++) {
        starts[i] = end + below(state, 6);
        lengths[i] = below(state, 8);
        end = starts[i] + lengths[i];
        add_run(plan, starts[i], lengths[i]);
    }
    plan->extent = end + 1;
    MPI_Type_indexed(count, lengths, starts, setting->element, &type);
    return type;
}

static MPI_Datatype make_subarray(uint64_t *state, const struct setting *setting, struct plan *plan)
{
    int sizes[2], lengths[2], starts[2];
    MPI_Datatype type;

    for (int i = 0; i < 2; i++) {
        sizes[i] = 1 + below(state, 20);
        lengths[i] = 1 + below(state, sizes[i]);
        starts[i] = below(state, sizes[i] - lengths[i] + 1);
    }
    for (int row = 0; row < lengths[0]; row++)
        add_run(plan, (starts[0] + row) * sizes[1] + starts[1], lengths[1]);
    plan->extent = sizes[0] * sizes[1];
    MPI_Type_create_subarray(2, sizes, lengths, starts, MPI_ORDER_C, setting->element, &type);
    return type;
}

/* The ranks' tiles fit together with no gap. */
static MPI_Datatype make_cyclic(const struct setting *setting, int member, struct plan *plan)
{
    int length = 1 + (int)(setting->seed % 9), size = 3 * length * setting->size;
    MPI_Datatype type;

    for (int turn = 0; turn < 3; turn++)
        add_run(plan, (turn * setting->size + member) * length, length);
    plan->extent = size;
    MPI_Type_create_darray(setting->size, member, 1, &size, (int[]){MPI_DISTRIBUTE_CYCLIC}, &length, &setting->size,
                           MPI_ORDER_C, setting->element, &type);
    return type;
}

static size_t place_of(const struct plan *plan, int index)
{
    int position = plan->offset + index;

    return (size_t)plan->displacement + (size_t)(position / plan->tile_size) * (size_t)plan->extent +
           (size_t)plan->tile[position % plan->tile_size];
}

static void make_plan(const struct setting *setting, int member, struct plan *plan)
{
    uint64_t state = (setting->seed * 16 + (uint64_t)setting->turn) * MOST_RANKS + (uint64_t)member;
    bool is_cyclic = (setting->seed + (uint64_t)setting->turn) % 4 == 0;
    int kind = below(&state, 3);

    *plan = (struct plan){.spacing = 1 + below(&state, 2) * below(&state, 3)};
    MPI_Datatype type = is_cyclic   ? make_cyclic(setting, member, plan)
                        : kind == 0 ? make_vector(&state, setting, plan)
                        : kind == 1 ? make_indexed(&state, setting, plan)
                                    : make_subarray(&state, setting, plan);
    if (!is_cyclic) {
        plan->displacement = below(&state, 4) ? below(&state, 50) : below(&state, 20000);
        plan->extent += below(&state, 8) ? 0 : below(&state, 9000);
        plan->offset = below(&state, 60);
    }
    plan->count =
        plan->tile_size == 0 || below(&state, 8) == 0 ? 0 : below(&state, below(&state, 3) ? 300 : MOST_COUNT);
    while (plan->count > 0 && place_of(plan, plan->count - 1) >= MOST_ELEMENTS)
        plan->count /= 2;
    MPI_Type_create_resized(type, 0, plan->extent * (MPI_Aint)setting->file_width, &plan->filetype);
    MPI_Type_commit(&plan->filetype);
    MPI_Type_free(&type);
}

/* It fits in external32's long. */
static long value_at(const struct setting *setting, size_t place)
{
    uint64_t word = pattern_word(setting->seed * 16 + (uint64_t)setting->turn, place) >> 16;

    return setting->width == 1 ? (long)(word & 0xff) : (int32_t)word;
}

static unsigned char *model_byte(const struct setting *setting, size_t place, size_t significance)
{
    size_t width = setting->file_width;

    return &model[place * width + (setting->is_external ? width - 1 - significance : significance)];
}

static void write_to_model(const struct setting *setting, const struct plan *plan)
{
    for (int i = 0; i < plan->count; i++) {
        size_t place = place_of(plan, i), end = (place + 1) * setting->file_width;

        for (size_t byte = 0; byte < setting->file_width; byte++)
            *model_byte(setting, place, byte) = (unsigned char)((uint64_t)value_at(setting, place) >> 8 * byte);
        model_size = end > model_size ? end : model_size;
    }
}

static long read_from_model(const struct setting *setting, size_t place)
{
    uint32_t value = 0;

    for (size_t byte = 0; byte < setting->file_width && byte < sizeof value; byte++)
        value |= (uint32_t)*model_byte(setting, place, byte) << 8 * byte;
    return (int32_t)value;
}

#define EITHER(write, read, ...) OK(is_write ? MPI_File_##write(file, __VA_ARGS__) : MPI_File_##read(file, __VA_ARGS__))

static void access_by(enum form form, bool is_write, MPI_File file, int offset, void *data, int count,
                      MPI_Datatype type, MPI_Status *status)
{
    MPI_Request request = MPI_REQUEST_NULL;

    OK(MPI_File_seek(file, offset, MPI_SEEK_SET));
    if (form == INDEPENDENT) {
        EITHER(write, read, data, count, type, status);
    } else if (form == INDEPENDENT_AT) {
        EITHER(write_at_c, read_at_c, offset, data, count, type, status);
    } else if (form == NONBLOCKING) {
        EITHER(iwrite, iread, data, count, type, &request);
    } else if (form == ALL) {
        EITHER(write_all, read_all, data, count, type, status);
    } else if (form == ALL_AT) {
        EITHER(write_at_all, read_at_all, offset, data, count, type, status);
    } else if (form == NONBLOCKING_ALL) {
        EITHER(iwrite_at_all, iread_at_all, offset, data, count, type, &request);
    } else if (form == SPLIT) {
        EITHER(write_all_begin, read_all_begin, data, count, type);
        EITHER(write_all_end, read_all_end, data, status);
    } else {
        EITHER(write_at_all_begin, read_at_all_begin, offset, data, count, type);
        EITHER(write_at_all_end, read_at_all_end, data, status);
    }
    if (request != MPI_REQUEST_NULL)
        OK(MPI_Wait(&request, status));
}

static void take_part(const struct setting *setting, const struct plan *plan, enum form form, bool is_write)
{
    size_t step = setting->width * (size_t)plan->spacing, size = step * (size_t)plan->count;
    unsigned char *data = memset(allocate(size), UNTOUCHED, size), *expected = memset(allocate(size), UNTOUCHED, size);
    MPI_Datatype type;
    MPI_Status status;
    int count = 0;

    for (; count < plan->count && place_of(plan, count) * setting->file_width < model_size; count++) {
        long value = read_from_model(setting, place_of(plan, count));

        memcpy((is_write ? data : expected) + step * (size_t)count, &value, setting->width);
    }
    MPI_Type_create_resized(setting->element, 0, (MPI_Aint)step, &type);
    MPI_Type_commit(&type);
    OK(MPI_File_set_view(setting->file, plan->displacement * (MPI_Offset)setting->file_width, setting->element,
                         plan->filetype, setting->is_external ? "external32" : "native", MPI_INFO_NULL));
    access_by(form, is_write, setting->file, plan->offset, data, plan->count, type, &status);
    CHECK_THAT(count_in(&status, type) == count, "seed %d: the count is wrong", (int)setting->seed);
    CHECK_THAT(is_write || memcmp(data, expected, size) == 0, "seed %d: wrong data was read", (int)setting->seed);
    MPI_Type_free(&type);
    free(data);
    free(expected);
}

static void take_turn(const struct setting *setting, enum form form, bool is_write)
{
    static struct plan plans[MOST_RANKS];
    int member = rank_in(setting->comm);

    for (int i = 0; i < setting->size; i++) {
        make_plan(setting, i, &plans[i]);
        if (is_write)
            write_to_model(setting, &plans[i]);
    }
    take_part(setting, &plans[member], form, is_write);
    for (int i = 0; i < setting->size; i++)
        MPI_Type_free(&plans[i].filetype);
}

static MPI_File open_with_random_hints(uint64_t *state, MPI_Comm comm)
{
    static const char *const counts[] = {"none", "1", "2", "3", "99"};
    static const char *const sizes[] = {"none", "250", "777", "4096", "20000", "100000"};
    static const char *const choices[] = {"automatic", "automatic", "automatic", "enable", "disable"};
    const char *count = counts[below(state, COUNT_OF(counts))], *size = sizes[below(state, COUNT_OF(sizes))];
    const char *choice = choices[below(state, COUNT_OF(choices))];

    return open_with(
        comm, below(state, 16) ? "data" : "nfs:data", SCRATCH_MODE,
        HINTS("cb_nodes", count, "cb_buffer_size", size, "romio_cb_write", choice, "romio_cb_read", choice));
}

static void run_case(uint64_t seed)
{
    uint64_t state = seed;
    struct setting setting = {seed, .size = below(&state, 2) ? ranks : 1 + below(&state, ranks)};
    int kind = below(&state, 3);

    MPI_Comm_split(MPI_COMM_WORLD, rank < setting.size ? 0 : MPI_UNDEFINED, seed % 2 ? rank : -rank, &setting.comm);
    if (setting.comm == MPI_COMM_NULL)
        return;
    setting.element = kind == 0 ? MPI_UNSIGNED_CHAR : MPI_LONG;
    setting.width = kind == 0 ? 1 : sizeof(long);
    setting.is_external = kind == 2;
    setting.file_width = setting.is_external ? 4 : setting.width;
    setting.file = open_with_random_hints(&state, setting.comm);
    OK(MPI_File_set_atomicity(setting.file, below(&state, 10) == 0));
    for (; setting.turn < 4; setting.turn++)
        take_turn(&setting, (enum form)below(&state, FORMS), setting.turn % 2 == 0);
    MPI_Barrier(setting.comm);
    if (rank == 0)
        CHECK_THAT(read_raw("data", actual, sizeof actual) == model_size && memcmp(actual, model, model_size) == 0,
                   "seed %d: the file differs from the model", (int)seed);
    OK(MPI_File_close(&setting.file));
    MPI_Comm_free(&setting.comm);
    memset(model, 0, model_size);
    model_size = 0;
}

int main(int argc, char **argv)
{
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 40, first = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;

    start_in_directory(MPI_THREAD_SINGLE);
    CHECK(ranks <= MOST_RANKS);
    for (uint64_t seed = first; seed < first + count; seed++)
        run_case(seed);
    return finish_in_directory();
}
