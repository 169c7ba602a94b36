/* The files that people write for mpiexec, line by line: UTF-8 with any line ending. */
#ifndef TOOLS_LAUNCH_TEXT_FILE_H
#define TOOLS_LAUNCH_TEXT_FILE_H

#include <stdbool.h>

struct text_file {
    const char *path;
    char *line;  /* without its end; it lasts, and may be changed */
    char *place; /* "PATH, line N" for messages, until the next line */
    char *rest;
    int number;
};

/* Exits if it cannot be read. `kind` is what messages call it. */
struct text_file text_file_open(const char *path, const char *kind);

/* Returns false after the last line. */
bool text_file_next(struct text_file *file);

#endif
