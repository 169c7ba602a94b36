#include "support/elf_file.h"

#include "support/compiler.h"
#include "support/descriptor.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A section of entries, and the names that they refer to. */
struct table {
    const void *entries;
    size_t size;
    const char *names;
    size_t names_size;
};

bool elf_open(const char *path, struct elf_file *file)
{
    int descriptor = NEW_DESCRIPTOR(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    void *bytes = MAP_FAILED;
    struct stat status;

    if (descriptor < 0)
        return false;
    if (fstat(descriptor, &status) == 0 && (size_t)status.st_size >= sizeof(ElfW(Ehdr)))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    *file = (struct elf_file){bytes, (size_t)status.st_size};
    if (memcmp(bytes, ELFMAG, SELFMAG) == 0 && file->bytes[EI_CLASS] == (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return true;
    elf_close(file);
    return false;
}

void elf_close(struct elf_file *file)
{
    munmap((void *)file->bytes, file->size);
}

/* Returns NULL unless the range lies inside the file, and is aligned. */
static const void *range_of(const struct elf_file *file, uint64_t offset, uint64_t size, size_t alignment)
{
    return offset <= file->size && size <= file->size - offset && offset % alignment == 0 ? file->bytes + offset : NULL;
}

bool elf_has_segment(const struct elf_file *file, uint32_t type)
{
    const ElfW(Ehdr) *header = elf_header(file);
    const ElfW(Phdr) *segments = range_of(file, header->e_phoff, header->e_phnum * sizeof *segments, sizeof(void *));

    for (int i = 0; segments && i < header->e_phnum; i++)
        if (segments[i].p_type == type)
            return true;
    return false;
}

/* A file has at most one of each of these types. Without it the table is empty. */
static struct table table_of(const struct elf_file *file, uint32_t type)
{
    const ElfW(Ehdr) *header = elf_header(file);
    const ElfW(Shdr) *sections = range_of(file, header->e_shoff, header->e_shnum * sizeof *sections, sizeof(void *));

    for (int i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != type || sections[i].sh_link >= header->e_shnum)
            continue;
        const ElfW(Shdr) *strings = &sections[sections[i].sh_link];
        struct table table = {range_of(file, sections[i].sh_offset, sections[i].sh_size, sizeof(void *)),
                              sections[i].sh_size, range_of(file, strings->sh_offset, strings->sh_size, 1),
                              strings->sh_size};

        if (table.entries && table.names && table.names_size > 0 && !table.names[table.names_size - 1])
            return table;
    }
    return (struct table){0};
}

bool elf_find_symbol(const struct elf_file *file,
                     bool (*is_it)(const char *name, const ElfW(Sym) * symbol, void *argument), void *argument)
{
    struct table tables[] = {table_of(file, SHT_DYNSYM), table_of(file, SHT_SYMTAB)};

    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        const ElfW(Sym) *symbols = table->entries;

        for (size_t i = 0; i < table->size / sizeof *symbols; i++)
            if (symbols[i].st_name < table->names_size &&
                is_it(table->names + symbols[i].st_name, &symbols[i], argument))
                return true;
    }
    return false;
}

bool elf_find_needed(const struct elf_file *file, bool (*is_it)(const char *name, void *argument), void *argument)
{
    struct table table = table_of(file, SHT_DYNAMIC);
    const ElfW(Dyn) *entries = table.entries;

    for (size_t i = 0; i < table.size / sizeof *entries; i++)
        if (entries[i].d_tag == DT_NEEDED && entries[i].d_un.d_val < table.names_size &&
            is_it(table.names + entries[i].d_un.d_val, argument))
            return true;
    return false;
}
