/* Sets a provider's variables without setenv(), which frees the list that another thread may be passing to execve().
 * Here the list and its entries stay for good, and serve again when the provider is opened again. */
#include "transports/net/net.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPARE_SLOTS = 64, ENTRY_MAX = 1024 };

static char **list;
static size_t slots;

/* Returns NULL without memory. */
static char *lasting_copy(const char *text)
{
    static struct entry {
        struct entry *next;
        char text[];
    } * entries;
    struct entry *entry = entries;
    size_t size = strlen(text) + 1;

    while (entry && strcmp(entry->text, text) != 0)
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry + size))) {
        memcpy(entry->text, text, size);
        entry->next = entries;
        entries = entry;
    }
    return entry ? entry->text : NULL;
}

/* Makes `list` the environment, with room for one more entry. */
static bool take_over_environment(void)
{
    size_t count = 0;

    while (environ && environ[count])
        count++;
    if (count + 2 > slots) {
        char **longer = calloc(count + SPARE_SLOTS, sizeof *longer);

        if (!longer)
            return false;
        list = longer;
        slots = count + SPARE_SLOTS;
    }
    for (size_t i = 0; i < slots && environ != list; i++)
        list[i] = i < count ? environ[i] : NULL;
    atomic_thread_fence(memory_order_release); /* whoever sees the list sees its entries */
    environ = list;
    return true;
}

void net_set(const char *variable, const char *value)
{
    size_t name_length = strlen(variable) + strlen("="), index = 0;
    char text[ENTRY_MAX];

    snprintf(text, sizeof text, "%s=%s", variable, value);
    char *entry = lasting_copy(text);
    if (!entry || !take_over_environment())
        return;
    while (list[index] && strncmp(list[index], entry, name_length) != 0)
        index++;
    list[index] = entry;
}

void net_default(const char *variable, const char *value)
{
    if (!getenv(variable))
        net_set(variable, value);
}
