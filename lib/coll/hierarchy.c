#include "lib/coll/hierarchy.h"

#include "lib/coll/teams.h"
#include "progress/locality.h"

#include <stdlib.h>

/* Each level of the hardware, and the machine, may need as many as an int has digits in base FAN_MAX. */
enum { DEPTH_MAX = (LOCALITY_LEVELS + 1) * 8 };

struct member {
    struct locality locality;
    int rank;
    int border; /* the position at which the domain with this index starts, at the level that was made last */
};

struct builder {
    struct member *members; /* by position, and one more for the last border */
    int size, position, domain_count, depth, smallest;
    struct domain domains[DEPTH_MAX];
};

static int compare_localities(const struct member *a, const struct member *b, int levels)
{
    for (int level = 0; level < levels; level++)
        if (a->locality.holders[level] != b->locality.holders[level])
            return a->locality.holders[level] - b->locality.holders[level];
    return 0;
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = compare_localities(a, b, LOCALITY_LEVELS);

    return order ? order : a->rank - b->rank;
}

/* The end of the run of domains from `first` on that have the same holders at the first `levels` levels. */
static int end_of_run(const struct builder *builder, int first, int levels)
{
    const struct member *members = builder->members;
    int end = first + 1;

    while (end < builder->domain_count &&
           compare_localities(&members[members[first].border], &members[members[end].border], levels) == 0)
        end++;
    return end;
}

static int longest_run(const struct builder *builder, int levels)
{
    int longest = 0;

    for (int first = 0, end; first < builder->domain_count; first = end) {
        end = end_of_run(builder, first, levels);
        longest = MAX(longest, end - first);
    }
    return longest;
}

static void note_domain(struct builder *builder, int first_child, int end)
{
    const struct member *children = builder->members + first_child;
    struct domain *domain = &builder->domains[builder->depth];
    int count = end - first_child;

    builder->smallest = MIN(builder->smallest, children[count].border - children[0].border);
    if (builder->position < children[0].border || builder->position >= children[count].border)
        return;
    domain->child_count = count;
    for (int child = 0; child <= count; child++) {
        domain->borders[child] = children[child].border;
        if (children[child].border <= builder->position)
            domain->own_child = child;
    }
}

/* Cuts each run into as few new domains as it can, evenly. Returns false, and adds no level, if nothing would merge. */
static bool add_level(struct builder *builder, int levels)
{
    int count = 0;

    if (longest_run(builder, levels) == 1)
        return false;
    for (int first = 0, end; first < builder->domain_count; first = end) {
        end = end_of_run(builder, first, levels);

        struct range_of_ranks parents = {0, (end - first + FAN_MAX - 1) / FAN_MAX};

        for (int parent = 0; parent < parents.count; parent++) {
            int first_child = first + (int)share_start(parents, (size_t)(end - first), parent);

            note_domain(builder, first_child, first + (int)share_start(parents, (size_t)(end - first), parent + 1));
            builder->members[count++].border = builder->members[first_child].border;
        }
    }
    builder->members[count].border = builder->size;
    builder->domain_count = count;
    builder->depth++;
    return true;
}

static void list_members(const struct schedule *schedule, enum algorithm kind, struct builder *builder)
{
    struct member *members = builder->members;

    for (int rank = 0; rank < builder->size; rank++) {
        members[rank].rank = rank;
        if (kind != BY_RANK)
            members[rank].locality = locality_of(comm_peer(schedule->origin, schedule_rank_in_whole(schedule, rank)));
    }
    qsort(members, (size_t)builder->size, sizeof *members, compare_members);
    for (int position = 0; position <= builder->size; position++)
        members[position].border = position;
    while (members[builder->position].rank != schedule->comm->rank)
        builder->position++;
}

/* One allocation, or NULL. */
static struct hierarchy *finish(const struct builder *builder)
{
    size_t size = (size_t)builder->size, domains_size = (size_t)builder->depth * sizeof(struct domain);
    bool is_in_order = true;

    for (int position = 0; position < builder->size; position++)
        is_in_order &= builder->members[position].rank == position;

    struct hierarchy *hierarchy = malloc(sizeof *hierarchy + domains_size + (is_in_order ? 0 : 2 * size * sizeof(int)));

    if (!hierarchy)
        return NULL;
    *hierarchy = (struct hierarchy){builder->size, builder->position, builder->depth, builder->smallest, NULL, NULL};
    memcpy(hierarchy->domains, builder->domains, domains_size);
    if (is_in_order)
        return hierarchy;
    hierarchy->ranks = (void *)(hierarchy->domains + builder->depth);
    hierarchy->positions = hierarchy->ranks + size;
    for (int position = 0; position < builder->size; position++) {
        hierarchy->ranks[position] = builder->members[position].rank;
        hierarchy->positions[builder->members[position].rank] = position;
    }
    return hierarchy;
}

static struct hierarchy *build(const struct schedule *schedule, enum algorithm kind)
{
    int size = schedule->comm->size;
    struct builder builder = {.size = size, .domain_count = size, .smallest = size};

    builder.members = calloc((size_t)size + 1, sizeof *builder.members);
    if (!builder.members)
        return NULL;
    list_members(schedule, kind, &builder);
    for (int levels = LOCALITY_LEVELS; levels >= 0; levels--) {
        bool is_needless = kind == BY_PACKAGE && levels > 1 && longest_run(&builder, levels - 1) <= FAN_MAX;

        while (!is_needless && add_level(&builder, levels))
            continue;
    }

    struct hierarchy *hierarchy = finish(&builder);

    free(builder.members);
    return hierarchy;
}

const struct hierarchy *hierarchy_find_slowly(struct schedule *schedule, enum algorithm kind)
{
    struct hierarchy **known = &schedule->origin->group->hierarchies[kind];
    const struct op *op = schedule->reduction.op;

    /* Another thread may make the hierarchy while this one waits. */
    if (kind != BY_RANK && !*known)
        localities_find();
    if (!*known && !(*known = build(schedule, kind))) {
        schedule_fail_to_choose(schedule);
        return NULL;
    }
    return (*known)->ranks && op && !op->is_commutative ? hierarchy_find_slowly(schedule, BY_RANK) : *known;
}
