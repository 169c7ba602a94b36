/* PMI_process_mapping in the words of Hydra 4, Hydra 5 and Slurm. */
#include "lib/pmi/pmi_mapping.h"
#include "support/compiler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void mappings_expand(void **state)
{
    static const struct {
        const char *text, *nodes;
    } cases[] = {
        {"(vector,0)", "000"},
        {"(vector,(0,1,3),1)", "0001"},
        {"(vector,2,0,1)", "2012"},
        {"(vector,[(0,2,1)]x2,0)", "01010"},
        {"(vector,[(0,1,2),1]x2,(0,1,2))", "00100100"},
        {"(vector,3,[0,1]x2,2,[(4,1,2),5]x2)", "301012445445"},
        {"(vector,[0,1]x2,2)", "0101201012"},
        {"(vector,[0,1]x2147483647,[2]x2147483647,3)", "01010"},
        {"(vector,(0,3,1),(0,2,1),(0,1,1))", "012010"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t size = (uint32_t)strlen(cases[i].nodes);
        struct rank_table nodes = {0};

        assert_true(pmi_mapping_parse(cases[i].text, size, &nodes));
        for (uint32_t rank = 0; rank < size; rank++)
            assert_int_equal(rank_table_at(&nodes, rank), cases[i].nodes[rank] - '0');
        assert_int_equal(nodes.size, size);
        rank_table_clear(&nodes);
    }
}

static void malformed_repeats_are_refused(void **state)
{
    static const char *const texts[] = {"(vector,[]x2)", "(vector,[0]x0)", "(vector,[0]x)",      "(vector,[0,1)",
                                        "(vector,0]x2)", "(vector,0,)",    "(vector,[[0]x2]x2)", "(vector,0,1"};
    struct rank_table nodes = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(pmi_mapping_parse(texts[i], 4, &nodes));
        rank_table_clear(&nodes);
    }
}

static void a_million_cyclic_ranks(void **state)
{
    enum { NODES = 4, ROUNDS = 250000 };
    char *text = malloc(ROUNDS * sizeof ",(0,4,1)"), *end = stpcpy(text, "(vector");
    struct rank_table nodes = {0};

    (void)state;
    for (int round = 0; round < ROUNDS; round++)
        end = stpcpy(end, ",(0,4,1)");
    stpcpy(end, ")");
    assert_true(pmi_mapping_parse(text, NODES * ROUNDS, &nodes));
    for (uint32_t rank = 0; rank < NODES * ROUNDS; rank++)
        assert_int_equal(rank_table_at(&nodes, rank), rank % NODES);
    assert_null(nodes.numbers);
    free(text);
}

static void tables_keep_any_numbers(void **state)
{
    enum { LENGTH = 9, VALUES = 3, LISTS = 19683 };

    (void)state;
    for (uint32_t list = 0; list < LISTS; list++) {
        struct rank_table table = {0};

        for (uint32_t rank = 0, digits = list; rank < LENGTH; rank++, digits /= VALUES)
            rank_table_append(&table, digits % VALUES);
        for (uint32_t rank = 0, digits = list; rank < LENGTH; rank++, digits /= VALUES)
            assert_int_equal(rank_table_at(&table, rank), digits % VALUES);
        rank_table_clear(&table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_expand),
        cmocka_unit_test(malformed_repeats_are_refused),
        cmocka_unit_test(a_million_cyclic_ranks),
        cmocka_unit_test(tables_keep_any_numbers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
