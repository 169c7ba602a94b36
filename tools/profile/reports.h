/* The forms of a profile. */
#ifndef TOOLS_PROFILE_REPORTS_H
#define TOOLS_PROFILE_REPORTS_H

#include "tools/profile/words.h"

void write_screen(FILE *stream, const struct summary *summary);
void write_json(FILE *stream, const struct summary *summary);
void write_page(FILE *stream, const struct summary *summary);

/* The page's pictures, in charts.c. */
void draw_ranks(FILE *stream, const struct summary *summary);
void draw_sizes(FILE *stream, const struct summary *summary);
void draw_matrix(FILE *stream, const struct summary *summary);

#endif
