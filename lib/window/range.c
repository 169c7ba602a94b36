/* A treap: a search tree by start, and a heap by a digest of each node's address. So its shape is that of random
 * insertions, in whatever order the ranges come. */
#include "lib/window/range.h"

#include "lib/comm/digest.h"

enum { LOWER, HIGHER };

static uint64_t priority_of(const struct range_node *node)
{
    return digest_number(digest_number(0, (uintptr_t)node), 0);
}

/* The side of `parent` on which `node` belongs. Empty ranges may share a start. */
static int side_for(const struct range_node *parent, const struct range_node *node)
{
    return node->range.start != parent->range.start ? node->range.start > parent->range.start
                                                    : (uintptr_t)node > (uintptr_t)parent;
}

static struct range *last_starting_by(const struct range_set *set, uint64_t address)
{
    struct range *last = NULL;

    for (struct range_node *node = set->root; node; node = node->children[node->range.start <= address])
        if (node->range.start <= address)
            last = &node->range;
    return last;
}

struct range *range_set_at(const struct range_set *set, uint64_t address)
{
    struct range *range = last_starting_by(set, address);

    return range && range_holds(range, address, 1) ? range : NULL;
}

struct range *range_set_starting_at(const struct range_set *set, uint64_t start)
{
    struct range *range = last_starting_by(set, start);

    return range && range->start == start ? range : NULL;
}

struct range *range_set_overlap(const struct range_set *set, const struct range *range)
{
    struct range *last = range->size ? last_starting_by(set, range->start + range->size - 1) : NULL;

    return last && last->start + last->size > range->start ? last : NULL;
}

/* Divides a tree between the two sides of `node`. */
static void split(struct range_node *tree, struct range_node *node)
{
    struct range_node **ends[] = {&node->children[LOWER], &node->children[HIGHER]};

    while (tree) {
        int side = side_for(node, tree);

        *ends[side] = tree;
        ends[side] = &tree->children[!side];
        tree = *ends[side];
    }
    *ends[LOWER] = *ends[HIGHER] = NULL;
}

void range_set_add(struct range_set *set, struct range_node *node)
{
    struct range_node **place = &set->root;
    uint64_t priority = priority_of(node);

    while (*place && priority_of(*place) > priority)
        place = &(*place)->children[side_for(*place, node)];
    split(*place, node);
    *place = node;
    set->count++;
}

/* Makes one tree of a node's two, at `place`. */
static void join(struct range_node *trees[2], struct range_node **place)
{
    while (trees[LOWER] && trees[HIGHER]) {
        int side = priority_of(trees[HIGHER]) > priority_of(trees[LOWER]);

        *place = trees[side];
        place = &trees[side]->children[!side];
        trees[side] = *place;
    }
    *place = trees[LOWER] ? trees[LOWER] : trees[HIGHER];
}

void range_set_remove(struct range_set *set, struct range *range)
{
    struct range_node *node = CONTAINER_OF(range, struct range_node, range), **place = &set->root;

    while (*place != node)
        place = &(*place)->children[side_for(*place, node)];
    join(node->children, place);
    set->count--;
}

void range_set_clear(struct range_set *set, void (*release)(struct range *range))
{
    while (set->root) {
        struct range *range = &set->root->range;

        range_set_remove(set, range);
        release(range);
    }
}
