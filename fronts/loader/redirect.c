/* An auditing module for the loader (rtld-audit(7)), which mpiexec and minimpi-run name in LD_AUDIT. It gives a process
 * a front in place of another MPI library, whatever its search paths say, and loads nothing into any other process. */
#include "fronts/loader/bare.h"
#include "fronts/loader/static_tls.h"
#include "lib/core/abis.h"
#include "support/compiler.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_LIBRARY "libmpi_abi.so.1"
#define SAY(...) say((const char *const[]){"minimpi: ", __VA_ARGS__, "\n", NULL})
#define REFUSE(...) (SAY(__VA_ARGS__), bare_call(SYS_exit_group, STATUS_REFUSED, 0, 0, 0))

enum { STATUS_REFUSED = 127 /* as the loader's own */, LINKS_MAX = 40 };

/* What the start has shown. The program may overwrite its variables and arguments later. */
static struct text folder, program; /* the first is this module's, which has the fronts */
static bool is_off, is_in_job, is_first_rank, has_pmi, has_pmix;
static bool has_started;

/* The first that the process has needed, and for what. */
static enum abi process_abi;
static struct text first_user;

static void say(const char *const parts[])
{
    static struct text line;

    text_continue(&line, 0, parts);
    bare_call(SYS_write, STDERR_FILENO, (long)line.letters, (long)line.length, 0);
}

static const char *name_of(const struct link_map *object)
{
    return *object->l_name ? object->l_name : program.letters;
}

/* Two ABIs have the same symbols, so one's calls could reach the other's functions. */
static void claim(enum abi abi, const char *library, const struct link_map *user)
{
    if (abi == UNKNOWN_ABI)
        REFUSE(name_of(user), " needs ", library, ", an ABI that minimpi lacks; rebuild it with minimpi's mpicc, ",
               "or leave it its own library with mpiexec --abi=off");
    if (process_abi == NO_ABI) {
        process_abi = abi;
        TEXT_SET(&first_user, name_of(user));
    }
    if (process_abi != abi)
        REFUSE(first_user.letters, " needs ", abi_name(process_abi), " and ", name_of(user), " needs ", abi_name(abi),
               ", but a process can have only one; build both for the same MPI library");
}

/* Open MPI knows only PMIx. MPICH knows PMI-1, and PMIx only if it was built so, which cannot be seen from here. */
static void check_launcher(enum abi abi, const struct link_map *user)
{
    static bool has_warned;

    if (abi == OPEN_MPI_ABI && is_in_job && !has_pmix)
        REFUSE(name_of(user), " is left to Open MPI, which cannot join this job and would run each rank as a job of ",
               "one; leave out --abi=off, or use Open MPI's mpiexec");
    if (abi == MPICH_ABI && is_in_job && !has_pmi && is_first_rank && !has_warned)
        SAY(name_of(user), " is left to MPICH, which runs each rank as a job of one here unless it was built for ",
            "PMIx; --via mpiexec.hydra suits every MPICH");
    has_warned |= abi == MPICH_ABI;
}

/* The folder ends with a slash. */
static bool find_folder(const char *list)
{
    for (const char *entry = list, *letter = list; letter && *letter; letter++) {
        const char *end = after(letter, "/redirect.so");

        if (*letter == ':')
            entry = letter + 1;
        if (end && (!*end || *end == ':')) {
            TEXT_SET(&folder, entry);
            return text_continue(&folder, MIN((size_t)(letter - entry), folder.length),
                                 (const char *const[]){"/", NULL});
        }
    }
    return false;
}

EXPORTED unsigned la_version(unsigned version)
{
    is_off = is_same(variable(ABI_VARIABLE "="), "off");
    is_in_job = number_at(variable("PMI_SIZE=")) > 1 || number_at(variable("OMPI_COMM_WORLD_SIZE=")) > 1;
    is_first_rank = number_at(variable("OMPI_COMM_WORLD_RANK=")) == 0;
    has_pmi = variable("PMI_FD=") || variable("PMI_PORT=");
    has_pmix = variable("PMIX_RANK=");
    TEXT_SET(&program, bare_arguments[0]);
    return find_folder(variable("LD_AUDIT=")) ? MIN(version, LAV_CURRENT) : 0;
}

/* In a build tree the library is not above the fronts, but in a folder beside theirs. */
static char *own_file(const char *name)
{
    static const char *const places[] = {"", "../", "../lib/"};
    static struct text path;

    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (bare_call(SYS_faccessat, AT_FDCWD, (long)TEXT_SET(&path, folder.letters, places[i], name), F_OK, 0) == 0)
            return path.letters;
    REFUSE(name, " is missing from ", folder.letters, "; install minimpi again");
    return NULL;
}

/* A name without a version, as dlopen() may be given, shows what it is by where its links lead. */
static struct mpi_library library_behind(const char *name)
{
    static struct text path, target;
    struct mpi_library library = abi_of_library(name);

    if (last_name(name) == name || !after(last_name(name), "libmpi"))
        return library;
    TEXT_SET(&path, name);
    for (int i = 0; library.abi == NO_ABI && i < LINKS_MAX && read_link(path.letters, &target); i++) {
        size_t kept = *target.letters == '/' ? 0 : (size_t)(last_name(path.letters) - path.letters);

        library = abi_of_library(text_continue(&path, kept, (const char *const[]){target.letters, NULL}));
    }
    return library;
}

/* It sees the name that was asked for, and then each path that the loader tries. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    if (is_off)
        return (char *)name;
    if (flag == LA_SER_ORIG && abi_is_foreign(process_abi) && (is_same(name, OWN_LIBRARY) || after(name, FRONT_PREFIX)))
        return own_file(name);

    struct mpi_library library = library_behind(name);
    if (!abi_is_foreign(library.abi))
        return (char *)name;
    claim(library.abi, name, (const struct link_map *)*cookie);
    return own_file(library.front);
}

/* The loader has made the address absolute, unless the section is read-only. */
static const char *strings_of(const struct link_map *object)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            return (const char *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0));
    return NULL;
}

static bool is_front(const struct link_map *object, const char *strings)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SONAME)
            return after(strings + entry->d_un.d_val, FRONT_PREFIX);
    return false;
}

/* The loader does not search for a library that it has, so each object's needs are read here. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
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

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}
