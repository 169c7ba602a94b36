#include "lib/pmi/pmi_wire.h"

#include "support/system.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ssize_t pmi_reader_fill(struct pmi_reader *reader, int socket, int flags)
{
    memmove(reader->bytes, reader->bytes + reader->start, reader->end - reader->start);
    reader->end -= reader->start;
    reader->start = 0;
    if (reader->end == sizeof reader->bytes) {
        errno = EMSGSIZE;
        return -1;
    }
    ssize_t count =
        TEMP_FAILURE_RETRY(recv(socket, reader->bytes + reader->end, sizeof reader->bytes - reader->end, flags));
    if (count > 0)
        reader->end += (size_t)count;
    return count;
}

bool pmi_reader_next(struct pmi_reader *reader, struct pmi_line *line)
{
    char *text = reader->bytes + reader->start;
    char *newline = memchr(text, '\n', reader->end - reader->start);

    if (!newline)
        return false;
    *newline = '\0';
    reader->start = (size_t)(newline + 1 - reader->bytes);
    pmi_parse_line(text, line);
    return true;
}

bool pmi_reader_piece(struct pmi_reader *reader, const char **piece, size_t *size)
{
    *piece = reader->bytes + reader->start;

    const char *newline = memchr(*piece, '\n', reader->end - reader->start);
    *size = newline ? (size_t)(newline - *piece) : reader->end - reader->start;
    reader->start += *size + (newline != NULL);
    return newline != NULL;
}

void pmi_parse_line(char *text, struct pmi_line *line)
{
    for (line->count = 0; text && line->count < PMI_FIELDS_MAX;) {
        char *value = strsep(&text, " ");
        const char *name = strsep(&value, "=");

        if (value) {
            line->fields[line->count].name = name;
            line->fields[line->count++].value = value;
        }
    }
}

const char *pmi_text(const struct pmi_line *line, const char *name)
{
    for (int i = 0; i < line->count; i++)
        if (strcmp(line->fields[i].name, name) == 0)
            return line->fields[i].value;
    return "";
}

bool pmi_is(const struct pmi_line *line, const char *command)
{
    return strcmp(pmi_text(line, "cmd"), command) == 0;
}

bool pmi_parse_number(const char *text, int *number)
{
    char *end;

    if (!text || !*text)
        return false;
    long long value = strtoll(text, &end, 10);
    if (*end || value < INT_MIN || value > INT_MAX)
        return false;
    *number = (int)value;
    return true;
}

bool pmi_send(int socket, const char *text, size_t length, int flags)
{
    while (length > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket, text, length, flags | MSG_NOSIGNAL));

        if (count < 0)
            return false;
        text += count;
        length -= (size_t)count;
    }
    return true;
}

socklen_t pmi_own_address(const char *name, struct sockaddr_un *address)
{
    size_t length = strnlen(name, sizeof address->sun_path - 1);

    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

int pmi_universe_size(void)
{
    const char *given = getenv(UNIVERSE_VARIABLE);
    struct processors processors;
    int size;

    if (given && *given)
        return pmi_parse_number(given, &size) && size > 0 ? size : 0;
    size = processors_allowed(0, &processors);
    return size > 0 ? size : 1;
}
