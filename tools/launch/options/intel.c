/* Intel MPI's pinning, as far as options give it. */
#include "tools/launch/options/handlers.h"

#include "lib/pmi/pmi_wire.h"
#include "support/text.h"
#include "tools/tool.h"

/* Like Intel's domains, these are cut to what there is. */
static void bind_to_threads(struct parser *parser, const char *count)
{
    PARSER_APPLY(parser, "--bind-to", "hwthread", "--cpus-per-rank", count);
}

void set_intel_cpus(struct parser *parser)
{
    const char *text = parser_text(parser);

    if (take_word(&text, "list:"))
        bind_to_lists(parser, texts_split(text, ":"), true);
    else if (pmi_parse_number(text, &(int){0}))
        bind_to_threads(parser, text);
    else
        parser_reject(parser, text, "a number of hardware threads or a list such as list:0-3:4,6; see --bind-to");
}

void set_intel_pinning(struct parser *parser)
{
    parser->is_unpinned = !to_switch(parser_text(parser), parser->option);
}

void set_intel_domain(struct parser *parser)
{
    static const char *const shapes[] = {"omp",  "auto",   "core",   "socket", "sock",  "numa",
                                         "node", "cache1", "cache2", "cache3", "cache", NULL};
    static const char *const levels[] = {"hwthread", "share",   "core",    "package", "package", "numa",
                                         "machine",  "l1cache", "l2cache", "l3cache", "l3cache"};
    const char *text = parser_text(parser), *layout = text + strcspn(text, ":");
    char *shape = tool_format("%.*s", (int)(layout - text), text);
    int index = word_among(shape, shapes);

    if ((*layout && strcasecmp(layout, ":compact") != 0) || (index < 0 && !pmi_parse_number(shape, &(int){0})))
        parser_reject(parser, text,
                      "auto, omp, a number or a level, with the layout compact; see --bind-to and --map-by");
    parser->has_thread_domain = index == 0;
    if (index < 0)
        bind_to_threads(parser, shape);
    else
        PARSER_APPLY(parser, "--bind-to", levels[index]);
}

void set_intel_processors(struct parser *parser)
{
    static const char *const sets[] = {"all", "allcores", "allsocks", NULL};
    static const char *const levels[] = {"hwthread", "core", "package"};
    const char *text = parser_text(parser);
    int index = word_among(text, sets);
    struct numbers numbers = {0};
    struct texts lists = {0};

    if (index >= 0) {
        PARSER_APPLY(parser, "--bind-to", levels[index]);
        return;
    }
    if (!numbers_parse(text, &numbers))
        parser_reject(parser, text, "all, allcores, allsocks or a list such as 0-3,8; see --bind-to and --map-by");
    for (size_t i = 0; i < numbers.count; i++)
        texts_append(&lists, tool_format("%d", numbers.entries[i]));
    bind_to_lists(parser, lists, true);
}

void set_intel_order(struct parser *parser)
{
    static const char *const orders[] = {"scatter", "compact", "bunch", "range", NULL};

    if (parser_choice(parser, orders, "compact, bunch, range or scatter; see --map-by") == 0)
        parser->options->placement.map_level = HARDWARE_PACKAGE;
}

void set_intel_cell(struct parser *parser)
{
    int index = parser_choice(parser, (const char *const[]){"core", "unit", NULL}, "the cell core or unit");

    if (parser->options->placement.binding == BIND_UNSAID)
        PARSER_APPLY(parser, "--bind-to", index ? "hwthread" : "core");
}

void set_intel_binding(struct parser *parser)
{
    enum { PIN, DOMAIN, ORDER, MAP, CELL };
    static const char *const keys[] = {"pin", "domain", "order", "map", "cell", NULL};
    static const char *const variables[] = {"I_MPI_PIN", "I_MPI_PIN_DOMAIN", "I_MPI_PIN_ORDER",
                                            "I_MPI_PIN_PROCESSOR_LIST", "I_MPI_PIN_CELL"};
    struct texts parts = texts_split(parser_text(parser), ";");

    for (size_t i = 0; i < parts.count; i++) {
        const char *value = strchr(parts.entries[i], '=');
        int key = word_among(parts.entries[i], keys);

        if (key < 0 || !value++)
            parser_reject(parser, parts.entries[i], "pin=, cell=, domain=, map= or order= with a value");
        PARSER_APPLY(parser, "-genv", variables[key == MAP && !strpbrk(value, "0123456789") ? ORDER : key], value);
    }
}

/* These depend on options that may come later. Without a number of threads, OpenMP would take the whole host. */
void finish_intel_pinning(struct parser *parser)
{
    struct placement *placement = &parser->options->placement;
    const char *threads = parser->has_thread_domain ? parser_variable(parser, "OMP_NUM_THREADS") : NULL;

    if (threads && *threads)
        placement->cpus_per_rank =
            to_count(tool_format("%.*s", (int)strcspn(threads, ","), threads), "OMP_NUM_THREADS");
    else if (parser->has_thread_domain)
        placement->binding = BIND_NONE;
    if (parser->is_unpinned)
        placement->binding = BIND_NONE;
}
