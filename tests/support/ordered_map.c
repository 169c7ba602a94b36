/* The map agrees with a plain array, whatever is set and deleted. */
#include "support/ordered_map.h"

#include "tests/support/unit.h"

enum { KEYS = 300, STEPS = 60000, PHASE = 3000 };

static struct pair {
    char key[16], value[16];
} model[KEYS];
static uint32_t count;

static uint32_t position_of(const char *key)
{
    uint32_t position = 0;

    while (position < count && strcmp(model[position].key, key) != 0)
        position++;
    return position;
}

static void set(struct ordered_map *map, const struct pair *pair)
{
    uint32_t position = position_of(pair->key);

    assert_true(ordered_map_set(map, pair->key, pair->value));
    model[position] = *pair;
    count += position == count;
}

static void delete_key(struct ordered_map *map, const char *key)
{
    uint32_t position = position_of(key);

    assert_int_equal(ordered_map_delete(map, key), position < count);
    assert_null(ordered_map_get(map, key));
    if (position < count)
        memmove(&model[position], &model[position + 1], (--count - position) * sizeof *model);
}

static void check_position(const struct ordered_map *map, uint32_t position)
{
    assert_string_equal(ordered_map_key_at(map, position), model[position].key);
    assert_string_equal(ordered_map_get(map, model[position].key), model[position].value);
}

/* It fills and drains in turn. */
static void keys_keep_their_order(void **state)
{
    struct ordered_map map = {0};
    uint64_t seed = 1;

    (void)state;
    delete_key(&map, "in an empty map");
    for (int step = 0; step < STEPS; step++) {
        struct pair pair;

        snprintf(pair.key, sizeof pair.key, "%d", (int)random_below(&seed, KEYS));
        snprintf(pair.value, sizeof pair.value, "%d", step);
        if (random_below(&seed, 100) < (step / PHASE % 2 ? 2 : 80))
            set(&map, &pair);
        else
            delete_key(&map, pair.key);
        assert_int_equal(map.count, count);
        for (uint32_t position = (uint32_t)step % 50; position < count; position += 50)
            check_position(&map, position);
    }
    assert_in_range(map.capacity, 1, 4 * KEYS);
    ordered_map_clear(&map);
    assert_int_equal(map.count, 0);
}

static void a_value_may_come_from_the_map(void **state)
{
    struct ordered_map map = {0};

    (void)state;
    assert_true(ordered_map_set(&map, "key", "value"));
    assert_true(ordered_map_set(&map, ordered_map_key_at(&map, 0), ordered_map_get(&map, "key") + 1));
    assert_string_equal(ordered_map_get(&map, "key"), "alue");
    ordered_map_clear(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_keep_their_order),
        cmocka_unit_test(a_value_may_come_from_the_map),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
