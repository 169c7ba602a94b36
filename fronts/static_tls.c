#include "fronts/static_tls.h"

#include "support/compiler.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define VARIABLE "GLIBC_TUNABLES"
#define TUNABLE "glibc.rtld.optional_static_tls="

enum { USUAL_ROOM = 512 }; /* the tunable's default */

static char **arguments;

__attribute__((constructor)) static void keep_arguments(int count, char **given)
{
    (void)count;
    arguments = given;
}

static size_t static_tls_of(const struct link_map *library)
{
    const ElfW(Ehdr) *header = (const void *)library->l_addr; // NOLINT(performance-no-int-to-ptr)
    bool is_static = false;

    for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        is_static |= entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_STATIC_TLS;
    if (!is_static || !header)
        return 0;

    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_TLS)
            return segments[i].p_memsz + segments[i].p_align;
    return 0;
}

/* The last mention counts. */
static size_t room_in(const char *tunables)
{
    size_t room = USUAL_ROOM;

    while (tunables && (tunables = strstr(tunables, TUNABLE)))
        room = strtoull(tunables += strlen(TUNABLE), NULL, 0);
    return room;
}

void static_tls_provide(const struct link_map *library)
{
    static size_t needed;
    const char *tunables = getenv(VARIABLE);
    char program[PATH_MAX] = "", *more;

    needed += static_tls_of(library);
    /* A loader that was run as a program has taken its own arguments away. */
    if (needed <= room_in(tunables) || !getauxval(AT_BASE) ||
        readlink("/proc/self/exe", program, sizeof program - 1) < 0 ||
        asprintf(&more, "%s%s" TUNABLE "%zu", tunables ? tunables : "", tunables ? ":" : "", needed + USUAL_ROOM) < 0)
        return;
    setenv(VARIABLE, more, 1);
    free(more);
    execv(program, arguments);
}
