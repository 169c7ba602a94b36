/* MPI_Dims_create. Of all the ways to write a number as a product it finds the one whose largest and smallest factors
 * are closest, and among those the one whose small factors are largest. */
#include "lib/comm/check.h"
#include "lib/core/call.h"

#include <limits.h>
#include <string.h>

/* No int has more prime factors, or more divisors. */
enum { MAX_FACTORS = 31, MAX_DIVISORS = 1600 };

struct search {
    int primes[MAX_FACTORS], prime_count; /* ascending, with repeats */
    int divisors[MAX_DIVISORS], divisor_count;
    int count;                                 /* of factors */
    int trial[MAX_FACTORS], best[MAX_FACTORS]; /* descending */
    int best_spread;
};

static void find_primes(struct search *search, int number)
{
    for (int prime = 2; prime <= number / prime; prime++)
        for (; number % prime == 0; number /= prime)
            search->primes[search->prime_count++] = prime;
    if (number > 1)
        search->primes[search->prime_count++] = number;
}

static void find_divisors(struct search *search, int number)
{
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            search->divisors[search->divisor_count++] = divisor;
    for (int i = search->divisor_count - 1; i >= 0; i--)
        if (number / search->divisors[i] != search->divisors[i])
            search->divisors[search->divisor_count++] = number / search->divisors[i];
}

static int largest_prime_of(const struct search *search, int divisor)
{
    for (int i = search->prime_count - 1; i >= 0; i--)
        if (divisor % search->primes[i] == 0)
            return search->primes[i];
    return 1;
}

/* Stops growing once it is beyond any int. */
static long long power(int base, int exponent)
{
    long long result = 1;

    while (exponent-- > 0 && result <= INT_MAX)
        result *= base;
    return result;
}

/* The trial is complete, and its spread is no larger than the best one's. */
static void keep_if_better(struct search *search)
{
    int last = search->count - 1, spread = search->trial[0] - search->trial[last];

    while (last > 0 && search->trial[last] == search->best[last])
        last--;
    if (spread < search->best_spread || search->trial[last] > search->best[last]) {
        search->best_spread = spread;
        memcpy(search->best, search->trial, sizeof search->best);
    }
}

/* Splits `rest` among the factors from `position` on, small candidates first. */
static void try_factors(struct search *search, int position, int rest)
{
    int later = search->count - position - 1, least = largest_prime_of(search, rest);

    for (int i = 0; i < search->divisor_count && search->divisors[i] <= rest; i++) {
        int factor = search->trial[position] = search->divisors[i];

        if (position > 0 && factor > search->trial[position - 1])
            return;
        if (factor < least || rest % factor != 0 || power(factor, later) < rest / factor)
            continue;

        /* To match the best, every factor has to be at least this. A larger candidate only leaves less for the rest. */
        int needed = MAX(search->trial[0] - search->best_spread, 1);
        if (power(needed, later) > rest / factor)
            return;
        if (factor < needed)
            continue;
        if (later > 0)
            try_factors(search, position + 1, rest / factor);
        else
            keep_if_better(search);
    }
}

static void fill_free_dimensions(int number, int free_count, int ndims, int dims[])
{
    struct search search = {.best_spread = INT_MAX};

    find_primes(&search, number);
    if (free_count < search.prime_count) {
        search.count = free_count;
        find_divisors(&search, number);
        try_factors(&search, 0, number);
    } else {
        for (; search.count < search.prime_count; search.count++)
            search.best[search.count] = search.primes[search.prime_count - 1 - search.count];
    }
    for (int i = 0, used = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = used < search.count ? search.best[used++] : 1;
}

static int create(int nnodes, int ndims, int dims[])
{
    int rest = nnodes, free_count = 0;

    if (nnodes <= 0)
        return ERROR(MPI_ERR_ARG, "nnodes is %d, but must be positive", nnodes);
    if (ndims < 0)
        return ERROR(MPI_ERR_DIMS, "ndims is %d", ndims);
    TRY(check_entries(ndims, dims, "dims"));
    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 0)
            return ERROR(MPI_ERR_DIMS, "dims[%d] is %d, but must not be negative", i, dims[i]);
        if (dims[i] > 0 && rest % dims[i] != 0)
            return ERROR(MPI_ERR_DIMS, "nnodes is %d, which is no multiple of %lld, the product up to dims[%d]", nnodes,
                         (long long)(nnodes / rest) * dims[i], i);
        rest /= MAX(dims[i], 1);
        free_count += dims[i] == 0;
    }
    if (free_count == 0 && rest != 1)
        return ERROR(MPI_ERR_DIMS, "nnodes is %d, but the product of dims is %d and none of them is 0", nnodes,
                     nnodes / rest);
    fill_free_dimensions(rest, free_count, ndims, dims);
    return MPI_SUCCESS;
}

#include "api/construct/dims.inc"
