/* The functions of the other library that minimpi lacks. A program that imports one must load, and fail only if it
 * calls it. But one that imports it weakly, as mpi4py does, asks whether it exists, and has another way if not. So the
 * loader asks here what each is. */
#include "fronts/front.h"

#include <link.h>
#include <string.h>

struct imports {
    const char *name;
    bool has_weak, has_strong;
};

/* The loader has made the address absolute, unless the section is read-only. */
static const void *find_table(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        const ElfW(Dyn) *entry = (const void *)(object->dlpi_addr + segment->p_vaddr);

        for (; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return (const char *)entry->d_un.d_ptr +
                       (entry->d_un.d_ptr < object->dlpi_addr ? object->dlpi_addr : 0);
    }
    return NULL;
}

/* The second word of either hash table counts symbols, from the first to beyond the imported ones. */
static int note_imports(struct dl_phdr_info *object, size_t size, void *argument)
{
    const Elf32_Word *hash =
        find_table(object, DT_GNU_HASH) ? find_table(object, DT_GNU_HASH) : find_table(object, DT_HASH);
    const ElfW(Sym) *symbols = find_table(object, DT_SYMTAB);
    const char *names = find_table(object, DT_STRTAB);
    struct imports *imports = argument;

    (void)size;
    for (Elf32_Word i = 0; hash && symbols && names && i < hash[1]; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && strcmp(names + symbols[i].st_name, imports->name) == 0)
            *(ELF64_ST_BIND(symbols[i].st_info) == STB_WEAK ? &imports->has_weak : &imports->has_strong) = true;
    return 0;
}

static bool is_only_probed(const char *name)
{
    struct imports imports = {name, false, false};

    dl_iterate_phdr(note_imports, &imports);
    return imports.has_weak && !imports.has_strong;
}

#define RESOLVED(name, stub)                                                                                           \
    __attribute__((used)) static int (*resolve_##name(void))(void)                                                     \
    {                                                                                                                  \
        return is_only_probed(#name) ? NULL : (stub);                                                                  \
    }                                                                                                                  \
    EXPORTED int lacking_##name(void) __asm__(#name) __attribute__((ifunc("resolve_" #name)));

#define LACKING(name, lower_case)                                                                                      \
    static int refuse_##name(void)                                                                                     \
    {                                                                                                                  \
        return error_out(minimpi_fail("P" #name, NULL, MPI_ERR_UNSUPPORTED_OPERATION, LACKING_TEXT));                  \
    }                                                                                                                  \
    RESOLVED(name, refuse_##name)                                                                                      \
    RESOLVED(P##name, refuse_##name)

FOR_EXTENSIONS(LACKING)
FOR_LATER_FUNCTIONS(LACKING)
