#include "tools/profile/otf2_definitions.h"

#include "support/text.h"
#include "tools/tool.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORLD };
enum { GROUP_OF_LOCATIONS, FIRST_GROUP };

struct location {
    int rank;
    unsigned thread;
    uint64_t events;
};

/* Members that are evenly spaced. */
struct run {
    int first, stride, count;
};

struct members {
    struct run *runs;
    size_t run_count;
    int size;
};

static struct ordered_map strings, regions, hosts, identities;
static int job_size;
static uint32_t *host_of_rank; /* 1 + its number, or 0 for a rank without a record */
static struct location *locations;
static size_t location_count;
static struct members *comms;

/* Numbers the keys of a map in the order in which they come. */
static uint32_t number_in(struct ordered_map *map, const char *key)
{
    const char *known = ordered_map_get(map, key);
    char number[16];

    if (known)
        return (uint32_t)strtoul(known, NULL, 10);
    snprintf(number, sizeof number, "%" PRIu32, map->count);
    tool_require(ordered_map_set(map, key, number) ? map : NULL);
    return map->count - 1;
}

OTF2_StringRef define_string(const char *text)
{
    return number_in(&strings, text);
}

OTF2_RegionRef define_region(const char *name)
{
    return number_in(&regions, name);
}

bool find_collective(const char *function, OTF2_CollectiveOp *operation, OTF2_RegionRole *role)
{
    static const struct {
        const char *name;
        OTF2_CollectiveOp operation;
        OTF2_RegionRole role;
    } collectives[] = {
        {"MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER},
        {"MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL},
        {"MPI_Scatter", OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL},
        {"MPI_Scatterv", OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL},
        {"MPI_Gather", OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE},
        {"MPI_Gatherv", OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE},
        {"MPI_Reduce", OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE},
        {"MPI_Allgather", OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {"MPI_Scan", OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER},
        {"MPI_Exscan", OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER},
    };

    for (size_t i = 0; i < COUNT_OF(collectives); i++) {
        if (strcmp(function, collectives[i].name) == 0) {
            *operation = collectives[i].operation;
            *role = collectives[i].role;
            return true;
        }
    }
    return false;
}

static OTF2_CommRef number_comm(uint64_t identity)
{
    uint32_t count = identities.count;
    char key[20];

    snprintf(key, sizeof key, "%" PRIx64, identity);
    OTF2_CommRef comm = number_in(&identities, key);
    if (comm == count) {
        comms = tool_extend(comms, count, sizeof *comms);
        comms[comm] = (struct members){0};
    }
    return comm;
}

/* Every member describes the communicator, and may do so again. */
void define_members(const struct event *event)
{
    OTF2_CommRef comm = number_comm(event->comm);
    struct members *members = &comms[comm];
    int64_t count = (int64_t)MIN(event->count, INT32_MAX), last = event->rank + (count - 1) * event->stride;

    if (event->number != (uint32_t)members->size || count == 0 || count > job_size - members->size ||
        event->rank >= job_size || last < 0 || last >= job_size || event->stride == 0)
        return;
    members->runs = tool_extend(members->runs, members->run_count, sizeof *members->runs);
    members->runs[members->run_count++] = (struct run){event->rank, event->stride, (int)count};
    members->size += (int)count;
}

void define_rank(const struct record_header *header)
{
    if (!host_of_rank) {
        job_size = header->job_size;
        host_of_rank = tool_allocate((size_t)job_size, sizeof *host_of_rank);
        define_members(&(struct event){.count = (uint64_t)job_size, .stride = 1});
    }
    if (header->rank < job_size)
        host_of_rank[header->rank] = 1 + number_in(&hosts, header->host);
}

void define_location(int rank, unsigned thread, uint64_t events)
{
    locations = tool_extend(locations, location_count, sizeof *locations);
    locations[location_count++] = (struct location){rank, thread, events};
}

bool find_comm(const struct event *event, OTF2_CommRef *comm, int *rank)
{
    *comm = number_comm(event->comm);

    const struct members *members = &comms[*comm];
    for (int i = 0, before = 0; i < (int)members->run_count; before += members->runs[i++].count) {
        struct run run = members->runs[i];
        int index = (*rank - run.first) / run.stride;

        if (index >= 0 && index < run.count && run.first + index * run.stride == *rank) {
            *rank = before + index;
            return true;
        }
    }
    *comm = WORLD;
    return false;
}

/* A string must come before what refers to it. This writes those that are new. */
static OTF2_StringRef write_string(OTF2_GlobalDefWriter *writer, const char *text)
{
    static uint32_t written;
    OTF2_StringRef string = define_string(text);

    for (; written < strings.count; written++)
        OTF2_GlobalDefWriter_WriteString(writer, written, ordered_map_key_at(&strings, written));
    return string;
}

static OTF2_StringRef write_numbered(OTF2_GlobalDefWriter *writer, const char *noun, unsigned number)
{
    char text[40];

    snprintf(text, sizeof text, "%s %u", noun, number);
    return write_string(writer, text);
}

static void write_places(OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef machine = write_string(writer, "machine"), node = write_string(writer, "node");

    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t i = 0; i < hosts.count; i++)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, i + 1, write_string(writer, ordered_map_key_at(&hosts, i)),
                                                 node, 0);
    for (unsigned rank = 0; rank < (unsigned)job_size; rank++)
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, write_numbered(writer, "MPI Rank", rank),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, host_of_rank[rank],
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    for (size_t i = 0; i < location_count; i++)
        OTF2_GlobalDefWriter_WriteLocation(writer, location_of(locations[i].rank, locations[i].thread),
                                           write_numbered(writer, "thread", locations[i].thread),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, locations[i].events,
                                           (OTF2_LocationGroupRef)locations[i].rank);
}

static void write_regions(OTF2_GlobalDefWriter *writer)
{
    for (uint32_t i = 0; i < regions.count; i++) {
        const char *name = ordered_map_key_at(&regions, i);
        bool is_mpi = starts_with(name, "MPI_");
        OTF2_StringRef string = write_string(writer, name), file = write_string(writer, is_mpi ? "MPI" : "");
        OTF2_RegionRole role = is_mpi ? OTF2_REGION_ROLE_FUNCTION : OTF2_REGION_ROLE_ARTIFICIAL;

        if (is_mpi && (strcasestr(name, "send") || strcasestr(name, "recv")))
            role = OTF2_REGION_ROLE_POINT2POINT;
        find_collective(name, &(OTF2_CollectiveOp){0}, &role);
        OTF2_GlobalDefWriter_WriteRegion(writer, i, string, string, write_string(writer, ""), role,
                                         is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, file,
                                         0, 0);
    }
}

static void write_group(OTF2_GlobalDefWriter *writer, OTF2_GroupRef group, OTF2_GroupType type,
                        const struct members *members)
{
    uint64_t *ranks = tool_allocate((size_t)members->size + 1, sizeof *ranks), *next = ranks;

    for (size_t i = 0; i < members->run_count; i++)
        for (int k = 0; k < members->runs[i].count; k++)
            *next++ = (uint64_t)members->runs[i].first + (uint64_t)((int64_t)k * members->runs[i].stride);
    OTF2_GlobalDefWriter_WriteGroup(writer, group, write_string(writer, ""), type, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)members->size, ranks);
    free(ranks);
}

static void write_comms(OTF2_GlobalDefWriter *writer)
{
    write_group(writer, GROUP_OF_LOCATIONS, OTF2_GROUP_TYPE_COMM_LOCATIONS, &comms[WORLD]);
    for (uint32_t i = 0; i < identities.count; i++) {
        write_group(writer, FIRST_GROUP + i, OTF2_GROUP_TYPE_COMM_GROUP, &comms[i]);
        OTF2_GlobalDefWriter_WriteComm(
            writer, i, i == WORLD ? write_string(writer, "MPI_COMM_WORLD") : write_numbered(writer, "communicator", i),
            FIRST_GROUP + i, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
}

/* Readers expect both files of every location, also if they are empty. */
static void write_local_files(OTF2_Archive *archive)
{
    for (int rank = 0; rank < job_size; rank++)
        if (!host_of_rank[rank]) {
            OTF2_Archive_CloseEvtWriter(archive, OTF2_Archive_GetEvtWriter(archive, location_of(rank, 0)));
            define_location(rank, 0, 0);
        }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (size_t i = 0; i < location_count; i++)
        OTF2_Archive_CloseDefWriter(
            archive, OTF2_Archive_GetDefWriter(archive, location_of(locations[i].rank, locations[i].thread)));
    OTF2_Archive_CloseDefFiles(archive);
}

void write_definitions(OTF2_Archive *archive, uint64_t length)
{
    write_local_files(archive);

    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, SECOND, 0, length, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, write_string(writer, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    OTF2_StringRef place = write_string(writer, "place");
    OTF2_GlobalDefWriter_WriteAttribute(writer, PLACE_ATTRIBUTE, place, place, OTF2_TYPE_STRING);
    write_places(writer);
    write_regions(writer);
    write_comms(writer);
    for (uint32_t i = 0; i < identities.count; i++)
        free(comms[i].runs);
    free(comms);
    free(locations);
    free(host_of_rank);
    ordered_map_clear(&strings);
    ordered_map_clear(&regions);
    ordered_map_clear(&hosts);
    ordered_map_clear(&identities);
}
