#include "lib/pmi/pmi_variables.h"

#include "lib/pmi/pmi_wire.h"
#include "support/compiler.h"
#include "support/process.h"
#include "support/text.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    char rank[12], size[12], descriptor[12], own[sizeof(struct sockaddr_un)];
} recovered;

/* Returns INT_MAX unless it is an ancestor. */
static int generations_to(pid_t ancestor)
{
    int count = 0;

    for (pid_t process = getppid(); process > 0; process = process_parent(process), count++)
        if (process == ancestor)
            return count;
    return INT_MAX;
}

/* The ranks of an mpiexec that a rank runs inherit that one's socket too, so the nearest counts. */
static void examine(int descriptor, int *nearest)
{
    struct sockaddr_un peer = {0};
    socklen_t length = sizeof peer - 1;
    const char *value = peer.sun_path + 1;

    if (getpeername(descriptor, (struct sockaddr *)&peer, &length) != 0 || peer.sun_family != AF_UNIX ||
        !take_word(&value, PMI_OWN_VARIABLE "="))
        return;

    int generations = generations_to(process_at_other_end(descriptor));
    if (generations < *nearest) {
        *nearest = generations;
        snprintf(recovered.own, sizeof recovered.own, "%s", value);
        sscanf(value, "%11[0-9]:%11[0-9]:%11[0-9]", recovered.rank, recovered.size, recovered.descriptor);
    }
}

/* Whoever removes only some of the variables means this process to run alone. */
static void recover(void)
{
    static const char *const signs[] = {PMI_OWN_VARIABLE, "PMI_FD", "PMI_PORT", "PMI_RANK", "PMI_SIZE", "PMIX_RANK"};
    int descriptor, nearest = INT_MAX;

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (getenv(signs[i]))
            return;

    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (pmi_parse_number(entry->d_name, &descriptor))
            examine(descriptor, &nearest);
    closedir(folder);
}

const char *pmi_variable(const char *name)
{
    static const char *const values[][2] = {{"PMI_RANK", recovered.rank},
                                            {"PMI_SIZE", recovered.size},
                                            {"PMI_FD", recovered.descriptor},
                                            {PMI_OWN_VARIABLE, recovered.own}};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *value = getenv(name);

    pthread_once(&once, recover);
    for (size_t i = 0; !value && i < COUNT_OF(values); i++)
        if (strcmp(name, values[i][0]) == 0)
            value = values[i][1];
    return value ? value : "";
}

const char *pmi_own_socket_name(void)
{
    const char *own = pmi_variable(PMI_OWN_VARIABLE);
    char prefix[64];

    snprintf(prefix, sizeof prefix, "%s:%s:%s:", pmi_variable("PMI_RANK"), pmi_variable("PMI_SIZE"),
             pmi_variable("PMI_FD"));
    return take_word(&own, prefix) && !*pmi_variable("PMI_PORT") ? own : NULL;
}
