/* A treap, ordered by lower end and then by address. A node's priority is a hash of its address. */
#include "lib/diagnosis/check/intervals.h"

static uint64_t priority_of(const struct interval *node)
{
    uint64_t value = (uintptr_t)node * UINT64_C(0x9E3779B97F4A7C15);

    return (value ^ value >> 32) * UINT64_C(0xD6E8FEB86659FD93);
}

static bool follows(const struct interval *a, const struct interval *b)
{
    return a->span.low != b->span.low ? a->span.low > b->span.low : (uintptr_t)a > (uintptr_t)b;
}

static struct interval *updated(struct interval *node)
{
    node->reach = node->span.high;
    for (int side = 0; side < 2; side++)
        if (node->children[side])
            node->reach = MAX(node->reach, node->children[side]->reach);
    return node;
}

static struct interval *with(struct interval *tree, struct interval *node)
{
    if (!tree)
        return updated(node);
    bool side = follows(node, tree);
    struct interval *child = tree->children[side] = with(tree->children[side], node);

    if (priority_of(child) <= priority_of(tree))
        return updated(tree);
    tree->children[side] = child->children[!side];
    child->children[!side] = updated(tree);
    return updated(child);
}

static struct interval *joined(struct interval *left, struct interval *right)
{
    if (!left || !right)
        return left ? left : right;
    if (priority_of(left) > priority_of(right)) {
        left->children[1] = joined(left->children[1], right);
        return updated(left);
    }
    right->children[0] = joined(left, right->children[0]);
    return updated(right);
}

static struct interval *without(struct interval *tree, const struct interval *node)
{
    if (tree == node)
        return joined(tree->children[0], tree->children[1]);
    bool side = follows(node, tree);

    tree->children[side] = without(tree->children[side], node);
    return updated(tree);
}

void intervals_add(struct intervals *set, struct interval *interval)
{
    interval->children[0] = interval->children[1] = NULL;
    set->root = with(set->root, interval);
}

void intervals_remove(struct intervals *set, struct interval *interval)
{
    set->root = without(set->root, interval);
}

static size_t gather(struct interval *tree, struct span span, struct interval *found[], size_t capacity)
{
    size_t count = 0;

    for (; tree && tree->reach > span.low && count < capacity; tree = tree->children[1]) {
        count += gather(tree->children[0], span, found + count, capacity - count);
        if (tree->span.low >= span.high)
            break;
        if (count < capacity && spans_meet(tree->span, span))
            found[count++] = tree;
    }
    return count;
}

size_t intervals_meeting(const struct intervals *set, struct span span, struct interval *found[], size_t capacity)
{
    return gather(set->root, span, found, capacity);
}
