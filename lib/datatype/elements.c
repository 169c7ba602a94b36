/* Converts between a message's bytes and its basic elements, which need not fill whole items. */
#include "lib/core/call.h"
#include "lib/core/result.h"
#include "lib/core/status.h"
#include "lib/datatype/derived.h"

enum unit { BYTES, ELEMENTS };

static int64_t measure(const struct datatype *type, enum unit unit)
{
    return unit == BYTES ? type->size : type->basic_count;
}

/* Moves as many whole items as fit, `limit` at most, from amounts[from] to the amount in the other unit. Returns how
 * many. */
static int64_t take_items(const struct datatype *type, int64_t limit, enum unit from, int64_t amounts[2])
{
    int64_t count = limit ? MIN(limit, amounts[from] / measure(type, from)) : 0;

    amounts[from] -= count * measure(type, from);
    amounts[!from] += count * measure(type, !from);
    return count;
}

/* Takes the whole parts of one item that fit, and returns the part in which the amount ends. */
static const struct datatype *take_parts(const struct datatype *type, enum unit from, int64_t amounts[2])
{
    if (type->is_predefined)
        return take_items(type->format.value, 1, from, amounts) ? type->format.index : type->format.value;
    for (int64_t i = 0;; i++) {
        int64_t repeats = derived_repeats(type, i);

        if (take_items(type->recipe->types[i], repeats, from, amounts) < repeats)
            return type->recipe->types[i];
    }
}

/* Returns MPI_UNDEFINED if the amount ends inside a basic element. */
static int64_t convert(const struct datatype *type, enum unit from, int64_t amount)
{
    int64_t amounts[2] = {0};

    amounts[from] = amount;
    take_items(type, type->size ? INT64_MAX : 0, from, amounts);
    while (amounts[from] && type->basic_count > 1)
        type = take_parts(type, from, amounts);
    return amounts[from] ? MPI_UNDEFINED : amounts[!from];
}

static int get_elements(const MPI_Status *status, const struct datatype *type, struct result count)
{
    if (status_bytes(status) > INT64_MAX)
        return ERROR(MPI_ERR_ARG, "status was not set by any MPI call");
    return result_set(count, convert(type, BYTES, (int64_t)status_bytes(status)));
}

static int set_elements(MPI_Status *status, const struct datatype *type, MPI_Count count)
{
    TRY(check_count(count, "count"));
    if (type->size == 0) {
        status_set_bytes(status, 0);
        return MPI_SUCCESS;
    }
    if (count && (count - 1) / type->basic_count >= INT64_MAX / type->size)
        return ERROR(MPI_ERR_COUNT, "count is %lld, and the bytes of so many elements overflow 64 bits",
                     (long long)count);
    status_set_bytes(status, (uint64_t)convert(type, ELEMENTS, count));
    return MPI_SUCCESS;
}

#include "api/datatype/elements.inc"
