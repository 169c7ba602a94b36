#include "fronts/loader/static_tls.h"

#include "fronts/loader/bare.h"

#include <sys/syscall.h>

#define VARIABLE "GLIBC_TUNABLES="
#define TUNABLE "glibc.rtld.optional_static_tls="

enum {
    USUAL_ROOM = 512, /* the tunable's default */
    AUDIT_ROOM = 288, /* what glibc adds for the libraries of an auditing module, of which ours has none */
};

static size_t static_tls_of(const struct link_map *library)
{
    const ElfW(Ehdr) *header = (const void *)library->l_addr;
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

    for (; tunables && *tunables; tunables++)
        if (after(tunables, TUNABLE))
            room = number_at(after(tunables, TUNABLE));
    return room;
}

/* A loader that was run as a program has taken its own arguments away. */
static bool has_interpreter(char **variables_end)
{
    for (const ElfW(auxv_t) *entry = (const void *)(variables_end + 1); entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_BASE)
            return entry->a_un.a_val != 0;
    return false;
}

static void restart(const char *tunables, size_t room)
{
    static struct text program, entry;
    char digits[24], *first = &digits[sizeof digits - 1];
    size_t count = 0;

    while (bare_variables[count])
        count++;
    if (!has_interpreter(&bare_variables[count]) || !read_link("/proc/self/exe", &program))
        return;
    for (*first = '\0'; room > 0; room /= 10)
        *--first = (char)('0' + room % 10);
    TEXT_SET(&entry, VARIABLE, tunables ? tunables : "", tunables ? ":" : "", TUNABLE, first);

    char **variables = __builtin_alloca((count + 2) * sizeof *variables), **next = variables;
    for (size_t i = 0; i < count; i++)
        if (!after(bare_variables[i], VARIABLE))
            *next++ = bare_variables[i];
    next[0] = entry.letters;
    next[1] = NULL;
    if (room_in(entry.letters) == number_at(first)) /* not cut */
        bare_call(SYS_execve, (long)program.letters, (long)bare_arguments, (long)variables, 0);
}

void static_tls_provide(const struct link_map *library)
{
    static size_t needed;

    needed += static_tls_of(library);
    if (needed > room_in(variable(VARIABLE)) + AUDIT_ROOM)
        restart(variable(VARIABLE), needed + USUAL_ROOM);
}
