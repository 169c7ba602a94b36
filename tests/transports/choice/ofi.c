/* What the libfabric plugin picks from the lists of several kinds of node, and what it tells the providers. A list is
 *   recorded:  a file in recorded/, which the script `record` has written from a real library's answer;
 *   published: the names in an output that users of the hardware have made public, which says no more; or
 *   made up:   written from the providers' manuals and source, for what neither of those shows. */
#include "transports/ofi/ofi.h"
#include "tests/transports/choice/node.h"
#include "transports/ofi/provider_list.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct entry {
    char *provider, *fabric, *domain, *adapter;
    const char *address; /* of IP, if it has one */
    uint8_t bus;
    size_t gigabits, endpoints;
    bool is_down;
};

/* ---- Published ---- */

/* An AWS p4d node. The first two are in SkyPilot's examples/aws_efa/README.md, and all four in other users' notes. */
static const struct entry published_efa[] = {{"efa", "efa", .domain = "rdmap16s27-rdm"},
                                             {"efa", "efa", .domain = "rdmap32s27-rdm"},
                                             {"efa", "efa", .domain = "rdmap144s27-rdm"},
                                             {"efa", "efa", .domain = "rdmap160s27-rdm"},
                                             {0}};

/* A node with one adapter, under libfabric 2.1 and 2.4. */
static const struct entry published_efa_direct[] = {
    {"efa", "efa-direct", .domain = "rdmap47s0-rdm"}, {"efa", "efa", .domain = "rdmap47s0-rdm"}, {0}};

/* The start of the list in pull request 3672 of ornladios/ADIOS2. */
static const struct entry published_cxi[] = {
    {"cxi", "cxi", .domain = "cxi0"}, {"cxi", "cxi", .domain = "cxi1"}, {"cxi", "cxi", .domain = "cxi2"}, {0}};

/* In issue 7715 of ofiwg/libfabric, opx comes before verbs on a node that has no Omni-Path. The names of the Mellanox
 * adapter are from its issue 9820. */
static const struct entry published_false_opx[] = {
    {"opx", "OPX-100", .domain = "hfi1"}, {"verbs;ofi_rxm", "IB-0xfe80000000000000", .domain = "mlx5_0"}, {0}};

/* ---- Made up ---- */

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
                                         {"opx", "OPX-100", "hfi1", .endpoints = 160},
                                         {"psm2", "psm2", "hfi1_0", .endpoints = 1},
                                         {"psm2", "psm2", "hfi1_1", .endpoints = 1},
                                         SOCKETS};

/* ---- Recorded ---- */

enum { ENTRIES_MAX = 100 };

static char *unless_dash(char *word)
{
    return strcmp(word, "-") == 0 ? NULL : word;
}

/* Valid until the next call. */
static const struct entry *recorded(const char *name)
{
    static struct entry entries[ENTRIES_MAX + 1];
    static char words[ENTRIES_MAX][9][48];
    char line[400];
    size_t count = 0;

    snprintf(line, sizeof line, "%s/%s", getenv("RECORDED"), name);

    FILE *file = fopen(line, "r");
    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        if (*line == '#')
            continue;
        assert_in_range(count, 0, ENTRIES_MAX - 1);

        char(*word)[48] = words[count];
        assert_int_equal(sscanf(line, "%47s %47s %47s %47s %47s %47s %47s %47s %47s", word[0], word[1], word[2],
                                word[3], word[4], word[5], word[6], word[7], word[8]),
                         9);
        entries[count++] = (struct entry){word[0],
                                          word[1],
                                          word[2],
                                          unless_dash(word[3]),
                                          unless_dash(word[4]),
                                          (uint8_t)strtoul(word[5], NULL, 0),
                                          strtoul(word[6], NULL, 0),
                                          strtoul(word[7], NULL, 0),
                                          strcmp(word[8], "down") == 0};
    }
    fclose(file);
    entries[count] = (struct entry){0};
    return entries;
}

/* ---- A library that has only such a list ---- */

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
} records[ENTRIES_MAX], hints_record;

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
    expect_picks("psm2 hfi1_0, psm2 hfi1_1, opx hfi1, verbs;ofi_rxm hfi1_0, tcp eth0, tcp;ofi_rxm eth0");
    start(omni_path, 0, UNBOUND);
    host.least_fit = MINIMPI_FIT_DEVICE;
    expect_picks("psm2 hfi1_0, psm2 hfi1_1, opx hfi1, verbs;ofi_rxm hfi1_0");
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

static void recorded_lists_give_a_device_first_and_then_tcp(void **state)
{
    (void)state;
    version = FI_VERSION(1, 17);
    start(recorded("soft-roce-1.17"), 0, UNBOUND);
    expect_picks("verbs;ofi_rxm rxe1, verbs;ofi_rxm rxe2, verbs;ofi_rxm rxe0, net end2, tcp;ofi_rxm end2");
    start(recorded("psm2-1.17"), 0, UNBOUND);
    expect_picks("psm2 hfi1_0, net eth0, tcp;ofi_rxm eth0");
    start(recorded("psm3-1.17"), 0, UNBOUND);
    expect_picks("net eth0, tcp;ofi_rxm eth0");
    start(recorded("psm3-1.17"), 0, UNBOUND);
    host.least_fit = MINIMPI_FIT_DEVICE;
    assert_int_equal(choose(), ENODEV);

    version = FI_VERSION(2, 6);
    start(recorded("soft-roce-2.6"), 0, UNBOUND);
    expect_picks("verbs;ofi_rxm rxe1, verbs;ofi_rxm rxe2, verbs;ofi_rxm rxe0, tcp end2, tcp;ofi_rxm end2");
    expect_adapters(recorded("soft-roce-2.6"), unbound, "rxe1 rxe2 rxe1 rxe2");
    assert_int_equal(ofi.info->addr_format, FI_SOCKADDR_IN);
}

static void published_lists_give_the_right_adapters(void **state)
{
    (void)state;
    expect_adapters(published_efa, unbound, "rdmap16s27-rdm rdmap32s27-rdm rdmap144s27-rdm rdmap160s27-rdm");
    expect_adapters(published_cxi, unbound, "cxi0 cxi1 cxi2 cxi0");
    start(published_efa_direct, 0, UNBOUND);
    expect_picks("efa rdmap47s0-rdm");
    assert_string_equal(ofi.info->fabric_attr->name, "efa");
    start(published_false_opx, 0, UNBOUND);
    expect_picks("opx hfi1, verbs;ofi_rxm mlx5_0");
}

/* ---- What the library finds in the environment as it loads ---- */

static const char *files; /* that are there, of those that cxi needs */

int has_access(const char *path, int mode) __asm__("__wrap_access");
int has_access(const char *path, int mode)
{
    (void)mode;
    return files && strstr(files, path) ? 0 : -1;
}

void *real_dlopen(const char *name, int flags) __asm__("__real_dlopen");
void *open_library(const char *name, int flags) __asm__("__wrap_dlopen");
void *open_library(const char *name, int flags)
{
    return real_dlopen(strcmp(name, "libfabric.so.1") == 0 ? "/absent" : name, flags);
}

static void load(void)
{
    assert_int_equal(library_load(&(struct net){.host = &host, .port = &port}), ENOENT);
}

static void cxi_takes_the_network_of_the_whole_job(void **state)
{
    (void)state;
    become(0, UNBOUND);
    expect_variable(load, "SLINGSHOT_VNIS", NULL, NULL);
    expect_variable(load, "SLINGSHOT_VNIS", "1034", "1034");
    expect_variable(load, "SLINGSHOT_VNIS", "1034,", "1034,");
    expect_variable(load, "SLINGSHOT_VNIS", "1034,1035", "1035");
}

static void cxi_gets_a_monitor_that_patches_nothing(void **state)
{
    int probe = (int)syscall(SYS_userfaultfd, 1);

    (void)state;
    become(0, UNBOUND);
    files = "/dev/kdreg2";
    expect_variable(load, "FI_MR_CACHE_MONITOR", NULL, "disabled");
    files = "/sys/class/cxi /dev/kdreg2";
    expect_variable(load, "FI_MR_CACHE_MONITOR", NULL, "kdreg2");
    expect_variable(load, "FI_MR_CACHE_MONITOR", "memhooks", "memhooks");
    files = "/sys/class/cxi";
    expect_variable(load, "FI_MR_CACHE_MONITOR", NULL, probe < 0 ? "disabled" : "userfaultfd");
    descriptor_close(&probe);
}

static void opx_efa_and_psm_get_defaults_that_the_user_may_replace(void **state)
{
    char uuid[40];

    (void)state;
    become(0, UNBOUND);
    snprintf(uuid, sizeof uuid, "6d696e69-6d70-6900-0000-%012x", (unsigned)getuid());
    expect_variable(load, "FI_OPX_UUID", NULL, uuid);
    expect_variable(load, "FI_OPX_UUID", "00112233445566778899aabbccddeeff", "00112233445566778899aabbccddeeff");
    expect_variable(load, "FI_EFA_ENABLE_SHM_TRANSFER", NULL, "0");
    expect_variable(load, "FI_EFA_ENABLE_SHM_TRANSFER", "1", "1");
    expect_variable(load, "FI_PSM2_CONN_TIMEOUT", NULL, "0");
    host.silence_max = 2500 * MILLISECOND;
    expect_variable(load, "FI_PSM2_CONN_TIMEOUT", NULL, "3");
    expect_variable(load, "FI_PSM3_CONN_TIMEOUT", "7", "7");
}

static void each_peer_has_a_queue_as_far_as_the_limit_allows(void **state)
{
    (void)state;
    become(0, UNBOUND);
    host.job_size = 1000;
    files = "/sys/class/cxi";
    expect_variable(load, "FI_UNIVERSE_SIZE", NULL, "1032");
    expect_variable(load, "FI_CXI_RX_MATCH_MODE", NULL, "hybrid");
    files = "";
    expect_variable(load, "FI_UNIVERSE_SIZE", NULL, "32");
    host.job_size = 64;
    expect_variable(load, "FI_OFI_RXM_USE_SRX", NULL, NULL);
    expect_variable(load, "FI_UNIVERSE_SIZE", NULL, "96");
    host.job_size = 65;
    expect_variable(load, "FI_OFI_RXM_USE_SRX", NULL, "1");
    host.job_size = 2;
    expect_variable(load, "FI_UNIVERSE_SIZE", NULL, "34");
    lock_limit = 8 << 20;
    expect_variable(load, "FI_OFI_RXM_USE_SRX", NULL, "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_spread_over_the_nearest_adapters),
        cmocka_unit_test(efa_gets_whole_messages_and_its_rdma),
        cmocka_unit_test(only_the_first_rank_changes_provider),
        cmocka_unit_test(contexts_are_counted_as_each_provider_has_them),
        cmocka_unit_test(recorded_lists_give_a_device_first_and_then_tcp),
        cmocka_unit_test(published_lists_give_the_right_adapters),
        cmocka_unit_test(cxi_takes_the_network_of_the_whole_job),
        cmocka_unit_test(cxi_gets_a_monitor_that_patches_nothing),
        cmocka_unit_test(opx_efa_and_psm_get_defaults_that_the_user_may_replace),
        cmocka_unit_test(each_peer_has_a_queue_as_far_as_the_limit_allows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
