#include "lib/coll/algorithms.h"

void tree_build(const struct comm *comm, int root, struct tree *tree)
{
    struct subtree range = {root, 0, comm->size};

    tree->parent = -1;
    tree->own = range;
    tree->child_count = 0;
    while (range.end - range.first > 1) {
        /* The half without the range's root becomes a subtree under its own first rank. */
        int middle = range.end - (range.end - range.first) / 2;
        struct subtree kept = {range.root, range.first, middle}, given = {middle, middle, range.end};

        if (range.root >= middle) {
            kept = (struct subtree){range.root, middle, range.end};
            given = (struct subtree){range.first, range.first, middle};
        }
        if (comm->rank == range.root) {
            tree->children[tree->child_count++] = given;
        } else if (comm->rank == given.root) {
            tree->parent = range.root;
            tree->own = given;
        }
        range = comm->rank >= given.first && comm->rank < given.end ? given : kept;
    }
}
