/* What the libfabric plugin picks from the lists of several kinds of node. Those of devices follow the providers'
 * manuals and source. */
#include "transports/ofi/ofi.h"
#include "tests/transports/choice/node.h"
#include "transports/ofi/provider_list.h"

#include <arpa/inet.h>
#include <errno.h>

struct entry {
    char *provider, *fabric, *domain, *adapter;
    const char *address; /* of IP, if it has one */
    uint8_t bus;
    size_t gigabits, endpoints;
    bool is_down;
};

#define SOCKETS                                                                                                        \
    {"tcp;ofi_rxm", "172.17.0.0/16", "docker0", .address = "172.17.0.1"},                                              \
        {"tcp;ofi_rxm", "10.0.0.0/24", "eth0", .address = "10.0.0.5"},                                                 \
        {"tcp", "127.0.0.1/32", "lo", .address = "127.0.0.1"}, {"tcp", "fe80::/64", "eth0", .address = "fe80::5"},     \
        {"tcp", "172.17.0.0/16", "docker0", .address = "172.17.0.1"},                                                  \
        {"tcp", "10.0.0.0/24", "eth0", .address = "10.0.0.5"}, {"psm3", "TCP-10.0.0.0/24", "eth0", .bus = 0},          \
        {"sockets", "10.0.0.0/24", "eth0", .address = "10.0.0.5"},                                                     \
    {                                                                                                                  \
        0                                                                                                              \
    }

static const struct entry ethernet[] = {SOCKETS};

static const struct entry slingshot[] = {{"cxi", "cxi", "cxi0", "cxi0", NULL, 3, 200, 1, false},
                                         {"cxi", "cxi", "cxi1", "cxi1", NULL, 1, 200, 1, false},
                                         {"cxi", "cxi", "cxi2", "cxi2", NULL, 4, 200, 1, false},
                                         {"cxi", "cxi", "cxi3", "cxi3", NULL, 2, 200, 1, false},
                                         SOCKETS};

static const struct entry efa[] = {{"efa", "efa-direct", "rdmap1s0-rdm", "rdmap1s0", NULL, 1, 100, 1, false},
                                   {"efa", "efa-direct", "rdmap3s0-rdm", "rdmap3s0", NULL, 3, 100, 1, false},
                                   {"efa", "efa", "rdmap1s0-rdm", "rdmap1s0", NULL, 1, 100, 1, false},
                                   {"efa", "efa", "rdmap3s0-rdm", "rdmap3s0", NULL, 3, 100, 1, false},
                                   SOCKETS};

/* One port is for management, one is down, two are on other networks, and two are left. None says where it is. */
static const struct entry infiniband[] = {
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_4", "mlx5_4", "10.1.0.5", 0, 25, 0, false},
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_5", "mlx5_5", "10.2.0.9", 0, 400, 0, true},
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_0", "mlx5_0", "fe80::1", 0, 200, 0, false},
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_0", "mlx5_0", "10.2.0.5", 0, 200, 0, false},
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_0-xrc", "mlx5_0", "10.2.0.5", 0, 200, 0, false},
    {"verbs;ofi_rxm", "IB-0xfec0000000000001", "mlx5_1", "mlx5_1", "10.2.0.7", 0, 200, 0, false},
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_3", "mlx5_3", "10.3.0.5", 0, 200, 0, false},
    {"verbs;ofi_rxm", "IB-0xfe80000000000000", "mlx5_2", "mlx5_2", "10.2.0.6", 0, 200, 0, false},
    SOCKETS};

static const struct entry omni_path[] = {{"verbs;ofi_rxm", "IB-0xfe80000000000000", "hfi1_0", .address = "10.2.0.5"},
                                         {"opx", "OPX-100", "ib0", .endpoints = 160},
                                         {"psm2", "psm2", "hfi1_0", .endpoints = 1},
                                         {"psm2", "psm2", "hfi1_1", .endpoints = 1},
                                         SOCKETS};

static struct record {
    struct fi_info info;
    struct fi_fabric_attr fabric;
    struct fi_domain_attr domain;
    struct fi_ep_attr endpoint;
    struct fi_tx_attr sending;
    struct fid_nic nic;
    struct fi_device_attr device;
    struct fi_bus_attr bus;
    struct fi_link_attr link;
    union {
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address;
} records[32], hints_record;

static uint32_t version = FI_VERSION(2, 6), asked_version;
static struct tries tries;
static struct ofi ofi;

static struct fi_info *fill_record(struct record *record, const struct entry *entry)
{
    *record = (struct record){
        .info = {.fabric_attr = &record->fabric,
                 .domain_attr = &record->domain,
                 .ep_attr = &record->endpoint,
                 .tx_attr = &record->sending,
                 .nic = entry->adapter ? &record->nic : NULL},
        .fabric = {.name = entry->fabric, .prov_name = entry->provider},
        .domain = {.name = entry->domain, .ep_cnt = entry->endpoints},
        .nic = {.device_attr = &record->device, .bus_attr = &record->bus, .link_attr = &record->link},
        .device.name = entry->adapter,
        .bus = {entry->bus ? FI_BUS_PCI : FI_BUS_UNSPEC, .attr.pci.bus_id = entry->bus},
        .link = {.speed = entry->gigabits * 1000000000, .state = entry->is_down ? FI_LINK_DOWN : FI_LINK_UP}};
    if (entry->address) {
        bool is_four = inet_pton(AF_INET, entry->address, &record->address.four.sin_addr) == 1;

        assert_true(is_four || inet_pton(AF_INET6, entry->address, &record->address.six.sin6_addr) == 1);
        record->info.addr_format = is_four ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
        record->info.src_addr = &record->address;
    }
    return &record->info;
}

static uint32_t get_version(void)
{
    return version;
}

static int get_info(uint32_t wanted, const char *node, const char *service, uint64_t flags, const struct fi_info *hints,
                    struct fi_info **list)
{
    assert_true(!node && !service && !flags && hints->ep_attr->type == FI_EP_RDM);
    asked_version = wanted;
    *list = &records[0].info;
    return 0;
}

static struct fi_info *duplicate(const struct fi_info *info)
{
    return info ? (struct fi_info *)info : fill_record(&hints_record, &(struct entry){0});
}

static void keep(struct fi_info *info)
{
    (void)info;
}

static const char *name_error(int error)
{
    return strerror(error);
}

static void start(const struct entry *entries, uint32_t rank, int bound_to)
{
    for (size_t i = 0; entries[i].provider; i++)
        fill_record(&records[i], &entries[i])->next = entries[i + 1].provider ? &records[i + 1].info : NULL;
    libfabric = (struct libfabric){
        .version = get_version, .getinfo = get_info, .dupinfo = duplicate, .freeinfo = keep, .strerror = name_error};
    tries = (struct tries){0};
    become(rank, bound_to);
}

static int choose(void)
{
    ofi = (struct ofi){.net = {.host = &host, .port = &port}, .tries = &tries};
    return provider_choose(&ofi.net);
}

/* The picks that follow each other if each fails to open. */
static void expect_picks(const char *expected)
{
    char picks[400] = "";

    do {
        assert_int_equal(choose(), 0);
        assert_string_equal(port.provider, ofi.info->fabric_attr->prov_name);
        snprintf(picks + strlen(picks), sizeof picks - strlen(picks), "%s%s", *picks ? ", " : "", port.device);
    } while (tries.has_more);
    assert_string_equal(picks, expected);
}

/* The adapters of four ranks that are bound to these processors. */
static void expect_adapters(const struct entry *entries, const int processors[4], const char *expected)
{
    char adapters[400] = "";

    for (uint32_t rank = 0; rank < 4; rank++) {
        start(entries, rank, processors[rank]);
        assert_int_equal(choose(), 0);
        snprintf(adapters + strlen(adapters), sizeof adapters - strlen(adapters), "%s%s", rank ? " " : "",
                 ofi.info->domain_attr->name);
    }
    assert_string_equal(adapters, expected);
}

static const int in_order[] = {0, 1, 2, 3}, by_socket[] = {0, 2, 1, 3},
                 unbound[] = {UNBOUND, UNBOUND, UNBOUND, UNBOUND};

static void ranks_spread_over_the_nearest_adapters(void **state)
{
    (void)state;
    expect_adapters(slingshot, in_order, "cxi1 cxi3 cxi2 cxi0");
    expect_adapters(slingshot, by_socket, "cxi1 cxi2 cxi3 cxi0");
    expect_adapters(slingshot, unbound, "cxi0 cxi1 cxi2 cxi3");
    expect_adapters(infiniband, in_order, "mlx5_0 mlx5_0 mlx5_2 mlx5_2");
    expect_adapters(infiniband, unbound, "mlx5_0 mlx5_2 mlx5_0 mlx5_2");
    assert_int_equal(ofi.info->addr_format, FI_SOCKADDR_IN);
    expect_adapters(ethernet, in_order, "eth0 eth0 eth0 eth0");
    assert_int_equal(ofi.info->addr_format, FI_SOCKADDR_IN);
}

static void efa_gets_whole_messages_and_its_rdma(void **state)
{
    (void)state;
    start(efa, 1, 2);
    expect_picks("efa rdmap3s0-rdm, efa rdmap1s0-rdm");
    assert_string_equal(ofi.info->fabric_attr->name, "efa");
    assert_int_equal(asked_version, FI_VERSION(1, 18));
    version = FI_VERSION(1, 17);
    start(efa, 0, 0);
    assert_int_equal(choose(), 0);
    assert_in_range(asked_version, FI_VERSION(1, 9), version);
    version = FI_VERSION(2, 6);
}

static void only_the_first_rank_changes_provider(void **state)
{
    (void)state;
    start(omni_path, 0, UNBOUND);
    expect_picks("psm2 hfi1_0, psm2 hfi1_1, opx ib0, verbs;ofi_rxm hfi1_0, tcp eth0, tcp;ofi_rxm eth0");
    start(omni_path, 0, UNBOUND);
    host.least_fit = MINIMPI_FIT_DEVICE;
    expect_picks("psm2 hfi1_0, psm2 hfi1_1, opx ib0, verbs;ofi_rxm hfi1_0");
    start(omni_path, 1, UNBOUND);
    expect_picks("psm2 hfi1_1, psm2 hfi1_0");
    start(omni_path, 1, UNBOUND);
    host.provider = "verbs;ofi_rxm";
    expect_picks("verbs;ofi_rxm hfi1_0");

    start(ethernet, 1, UNBOUND);
    host.provider = "psm2";
    assert_int_equal(choose(), ENODEV);
    assert_non_null(strstr(problem, "no provider psm2, which rank 0 uses"));
    start(ethernet, 0, UNBOUND);
    host.least_fit = MINIMPI_FIT_DEVICE;
    assert_int_equal(choose(), ENODEV);
}

static void contexts_are_counted_as_each_provider_has_them(void **state)
{
    (void)state;
    start(efa, 1, UNBOUND);
    assert_int_equal(choose(), 0);
    start(efa, 2, UNBOUND);
    assert_int_equal(choose(), EBUSY);
    start(slingshot, 200, UNBOUND);
    assert_int_equal(choose(), 0);

    start(omni_path, 1, UNBOUND);
    host.contexts = 1;
    assert_int_equal(choose(), 0);
    assert_string_equal(port.device, "psm2 hfi1_0");
    start(omni_path, 1, UNBOUND);
    host.contexts = 1;
    host.provider = "opx";
    assert_int_equal(choose(), EBUSY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_spread_over_the_nearest_adapters),
        cmocka_unit_test(efa_gets_whole_messages_and_its_rdma),
        cmocka_unit_test(only_the_first_rank_changes_provider),
        cmocka_unit_test(contexts_are_counted_as_each_provider_has_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
