#include "tools/launch/patterns.h"

#include "support/clock.h"

#include <string.h>
#include <time.h>

static uint64_t started_at;

void patterns_start_clock(void)
{
    started_at = clock_now();
}

static void write_date(FILE *stream)
{
    struct timespec now;
    struct tm parts;
    char text[32];

    clock_gettime(CLOCK_REALTIME, &now);
    strftime(text, sizeof text, "%FT%T", localtime_r(&now.tv_sec, &parts));
    fprintf(stream, "%s.%03ld", text, now.tv_nsec / (long)MILLISECOND);
}

/* Returns false if there is no such field. */
static bool write_field(FILE *stream, char letter, const struct seat *seat)
{
    if (letter == 'r' || letter == 'R')
        fprintf(stream, "%0*d", letter == 'R' ? snprintf(NULL, 0, "%d", seat->size) : 1, seat->rank);
    else if (letter == 'h')
        fputs(this_machine(), stream);
    else if (letter == 'p' || letter == 'g')
        fprintf(stream, "%d", letter == 'p' ? seat->host_index : 0);
    else if (letter == 't')
        fprintf(stream, "%.6f", started_at ? (double)(clock_now() - started_at) / SECOND : 0);
    else if (letter == 'T')
        write_date(stream);
    else if (letter == '%')
        putc('%', stream);
    else
        return false;
    return true;
}

char *pattern_fill(const char *pattern, const struct seat *seat)
{
    struct writer writer;
    FILE *stream = writer_open(&writer);

    for (; *pattern; pattern++) {
        if (*pattern == '%' && write_field(stream, pattern[1], seat))
            pattern++;
        else
            putc(*pattern, stream);
    }
    return writer_close(&writer);
}

char *pattern_quote(const char *text)
{
    struct writer writer;
    FILE *stream = writer_open(&writer);

    for (; *text; text++)
        fprintf(stream, *text == '%' ? "%%%c" : "%c", *text);
    return writer_close(&writer);
}

bool pattern_has(const char *pattern, const char *letters)
{
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if (strchr(letters, pattern[1]))
            return true;
    return false;
}
