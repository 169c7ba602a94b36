#include "tools/launch/decoration.h"

#include "tools/launch/patterns.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *prefix_pattern = "";
static bool is_xml;

void decoration_choose(const struct streams *streams)
{
    prefix_pattern = tool_format("%s%s%s", streams->stamps ? "%T " : "", streams->tags ? "[%r] " : "",
                                 streams->prefix ? streams->prefix : "");
    is_xml = streams->is_xml;
    patterns_start_clock();
}

static ssize_t write_batch(void *sink, const char *bytes, size_t length)
{
    sink_write(sink, bytes, length);
    return (ssize_t)length;
}

/* XML has no way to write the other control characters. */
static void put_escaped(FILE *file, char byte)
{
    if (byte && strchr("<>&\n\r", byte))
        fprintf(file, "&#%03d;", byte);
    else if ((unsigned char)byte < ' ' && byte != '\t')
        fputs_unlocked("&#65533;", file);
    else
        putc_unlocked(byte, file);
}

static void put_elements(FILE *file, int rank, int stream, const char *prefix, const char *bytes, size_t length)
{
    const char *name = stream == STDOUT_FILENO ? "stdout" : "stderr";

    for (size_t i = 0; i < length; i++) {
        if (i == 0 || bytes[i - 1] == '\n') {
            fprintf(file, "<%s rank=\"%d\">", name, rank);
            for (const char *letter = prefix; *letter; letter++)
                put_escaped(file, *letter);
        }
        put_escaped(file, bytes[i]);
        if (bytes[i] == '\n' || i + 1 == length)
            fprintf(file, "</%s>\n", name);
    }
}

/* What follows a carriage return is drawn over the prefix, and so gets it again. */
static void put_lines(FILE *file, const char *prefix, const char *bytes, size_t length, char previous)
{
    for (size_t i = 0; i < length; previous = bytes[i++]) {
        if (previous == '\n' || (previous == '\r' && bytes[i] != '\n'))
            fputs_unlocked(prefix, file);
        putc_unlocked(bytes[i], file);
    }
}

void decoration_write(struct sink *sink, const struct seat *seat, int stream, const char *bytes, size_t length,
                      char previous)
{
    if (!*prefix_pattern && !is_xml) {
        sink_write(sink, bytes, length);
        return;
    }
    static char batch[64 << 10];
    FILE *file = tool_require(fopencookie(sink, "w", (cookie_io_functions_t){.write = write_batch}));
    char *prefix = pattern_fill(prefix_pattern, seat);

    setvbuf(file, batch, _IOFBF, sizeof batch);
    if (is_xml)
        put_elements(file, seat->rank, stream, prefix, bytes, length);
    else
        put_lines(file, prefix, bytes, length, previous);
    fclose(file);
    free(prefix);
}
