#include "tools/launch/decoration.h"

#include "tools/launch/patterns.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 64 << 10 };

static const char *prefix_pattern = "";
static bool is_xml;
static char batch[BATCH];
static size_t batched;

void decoration_choose(const struct streams *streams)
{
    prefix_pattern = tool_format("%s%s%s", streams->stamps ? "%T " : "", streams->tags ? "[%r] " : "",
                                 streams->prefix ? streams->prefix : "");
    is_xml = streams->is_xml;
    patterns_start_clock();
}

static void flush(struct sink *sink)
{
    sink_write(sink, batch, batched);
    batched = 0;
}

static void put(struct sink *sink, char byte)
{
    batch[batched++] = byte;
    if (batched == sizeof batch)
        flush(sink);
}

static void put_text(struct sink *sink, const char *text)
{
    while (*text)
        put(sink, *text++);
}

/* XML has no way to write the other control characters. */
static void put_escaped(struct sink *sink, char byte)
{
    char entity[16];

    if (byte && strchr("<>&\n\r", byte)) {
        snprintf(entity, sizeof entity, "&#%03d;", byte);
        put_text(sink, entity);
    } else if ((unsigned char)byte < ' ' && byte != '\t') {
        put_text(sink, "&#65533;");
    } else {
        put(sink, byte);
    }
}

static void put_elements(struct sink *sink, int rank, int stream, const char *prefix, const char *bytes, size_t length)
{
    const char *name = stream == STDOUT_FILENO ? "stdout" : "stderr";
    char start[48], end[16];

    snprintf(start, sizeof start, "<%s rank=\"%d\">", name, rank);
    snprintf(end, sizeof end, "</%s>\n", name);
    for (size_t i = 0; i < length; i++) {
        if (i == 0 || bytes[i - 1] == '\n') {
            put_text(sink, start);
            for (const char *letter = prefix; *letter; letter++)
                put_escaped(sink, *letter);
        }
        put_escaped(sink, bytes[i]);
        if (bytes[i] == '\n' || i + 1 == length)
            put_text(sink, end);
    }
}

/* What follows a carriage return is drawn over the prefix, and so gets it again. */
static void put_lines(struct sink *sink, const char *prefix, const char *bytes, size_t length, char previous)
{
    for (size_t i = 0; i < length; previous = bytes[i++]) {
        if (previous == '\n' || (previous == '\r' && bytes[i] != '\n'))
            put_text(sink, prefix);
        put(sink, bytes[i]);
    }
}

void decoration_write(struct sink *sink, const struct seat *seat, int stream, const char *bytes, size_t length,
                      char previous)
{
    if (!*prefix_pattern && !is_xml) {
        sink_write(sink, bytes, length);
        return;
    }
    char *prefix = pattern_fill(prefix_pattern, seat);

    if (is_xml)
        put_elements(sink, seat->rank, stream, prefix, bytes, length);
    else
        put_lines(sink, prefix, bytes, length, previous);
    flush(sink);
    free(prefix);
}
