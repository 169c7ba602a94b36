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

/* The bytes of the character that starts here, or 0 if that is not UTF-8. */
static size_t character_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc0 ? 2 : *text < 0x80;
    uint32_t code = *text & 0x7fU >> length;

    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : length;
}

static void write_text(FILE *stream, const char *text, const char *special, bool is_json)
{
    for (size_t length; *text; text += MAX(length, 1)) {
        length = character_length((const unsigned char *)text);

        if (length == 0)
            fputs("\xef\xbf\xbd", stream);
        else if ((unsigned char)*text < ' ' || strchr(special, *text))
            fprintf(stream, is_json ? "\\u%04x" : "&#%u;", (unsigned)*text);
        else
            fwrite_unlocked(text, 1, length, stream);
    }
}

void write_json_text(FILE *stream, const char *text)
{
    fputc('"', stream);
    write_text(stream, text, "\"\\", true);
    fputc('"', stream);
}

void write_html_text(FILE *stream, const char *text)
{
    write_text(stream, text, "<>&\"'", false);
}
