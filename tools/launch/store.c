#include "tools/launch/store.h"

#include "tools/tool.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A tree of texts, each a key, its terminating zero and the value. */
static void *root;

static int compare(const void *one, const void *other)
{
    return strcmp(one, other);
}

void store_put(const char *key, const char *value)
{
    char *entry = tool_format("%s%c%s", key, '\0', value);
    char **place = tool_require(tsearch(entry, &root, compare));

    if (*place != entry)
        free(*place);
    *place = entry;
}

const char *store_get(const char *key)
{
    char *const *place = tfind(key, &root, compare);

    return place ? *place + strlen(key) + 1 : NULL;
}
