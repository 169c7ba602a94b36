/* Each key's nodes come out in the order in which they went in, while the table grows and shrinks. */
#include "support/keyed_queue.h"

#include "tests/support/unit.h"

enum { NODES = 2000, KEYS = 600, STEPS = 20000, BURST = 100000 };

static struct keyed_queue queue;

/* Keys that differ in one half only are among these. */
static struct queue_key key_number(uint64_t number)
{
    return (struct queue_key){number / 8 << 32 | number / 4 % 2, (uint32_t)number % 4};
}

static struct entry {
    struct keyed_node node;
    uint64_t key;
    int added; /* the step, or 0 while it is not queued */
} entries[NODES];

static struct entry *oldest_in_model(uint64_t key)
{
    struct entry *oldest = NULL;

    for (struct entry *entry = entries; entry < entries + NODES; entry++)
        if (entry->added && entry->key == key && (!oldest || entry->added < oldest->added))
            oldest = entry;
    return oldest;
}

static void take_oldest(uint64_t key)
{
    struct keyed_node **place = keyed_queue_place(&queue, key_number(key));
    struct entry *oldest = oldest_in_model(key);

    assert_ptr_equal(*place, oldest ? &oldest->node : NULL);
    if (oldest) {
        assert_ptr_equal(keyed_queue_take(&queue, place), &oldest->node);
        oldest->added = 0;
    }
}

static void it_agrees_with_a_model(void **state)
{
    uint64_t seed = 1;

    (void)state;
    keyed_queue_init(&queue);
    for (int step = 1; step <= STEPS; step++) {
        struct entry *entry = &entries[random_below(&seed, NODES)];

        if (!entry->added) {
            entry->key = random_below(&seed, KEYS);
            entry->added = step;
            keyed_queue_add(&queue, key_number(entry->key), &entry->node);
        } else if (random_below(&seed, 2)) {
            keyed_queue_remove(&queue, &entry->node);
            entry->added = 0;
        } else {
            take_oldest(random_below(&seed, KEYS));
        }
    }
    for (struct entry *entry = entries; entry < entries + NODES; entry++)
        while (entry->added)
            take_oldest(entry->key);
    assert_int_equal(queue.keys, 0);
    keyed_queue_clear(&queue);
}

static size_t bucket_count(void)
{
    return (size_t)1 << (64 - queue.shift);
}

static void the_table_shrinks_after_a_burst(void **state)
{
    static struct keyed_node nodes[BURST];

    (void)state;
    keyed_queue_init(&queue);
    for (size_t i = 0; i < BURST; i++)
        keyed_queue_add(&queue, key_number(i), &nodes[i]);
    assert_true(bucket_count() >= BURST);
    for (size_t i = 0; i < BURST; i++)
        assert_ptr_equal(keyed_queue_take(&queue, keyed_queue_place(&queue, key_number(i))), &nodes[i]);
    assert_true(bucket_count() < BURST / 2);
    keyed_queue_clear(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_model),
        cmocka_unit_test(the_table_shrinks_after_a_burst),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
