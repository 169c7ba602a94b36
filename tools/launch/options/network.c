/* The peers' ways to choose a network or an interface, in minimpi's settings. */
#include "tools/launch/options/handlers.h"

#include "tools/tool.h"

#include <string.h>

static bool has_word(const struct texts *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcasecmp(words->entries[i], word) == 0)
            return true;
    return false;
}

static void set_network(struct parser *parser, const char *network)
{
    PARSER_APPLY(parser, "-genv", "MINIMPI_NETWORK", network);
}

/* A list that starts with ^ says only what not to use. Open MPI uses no btl under the pml ucx or with an mtl. */
void choose_network(struct parser *parser)
{
    const char *text = parser_text(parser);
    struct texts words = texts_split(*text == '^' ? "" : text, ",");
    bool is_ofi = has_word(&words, "ofi") || has_word(&words, "psm2") || has_word(&words, "psm");
    bool is_device = has_word(&words, "openib") || has_word(&words, "uct") || has_word(&words, "usnic");

    if (has_word(&words, "ucx") || (is_ofi && !parser->has_network)) {
        set_network(parser, is_ofi ? "ofi" : "ucx");
        parser->has_network = true;
    } else if (has_word(&words, "tcp") && !is_device && !parser->has_network) {
        set_network(parser, "tcp");
    }
}

void choose_fabric(struct parser *parser)
{
    struct texts words = texts_split(parser_text(parser), ":");

    if (has_word(&words, "ofi") || has_word(&words, "tcp"))
        set_network(parser, has_word(&words, "ofi") ? "ofi" : "tcp");
}

/* libfabric takes one name. */
void include_interfaces(struct parser *parser)
{
    const char *list = parser_text(parser);

    PARSER_APPLY(parser, "-genv", "MINIMPI_TCP_INTERFACES", list);
    if (!strpbrk(list, ",/"))
        PARSER_APPLY(parser, "-genv", "FI_TCP_IFACE", list);
}

void set_interface(struct parser *parser)
{
    const char *name = parser_text(parser);

    texts_append(&parser->options->handoff.hydra_words, "-iface");
    texts_append(&parser->options->handoff.hydra_words, name);
    parser_apply_parameter(parser, "mca", "btl_tcp_if_include", name);
}
