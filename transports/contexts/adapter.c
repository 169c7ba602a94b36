/* What the drivers of InfiniPath and Omni-Path adapters say in sysfs about their contexts. */
#include "support/compiler.h"
#include "support/system.h"
#include "transports/contexts/plan.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PSM_SHARING = 4, PSM2_SHARING = 8, OPX_SHARING = 1, PORT_ACTIVE = 4 };

/* Leaves `*number` as it is if the file has none that makes sense. */
static bool read_count(const char *folder, const char *file, uint32_t *number)
{
    uint64_t value = read_number(folder, file, "", UINT64_MAX);

    if (value <= UINT16_MAX)
        *number = (uint32_t)value;
    return value <= UINT16_MAX;
}

/* FI_PROVIDER lists the providers to use, or after a ^ those to leave out. */
static bool is_provider_allowed(const char *name)
{
    const char *list = getenv("FI_PROVIDER");

    if (!list || !*list)
        return true;
    bool excludes = *list == '^';
    for (list += excludes; *list; list += *list == ',') {
        size_t length = strcspn(list, ",");

        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return !excludes;
        list += length;
    }
    return excludes;
}

static void add_unit(struct adapter *adapter, const char *folder)
{
    const char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    uint32_t sharing = strncmp(name, "hfi1", 4) != 0 ? PSM_SHARING
                       : is_provider_allowed("psm2") ? PSM2_SHARING
                                                     : OPX_SHARING;
    uint32_t state = PORT_ACTIVE, contexts;

    read_count(folder, "ports/1/state", &state);
    if (state != PORT_ACTIVE || (adapter->sharing && adapter->sharing != sharing))
        return;
    if (!read_count(folder, "nctxts", &contexts) && !read_count(folder, "device/nctxts", &contexts))
        return;
    if (!adapter->sharing)
        snprintf(adapter->name, sizeof adapter->name, "%s", name);
    adapter->sharing = sharing;
    adapter->contexts += contexts;
    /* Old drivers do not say how many are free. */
    read_count(folder, "nfreectxts", &contexts);
    adapter->free += contexts;
}

struct adapter adapter_survey(void)
{
    const char *pattern = getenv("HFI_SYSFS_PATH"); /* where PSM2 itself would look */
    struct adapter adapter = {0};
    glob_t units;

    if (glob(pattern ? pattern : "/sys/class/infiniband/{hfi1_,qib,ipath}*", GLOB_BRACE, NULL, &units) == 0)
        for (size_t i = 0; i < units.gl_pathc; i++)
            add_unit(&adapter, units.gl_pathv[i]);
    globfree(&units);
    return adapter;
}

bool adapter_serves(const struct adapter *adapter, const char *network)
{
    if (!adapter->sharing || strcmp(network, "ofi") != 0)
        return false;
    if (adapter->sharing == PSM_SHARING)
        return is_provider_allowed("psm");
    return is_provider_allowed("psm2") || is_provider_allowed("opx");
}
