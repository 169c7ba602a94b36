/* Applies options by the rows of table.txt, and gives their handlers what those share. Mistakes end mpiexec. */
#ifndef TOOLS_LAUNCH_OPTIONS_PARSER_H
#define TOOLS_LAUNCH_OPTIONS_PARSER_H

#include "support/compiler.h"
#include "tools/launch/options.h"

struct parser {
    struct options *options;
    struct program *program;
    char **next;
    const char *place;    /* the line of a file that the words are from, or NULL */
    const char *option;   /* as the user wrote it, for messages */
    const char *name;     /* of the row that is being applied, as it was asked for */
    char *attached_value; /* of --option=value, until it is taken */
    struct texts *taken;  /* collects the values of an option that is repeated for each rank, or is NULL */
    int depth;            /* of options that other options stand for */
    bool is_first;        /* the program is the command line's first */
    int words;            /* of the next program, if that was given; else it ends at a colon */
    const char *program_file;
    bool has_network, is_unpinned, has_thread_domain; /* what the peers' parameters have said */
};

/* One spelling of an option. With none of the last three it is harmless. */
struct option_row {
    const char *spelling;
    int value_count;
    bool is_repeated, is_conditional, is_internal;
    void (*apply)(struct parser *parser);
    const char *means, *refusal;
};

/* These are generated. Each ends with an empty entry. */
extern const struct option_row option_rows[];
extern const char *const common_help[], *const further_help[];

/* Applies the option at `parser->next`. */
void parser_apply_next(struct parser *parser);

/* Applies options on behalf of the current one. The words end with NULL. */
void parser_apply_words(struct parser *parser, char **words);
#define PARSER_APPLY(parser, ...) parser_apply_words(parser, (char **)(const char *[]){__VA_ARGS__, NULL})

/* Applies the row for a name of the kind "mca" or "env", if there is one. */
void parser_apply_parameter(struct parser *parser, const char *kind, const char *name, const char *value);

char *parser_text(struct parser *parser);
int parser_count(struct parser *parser);
double parser_seconds(struct parser *parser);

/* Takes a value that must be one of the choices, and returns its index; see word_among(). */
int parser_choice(struct parser *parser, const char *const choices[], const char *expected);

int to_count(const char *text, const char *name);
double to_seconds(const char *text, const char *name);
bool to_switch(const char *text, const char *name);

/* Says that the option's value is `text` and not what is `expected`. */
_Noreturn void parser_reject(const struct parser *parser, const char *text, const char *expected);

/* The index of the choice that a word, up to any equals sign, is or alone starts, in any case. -1 if there is none.
 * The choices end with NULL. */
int word_among(const char *word, const char *const choices[]);

/* Takes the next part of a list, or gives NULL at its end. A part with an equals sign may hold a path or a list of its
 * own, and so ends only where one of the choices follows. */
char *take_part(const char **text, const char *separators, const char *const choices[]);

/* Splits the next line of a file as a shell would, but expands nothing. A backslash at its end joins it to the next. */
struct text_file;
bool next_words(struct text_file *file, struct texts *words);

/* The value that the options so far give a variable in this program, or the inherited one, or NULL. */
const char *parser_variable(const struct parser *parser, const char *name);

#endif
