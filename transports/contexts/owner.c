/* An owner's relay socket, and the coming and going of its tenants. */
#include "transports/contexts/owner.h"

#include "support/descriptor.h"
#include "support/system.h"
#include "transports/contexts/relay_socket.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>

struct owner owner = {.tenants = LIST_EMPTY(owner.tenants)};

static struct list callers = LIST_EMPTY(callers), former_tenants = LIST_EMPTY(former_tenants);
static const struct minimpi_transport *transport;
static const struct lease *lease;
static int relay_socket, events = -1;

/* `tenant` is NULL for the relay socket. */
static bool watch(int descriptor, struct tenant *tenant)
{
    return epoll_ctl(events, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.ptr = tenant}}) == 0;
}

int owner_open(int new_relay_socket, const struct lease *new_lease, const struct minimpi_transport *network)
{
    relay_socket = new_relay_socket;
    lease = new_lease;
    transport = owner.network = network;
    owner.instance = lease->port.instance;
    events = NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
    if (events < 0 || !watch(relay_socket, NULL)) {
        owner.host->explain("cannot watch for ranks that need this one's network context: %s", strerror(errno));
        descriptor_close(&events);
    }
    return events;
}

static void fail_to_admit(void)
{
    owner.host->fail("cannot share the network context with another rank: %s", resource_error(errno));
}

static void take_caller(void)
{
    int connection = relay_socket_accept(relay_socket);

    if (connection < 0) {
        if (errno != EAGAIN && errno != EACCES && errno != ECONNABORTED && errno != EINTR)
            fail_to_admit();
        return;
    }
    struct tenant *caller = calloc(1, sizeof *caller);
    if (!caller || !watch(connection, caller)) {
        fail_to_admit();
        abort();
    }
    caller->pipe.socket = connection;
    list_append(&callers, &caller->link);
}

static void unwatch(struct tenant *tenant)
{
    epoll_ctl(events, EPOLL_CTL_DEL, tenant->pipe.socket, NULL);
    list_remove(&tenant->link);
}

static void dismiss_caller(struct tenant *caller)
{
    unwatch(caller);
    descriptor_close(&caller->pipe.socket);
    free(caller);
}

static void admit(struct tenant *tenant, int memory)
{
    if (!pipe_open(&tenant->pipe, owner.host, tenant->pipe.socket, memory, true))
        fail_to_admit();
    routes_init(&tenant->routes);
    list_init(&tenant->blocked);
    list_remove(&tenant->link);
    list_append(&owner.tenants, &tenant->link);
    if (transport == owner.network)
        transport = forward_start();
}

static void hear_caller(struct tenant *caller)
{
    int memory;
    bool has_called = relay_socket_hear(caller->pipe.socket, &caller->account.rank, &memory);

    if (has_called && memory >= 0)
        admit(caller, memory);
    descriptor_close(&memory);
    if (has_called)
        relay_socket_answer(caller->pipe.socket, lease);
    if (!caller->pipe.out)
        dismiss_caller(caller);
}

/* The network keeps its endpoints within the job until it closes, and they point to the tenant's routes. */
static void see_off(struct tenant *tenant, bool is_network_open)
{
    unwatch(tenant);
    list_append(&former_tenants, &tenant->link);
    tenant->has_left = true;
    forward_abandon(tenant, is_network_open);
    pipe_close(&tenant->pipe);
}

const struct minimpi_transport *owner_attend(void)
{
    struct epoll_event ready[16];
    int count = epoll_wait(events, ready, COUNT_OF(ready), 0);

    for (int i = 0; i < count; i++) {
        struct tenant *tenant = ready[i].data.ptr;

        if (!tenant)
            take_caller();
        else if (!tenant->pipe.out)
            hear_caller(tenant);
        else if (!pipe_silence(&tenant->pipe))
            see_off(tenant, true);
    }
    return transport;
}

bool owner_has_tenants(void)
{
    return !list_is_empty(&owner.tenants);
}

void owner_report(void (*report)(const struct tenant_account *account))
{
    LIST_EACH (link, &former_tenants)
        report(&CONTAINER_OF(link, struct tenant, link)->account);
}

void owner_close(void)
{
    LIST_EACH (link, &callers)
        dismiss_caller(CONTAINER_OF(link, struct tenant, link));
    LIST_EACH (link, &owner.tenants)
        see_off(CONTAINER_OF(link, struct tenant, link), false);
    LIST_EACH (link, &former_tenants) {
        routes_clear(&CONTAINER_OF(link, struct tenant, link)->routes);
        free(CONTAINER_OF(link, struct tenant, link));
    }
    list_init(&former_tenants);
    descriptor_close(&events);
}
