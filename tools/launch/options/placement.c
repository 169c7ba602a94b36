/* The grammars of --bind-to, --map-by and --rank-by, which take the words of both Open MPI and Hydra. */
#include "tools/launch/options/handlers.h"

#include "support/text.h"
#include "tools/tool.h"

#include <ctype.h>
#include <linux/mempolicy.h>
#include <stdlib.h>

#define LEVELS "hwthread, core, l1cache, l2cache, l3cache, numa, package"

static const char *const no_choices[] = {NULL};

/* Open MPI takes the start of a name. Hydra tells data caches from unified ones, which hwloc's levels do not. */
static bool find_level(const char *name, enum hardware_level *level)
{
    static const char *const names[] = {"package", "socket", "numa", "core", "hwthread", NULL};
    enum hardware_level found;

    if (!name || strchr(name, '='))
        return false;
    if (strcasecmp(name, "board") == 0)
        name = "machine";
    else if (strlen(name) > 2 && (strcasecmp(name + 2, "dcache") == 0 || strcasecmp(name + 2, "ucache") == 0))
        name = tool_format("%.2s", name);
    else if (strlen(name) > 2 && word_among(name, names) >= 0)
        name = names[word_among(name, names)];
    if (!hardware_level_find(name, &found))
        return false;
    *level = found;
    return true;
}

void bind_to_lists(struct parser *parser, struct texts lists, bool repeats)
{
    struct placement *placement = &parser->options->placement;

    for (size_t i = 0; i < MAX(lists.count, 1); i++) {
        struct numbers numbers = {0};

        if (lists.count == 0 || !numbers_parse(lists.entries[i], &numbers))
            parser_reject(parser, lists.count ? lists.entries[i] : "", "numbers of processors such as 0+2 or 4-7");
        free(numbers.entries);
    }
    placement->binding = BIND_LIST;
    placement->list = lists;
    placement->list_repeats = repeats;
}

static void qualify_binding(struct parser *parser, const char *word, bool is_list)
{
    enum { OVERLOAD, NO_OVERLOAD, IF_SUPPORTED, REPORT, ORDERED };
    static const char *const choices[] = {"overload-allowed", "no-overload", "if-supported", "report", "ordered", NULL};
    struct placement *placement = &parser->options->placement;
    int index = word_among(word, choices);

    if (isdigit((unsigned char)*word) && placement->binding == BIND_LEVEL)
        placement->bind_count = to_count(word, parser->option);
    else if (index == OVERLOAD || index == NO_OVERLOAD)
        placement->overload = index == OVERLOAD ? OVERLOAD_ALLOWED : OVERLOAD_FORBIDDEN;
    else if (index == IF_SUPPORTED)
        placement->is_optional = true;
    else if (index == REPORT)
        parser->options->reports.bindings = true;
    else if (index == ORDERED && is_list)
        placement->binding = BIND_IN_ORDER;
    else
        parser_reject(parser, word, "a count after a level, overload-allowed, if-supported, or ordered after cpu-list");
}

void set_binding(struct parser *parser)
{
    enum { FIRST_LIST = 3 };
    static const char *const choices[] = {"none", "share", "rr", "cpu-list", "cpulist", NULL};
    static const enum binding bindings[] = {BIND_NONE, BIND_SHARES, BIND_BY_NUMBER, BIND_UNSAID, BIND_UNSAID};
    struct placement *placement = &parser->options->placement;
    const char *text = parser_text(parser), *rest = text;

    if (take_word(&rest, "user:")) {
        bind_to_lists(parser, texts_split(rest, ","), false);
        return;
    }
    const char *word = take_part(&rest, ":", no_choices);
    int index = word_among(word, choices);
    if (index < 0 && !find_level(word, &placement->bind_level))
        parser_reject(parser, text, "none, " LEVELS ", share, rr, user:LIST or cpu-list:ordered");
    placement->binding = index < 0 ? BIND_LEVEL : bindings[index];
    placement->bind_count = 0;
    while ((word = take_part(&rest, ":,", no_choices)))
        qualify_binding(parser, word, index >= FIRST_LIST);
}

enum map_qualifier {
    PE,
    SPAN,
    OVERSUBSCRIBE,
    NOOVERSUBSCRIBE,
    NOLOCAL,
    HWTCPUS,
    CORECPUS,
    FILE_NAME,
    ORDERED,
    NOINHERIT
};
static const char *const map_qualifiers[] = {"pe",      "span",     "oversubscribe", "nooversubscribe", "nolocal",
                                             "hwtcpus", "corecpus", "file",          "ordered",         "noinherit",
                                             NULL};

static void take_map_file(struct parser *parser, const char *path)
{
    struct options *options = parser->options;

    if (options->placement.mapping != MAP_BY_LINE)
        options->placement.rank_file = path;
    else if (!options->seat.launcher) /* a rank's host need not have it */
        hosts_add_file(&parser->program->filed_hosts, path);
}

static void qualify_mapping(struct parser *parser, const char *word, bool takes_file)
{
    struct placement *placement = &parser->options->placement;
    const char *value = strchr(word, '=');
    int index = word_among(word, map_qualifiers);

    if (isdigit((unsigned char)*word) && placement->map_level != HARDWARE_MACHINE)
        placement->map_width = to_count(word, parser->option);
    else if (index == PE && value)
        placement->elements = to_count(value + 1, tool_format("%s's PE", parser->option));
    else if (index == SPAN)
        placement->map_spans = true;
    else if (index == OVERSUBSCRIBE || index == NOOVERSUBSCRIBE)
        placement->overload = index == OVERSUBSCRIBE ? OVERLOAD_ALLOWED : OVERLOAD_FORBIDDEN;
    else if (index == NOLOCAL)
        placement->avoids_this_host = true;
    else if (index == HWTCPUS || index == CORECPUS)
        placement->counts_threads = index == HWTCPUS;
    else if (index == FILE_NAME && value && takes_file)
        take_map_file(parser, value + 1);
    else if (index == ORDERED && placement->cpu_set)
        placement->binding = BIND_IN_ORDER;
    else if (index != NOINHERIT)
        parser_reject(parser, word,
                      "PE=N, span, oversubscribe, nooversubscribe, nolocal, hwtcpus, corecpus, file=PATH "
                      "after seq or rankfile, or ordered after pe-list");
}

static void take_ranks_per_object(struct parser *parser, const char *text, const char **rest)
{
    struct placement *placement = &parser->options->placement;
    const char *count = take_part(rest, ":", no_choices);

    if (!count || !find_level(take_part(rest, ":,", no_choices), &placement->map_level))
        parser_reject(parser, text, "ppr:N:LEVEL, with the level node, " LEVELS);
    placement->ranks_per_object = to_count(count, tool_format("%s's ppr", parser->option));
}

/* Only Open MPI 5 says "package", and it numbers the ranks of one package before those of the next. */
void set_mapping(struct parser *parser)
{
    enum { SLOT, NODE, SEQ, RANKFILE, PPR, PE_LIST };
    static const char *const choices[] = {"slot", "node", "seq", "rankfile", "ppr", "pe-list", NULL};
    struct placement *placement = &parser->options->placement;
    const char *text = parser_text(parser), *rest = text;
    const char *word = strncasecmp(text, "pe=", strlen("pe=")) == 0 ? "" : take_part(&rest, ":", map_qualifiers);
    int index = word_among(word, choices);

    if (*word) {
        placement->mapping = index == NODE ? MAP_BY_NODE : index == SEQ ? MAP_BY_LINE : MAP_BY_SLOT;
        placement->map_level = HARDWARE_MACHINE;
        placement->map_width = placement->ranks_per_object = 0;
        placement->maps_to_fill = strcasecmp(word, "package") == 0;
        placement->fills_machine = true;
    }
    if (index == PPR)
        take_ranks_per_object(parser, text, &rest);
    else if (index == PE_LIST && strchr(word, '='))
        placement->cpu_set = strchr(word, '=') + 1;
    else if (index == PE_LIST || (index < 0 && *word && !find_level(word, &placement->map_level)))
        parser_reject(parser, text, "slot, node, " LEVELS ", ppr:N:LEVEL, seq, rankfile or pe-list=LIST");
    placement->counts_threads |= placement->map_level == HARDWARE_THREAD;
    while ((word = take_part(&rest, ":,", map_qualifiers)))
        qualify_mapping(parser, word, index == SEQ || index == RANKFILE);
    if (index == RANKFILE && !placement->rank_file)
        parser_reject(parser, text, "rankfile:file=PATH");
}

void set_ranking(struct parser *parser)
{
    static const char *const choices[] = {"slot", "node", "fill", "span", NULL};
    struct placement *placement = &parser->options->placement;
    const char *text = parser_text(parser), *rest = text, *word = take_part(&rest, ":", no_choices);
    int index = word_among(word, choices);
    bool fills = rest && strcasecmp(rest, "fill") == 0;

    placement->rank_spans = rest && strcasecmp(rest, "span") == 0;
    if ((index < 0 && !find_level(word, &placement->rank_level)) || (rest && !fills && !placement->rank_spans))
        parser_reject(parser, text, "slot, node, fill, span, or one of " LEVELS " with or without :span or :fill");
    placement->ranking = fills ? RANK_BY_FILL : index < 0 ? RANK_BY_LEVEL : (enum ranking)(RANK_BY_SLOT + index);
}

void set_memory_policy(struct parser *parser)
{
    struct placement *placement = &parser->options->placement;
    const char *text = parser_text(parser), *nodes = text;

    placement->memory_nodes = (struct numbers){0};
    if (strcmp(text, "none") == 0 || strcmp(text, "firsttouch") == 0) {
        placement->memory_mode = *text == 'n' ? MPOL_DEFAULT : MPOL_LOCAL;
        return;
    }
    placement->memory_mode = take_word(&nodes, "bind:") ? MPOL_BIND : MPOL_INTERLEAVE;
    if ((nodes == text && !take_word(&nodes, "interleave:")) || !numbers_parse(nodes, &placement->memory_nodes))
        parser_reject(parser, text, "none, firsttouch, bind:NODES or interleave:NODES");
}

void set_places(struct parser *parser)
{
    if (!parser->options->seat.launcher)
        tool_fail(STATUS_USAGE, "%s is only for --as-rank", parser->option);
    parser->options->placement.places = texts_split(parser_text(parser), "/");
}
