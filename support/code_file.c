#include "support/code_file.h"

#include "support/lines.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    uintptr_t address;
    uintptr_t file_start; /* of the last mapping so far that is the readable start of a file */
    unsigned long long inode;
    struct code_file *file;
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
        *search->file = (struct code_file){start, end, load_bias(search->file_start), ""};
        snprintf(search->file->path, sizeof search->file->path, "%s", line + strspn(line, " "));
    }
    return search->address < end;
}

bool code_file_find(uintptr_t address, struct code_file *file)
{
    *file = (struct code_file){0};
    find_line("/proc/self/maps", find_file, &(struct search){.address = address, .file = file});
    return *file->path;
}
