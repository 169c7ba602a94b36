/* What the events of an OTF2 archive refer to. Definitions are collected as they are met, and written last. */
#ifndef TOOLS_PROFILE_OTF2_DEFINITIONS_H
#define TOOLS_PROFILE_OTF2_DEFINITIONS_H

#include "tools/profile/input.h"

#include <otf2/otf2.h>

/* A call's place is an attribute of its entry. */
enum { PLACE_ATTRIBUTE };

static inline OTF2_LocationRef location_of(int rank, unsigned thread)
{
    return (uint64_t)thread << 32 | (uint32_t)rank;
}

OTF2_StringRef define_string(const char *text);

/* An MPI function, or else the program. */
OTF2_RegionRef define_region(const char *name);

/* Returns false unless OTF2 knows this function as a blocking collective. */
bool find_collective(const char *function, OTF2_CollectiveOp *operation, OTF2_RegionRole *role);

void define_rank(const struct record_header *header);
void define_location(int rank, unsigned thread, uint64_t events);
void define_members(const struct event *event);

/* Gives the communicator of an event, and turns a rank of the job into one of that. The world stands in for one that is
 * not known, and the result is then false. */
bool find_comm(const struct event *event, OTF2_CommRef *comm, int *rank);

/* Also for ranks that gave no record. It frees everything. */
void write_definitions(OTF2_Archive *archive, uint64_t length);

#endif
