/* The functions that rows of table.txt name, by their files. A handler takes its values from the parser. */
#ifndef TOOLS_LAUNCH_OPTIONS_HANDLERS_H
#define TOOLS_LAUNCH_OPTIONS_HANDLERS_H

#include "tools/launch/options/parser.h"

typedef void option_handler(struct parser *parser);

/* general.c */
option_handler set_umask, set_program_file, set_universe_size, set_display, set_runtime_options, check_signals,
    check_error_handler, set_profile, set_trace, print_help, print_version, set_spawned, set_words, set_seat;

/* environment.c */
option_handler export_variable, export_variables, set_gpus;
void take_variable(struct parser *parser, struct variables *variables);
void extend_variable(struct parser *parser, bool is_in_front);
void add_names(struct texts *names, const char *list);
void list_variables(struct variables *variables, const char *list);

/* cluster.c */
option_handler set_batch_system, deal_ranks_per_host, set_host_order, set_remote_shell, set_remote_program,
    set_remote_arguments, pass_to_hydra, pass_parameter;

/* network.c */
option_handler choose_network, choose_fabric, set_interface, include_interfaces;

/* placement.c */
option_handler set_binding, set_mapping, set_ranking, set_memory_policy, set_places;

/* streams.c */
option_handler set_output, set_xml_file, set_readers, set_terminals;
const char *take_pattern(struct parser *parser);
void set_files(struct parser *parser, const char *text, bool is_directory);

/* open_mpi.c */
option_handler set_parameter, read_tuning, set_mapper;

/* intel.c. The last is called after all options. */
option_handler set_intel_cpus, set_intel_binding, set_intel_pinning, set_intel_domain, set_intel_processors,
    set_intel_order, set_intel_cell, finish_intel_pinning;

/* placement.c: ranks take these lists of processors in turn. */
void bind_to_lists(struct parser *parser, struct texts lists, bool repeats);

#endif
