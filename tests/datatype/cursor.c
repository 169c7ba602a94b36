/* Random nested types against the naive packer, with the cursor cut at random points.
 * Arguments: the first seed and the number of seeds. */
#include "lib/datatype/cursor.h"
#include "tests/datatype/model.h"

#include <setjmp.h>

#include <cmocka.h>

static uint64_t first_seed = 1, seed_count = 1500;

struct trial {
    uint64_t seed;
    struct generator generator;
    struct model model;
    struct region source;
    size_t size;
    char **addresses;
    char *packed;
};

#define EXPECT(condition) CHECK_THAT(condition, "seed %llu: %s", (unsigned long long)trial->seed, #condition)

static size_t random_cut(struct trial *trial, size_t left)
{
    static const int longest[] = {3, 40, 700, 20000};
    size_t cut = (size_t)between(&trial->generator, 0, longest[between(&trial->generator, 0, 3)]);

    return MIN(cut, left);
}

/* Backwards, since a cursor must not depend on where it has been. */
static void check_pack(struct trial *trial, struct datatype *type)
{
    struct cursor cursor = cursor_of(trial->source.buffer, trial->source.count, type);

    EXPECT(cursor.size == trial->size);
    for (size_t end = trial->size, cut; end; end -= cut) {
        cut = random_cut(trial, end);

        char *piece = allocate(cut);

        cursor.position = end - cut;
        cursor_pack(&cursor, piece, cut);
        EXPECT(cursor.position == end);
        EXPECT(memcmp(piece, trial->packed + end - cut, cut) == 0);
        free(piece);
    }
}

/* Stops early, so that a byte written past the cut is seen. Overlapping entries get equal values. */
static void check_unpack(struct trial *trial, struct datatype *type, bool uses_copy)
{
    struct region target = region_create(&trial->model, trial->source.count, 7);
    struct region expected = region_create(&trial->model, trial->source.count, 7);
    struct cursor to = cursor_of(target.buffer, target.count, type);
    struct cursor from = cursor_of(trial->source.buffer, target.count, type);
    size_t end = trial->size - random_cut(trial, trial->size / 2);

    for (size_t i = 0; i < end; i++)
        expected.memory[trial->addresses[i] - trial->source.memory] = trial->packed[i];
    while (to.position < end) {
        size_t cut = random_cut(trial, end - to.position);

        if (uses_copy)
            cursor_copy(&from, &to, cut);
        else
            cursor_unpack(&to, trial->packed + to.position, cut);
    }
    EXPECT(memcmp(target.memory, expected.memory, target.size) == 0);
    free(target.memory);
    free(expected.memory);
}

static void check_runs(struct trial *trial, struct datatype *type)
{
    struct cursor cursor = cursor_of(trial->source.buffer, trial->source.count, type);
    struct iovec runs[20];

    for (size_t done = 0; done < trial->size;) {
        size_t capacity = (size_t)between(&trial->generator, 1, COUNT_OF(runs)), start = done;
        size_t wanted = random_cut(trial, trial->size - done), size = wanted;
        size_t count = cursor_runs(&cursor, runs, capacity, &size);

        EXPECT(count <= capacity && size <= wanted && (count == capacity || size == wanted));
        for (size_t i = 0; i < count; i++) {
            EXPECT(runs[i].iov_len > 0);
            EXPECT(i == 0 || runs[i].iov_base != trial->addresses[done - 1] + 1);
            for (size_t byte = 0; byte < runs[i].iov_len; byte++)
                EXPECT((char *)runs[i].iov_base + byte == trial->addresses[done++]);
        }
        EXPECT(done == start + size && cursor.position == done);
    }
}

static void check_bounds(struct trial *trial, const struct datatype *type)
{
    const struct model *model = &trial->model;

    EXPECT(type->size == model->size);
    EXPECT(type->lower_bound == model->lower && type->extent == model->extent);
    EXPECT(type->true_lower_bound == model->true_lower && type->true_extent == model->true_upper - model->true_lower);
}

static void check_model(struct trial *trial, int count)
{
    struct datatype *type = datatype_lookup(trial->model.type);

    trial->source = region_create(&trial->model, count, trial->seed);
    trial->size = (size_t)(count * trial->model.size);
    trial->addresses = region_addresses(&trial->source, &trial->model);
    trial->packed = allocate(trial->size);
    for (size_t i = 0; i < trial->size; i++)
        trial->packed[i] = *trial->addresses[i];
    check_bounds(trial, type);
    check_pack(trial, type);
    check_unpack(trial, type, false);
    check_unpack(trial, type, true);
    check_runs(trial, type);
    free(trial->packed);
    free(trial->addresses);
    free(trial->source.memory);
    model_free(&trial->model);
}

static void random_types_match_the_naive_packer(void **state)
{
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        struct trial trial = {.seed = seed, .generator.state = seed};

        trial.model = random_model(&trial.generator);
        check_model(&trial, random_item_count(&trial.generator, &trial.model, 20000));
    }
}

/* Each run size takes a loop of its own or is the edge of one, both strided and indexed. */
static void every_run_size_is_copied_exactly(void **state)
{
    (void)state;
    for (int variant = 2; variant < 2 * 270; variant++) {
        struct trial trial = {.seed = (uint64_t)variant, .model.is_derived = true};
        int size = variant / 2, offsets[23];

        for (int i = 0; i < (int)COUNT_OF(offsets); i++) {
            offsets[i] = i * (size + 3) + (variant % 2 ? i % 3 : 0);
            for (int byte = 0; byte < size && i * size < MODEL_ENTRIES - size; byte++)
                model_add_entry(&trial.model, offsets[i] + byte, 1);
        }
        MPI_Type_create_indexed_block(trial.model.count / size, size, offsets, MPI_BYTE, &trial.model.type);
        model_measure(&trial.model);
        check_model(&trial, 2);
    }
}

/* Higher than the cursor will recurse, with the rest of the type before, between or after two more members. */
static void high_layouts_are_walked_in_parts(void **state)
{
    struct trial trial = {.seed = 1};

    (void)state;
    trial.model = random_predefined(&trial.generator);
    for (int level = 0; level < 300; level++) {
        struct model inner = trial.model, leaf = random_predefined(&trial.generator);
        const struct model *parts[3] = {&leaf, &leaf, &leaf};
        MPI_Aint offsets[3], next = 0;
        MPI_Datatype types[3];

        parts[level % 3] = &inner;
        trial.model = (struct model){.is_derived = true};
        for (int i = 0; i < 3; i++) {
            types[i] = parts[i]->type;
            offsets[i] = next;
            next += parts[i]->extent + 1;
            model_add_block(&trial.model, parts[i], offsets[i], 1);
        }
        MPI_Type_create_struct(3, (int[]){1, 1, 1}, offsets, types, &trial.model.type);
        model_measure(&trial.model);
        model_free(&inner);
        model_free(&leaf);
    }
    assert_true(datatype_lookup(trial.model.type)->item.body->height > 250);
    check_model(&trial, 3);
}

static void check_loop(MPI_Datatype handle, int64_t count, int64_t stride, int64_t item_size)
{
    const struct loop *loop = &datatype_lookup(handle)->item;

    assert_null(loop->body);
    assert_int_equal(loop->count, count);
    assert_int_equal(loop->stride, stride);
    assert_int_equal(loop->item_size, item_size);
    MPI_Type_free(&handle);
}

static void regular_types_become_one_loop(void **state)
{
    MPI_Datatype type;

    (void)state;
    MPI_Type_vector(1000, 3, 3, MPI_INT, &type);
    check_loop(type, 1, 0, 12000);
    MPI_Type_indexed(6, (int[]){1, 1, 2, 0, 2, 2}, (int[]){0, 1, 5, 99, 10, 15}, MPI_INT, &type);
    check_loop(type, 4, 20, 8);
    MPI_Type_create_subarray(3, (int[]){50, 60, 70}, (int[]){50, 60, 2}, (int[]){0, 0, 5}, MPI_ORDER_C, MPI_DOUBLE,
                             &type);
    check_loop(type, 3000, 560, 16);
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
    check_loop(type, 1, 0, 16);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_types_match_the_naive_packer),
        cmocka_unit_test(every_run_size_is_copied_exactly),
        cmocka_unit_test(high_layouts_are_walked_in_parts),
        cmocka_unit_test(regular_types_become_one_loop),
    };

    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        seed_count = strtoull(argv[2], NULL, 10);
    }
    MPI_Init(&argc, &argv);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    MPI_Finalize();
    return failures;
}
