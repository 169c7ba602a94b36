#include "tools/prebuilt.h"

#include "support/elf_file.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { AUDIT_PATH_LIMIT = 255 }; /* glibc ignores a longer one, without a word */

extern const ElfW(Ehdr) __ehdr_start;

static bool is_mpi_library(const char *name, void *abi)
{
    *(enum abi *)abi = abi_of_library(name).abi;
    return *(enum abi *)abi != NO_ABI;
}

static bool defines_mpi(const char *name, const ElfW(Sym) * symbol, void *unused)
{
    (void)unused;
    return symbol->st_shndx != SHN_UNDEF && strcmp(name, "PMPI_Init") == 0;
}

/* By the variables that each library reads, since the file may have no symbols. */
static enum abi abi_held_by(const struct elf_file *file)
{
    static const char *const marks[] = {
        [STANDARD_ABI] = "MINIMPI_UNEXPECTED_LIMIT", [MPICH_ABI] = "MPIR_CVAR_", [OPEN_MPI_ABI] = "ompi_mpi_init"};

    for (enum abi abi = STANDARD_ABI; abi < COUNT_OF(marks); abi++)
        if (memmem(file->bytes, file->size, marks[abi], strlen(marks[abi])))
            return abi;
    return NO_ABI;
}

struct linkage linkage_of(const char *path)
{
    struct linkage linkage = {0};
    struct elf_file file;

    if (!elf_open(path, &file))
        return linkage;
    linkage.is_elf = elf_header(&file)->e_machine == __ehdr_start.e_machine;
    if (!elf_find_needed(&file, is_mpi_library, &linkage.abi) &&
        (!elf_has_segment(&file, PT_INTERP) || elf_find_symbol(&file, defines_mpi, NULL))) {
        linkage.abi = abi_held_by(&file);
        linkage.holds_mpi = linkage.abi != NO_ABI;
    }
    elf_close(&file);
    return linkage;
}

char *describe_static_mpi(const char *path, enum abi abi)
{
    return tool_format(
        "%s has %s linked statically, which minimpi cannot replace; link it with a shared MPI library, or "
        "with minimpi's mpicc",
        path, abi == MPICH_ABI ? "MPICH" : "Open MPI");
}

/* An installation may have been moved, and a build tree has it elsewhere. */
static char *find_beside_fronts(const char *name)
{
    static const char *const places[] = {BINDIR_TO_FRONTS, "../fronts"};
    char *folder = realpath("/proc/self/exe", NULL), *found = NULL;

    for (size_t i = 0; folder && !found && i < COUNT_OF(places); i++) {
        char *path = tool_format("%.*s/%s/%s", (int)(strrchr(folder, '/') - folder), folder, places[i], name);

        found = realpath(path, NULL);
        free(path);
    }
    free(folder);
    return found;
}

char *audit_list(const char *present, const char **problem)
{
    char *module = find_beside_fronts("redirect.so"), *list = NULL;

    if (!module)
        *problem = "this minimpi was built or installed without its fronts (-Dfronts=enabled)";
    else if (strpbrk(module, ":$") || strlen(module) >= AUDIT_PATH_LIMIT)
        *problem = "the loader cannot take minimpi's path, which has a colon or a dollar sign, or is too long";
    else if (present && strstr(present, module))
        list = tool_format("%s", present);
    else
        list = tool_format("%s%s%s", module, present && *present ? ":" : "", present ? present : "");
    free(module);
    return list;
}

/* Valgrind splits the variable at blanks. */
char *valgrind_options(const char *present)
{
    char *path = find_beside_fronts("redirect.supp"), *options = NULL;

    if (path && !strpbrk(path, " \t\n") && !(present && strstr(present, path)))
        options = tool_format("--suppressions=%s %s", path, present ? present : "");
    free(path);
    return options;
}

void audit_children(void)
{
    const char *problem = "";
    char *list = audit_list(getenv("LD_AUDIT"), &problem);

    if (!list)
        tool_fail(EXIT_FAILURE, "%s", problem);
    setenv("LD_AUDIT", list, 1);
    unsetenv(ABI_VARIABLE);

    char *options = valgrind_options(getenv("VALGRIND_OPTS"));
    if (options)
        setenv("VALGRIND_OPTS", options, 1);
    free(options);
    free(list);
}
