/* The index of each rank's host, written as Hydra does: "0,0,1", or in blocks of (FIRST HOST,HOSTS,RANKS ON EACH). A
 * map that is shorter than the job repeats. */
#ifndef TOOLS_LAUNCH_RANK_MAP_H
#define TOOLS_LAUNCH_RANK_MAP_H

#include "tools/launch/numbers.h"

/* Exits if the text is no map. The result is not empty. */
struct numbers rank_map_parse(const char *text);

/* After how many ranks the map repeats, if it does as soon as a host comes again; else its length. Hosts are numbered
 * in the order of their first ranks. */
size_t rank_map_period(const struct numbers *map);

/* How many ranks from this one on are on its host, up to `end`. */
size_t rank_map_run(const struct numbers *map, size_t rank, size_t end);

char *rank_map_text(const struct numbers *map);

#endif
