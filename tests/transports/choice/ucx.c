/* What the UCX plugin leaves of the devices that a context describes. The lines are in the form of UCX 1.13 to 1.22. */
#include "support/system.h"
#include "tests/transports/choice/node.h"
#include "transports/ucx/device.h"

#include <errno.h>
#include <stdlib.h>

#define SOCKETS "tcp/docker0 tcp/eth0 tcp/lo"
#define MELLANOX(port) "rc_verbs/" port " rc_mlx5/" port " dc_mlx5/" port " ud_verbs/" port " ud_mlx5/" port " "
#define FOUR_PORTS MELLANOX("mlx5_0:1") MELLANOX("mlx5_1:1") MELLANOX("mlx5_2:1") MELLANOX("mlx5_3:1") SOCKETS

static const char *resources;
static struct ucx ucx = {.net = {.host = &host, .port = &port}};

/* What sysfs says of mlx5_0 to mlx5_3. */
static struct {
    uint64_t rate;
    const char *layer, *gid;
} links[4];

uint64_t wrapped_number(const char *folder, const char *name, const char *field,
                        uint64_t otherwise) __asm__("__wrap_read_number");
void wrapped_file(const char *path, char *text, size_t size) __asm__("__wrap_read_short_file");

static int link_in(const char *path)
{
    static const char start[] = "/sys/class/infiniband/mlx5_";

    return strncmp(path, start, strlen(start)) == 0 && strstr(path, "/ports/1") ? path[strlen(start)] - '0' : -1;
}

uint64_t wrapped_number(const char *folder, const char *name, const char *field, uint64_t otherwise)
{
    return link_in(folder) >= 0 && strcmp(name, "rate") == 0 && !*field ? links[link_in(folder)].rate : otherwise;
}

void wrapped_file(const char *path, char *text, size_t size)
{
    int link = link_in(path);

    *text = '\0';
    if (link >= 0 && strstr(path, "/link_layer"))
        snprintf(text, size, "%s", links[link].layer);
    if (link >= 0 && strstr(path, "/gids/0"))
        snprintf(text, size, "%s", links[link].gid);
    if (link >= 0 && strstr(path, "/ndevs/0") && *links[link].layer == 'E')
        snprintf(text, size, "eth%d\n", link);
}

static void print_context(ucp_context_h context, FILE *stream)
{
    (void)context;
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
    assert_int_equal(device_narrow_choice(&ucx), expected != NULL);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(ranks_spread_over_the_nearest_adapters, set_up),
        cmocka_unit_test_setup(a_near_adapter_that_is_no_equal_is_passed_over, set_up),
        cmocka_unit_test_setup(adapters_on_several_networks_are_left_to_ucx, set_up),
        cmocka_unit_test_setup(tcp_stays_beside_a_device_only_if_the_user_asks, set_up),
        cmocka_unit_test_setup(sockets_alone_serve_only_if_ucx_is_named, set_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
