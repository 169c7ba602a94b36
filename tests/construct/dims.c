/* MPI_Dims_create against a search of every factorisation, and on the hardest ints. */
#include "tests/harness/check.h"

enum { MAX_DIMS = 40 };

/* The largest that the smallest of `count` factors can be, if none exceeds `limit`; 0 if they cannot make `number`. */
static int largest_minimum(int number, int count, int limit)
{
    int best = 0;

    if (count == 1)
        return number <= limit ? number : 0;
    for (int factor = 1; factor <= limit && factor <= number; factor++) {
        int minimum = number % factor == 0 ? largest_minimum(number / factor, count - 1, factor) : 0;

        best = minimum > best ? minimum : best;
    }
    return best;
}

static int least_spread(int number, int count)
{
    int best = number;

    for (int largest = 1; largest <= number; largest++) {
        int minimum = number % largest == 0 ? largest_minimum(number / largest, count - 1, largest) : 0;

        if (minimum && largest - minimum < best)
            best = largest - minimum;
    }
    return best;
}

static int spread_of_result(int number, int count)
{
    int dims[MAX_DIMS] = {0};
    long long product = 1;

    MPI_Dims_create(number, count, dims);
    for (int i = 0; i < count; i++) {
        CHECK(dims[i] > 0 && (i == 0 || dims[i] <= dims[i - 1]));
        product *= dims[i];
    }
    CHECK_EQUAL(product, number);
    return dims[0] - dims[count - 1];
}

int main(void)
{
    static const int hard[] = {INT32_MAX, 1 << 30, 2095133040, 1396755360, 2090188800, 46337 * 46337, 65537 * 30240};
    int dims[] = {0, 5, 0, 1, 0};

    MPI_Init(NULL, NULL);
    for (int number = 1; number <= 1500; number++)
        for (int count = 2; count <= 5; count++)
            CHECK_EQUAL(spread_of_result(number, count), least_spread(number, count));
    for (size_t i = 0; i < COUNT_OF(hard); i++)
        for (int count = 1; count <= MAX_DIMS; count++)
            spread_of_result(hard[i], count);
    CHECK_EQUAL(spread_of_result(46337 * 46337, 2), 0);
    CHECK_EQUAL(spread_of_result(1289 * 1290 * 1291, 3), 2);

    MPI_Dims_create(5 * 432, 5, dims);
    CHECK(memcmp(dims, (int[]){9, 5, 8, 1, 6}, sizeof dims) == 0);

    /* 9 x 8 x 5 and 14 x 12 x 12 x 7 x 7 have the same spreads, but smaller small factors. */
    int three[3] = {0}, five[5] = {0};
    MPI_Dims_create(360, 3, three);
    CHECK(memcmp(three, (int[]){10, 6, 6}, sizeof three) == 0);
    MPI_Dims_create(98784, 5, five);
    CHECK(memcmp(five, (int[]){14, 14, 9, 8, 7}, sizeof five) == 0);
    MPI_Dims_create(1, 0, NULL);
    return MPI_Finalize();
}
