/* PMI-1 as it travels between a launcher and a process: lines of blank-separated fields, "cmd=put key=K value=V\n".
 * Both the library's client and mpiexec read them through this, and share the conventions at its end. */
#ifndef LIB_PMI_PMI_WIRE_H
#define LIB_PMI_PMI_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

enum { PMI_NAME_MAX = 256, PMI_KEY_MAX = 64, PMI_VALUE_MAX = 1024, PMI_LINE_MAX = 2048, PMI_FIELDS_MAX = 12 };

/* Our mpiexec also listens on an abstract socket, where "cmd=join" replaces PMI-1's five opening requests. This
 * variable holds "RANK:SIZE:FD:NAME". The first three repeat PMI_RANK, PMI_SIZE and PMI_FD, so that a process can tell
 * when another launcher has been started in between. mpiexec's end of PMI_FD has the whole entry as its abstract name,
 * for a rank whose wrapper has cleared the environment. */
#define PMI_OWN_VARIABLE "PMI_MINIMPI"

/* Gives a spawned process the port of its parents. Like every PMI_ variable, mpiexec keeps it from other jobs. */
#define PMI_PARENT_VARIABLE "PMI_MINIMPI_PARENT"

/* Under a cluster launcher, which takes all ranks for one program, our mpiexec gives each its MPI_APPNUM in this. */
#define PMI_PROGRAM_VARIABLE "PMI_MINIMPI_PROGRAM"

/* Its texts point into the reader, and last until that is filled again. */
struct pmi_line {
    int count;
    struct {
        const char *name, *value;
    } fields[PMI_FIELDS_MAX];
};

struct pmi_reader {
    size_t start, end;
    char bytes[PMI_LINE_MAX];
};

/* Reads from a socket once, and returns what recv() did. A line that is too long fails with EMSGSIZE. */
ssize_t pmi_reader_fill(struct pmi_reader *reader, int socket, int flags);

/* Takes the next whole line, if there is one. */
bool pmi_reader_next(struct pmi_reader *reader, struct pmi_line *line);

/* For a line of any length: takes what there is of it, without the newline, and returns whether that was its end. */
bool pmi_reader_piece(struct pmi_reader *reader, const char **piece, size_t *size);

/* Splits a line in place. */
void pmi_parse_line(char *text, struct pmi_line *line);

/* Returns "" for a field that the line lacks. */
const char *pmi_text(const struct pmi_line *line, const char *name);
bool pmi_is(const struct pmi_line *line, const char *command);

/* Parses a whole decimal int. `text` may be NULL. */
bool pmi_parse_number(const char *text, int *number);

/* Sends all of `text`, without SIGPIPE. */
bool pmi_send(int socket, const char *text, size_t length, int flags);

/* Fills in the abstract address with this name, and returns its length. */
socklen_t pmi_own_address(const char *name, struct sockaddr_un *address);

/* How many processes it is useful to run here: what the variable says, or else the usable processors. Returns 0 if the
 * variable is not a positive number. */
#define UNIVERSE_VARIABLE "MPIEXEC_UNIVERSE_SIZE"
int pmi_universe_size(void);

/* Only eight bits of an exit status survive, and a failure must not turn into success. */
static inline int exit_status_for(int code)
{
    return code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
}

#endif
