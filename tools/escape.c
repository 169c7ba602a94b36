#include "tools/escape.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

enum { UNICODE_MAX = 0x10ffff };

static void write_text(FILE *stream, const char *text, const char *special, bool is_json)
{
    static const char *locale;

    locale = locale ? locale : setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t length; *text; text += length) {
        wchar_t character;

        length = mbrtowc(&character, text, strlen(text), &(mbstate_t){0});
        if (length >= (size_t)-2 || character > UNICODE_MAX) {
            fputs("\xef\xbf\xbd", stream);
            length = 1;
        } else if (character < ' ' || strchr(special, *text)) {
            fprintf(stream, is_json ? "\\u%04x" : "&#%u;", (unsigned)character);
        } else {
            fwrite_unlocked(text, 1, length, stream);
        }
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
