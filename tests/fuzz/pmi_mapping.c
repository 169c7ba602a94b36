/* PMI_process_mapping. The input is a byte for the job's size, and the text. */
#include "lib/pmi/pmi_mapping.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    uint32_t ranks = input_byte(&input) + 1U;
    uint32_t *nodes = malloc(ranks * sizeof *nodes);
    char *text = input_text(&input);

    REQUIRE(nodes);
    memset(nodes, 0xff, ranks * sizeof *nodes);
    if (pmi_mapping_parse(text, ranks, nodes))
        for (uint32_t rank = 0; rank < ranks; rank++)
            REQUIRE(nodes[rank] != UINT32_MAX);
    free(nodes);
    free(text);
    return 0;
}
