/* What the UCX plugin leaves of the devices that a context describes, and what it tells UCX about them. A list is
 * recorded, published or made up, as ofi.c explains. What sysfs says of the adapters is made up for all. */
#include "transports/ucx/device.h"
#include "transports/ucx/pools.h"

#include "tests/transports/choice/node.h"

#include <errno.h>
#include <stdlib.h>

/* Published: the transports of one port, in the two orders that users' outputs of ucx_info have. */
#define PUBLISHED_OLD "rc_verbs/mlx5_0:1 rc_mlx5/mlx5_0:1 dc_mlx5/mlx5_0:1 ud_verbs/mlx5_0:1 ud_mlx5/mlx5_0:1"
#define PUBLISHED_NEW "dc_mlx5/mlx5_0:1 rc_verbs/mlx5_0:1 rc_mlx5/mlx5_0:1 ud_verbs/mlx5_0:1 ud_mlx5/mlx5_0:1"

/* Made up. */
#define SOCKETS "tcp/docker0 tcp/eth0 tcp/lo"
#define MELLANOX(port) "rc_verbs/" port " rc_mlx5/" port " dc_mlx5/" port " ud_verbs/" port " ud_mlx5/" port " "
#define FOUR_PORTS MELLANOX("mlx5_0:1") MELLANOX("mlx5_1:1") MELLANOX("mlx5_2:1") MELLANOX("mlx5_3:1") SOCKETS

static const char *resources; /* their names, or after a slash that of a file in recorded/ */
static struct ucx ucx = {.net = {.host = &host, .port = &port}};

/* What sysfs says of mlx5_0 to mlx5_3. */
static struct {
    uint64_t rate;
    const char *layer, *gid, *manager;
} links[4];
static uint64_t omni_path_state;

uint64_t wrapped_number(const char *folder, const char *name, const char *field,
                        uint64_t otherwise) __asm__("__wrap_read_number");
size_t wrapped_file(const char *path, char *text, size_t size) __asm__("__wrap_read_short_file");

static int link_in(const char *path)
{
    static const char start[] = "/sys/class/infiniband/mlx5_";

    return strncmp(path, start, strlen(start)) == 0 && strstr(path, "/ports/1") ? path[strlen(start)] - '0' : -1;
}

uint64_t wrapped_number(const char *folder, const char *name, const char *field, uint64_t otherwise)
{
    if (strstr(folder, "/hfi1_0/ports/1") && strcmp(name, "state") == 0)
        return omni_path_state;
    return link_in(folder) >= 0 && strcmp(name, "rate") == 0 && !*field ? links[link_in(folder)].rate : otherwise;
}

size_t wrapped_file(const char *path, char *text, size_t size)
{
    int link = link_in(path);

    *text = '\0';
    if (link >= 0 && strstr(path, "/link_layer"))
        snprintf(text, size, "%s", links[link].layer);
    if (link >= 0 && strstr(path, "/gids/0"))
        snprintf(text, size, "%s", links[link].gid);
    if (link >= 0 && strstr(path, "/sm_lid"))
        snprintf(text, size, "%s", links[link].manager);
    if (link >= 0 && strstr(path, "/ndevs/0") && *links[link].layer == 'E')
        snprintf(text, size, "eth%d\n", link);
    return strlen(text);
}

static void print_recorded(FILE *stream)
{
    char line[400];

    snprintf(line, sizeof line, "%s%s", getenv("RECORDED"), resources);

    FILE *file = fopen(line, "r");
    assert_non_null(file);
    while (fgets(line, sizeof line, file))
        fputs(line, stream);
    fclose(file);
}

static void print_context(ucp_context_h context, FILE *stream)
{
    (void)context;
    if (*resources == '/') {
        print_recorded(stream);
        return;
    }
    for (const char *name = resources; *name; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " ");

        fprintf(stream, "#      resource 0  :  md 0  dev 0  flags -- %.*s\n", length, name);
        name += length;
    }
}

static int set_up(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        links[i].rate = 200;
        links[i].manager = "0x1\n";
        links[i].layer = "InfiniBand\n";
        links[i].gid =
            i % 2 ? "fe80:0000:0000:0000:0c42:a103:0001:0001\n" : "fe80:0000:0000:0000:b859:9f03:0002:0002\n";
    }
    ucp.context_print_info = print_context;
    return unsetenv("UCX_TLS") || unsetenv("UCX_NET_DEVICES");
}

/* NULL stands for leaving the choice to UCX. */
static void expect_devices(const char *found, uint32_t rank, int bound_to, const char *expected)
{
    resources = found;
    become(rank, bound_to);
    assert_true(variables_begin((const char *const[]){NULL}));
    assert_int_equal(device_refine_context(&ucx), expected || strstr(found, "dc_mlx5"));
    assert_int_equal(ucx.expects_crowd, strstr(found, "dc_mlx5") != NULL);
    assert_true(variables_publish());
    if (expected)
        assert_string_equal(getenv("UCX_NET_DEVICES"), expected);
    variables_end();
}

static void ranks_spread_over_the_nearest_adapters(void **state)
{
    static const char *const in_order[] = {"mlx5_0:1", "mlx5_1:1", "mlx5_3:1", "mlx5_2:1"};
    static const char *const unbound[] = {"mlx5_0:1", "mlx5_1:1", "mlx5_2:1", "mlx5_3:1"};

    (void)state;
    for (int rank = 0; rank < 4; rank++) {
        expect_devices(FOUR_PORTS, rank, rank, in_order[rank]);
        expect_devices(FOUR_PORTS, rank, UNBOUND, unbound[rank]);
    }
}

static void a_near_adapter_that_is_no_equal_is_passed_over(void **state)
{
    (void)state;
    links[0].rate = 25;
    links[1].layer = "Ethernet\n";
    links[2].rate = 100;
    for (int rank = 0; rank < 4; rank++)
        expect_devices(FOUR_PORTS, rank, rank, "mlx5_3:1");
    expect_devices("rc_verbs/irdma0:1 ud_verbs/irdma0:1 " MELLANOX("mlx5_0:1") SOCKETS, 1, 3, "mlx5_0:1");
}

static void adapters_on_several_networks_are_left_to_ucx(void **state)
{
    (void)state;
    links[1].manager = "0x12\n";
    expect_devices(FOUR_PORTS, 0, 0, "mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1");
    links[1].manager = links[0].manager;
    links[2].gid = "fec0:0000:0000:0001:b859:9f03:0002:0002\n";
    expect_devices(FOUR_PORTS, 0, 0, "mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1");
    for (size_t i = 0; i < COUNT_OF(links); i++)
        links[i].layer = "Ethernet\n";
    expect_devices(FOUR_PORTS, 0, 0, "mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1");
    links[3].rate = 25;
    expect_devices(FOUR_PORTS, 0, 3, "mlx5_2:1");
}

static void tcp_stays_beside_a_device_only_if_the_user_asks(void **state)
{
    (void)state;
    expect_devices("rc_verbs/rxe0:1 ud_verbs/rxe0:1 " SOCKETS, 0, 0, "rxe0:1");
    setenv("UCX_TLS", "^tcp,sm", true);
    expect_devices("rc_verbs/rxe0:1", 0, 0, "rxe0:1");
    setenv("UCX_TLS", "rc,tcp", true);
    expect_devices("rc_verbs/rxe0:1 " SOCKETS, 0, 0, "rxe0:1,eth0,lo");
    setenv("UCX_NET_DEVICES", "all", true);
    expect_devices(FOUR_PORTS, 0, 0, NULL);
}

static void sockets_alone_serve_only_if_ucx_is_named(void **state)
{
    (void)state;
    expect_devices(SOCKETS, 0, 0, "eth0,lo");
    expect_devices("tcp/docker0 tcp/lo", 0, 0, NULL);
    expect_devices("tcp/eth0 tcp/lo", 0, 0, NULL);
    host.least_fit = MINIMPI_FIT_DEVICE;
    assert_int_equal(device_choose(&ucx.net), ENODEV);
    assert_non_null(strstr(problem, "no network device but TCP"));
}

static void choose(void)
{
    assert_int_equal(device_choose(&ucx.net), 0);
}

static void expect_choice(const char *found, const char *device, enum minimpi_fit fit)
{
    resources = found;
    become(0, UNBOUND);
    expect_variable(choose, "UCX_NET_DEVICES", NULL, NULL);
    assert_string_equal(port.device, device);
    assert_true(port.fit == fit && ucx.has_rma);
}

static void recorded_and_published_lists_give_a_device_and_no_tcp(void **state)
{
    static const char *const recorded[] = {"/ucx-soft-roce-1.13", "/ucx-soft-roce-1.22"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        expect_devices(recorded[i], 0, UNBOUND, "rxe0:1");
        expect_devices(recorded[i], 2, UNBOUND, "rxe2:1");
        expect_choice(recorded[i], "rc_verbs/rxe0:1", MINIMPI_FIT_DEVICE);
    }
    expect_choice(PUBLISHED_OLD, "dc_mlx5/mlx5_0:1", MINIMPI_FIT_NATIVE);
    expect_choice(PUBLISHED_NEW, "dc_mlx5/mlx5_0:1", MINIMPI_FIT_NATIVE);
}

static void another_fabric_that_is_up_comes_first(void **state)
{
    (void)state;
    omni_path_state = 4;
    expect_choice(PUBLISHED_NEW, "dc_mlx5/mlx5_0:1", MINIMPI_FIT_DEVICE);
    omni_path_state = 1;
    expect_choice(PUBLISHED_NEW, "dc_mlx5/mlx5_0:1", MINIMPI_FIT_NATIVE);
}

static void a_connection_is_as_patient_as_the_job(void **state)
{
    (void)state;
    resources = PUBLISHED_NEW;
    become(0, UNBOUND);
    expect_variable(choose, "UCX_RC_TIMEOUT", NULL, "8796093022208ns");
    host.silence_max = 900 * SECOND;
    expect_variable(choose, "UCX_RC_TIMEOUT", NULL, "137438953472ns");
    expect_variable(choose, "UCX_RC_TIMEOUT", "2s", "2s");
    host.silence_max = SECOND;
    expect_variable(choose, "UCX_RC_TIMEOUT", NULL, "1073741824ns");
    setenv("UCX_TIMEOUT", "2s", true);
    expect_variable(choose, "UCX_RC_TIMEOUT", NULL, NULL);
    unsetenv("UCX_TIMEOUT");
    resources = "ud_verbs/mlx5_0:1";
    expect_variable(choose, "UCX_RC_TIMEOUT", NULL, NULL);
    expect_variable(choose, "UCX_UD_TIMEOUT", NULL, "1000000s");
}

/* Only the variables count: whether there is room for the rest depends on this process's real limit. */
static void plan(void)
{
    choose();
    pools_plan(&ucx.net);
}

static void pools_grow_with_the_job_as_far_as_the_limit_allows(void **state)
{
    static const struct {
        uint32_t ranks;
        uint64_t limit;
        const char *receives, *sends;
    } rows[] = {{2, UINT64_MAX, "128", NULL},
                {32, UINT64_MAX, "512", NULL},
                {1000, UINT64_MAX, "512", NULL},
                {1000, 64 << 20, "512", "512"},
                {1000, 8 << 20, "165", "128"}};

    (void)state;
    resources = PUBLISHED_NEW;
    become(0, UNBOUND);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        host.job_size = rows[i].ranks;
        lock_limit = rows[i].limit;
        expect_variable(plan, "UCX_RC_RX_QUEUE_LEN", NULL, rows[i].receives);
        expect_variable(plan, "UCX_IB_RX_QUEUE_LEN", NULL, "128");
        expect_variable(plan, "UCX_RC_TX_CQ_LEN", NULL, rows[i].sends);
    }
    setenv("UCX_IB_RX_QUEUE_LEN", "4096", true);
    expect_variable(plan, "UCX_RC_RX_QUEUE_LEN", NULL, NULL);
    unsetenv("UCX_IB_RX_QUEUE_LEN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(ranks_spread_over_the_nearest_adapters, set_up),
        cmocka_unit_test_setup(a_near_adapter_that_is_no_equal_is_passed_over, set_up),
        cmocka_unit_test_setup(adapters_on_several_networks_are_left_to_ucx, set_up),
        cmocka_unit_test_setup(tcp_stays_beside_a_device_only_if_the_user_asks, set_up),
        cmocka_unit_test_setup(sockets_alone_serve_only_if_ucx_is_named, set_up),
        cmocka_unit_test_setup(recorded_and_published_lists_give_a_device_and_no_tcp, set_up),
        cmocka_unit_test_setup(another_fabric_that_is_up_comes_first, set_up),
        cmocka_unit_test_setup(a_connection_is_as_patient_as_the_job, set_up),
        cmocka_unit_test_setup(pools_grow_with_the_job_as_far_as_the_limit_allows, set_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
