/* The user's names as text in other formats. A byte that is no part of UTF-8 becomes the replacement character. */
#ifndef TOOLS_ESCAPE_H
#define TOOLS_ESCAPE_H

#include <stdio.h>

/* The first adds the quotes. */
void write_json_text(FILE *stream, const char *text);
void write_html_text(FILE *stream, const char *text);

#endif
