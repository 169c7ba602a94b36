/* What mpiexec's command line asks for. options/table.txt has the options themselves. */
#ifndef TOOLS_LAUNCH_OPTIONS_H
#define TOOLS_LAUNCH_OPTIONS_H

#include "support/hardware.h"
#include "tools/launch/hosts.h"
#include "tools/launch/numbers.h"
#include "tools/launch/texts.h"

#define NO_GRACE_LIMIT (-1.0)

enum { GPUS_MAX = 1024 };

enum inheritance { INHERIT_UNSAID, INHERIT_ALL, INHERIT_LISTED };

struct variables {
    struct texts set; /* NAME=VALUE */
    enum inheritance inheritance;
    struct texts listed, excluded, exported; /* names, which may end in a star */
};

/* One of the colon-separated parts. Its pointers may be NULL. */
struct program {
    int ranks; /* 0 without -n, until layout_make() */
    char **arguments;
    const char *directory, *search_path;
    bool has_umask;
    unsigned umask;
    struct variables variables;
    struct hosts named_hosts, filed_hosts;
    struct texts repeated; /* the words of its options that the table marks with `each` */
};

/* How ranks are dealt to hosts. */
enum mapping { MAP_BY_SLOT, MAP_BY_NODE, MAP_BY_LINE };

enum ranking { RANK_UNSAID, RANK_BY_SLOT, RANK_BY_NODE, RANK_BY_FILL, RANK_BY_SPAN, RANK_BY_LEVEL };

enum binding {
    BIND_UNSAID,
    BIND_NONE,
    BIND_LEVEL,
    BIND_SHARES,    /* an equal part of the object that the rank is mapped to */
    BIND_LIST,      /* `list` has the system's numbers of each rank's processors */
    BIND_IN_ORDER,  /* one of `cpu_set` for each rank */
    BIND_BY_NUMBER, /* one processor for each rank, in the system's order */
    BIND_PLACES,    /* of a rank file, which counts before any of the above but BIND_NONE */
};

enum overload { OVERLOAD_UNSAID, OVERLOAD_ALLOWED, OVERLOAD_FORBIDDEN };

/* Counts are 0 and pointers NULL unless an option gives them. */
struct placement {
    enum mapping mapping;
    int ranks_per_host;
    bool hosts_take_turns, avoids_this_host;
    int host_order; /* by slots: 1 ascends and -1 descends */
    const char *rank_map, *rank_file;
    bool fills_machine; /* without hosts, the slots are this one's cores */

    enum hardware_level map_level; /* HARDWARE_MACHINE if there is none */
    int map_width;                 /* objects that count as one */
    int ranks_per_object;          /* ppr */
    bool map_spans, maps_to_fill;

    enum ranking ranking;
    enum hardware_level rank_level;
    bool rank_spans;

    enum binding binding;
    enum hardware_level bind_level;
    int bind_count, cpus_per_rank, elements; /* from LEVEL:N, --cpus-per-rank and PE=N */
    struct texts list;
    struct texts places; /* the rank file's slots, by rank */
    const char *cpu_set;
    bool counts_threads, is_optional, list_repeats;
    enum overload overload;

    int memory_mode; /* for set_mempolicy() */
    struct numbers memory_nodes;
};

struct rank_set {
    bool has_all;
    struct numbers ranks;
};

struct streams {
    bool tags, stamps, merges, is_xml, is_raw;
    const char *prefix;   /* a pattern, or NULL */
    const char *files[2]; /* patterns for standard output and error, or NULL */
    bool files_are_copies;
    bool has_readers; /* else rank 0 reads */
    struct rank_set readers, terminals;
    bool terminals_stay;
};

struct reports {
    bool map, bindings, allocation, topology, processes, exit_codes;
    bool is_all; /* nothing is to be started */
    const char *pid_file;
};

struct handoff_options {
    const char *launcher; /* of --via, or NULL */
    bool only_shows;
    bool is_never; /* every host is taken for this one */
    struct texts hydra_words;
    struct texts variables; /* for the launcher */
};

struct options {
    struct program *programs;
    int program_count;
    int size;              /* 0 until layout_make() */
    struct program common; /* the job's directory, search path, variables and hosts */
    struct hosts more_hosts;
    const char *default_host_file, *batch_system; /* or NULL */
    struct placement placement;
    struct streams streams;
    struct reports reports;
    struct handoff_options handoff;
    struct {
        const char *launcher, *rank_map;
    } seat;
    bool is_spawned; /* by MPI_Comm_spawn */
    bool ignores_spawned, indexes_names, universe_is_slots, has_gpus;
    int gpus_per_rank;
    double timeout; /* in seconds; 0 is none */
    double grace;   /* in seconds, or NO_GRACE_LIMIT */
};

/* The arguments are those after mpiexec's name. Exits on a mistake, and after --help or --version. */
void options_parse(char **arguments, struct options *options);

static inline bool rank_set_has(const struct rank_set *set, int rank)
{
    return set->has_all || numbers_have(&set->ranks, rank);
}

#endif
