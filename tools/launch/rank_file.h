/* Open MPI's rank files, whose lines are "rank N=HOST slot=PLACE". */
#ifndef TOOLS_LAUNCH_RANK_FILE_H
#define TOOLS_LAUNCH_RANK_FILE_H

#include "tools/launch/hosts.h"
#include "tools/launch/texts.h"

/* Gives an entry of one slot and a place for each rank, from 0 on. Exits if one is missing or comes twice. What a place
 * means is known only on its host. */
void rank_file_read(const char *path, struct hosts *hosts, struct texts *places);

#endif
