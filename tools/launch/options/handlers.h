/* The functions that rows of table.txt name, by their files. Each takes its option's values from the parser. */
#ifndef TOOLS_LAUNCH_OPTIONS_HANDLERS_H
#define TOOLS_LAUNCH_OPTIONS_HANDLERS_H

#include "tools/launch/options/parser.h"

typedef void option_handler(struct parser *parser);

/* general.c */
option_handler set_umask, set_program_file, set_universe_size, set_display, set_runtime_options, check_signals,
    check_error_handler, print_help, print_version, set_spawned, set_words, set_seat;

/* environment.c */
option_handler set_program_variable, set_job_variable, export_variable, export_to_program, export_to_job,
    export_variables, prepend_to_variable, append_to_variable, list_program_variables, list_job_variables,
    exclude_program_variables, exclude_job_variables, set_gpus;

/* cluster.c */
option_handler add_hosts, add_host_file, add_more_hosts, add_more_host_file, set_batch_system, deal_ranks_per_host,
    set_host_order, set_remote_shell, set_remote_program, set_remote_arguments, pass_to_hydra, pass_parameter;

/* network.c */
option_handler choose_network, choose_fabric, set_interface, include_interfaces, exclude_interfaces;

/* placement.c */
option_handler set_binding, set_mapping, set_ranking, count_threads, set_memory_policy, set_places;

/* streams.c */
option_handler set_output_file, set_error_file, set_output_directory, set_output, set_xml_file, set_readers,
    set_terminals;

/* open_mpi.c */
option_handler set_parameter, read_tuning, set_mapper;

/* intel.c. The last is called after all options. */
option_handler set_intel_cpus, set_intel_binding, set_intel_pinning, set_intel_domain, set_intel_processors,
    set_intel_order, set_intel_cell, finish_intel_pinning;

/* placement.c: ranks take these lists of processors in turn. */
void bind_to_lists(struct parser *parser, struct texts lists, bool repeats);

#endif
