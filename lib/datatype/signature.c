#include "lib/datatype/signature.h"

#include "lib/datatype/derived.h"

#include <stdlib.h>

/* A place in the signature: `repeats` items of `type` remain, and the first of them has reached part `index`. */
struct signature_level {
    const struct datatype *type;
    int64_t repeats, index;
};

int signature_open(struct signature *walk, const struct datatype *type, int64_t count)
{
    *walk = (struct signature){.levels = malloc(((size_t)type->depth + 1) * sizeof *walk->levels)};
    if (!walk->levels)
        return ERROR_NO_MEMORY();
    walk->levels[0] = (struct signature_level){type, count, 0};
    return MPI_SUCCESS;
}

bool signature_advance(struct signature *walk)
{
    while (walk->count == 0 && walk->depth >= 0) {
        struct signature_level *level = &walk->levels[walk->depth];
        const struct datatype *type = level->type;

        if (level->repeats == 0) {
            walk->depth--;
        } else if (type->element) {
            walk->element = type->element;
            walk->count = (size_t)(level->repeats * (type->size / type->element->size));
            walk->depth--;
        } else if (level->index == type->recipe->type_count) {
            level->index = 0;
            level->repeats--;
        } else {
            walk->levels[++walk->depth] =
                (struct signature_level){type->recipe->types[level->index], derived_repeats(type, level->index), 0};
            level->index++;
        }
    }
    return walk->count > 0;
}

void signature_close(struct signature *walk)
{
    free(walk->levels);
}
