/* PMI_process_mapping. The input is a byte for the job's size, and the text. */
#include "lib/pmi/pmi_mapping.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    uint32_t ranks = input_byte(&input) + 1U;
    struct rank_table nodes = {0};
    char *text = input_text(&input);

    if (pmi_mapping_parse(text, ranks, &nodes))
        for (uint32_t rank = 0; rank < ranks; rank++)
            REQUIRE(rank_table_at(&nodes, rank) != UINT32_MAX);
    rank_table_clear(&nodes);
    free(text);
    return 0;
}
