/* The files that output goes to: mpiexec's own two streams, and those that options name. */
#ifndef TOOLS_LAUNCH_SINKS_H
#define TOOLS_LAUNCH_SINKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A file's last line, while that is partly written. It is for output.c. */
struct open_line {
    const struct source *owner; /* NULL if there is none */
    char last;                  /* of what has been written */
    bool is_long;               /* it is no prompt, so that each further part renews the patience */
    bool is_bar;                /* it is redrawn after carriage returns */
    uint64_t since;
};

struct sink {
    int descriptor;
    int error; /* of the first write that failed; later ones are dropped */
    uint64_t broken_at;
    const char *path; /* NULL for mpiexec's streams */
    dev_t device;
    ino_t inode;
    struct open_line *line; /* the streams share it if they are one file */
};

struct sink *sink_of_stream(int stream);

/* Creates the file and its directories, and empties it, unless it is a sink already. Exits if it cannot. */
struct sink *sink_of_file(const char *path);

/* Blocks until all is written. */
void sink_write(struct sink *sink, const char *bytes, size_t length);

/* When the write that is under way began, or 0. Any thread may ask. */
uint64_t sinks_writing_since(void);

/* The errno of a failed write, or 0, and what a message calls its file. */
int sinks_error(void);
const char *sinks_failed_name(void);

#endif
