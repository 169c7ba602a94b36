/* Keeps a provider's descriptors from the programs that a rank starts.
 *
 * UCX and libfabric open theirs without close-on-exec, at any time and in threads of their own, and have no option for
 * that. So their own references to those functions, and nobody else's, are bound to versions that set the flag.
 * Those also hand the sockets to silence.c. */
#include "support/descriptor.h"
#include "support/text.h"
#include "transports/net/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

static int adopt(int descriptor)
{
    int error = errno;

    net_adopt_socket(descriptor);
    errno = error;
    return descriptor;
}

static int private_socket(int domain, int type, int protocol)
{
    return adopt(NEW_DESCRIPTOR(socket(domain, type | SOCK_CLOEXEC, protocol)));
}

static int private_socketpair(int domain, int type, int protocol, int ends[2])
{
    return SPARING_STANDARD_DESCRIPTORS(socketpair(domain, type | SOCK_CLOEXEC, protocol, ends));
}

static int private_accept(int listener, struct sockaddr *address, socklen_t *size)
{
    return adopt(NEW_DESCRIPTOR(accept4(listener, address, size, SOCK_CLOEXEC)));
}

static int private_pipe(int ends[2])
{
    return SPARING_STANDARD_DESCRIPTORS(pipe2(ends, O_CLOEXEC));
}

static int private_epoll_create(int unused)
{
    (void)unused;
    return NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
}

static int private_eventfd(unsigned count, int flags)
{
    return NEW_DESCRIPTOR(eventfd(count, flags | EFD_CLOEXEC));
}

static int private_timerfd_create(int clock, int flags)
{
    return NEW_DESCRIPTOR(timerfd_create(clock, flags | TFD_CLOEXEC));
}

static FILE *private_fopen(const char *path, const char *mode)
{
    char private_mode[8];

    snprintf(private_mode, sizeof private_mode, "%.6se", mode);
    return SPARING_STANDARD_DESCRIPTORS(fopen(path, private_mode));
}

typedef void any_function(void);

static const struct replacement {
    const char *name;
    any_function *function;
} replacements[] = {
    {"socket", (any_function *)private_socket},
    {"socketpair", (any_function *)private_socketpair},
    {"accept", (any_function *)private_accept},
    {"pipe", (any_function *)private_pipe},
    {"epoll_create", (any_function *)private_epoll_create},
    {"epoll_create1", (any_function *)private_epoll_create},
    {"eventfd", (any_function *)private_eventfd},
    {"timerfd_create", (any_function *)private_timerfd_create},
    {"fopen", (any_function *)private_fopen},
};

/* A library that has been loaded. */
struct image {
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    uintptr_t sealed_from, sealed_to; /* the pages that the loader made read-only after binding */
};

static uint64_t entry_of(const struct image *image, int64_t tag)
{
    const Elf64_Dyn *entry = image->dynamic;

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* Some loaders add the base to these entries, and some do not. */
static const void *table_of(const struct image *image, int64_t tag)
{
    uintptr_t address = entry_of(image, tag);

    return (const void *)(address < image->base ? image->base + address : address);
}

static void bind_reference(const struct image *image, uintptr_t place, any_function *function)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)(place - place % page_size);
    bool is_sealed = place >= image->sealed_from && place < image->sealed_to;

    if (is_sealed && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    *(any_function **)place = function;
    if (is_sealed)
        mprotect(page, page_size, PROT_READ);
}

static void bind_references(const struct image *image, int64_t table_tag, int64_t size_tag)
{
    const Elf64_Rela *references = table_of(image, table_tag);
    const Elf64_Sym *symbols = table_of(image, DT_SYMTAB);
    const char *names = table_of(image, DT_STRTAB);

    for (size_t i = 0, count = entry_of(image, size_tag) / sizeof *references; i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(references[i].r_info)];

        for (size_t j = 0; symbol->st_name && symbol->st_shndx == SHN_UNDEF && j < COUNT_OF(replacements); j++)
            if (strcmp(names + symbol->st_name, replacements[j].name) == 0)
                bind_reference(image, image->base + references[i].r_offset, replacements[j].function);
    }
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *prefix)
{
    const char *name = strrchr(library->dlpi_name, '/');
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct image image = {.base = library->dlpi_addr};

    (void)size;
    if (!name || !starts_with(name + 1, prefix))
        return 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        uintptr_t start = image.base + library->dlpi_phdr[i].p_vaddr;

        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            image.dynamic = (const Elf64_Dyn *)start;
        if (library->dlpi_phdr[i].p_type == PT_GNU_RELRO) {
            image.sealed_from = start;
            image.sealed_to = (start + library->dlpi_phdr[i].p_memsz) / page_size * page_size;
        }
    }
    if (image.dynamic)
        bind_references(&image, DT_RELA, DT_RELASZ);
    if (image.dynamic && entry_of(&image, DT_PLTREL) == DT_RELA)
        bind_references(&image, DT_JMPREL, DT_PLTRELSZ);
    return 0;
}

void net_close_on_exec(const char *library)
{
    if (sizeof(void *) == sizeof(Elf64_Addr))
        dl_iterate_phdr(visit_library, (void *)library);
}
