/* An auditing module for the loader (rtld-audit(7)), which mpiexec and minimpi-run name in LD_AUDIT. It gives a process
 * a front in place of another MPI library, whatever its search paths say, and loads nothing into any other process. */
#include "fronts/static_tls.h"
#include "lib/core/abis.h"
#include "support/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_LIBRARY "libmpi_abi.so.1"

enum { STATUS_REFUSED = 127 }; /* as the loader's own */

static char folder[PATH_MAX]; /* this module's, which has the fronts */
static bool is_off, has_started;

/* The first that the process has needed, and for what. */
static enum abi process_abi;
static char first_user[PATH_MAX];

PRINTF(1) static _Noreturn void refuse(const char *format, ...)
{
    char text[3 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "minimpi: %s\n", text);
    _exit(STATUS_REFUSED);
}

static const char *name_of(const struct link_map *object)
{
    return *object->l_name ? object->l_name : program_invocation_name;
}

/* Two ABIs have the same symbols, so one's calls could reach the other's functions. */
static void claim(enum abi abi, const char *library, const struct link_map *user)
{
    if (abi == UNKNOWN_ABI)
        refuse("%s needs %s, an ABI that minimpi lacks; rebuild it with minimpi's mpicc, or leave it its own library "
               "with mpiexec --abi=off",
               name_of(user), library);
    if (process_abi == NO_ABI) {
        process_abi = abi;
        snprintf(first_user, sizeof first_user, "%s", name_of(user));
    }
    if (process_abi != abi)
        refuse("%s needs %s and %s needs %s, but a process can have only one; build both for the same MPI library",
               first_user, abi_name(process_abi), name_of(user), abi_name(abi));
}

static int number_in(const char *variable)
{
    return getenv(variable) ? (int)strtol(getenv(variable), NULL, 10) : 0;
}

/* Open MPI knows only PMIx. MPICH knows PMI-1, and PMIx only if it was built so, which cannot be seen from here. */
static void check_launcher(enum abi abi, const struct link_map *user)
{
    static bool has_warned;
    bool has_pmi = getenv("PMI_FD") || getenv("PMI_PORT");

    if (MAX(number_in("PMI_SIZE"), number_in("OMPI_COMM_WORLD_SIZE")) < 2)
        return;
    if (abi == OPEN_MPI_ABI && !getenv("PMIX_RANK"))
        refuse("%s is left to Open MPI, which cannot join this job and would run each rank as a job of one; leave out "
               "--abi=off, or use Open MPI's mpiexec",
               name_of(user));
    if (abi == MPICH_ABI && !has_pmi && !has_warned && number_in("OMPI_COMM_WORLD_RANK") == 0)
        dprintf(STDERR_FILENO,
                "minimpi: %s is left to MPICH, which runs each rank as a job of one here unless it was "
                "built for PMIx; --via mpiexec.hydra suits every MPICH\n",
                name_of(user));
    has_warned |= abi == MPICH_ABI;
}

EXPORTED unsigned la_version(unsigned version)
{
    Dl_info self;

    is_off = getenv(ABI_VARIABLE) && strcmp(getenv(ABI_VARIABLE), "off") == 0;
    if (!dladdr(folder, &self) || !realpath(self.dli_fname, folder))
        return 0;
    *strrchr(folder, '/') = '\0';
    return MIN(version, LAV_CURRENT);
}

/* In a build tree the library is not above the fronts, but in a folder beside theirs. */
static char *own_file(const char *name, char path[2 * PATH_MAX])
{
    static const char *const places[] = {"", "../", "../lib/"};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        sprintf(path, "%s/%s%s", folder, places[i], name);
        if (access(path, F_OK) == 0)
            return path;
    }
    refuse("%s is missing from %s; install minimpi again", name, folder);
}

/* It sees the name that was asked for, and then each path that the loader tries. A name without a version, as
 * dlopen() may be given, shows what it is only where it is found. */
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    static char path[2 * PATH_MAX];
    struct mpi_library library = abi_of_library(name);

    if (is_off)
        return (char *)name;
    if (flag == LA_SER_ORIG && abi_is_foreign(process_abi) &&
        (strcmp(name, OWN_LIBRARY) == 0 || strncmp(name, FRONT_PREFIX, strlen(FRONT_PREFIX)) == 0))
        return own_file(name, path);
    if (library.abi == NO_ABI && strncmp(basename(name), "libmpi", strlen("libmpi")) == 0 && strchr(name, '/') &&
        realpath(name, path))
        library = abi_of_library(path);
    if (!abi_is_foreign(library.abi))
        return (char *)name;
    claim(library.abi, name, (const struct link_map *)*cookie); // NOLINT(performance-no-int-to-ptr)
    return own_file(library.front, path);
}

/* The loader has made the address absolute, unless the section is read-only. */
static const char *strings_of(const struct link_map *object)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            return (const char *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0));
    return NULL;
}

static bool is_front(const struct link_map *object, const char *strings)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SONAME)
            return strncmp(strings + entry->d_un.d_val, FRONT_PREFIX, strlen(FRONT_PREFIX)) == 0;
    return false;
}

/* The loader does not search for a library that it has, so each object's needs are read here. */
EXPORTED unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    const char *strings = strings_of(object);

    (void)space, (void)cookie;
    if (!has_started && *object->l_name)
        static_tls_provide(object);
    if (!strings || is_front(object, strings))
        return 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
        enum abi abi = entry->d_tag == DT_NEEDED ? abi_of_library(strings + entry->d_un.d_val).abi : NO_ABI;

        if (abi != NO_ABI && is_off)
            check_launcher(abi, object);
        else if (abi != NO_ABI)
            claim(abi, strings + entry->d_un.d_val, object);
    }
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag) // NOLINT(readability-non-const-parameter)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}
