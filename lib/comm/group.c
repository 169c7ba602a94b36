/* The life of a group, and finding a peer in one. */
#include "lib/comm/group.h"

#include "lib/core/session.h"

#include <stdlib.h>
#include <string.h>

/* Below this size a scan is as quick as an index. */
enum { INDEXED_SIZE = 16 };

static struct group empty_group = {
    .object = {.handle = MPI_GROUP_EMPTY, .references = 1, .handles = 1},
    .rank = MPI_UNDEFINED,
};

struct group *group_new(struct session *session, int capacity)
{
    struct group *group = malloc(sizeof *group); /* calloc() would pass by the cache of freed blocks */
    struct peer **room = capacity > 0 ? malloc((size_t)capacity * sizeof(struct peer *)) : NULL;

    if (group)
        *group = (struct group){.rank = MPI_UNDEFINED, .stride = 1, .room = room, .capacity = capacity};
    if (!group || (capacity > 0 && !room) || object_register(&group->object, OBJECT_GROUP) != MPI_SUCCESS) {
        free(group);
        free(room);
        return NULL;
    }
    group->object.handles = 0;
    group->session = session_retain(session);
    list_append(&session_derived(session)->groups, &group->session_link);
    return group;
}

/* Returns whether the range can go on with this peer. */
static bool extend_range(struct group *group, struct peer *peer)
{
    if (peer_is_foreign(peer) || peer == group->first)
        return false;
    if (group->size == 0)
        group->first = peer;
    if (group->size == 1)
        group->stride = peer - group->first;
    return peer - group->first == group->size * group->stride;
}

static void list_members(struct group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        group->room[rank] = group_peer(group, rank);
    group->members = group->room;
    group->room = NULL;
}

static void free_room(struct group *group)
{
    free(group->room);
    group->room = NULL;
}

void group_append(struct group *group, struct peer *peer)
{
    if (peer == own_peer)
        group->rank = group->size;
    if (peer_is_foreign(peer)) {
        peer_hold_foreign(peer);
        group->has_foreign = true;
    }
    if (!group->members && !extend_range(group, peer))
        list_members(group);
    if (group->members)
        group->members[group->size] = peer;
    if (++group->size == group->capacity)
        free_room(group);
}

struct group *group_retain(struct group *group)
{
    group->object.references++;
    return group;
}

static void release_foreign(struct group *group)
{
    for (int rank = 0; group->has_foreign && rank < group->size; rank++)
        peer_release(group->members[rank]);
    group->has_foreign = false;
}

void placement_free(struct placement *placement)
{
    if (!placement)
        return;
    rank_table_clear(&placement->nodes);
    rank_table_clear(&placement->firsts);
    rank_table_clear(&placement->locals);
    free(placement);
}

void group_release(struct group *group)
{
    if (!group || --group->object.references > 0)
        return;
    release_foreign(group);
    object_unregister(&group->object);
    list_remove(&group->session_link);
    session_release(group->session);
    free(group->index);
    free(group->members);
    free(group->room);
    placement_free(group->placement);
    for (size_t kind = 0; kind < COUNT_OF(group->hierarchies); kind++)
        free(group->hierarchies[kind]);
    free(group);
}

MPI_Group group_give(struct group *group)
{
    if (group->size == 0) {
        group_release(group);
        return MPI_GROUP_EMPTY;
    }
    free_room(group);
    group->object.handles++;
    return group->object.handle;
}

int group_find(MPI_Group handle, const char *argument, struct group **group)
{
    *group = handle == MPI_GROUP_EMPTY ? &empty_group : object_find(handle, OBJECT_GROUP);
    return *group ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_GROUP, argument));
}

/* The run includes this process. */
static struct group *group_of_run(struct session *session, struct peer *first, int size)
{
    struct group *group = group_new(session, 0);

    if (group) {
        group->first = first;
        group->size = size;
        group->rank = (int)(own_peer - first);
    }
    return group;
}

struct group *group_of_job(struct session *session)
{
    return group_of_run(session, own_job->peers, (int)own_job->size);
}

struct group *group_of_self(struct session *session)
{
    return group_of_run(session, own_peer, 1);
}

void group_stop_session(struct session *session)
{
    LIST_EACH (link, &session_derived(session)->groups) {
        struct group *group = CONTAINER_OF(link, struct group, session_link);

        if (group->object.handles == 0)
            continue;
        group->object.references -= group->object.handles - 1;
        group->object.handles = 0;
        group_release(group);
    }
}

bool groups_have_foreign(bool (*test)(const struct peer *peer))
{
    const struct id_table *table = &object_tables[OBJECT_GROUP];

    for (uint32_t index = 0; index < table->size; index++) {
        const struct group *group = id_table_at(table, index);

        for (int rank = 0; group && group->has_foreign && rank < group->size; rank++)
            if (peer_is_foreign(group->members[rank]) && test(group->members[rank]))
                return true;
    }
    return false;
}

void groups_release_foreign(void)
{
    const struct id_table *table = &object_tables[OBJECT_GROUP];

    for (uint32_t index = 0; index < table->size; index++) {
        struct group *group = id_table_at(table, index);

        if (group)
            release_foreign(group);
    }
}

/* The index has two slots for each member. Returns the peer's slot, or the empty one where it would be. */
static int *index_slot(const struct group *group, const struct peer *peer)
{
    uint64_t slots = 2 * (uint64_t)group->size;
    uint64_t slot = ((uintptr_t)peer / sizeof *peer * UINT64_C(0x9E3779B97F4A7C15) >> 32) * slots >> 32;

    while (group->index[slot] && group->members[group->index[slot] - 1] != peer)
        slot = slot + 1 < slots ? slot + 1 : 0;
    return &group->index[slot];
}

static bool make_index(struct group *group)
{
    group->index = calloc(2 * (size_t)group->size, sizeof *group->index);
    if (!group->index)
        return false;
    for (int rank = 0; rank < group->size; rank++)
        *index_slot(group, group->members[rank]) = rank + 1;
    return true;
}

static int rank_in_range(const struct group *group, const struct peer *peer)
{
    if (peer_is_foreign(peer))
        return MPI_UNDEFINED;

    ptrdiff_t offset = peer - group->first, rank = offset / group->stride;

    return rank >= 0 && rank < group->size && offset % group->stride == 0 ? (int)rank : MPI_UNDEFINED;
}

int group_rank_of(struct group *group, const struct peer *peer)
{
    if (group->size == 0)
        return MPI_UNDEFINED;
    if (!group->members)
        return rank_in_range(group, peer);
    if (group->size >= INDEXED_SIZE && (group->index || make_index(group))) {
        int entry = *index_slot(group, peer);

        return entry ? entry - 1 : MPI_UNDEFINED;
    }
    for (int rank = 0; rank < group->size; rank++)
        if (group->members[rank] == peer)
            return rank;
    return MPI_UNDEFINED;
}

/* A group is a range whenever it can be. */
static bool has_same_order(const struct group *first, const struct group *second)
{
    if (first->members && second->members)
        return memcmp(first->members, second->members, (size_t)first->size * sizeof(struct peer *)) == 0;
    return !first->members && !second->members && first->first == second->first && first->stride == second->stride;
}

int group_compare(const struct group *first, struct group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (first == second || has_same_order(first, second))
        return MPI_IDENT;
    for (int rank = 0; rank < first->size; rank++)
        if (group_rank_of(second, group_peer(first, rank)) == MPI_UNDEFINED)
            return MPI_UNEQUAL;
    return MPI_SIMILAR;
}
