#include "transports/ucx/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#define UCP_SYMBOL(name) {"ucp_" #name, &ucp.name},

struct ucp_functions ucp;

static const struct {
    const char *name;
    void *place;
} symbols[] = {UCP_FUNCTIONS(UCP_SYMBOL){"ucs_status_string", &ucp.status_string}};

/* Left to itself UCX handles four signals and SIGHUP, patches malloc and mmap, and starts a thread for monitoring. */
static void ask_for_manners(void)
{
    variables_default("UCX_ERROR_SIGNALS", "");
    variables_default("UCX_DEBUG_SIGNO", "0");
    variables_default("UCX_MEM_EVENTS", "no");
    variables_default("UCX_VFS_ENABLE", "no");
}

int library_load(struct net *net)
{
    ask_for_manners();
    if (net_publish_variables(net) != 0)
        return ENOMEM;

    void *library = dlopen("libucp.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        net->host->explain("cannot load UCX: %s", dlerror());
        return ENOENT;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *symbol = dlsym(library, symbols[i].name);

        if (!symbol) {
            net->host->explain("this UCX has no %s; version 1.13 or later is needed", symbols[i].name);
            return ENOSYS;
        }
        memcpy(symbols[i].place, &symbol, sizeof symbol);
    }
    return 0;
}

bool library_has_fragile_handshake(void)
{
    unsigned major, minor, release;

    ucp.get_version(&major, &minor, &release);
    return major == 1 && minor < 14;
}
