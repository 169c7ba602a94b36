#include "support/symbol.h"

#include "support/elf_file.h"
#include "support/lines.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    uintptr_t file_start; /* of the last mapping so far that is the readable start of a file */
    unsigned long long inode;
    struct site *site;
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

struct lookup {
    uintptr_t address;
    struct symbol *symbol;
};

/* A return address may lie just past its function, and never at its start. */
static bool holds_address(const char *name, const ElfW(Sym) * entry, void *argument)
{
    const struct lookup *lookup = argument;

    if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || lookup->address - 1 - entry->st_value >= entry->st_size)
        return false;
    snprintf(lookup->symbol->place, sizeof lookup->symbol->place, "%.128s+%#lx", name,
             (unsigned long)(lookup->address - entry->st_value));
    return true;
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

    struct elf_file file;
    if (elf_open(site->path, &file)) {
        elf_find_symbol(&file, holds_address, &(struct lookup){site->offset, symbol});
        elf_close(&file);
    }
}

void symbol_describe(const void *address, struct symbol *symbol)
{
    struct site site;

    symbol_locate(address, &site);
    symbol_resolve(&site, symbol);
}
