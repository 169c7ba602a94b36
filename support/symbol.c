#include "support/symbol.h"

#include "support/descriptor.h"
#include "support/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    uintptr_t file_start; /* of the last mapping so far that is the readable start of a file */
    unsigned long long inode;
    struct site *site;
};

struct image {
    const char *bytes;
    size_t size;
};

/* How far the loader has moved a file, whose header is at `start`, from the addresses that it was linked for. */
static uintptr_t load_bias(uintptr_t start)
{
    const ElfW(Ehdr) *header = (const void *)start; // NOLINT(performance-no-int-to-ptr)

    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return start;

    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            return start - (segments[i].p_vaddr - segments[i].p_offset);
    return start;
}

/* The line is "START-END r-xp OFFSET DEVICE INODE   PATH". */
static bool find_file(char *line, void *argument)
{
    enum { RANGE, RIGHTS, OFFSET, DEVICE, INODE, FIELDS };
    struct search *search = argument;
    char *fields[FIELDS], *dash;

    for (int i = 0; i < FIELDS; i++)
        fields[i] = strsep(&line, " ");
    if (!line)
        return false;

    uintptr_t start = strtoull(fields[RANGE], &dash, 16), end = strtoull(dash + 1, NULL, 16);
    unsigned long long inode = strtoull(fields[INODE], NULL, 10);
    if (inode && *fields[RIGHTS] == 'r' && strtoull(fields[OFFSET], NULL, 16) == 0) {
        search->file_start = start;
        search->inode = inode;
    }
    if (search->address < end && search->address >= start && inode && inode == search->inode &&
        strchr(fields[RIGHTS], 'x')) {
        search->site->offset = search->address - load_bias(search->file_start);
        snprintf(search->site->path, sizeof search->site->path, "%s", line + strspn(line, " "));
    }
    return search->address < end;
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
    int descriptor = NEW_DESCRIPTOR(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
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

/* It asks the kernel, since dladdr() and dl_iterate_phdr() wait for the loader's locks. */
void symbol_locate(const void *address, struct site *site)
{
    struct search search = {.address = (uintptr_t)address, .site = site};
    char program[sizeof site->path] = "";

    *site = (struct site){.offset = search.address, .path = "unloaded code"};
    find_line("/proc/self/maps", find_file, &search);

    bool is_program = readlink("/proc/self/exe", program, sizeof program - 1) > 0 && strcmp(program, site->path) == 0;
    snprintf(site->name, sizeof site->name, "%.*s", (int)sizeof site->name - 1,
             is_program ? program_invocation_name : site->path);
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
