/* The parsers of what a launcher sends. */
#include "lib/pmi/pmi_mapping.h"
#include "lib/pmi/pmi_wire.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static void mapping_repeats_its_blocks(void **state)
{
    static const uint32_t expected[] = {0, 0, 1, 1, 5, 0, 0};
    struct rank_table nodes = {0};

    (void)state;
    assert_true(pmi_mapping_parse("(vector,(0,2,2),(5,1,1))", 7, &nodes));
    for (uint32_t rank = 0; rank < 7; rank++)
        assert_int_equal(rank_table_at(&nodes, rank), expected[rank]);
    rank_table_clear(&nodes);
    assert_true(pmi_mapping_parse("(vector,(0,2147483647,2147483647))", 7, &nodes));
    assert_int_equal(rank_table_at(&nodes, 6), 0);
}

static void malformed_mappings_are_refused(void **state)
{
    static const char *const texts[] = {"",
                                        "(vector)",
                                        "(vector,(0,0,1))",
                                        "(vector,(0,1,1)",
                                        "(vector,(-1,1,1))",
                                        "(vector,(0,1,99999999999))",
                                        "(vector,(0,1,1))x",
                                        "(vector,(,1,1))"};
    struct rank_table nodes = {0};

    (void)state;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_false(pmi_mapping_parse(texts[i], 4, &nodes));
        rank_table_clear(&nodes);
    }
}

static ssize_t feed(struct pmi_reader *reader, const char *text)
{
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_true(pmi_send(ends[0], text, strlen(text), 0));
    ssize_t count = pmi_reader_fill(reader, ends[1], 0);
    int cause = errno;
    close(ends[0]);
    close(ends[1]);
    return count < 0 ? -cause : count;
}

static void lines_may_come_in_any_pieces(void **state)
{
    struct pmi_reader reader = {0};
    struct pmi_line line;

    (void)state;
    feed(&reader, "cmd=put  stray key=a val");
    assert_false(pmi_reader_next(&reader, &line));
    feed(&reader, "ue=b=c\n\ncmd=ge");
    assert_true(pmi_reader_next(&reader, &line));
    assert_true(pmi_is(&line, "put"));
    assert_string_equal(pmi_text(&line, "value"), "b=c");
    assert_string_equal(pmi_text(&line, "stray"), "");
    assert_true(pmi_reader_next(&reader, &line));
    assert_int_equal(line.count, 0);
    feed(&reader, "t\n");
    assert_true(pmi_reader_next(&reader, &line));
    assert_true(pmi_is(&line, "get"));
}

static void an_endless_line_is_an_error(void **state)
{
    static char text[PMI_LINE_MAX + 1];
    struct pmi_reader reader = {0};

    (void)state;
    memset(text, 'x', PMI_LINE_MAX);
    assert_int_equal(feed(&reader, text), PMI_LINE_MAX);
    assert_int_equal(feed(&reader, "x"), -EMSGSIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mapping_repeats_its_blocks),
        cmocka_unit_test(malformed_mappings_are_refused),
        cmocka_unit_test(lines_may_come_in_any_pieces),
        cmocka_unit_test(an_endless_line_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
