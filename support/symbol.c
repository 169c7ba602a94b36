#include "support/symbol.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    uintptr_t address; /* in the process, and once found, in the file */
    const char *path;  /* empty for the program itself */
};

struct image {
    const char *bytes;
    size_t size;
};

static int find_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    struct search *search = argument;

    (void)size;
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD && search->address - file->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->address -= file->dlpi_addr;
            search->path = file->dlpi_name;
            return 1;
        }
    }
    return 0;
}

/* Returns NULL unless the range lies inside the file, which may have been replaced since it was loaded. */
static const void *image_range(struct image image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset ? image.bytes + offset : NULL;
}

static bool search_table(struct image image, const ElfW(Shdr) * table, const ElfW(Shdr) * strings, uintptr_t address,
                         struct symbol *symbol)
{
    const ElfW(Sym) *entries = image_range(image, table->sh_offset, table->sh_size);
    const char *names = image_range(image, strings->sh_offset, strings->sh_size);

    for (size_t i = 0; entries && names && i < table->sh_size / sizeof *entries; i++) {
        const ElfW(Sym) *entry = &entries[i];

        /* A return address may lie just past its function, and never at its start. */
        if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || address - 1 - entry->st_value >= entry->st_size ||
            entry->st_name >= strings->sh_size)
            continue;
        const char *name = names + entry->st_name;
        size_t length = strnlen(name, strings->sh_size - entry->st_name);
        snprintf(symbol->place, sizeof symbol->place, "%.*s+%#lx", (int)(length < 128 ? length : 128), name,
                 (unsigned long)(address - entry->st_value));
        return true;
    }
    return false;
}

static void search_image(struct image image, uintptr_t address, struct symbol *symbol)
{
    const ElfW(Ehdr) *header = image_range(image, 0, sizeof *header);

    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return;
    const ElfW(Shdr) *sections = image_range(image, header->e_shoff, header->e_shnum * sizeof *sections);
    for (int i = 0; sections && i < header->e_shnum; i++) {
        const ElfW(Shdr) *table = &sections[i];

        if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) && table->sh_link < header->e_shnum &&
            search_table(image, table, &sections[table->sh_link], address, symbol))
            return;
    }
}

static void search_file(const char *path, uintptr_t address, struct symbol *symbol)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    if (descriptor < 0)
        return;
    if (fstat(descriptor, &status) == 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);

        if (bytes != MAP_FAILED) {
            search_image((struct image){bytes, (size_t)status.st_size}, address, symbol);
            munmap(bytes, (size_t)status.st_size);
        }
    }
    close(descriptor);
}

void symbol_locate(const void *address, struct site *site)
{
    struct search search = {(uintptr_t)address, "unloaded code"};

    dl_iterate_phdr(find_file, &search);
    *site = (struct site){.offset = search.address};
    snprintf(site->name, sizeof site->name, "%s", *search.path ? search.path : program_invocation_name);
    if (*search.path || readlink("/proc/self/exe", site->path, sizeof site->path - 1) <= 0)
        snprintf(site->path, sizeof site->path, "%s", *search.path ? search.path : program_invocation_name);
}

void symbol_resolve(const struct site *site, struct symbol *symbol)
{
    snprintf(symbol->place, sizeof symbol->place, "%#lx", (unsigned long)site->offset);
    snprintf(symbol->file, sizeof symbol->file, "%s", site->name);
    search_file(site->path, site->offset, symbol);
}

void symbol_describe(const void *address, struct symbol *symbol)
{
    struct site site;

    symbol_locate(address, &site);
    symbol_resolve(&site, symbol);
}
