#include "tools/profile/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static struct phrase with_three_digits(double value, const char *unit)
{
    return phrase_of("%.*f %s", (value < 99.95) + (value < 9.995), value, unit);
}

struct phrase as_time(double seconds)
{
    if (seconds < 0.5e-9)
        return phrase_of("0");
    if (seconds < 0.9995e-6)
        return phrase_of("%.0f ns", seconds * 1e9);
    if (seconds < 0.9995e-3)
        return with_three_digits(seconds * 1e6, "us");
    return seconds < 0.9995 ? with_three_digits(seconds * 1e3, "ms") : with_three_digits(seconds, "s");
}

struct phrase as_mean_time(const struct summary *summary, double seconds)
{
    return as_time(seconds / summary->present);
}

struct phrase as_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    unsigned power = 0;

    while (power + 1 < COUNT_OF(units) && bytes >> 10 * power >= 1024)
        power++;
    uint64_t unit = UINT64_C(1) << 10 * power;
    if (bytes % unit == 0)
        return phrase_of("%u %s", (unsigned)(bytes / unit), units[power]);
    return with_three_digits((double)bytes / (double)unit, units[power]);
}

struct phrase as_count(uint64_t count)
{
    struct phrase digits = phrase_of("%llu", (unsigned long long)count), phrase = {""};
    char *next = phrase.text;

    for (const char *digit = digits.text; *digit; digit++) {
        if (digit > digits.text && strlen(digit) % 3 == 0)
            *next++ = ',';
        *next++ = *digit;
    }
    return phrase;
}

struct phrase as_sizes(const struct line *line)
{
    if (line->messages == 0)
        return (struct phrase){""};
    if (line->smallest == line->largest)
        return as_bytes(line->largest);
    return phrase_of("%s-%s", as_bytes(line->smallest).text, as_bytes(line->largest).text);
}

struct phrase as_volume(const struct line *line)
{
    return line->messages ? as_bytes(MAX(line->sent, line->received)) : (struct phrase){""};
}

struct phrase as_culprit(const struct line *line)
{
    if (line->blame_count == 0 || percent(line->waiting, line->time) < 1)
        return (struct phrase){""};
    return phrase_of("rank %d (%.0f%%)", line->blames->rank, percent(line->blames->time, line->waiting));
}

struct phrase as_job(const struct summary *summary)
{
    return phrase_of("%s rank%s on %d host%s, %s", as_count((uint64_t)summary->size).text,
                     summary->size == 1 ? "" : "s", summary->hosts, summary->hosts == 1 ? "" : "s",
                     as_time(summary->elapsed.most).text);
}

struct phrase as_caveat(const struct summary *summary)
{
    if (summary->present < summary->size)
        return phrase_of("Only %d of the ranks gave a record%s.", summary->present,
                         summary->has_finished ? "" : ", and the job did not finish");
    if (!summary->has_finished)
        return phrase_of("The job did not finish; this is what it had done.");
    if (summary->are_tables_full)
        return phrase_of("A rank's tables were full, so some of its calls are missing; see ulimit -f.");
    return (struct phrase){""};
}

int length_without_callers(const char *name)
{
    const char *callers = strstr(name, PLACE_CALLERS);

    return (int)(callers ? (size_t)(callers - name) : strlen(name));
}

struct phrase as_call(const struct line *line)
{
    const char *name = line->name, *end = name + length_without_callers(name);
    const char *colon = memchr(name, ':', (size_t)(end - name));
    const char *slash = colon && isdigit((unsigned char)colon[1]) ? memrchr(name, '/', (size_t)(colon - name)) : NULL;

    name = slash ? slash + 1 : name;
    return phrase_of("%s at %.*s", line->function, (int)(end - name), name);
}

uint64_t class_start(unsigned class)
{
    return class ? UINT64_C(1) << (class - 1) : 0;
}
