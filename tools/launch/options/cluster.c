/* Options about hosts, and about how a cluster launcher is to reach them. */
#include "tools/launch/options/handlers.h"

#include "tools/launch/allocation.h"
#include "tools/tool.h"

#include <string.h>

void set_batch_system(struct parser *parser)
{
    const char *text = parser_text(parser);

    if (!allocation_knows(text) && strcmp(text, "user") != 0)
        parser_reject(parser, text, "slurm, pbs, lsf, sge, ll, cobalt or user");
    parser->options->batch_system = text;
}

void deal_ranks_per_host(struct parser *parser)
{
    parser->options->placement.ranks_per_host = parser_count(parser);
    parser->options->placement.hosts_take_turns = true;
}

void set_host_order(struct parser *parser)
{
    static const char *const orders[] = {"descending", "ascending", NULL};

    parser->options->placement.host_order = parser_choice(parser, orders, "ascending or descending") ? 1 : -1;
}

static void tell_hydra(struct parser *parser, const char *option, const char *value)
{
    texts_append(&parser->options->handoff.hydra_words, option);
    if (value)
        texts_append(&parser->options->handoff.hydra_words, value);
}

/* In a Slurm job srun is taken anyway. */
void set_remote_shell(struct parser *parser)
{
    static const char *const names[] = {"fork",   "slurm", "srun",    "ssh", "rsh",  "pdsh", "pbs",
                                        "pbsdsh", "lsf",   "blaunch", "sge", "qrsh", "ll",   NULL};
    static const char *const hydras[] = {NULL,  NULL,  NULL,  "ssh", "rsh", "ssh", "pbs",
                                         "pbs", "lsf", "lsf", "sge", "sge", "ll"};
    int index = parser_choice(parser, names, "fork, ssh, rsh, slurm, pbs, lsf, sge or ll");

    parser->options->handoff.is_never = index == 0;
    if (hydras[index])
        tell_hydra(parser, "-launcher", hydras[index]);
}

static void tell_launcher(struct parser *parser, const char *name, const char *value)
{
    texts_append(&parser->options->handoff.variables, tool_format("%s=%s", name, value));
}

void set_remote_program(struct parser *parser)
{
    const char *program = parser_text(parser);

    tell_launcher(parser, "HYDRA_LAUNCHER_EXEC", program);
    tell_launcher(parser, "OMPI_MCA_plm_rsh_agent", program);
    tell_launcher(parser, "PRTE_MCA_plm_ssh_agent", program);
}

void set_remote_arguments(struct parser *parser)
{
    const char *words = parser_text(parser);

    tell_launcher(parser, "HYDRA_LAUNCHER_EXTRA_ARGS", words);
    tell_launcher(parser, "OMPI_MCA_plm_rsh_args", words);
    tell_launcher(parser, "PRTE_MCA_plm_ssh_args", words);
}

void pass_to_hydra(struct parser *parser)
{
    tell_hydra(parser, parser->name, strcmp(parser->name, "-enable-x") == 0 ? NULL : parser_text(parser));
}

void pass_parameter(struct parser *parser)
{
    const char *value = parser_text(parser);

    tell_launcher(parser, tool_format("OMPI_MCA_%s", parser->name), value);
    tell_launcher(parser, tool_format("PRTE_MCA_%s", parser->name), value);
}
