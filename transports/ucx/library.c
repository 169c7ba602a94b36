#include "transports/ucx/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <ucm/api/ucm.h>

#define UCP_SYMBOL(name) {"ucp_" #name, &ucp.name},

struct ucp_functions ucp;

static const struct {
    const char *name;
    void *place;
} symbols[] = {UCP_FUNCTIONS(UCP_SYMBOL){"ucs_status_string", &ucp.status_string}};

/* UCX 1.13 does not take the handle that a put or get is given, and registers the memory again unless it is in its own
 * cache. That needs to hear of unmapped memory, which it can from us in place of hooks in malloc. It then holds just
 * the regions that we do. These are NULL with later versions. */
static struct {
    ucm_global_config_t *options;
    __typeof__(ucm_set_external_event) *set_external_event, *unset_external_event;
    __typeof__(ucm_vm_munmap) *vm_munmap;
} ucm;

bool library_is_before(unsigned version)
{
    unsigned major, minor, release;

    ucp.get_version(&major, &minor, &release);
    return major == 1 && minor < version;
}

static void find_events(void *library)
{
    if (library_is_before(14) && net_find_symbol(library, "ucm_set_external_event", &ucm.set_external_event) &&
        net_find_symbol(library, "ucm_unset_external_event", &ucm.unset_external_event) &&
        net_find_symbol(library, "ucm_vm_munmap", &ucm.vm_munmap) &&
        net_find_symbol(library, "ucm_global_opts", &ucm.options))
        variables_default("UCX_RCACHE_ENABLE", "no"); /* a second cache, above the device's */
}

/* Only the caches that are made in this call come to rely on us, and none of another user of UCX. */
ucs_status_t library_init(const ucp_params_t *parameters, const ucp_config_t *configuration, ucp_context_h *context)
{
    enum { EVENTS = UCM_EVENT_VM_UNMAPPED | UCM_EVENT_MEM_TYPE_FREE };
    bool stands_in = ucm.options && !ucm.options->enable_events;

    if (stands_in) {
        ucm.set_external_event(EVENTS);
        ucm.options->enable_events = true;
    }

    ucs_status_t status = ucp.init_version(UCP_API_MAJOR, UCP_API_MINOR, parameters, configuration, context);
    if (stands_in) {
        ucm.options->enable_events = false;
        ucm.unset_external_event(EVENTS);
    }
    return status;
}

void library_forget(void *address, size_t size)
{
    if (ucm.options && size)
        ucm.vm_munmap(address, size);
}

/* Left to itself UCX handles four signals and SIGHUP, patches malloc and mmap, and starts a thread for monitoring. */
static void ask_for_manners(void)
{
    variables_default("UCX_ERROR_SIGNALS", "%s", "");
    variables_default("UCX_DEBUG_SIGNO", "0");
    variables_default("UCX_MEM_EVENTS", "no");
    variables_default("UCX_VFS_ENABLE", "no");
}

int library_load(struct net *net)
{
    ask_for_manners();
    TRY(net_publish_variables(net));

    void *library = dlopen("libucp.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        net->host->explain("cannot load UCX: %s", dlerror());
        return ENOENT;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (!net_find_symbol(library, symbols[i].name, symbols[i].place)) {
            net->host->explain("this UCX has no %s; version 1.13 or later is needed", symbols[i].name);
            return ENOSYS;
        }
    }
    find_events(library);
    return 0;
}
