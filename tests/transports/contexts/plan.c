/* The budget, and who owns for whom. */
#include "transports/contexts/plan.h"

#include "tests/support/unit.h"
#include <sys/stat.h>
#include <unistd.h>

enum { RANKS_MAX = 70 };

static const struct adapter infinipath = {"qib0", 4, 4, 4}, busy_omni_path = {"hfi1_0", 16, 2, 8};

static uint32_t owners_for(uint32_t limit, const struct adapter *adapter, uint32_t ranks)
{
    return plan_owner_count(plan_budget(limit, adapter), ranks);
}

static void without_a_limit_all_ranks_own(void **state)
{
    (void)state;
    assert_int_equal(owners_for(NETWORK_CONTEXTS_UNLIMITED, NULL, 1000), 1000);
    assert_int_equal(owners_for(64, NULL, 8), 8);
    assert_int_equal(owners_for(4, NULL, 8), 4);
}

static void the_hardware_shares_first(void **state)
{
    (void)state;
    assert_int_equal(owners_for(NETWORK_CONTEXTS_UNLIMITED, &infinipath, 8), 8);
    assert_int_equal(owners_for(NETWORK_CONTEXTS_UNLIMITED, &infinipath, 32), 16);
    assert_int_equal(owners_for(1, &infinipath, 8), 4);
    assert_int_equal(owners_for(NETWORK_CONTEXTS_UNLIMITED - 1, &(struct adapter){"hfi1_0", 0, UINT32_MAX, 8}, 9), 9);
}

static void only_free_contexts_count(void **state)
{
    (void)state;
    assert_int_equal(owners_for(NETWORK_CONTEXTS_UNLIMITED, &busy_omni_path, 64), 16);
    assert_int_equal(owners_for(10, &busy_omni_path, 64), 16);
    assert_int_equal(owners_for(10, &(struct adapter){"hfi1_0", 16, 0, 8}, 64), 0);
}

static void check_plan(const struct seat *seats, uint32_t ranks, uint32_t owners)
{
    uint32_t served[RANKS_MAX] = {0}, found = 0;

    assert_int_equal(seats[0].owner, 0);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        assert_int_equal(seats[rank].rank, rank);
        assert_in_range(seats[rank].owner, 0, ranks - 1);
        assert_int_equal(seats[seats[rank].owner].owner, seats[rank].owner);
        served[seats[rank].owner]++;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (served[rank])
            assert_in_range(served[rank], ranks / owners, (ranks + owners - 1) / owners);
        found += served[rank] > 0;
    }
    assert_int_equal(found, owners);
}

static void tenants_are_spread_evenly(void **state)
{
    struct seat seats[RANKS_MAX];
    uint64_t seed = 1;

    (void)state;
    for (uint32_t ranks = 1; ranks <= RANKS_MAX; ranks++) {
        for (uint32_t owners = 1; owners <= ranks; owners++) {
            for (uint32_t rank = 0; rank < ranks; rank++)
                seats[rank] = (struct seat){.place = (uint32_t)random_below(&seed, 16)};
            plan_make(seats, ranks, owners);
            check_plan(seats, ranks, owners);
        }
    }
}

/* Ranks are dealt to two packages of four cores in turn. */
static void tenants_stay_in_their_owners_package(void **state)
{
    struct seat seats[8];

    (void)state;
    for (uint32_t owners = 2; owners <= 4; owners += 2) {
        for (uint32_t rank = 0; rank < 8; rank++)
            seats[rank] = (struct seat){.place = rank % 2 * 4 + rank / 2};
        plan_make(seats, 8, owners);
        for (uint32_t rank = 0; rank < 8; rank++)
            assert_int_equal(seats[rank].owner, owners == 2 ? rank % 2 : rank % 2 + rank / 4 * 4);
    }
}

static void only_the_psm_providers_take_contexts(void **state)
{
    static const struct {
        const char *providers;
        bool serves;
    } cases[] = {{"", true},     {"psm2", true},  {"tcp,opx", true},   {"^tcp", true},
                 {"tcp", false}, {"psm3", false}, {"^psm2,opx", false}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("FI_PROVIDER", cases[i].providers, 1);
        assert_int_equal(adapter_serves(&busy_omni_path, "ofi"), cases[i].serves);
    }
    unsetenv("FI_PROVIDER");
    assert_true(adapter_serves(&infinipath, "ofi"));
    assert_false(adapter_serves(&infinipath, "ucx"));
    assert_false(adapter_serves(&(struct adapter){"", 0, 0, 0}, "ofi"));
}

/* A name without a text is a folder. */
static const char *const sysfs[][2] = {
    {"qib0"},
    {"qib0/nctxts", "4\n"},
    {"qib0/nfreectxts", "1\n"},
    {"qib1"},
    {"qib1/nctxts", "4\n"},
    {"qib2"},
    {"qib2/nctxts", "4\n"},
    {"qib2/ports"},
    {"qib2/ports/1"},
    {"qib2/ports/1/state", "1: DOWN\n"},
    {"qib3"},
    {"qib3/nctxts", "many\n"},
};

static void active_units_are_added_up(void **state)
{
    char folder[] = "/tmp/minimpi-sysfs-XXXXXX";

    (void)state;
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    setenv("HFI_SYSFS_PATH", "./qib*", 1);
    assert_int_equal(adapter_survey().sharing, 0);
    for (size_t i = 0; i < COUNT_OF(sysfs); i++) {
        FILE *file = sysfs[i][1] ? fopen(sysfs[i][0], "w") : NULL;

        assert_true(file ? fputs(sysfs[i][1], file) >= 0 && fclose(file) == 0 : mkdir(sysfs[i][0], 0700) == 0);
    }

    struct adapter adapter = adapter_survey();
    for (size_t i = COUNT_OF(sysfs); i > 0; i--)
        assert_int_equal(remove(sysfs[i - 1][0]), 0);
    assert_int_equal(remove(folder), 0);
    assert_memory_equal(&adapter, &((struct adapter){"qib0", 8, 5, 4}), sizeof adapter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_limit_all_ranks_own),
        cmocka_unit_test(the_hardware_shares_first),
        cmocka_unit_test(only_free_contexts_count),
        cmocka_unit_test(tenants_are_spread_evenly),
        cmocka_unit_test(tenants_stay_in_their_owners_package),
        cmocka_unit_test(only_the_psm_providers_take_contexts),
        cmocka_unit_test(active_units_are_added_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
