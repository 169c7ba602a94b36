/* Reads the symbols and needs of a program or library. A damaged file has fewer, or none. */
#ifndef SUPPORT_ELF_FILE_H
#define SUPPORT_ELF_FILE_H

#include <link.h>
#include <stdbool.h>

struct elf_file {
    const char *bytes;
    size_t size;
};

/* Returns false unless it can be read, and is ELF of this process's word size. */
bool elf_open(const char *path, struct elf_file *file);
void elf_close(struct elf_file *file);

static inline const ElfW(Ehdr) * elf_header(const struct elf_file *file)
{
    return (const void *)file->bytes;
}

bool elf_has_segment(const struct elf_file *file, uint32_t type);

/* These call `is_it` until that returns true, and return whether it has. */
bool elf_find_symbol(const struct elf_file *file,
                     bool (*is_it)(const char *name, const ElfW(Sym) * symbol, void *argument), void *argument);
bool elf_find_needed(const struct elf_file *file, bool (*is_it)(const char *name, void *argument), void *argument);

#endif
