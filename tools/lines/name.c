/* Turns a place's addresses into files, lines and functions, and leaves out the frames that are not the program's. */
#include "tools/lines/lines.h"

#include "support/compiler.h"
#include "support/message.h"
#include "support/place.h"
#include "support/text.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEPS_MAX = 2 * STACK_MAX, STEPS_SHOWN = 12, FILES_MAX = 256, TEXT_MAX = 300 };

enum owner { OWNER_PROGRAM, OWNER_SYSTEM, OWNER_MPI };

/* A frame, or a function that is inlined in one. */
struct step {
    enum owner owner;
    char symbol[TEXT_MAX], text[TEXT_MAX];
};

struct steps {
    size_t count;
    struct step entries[STEPS_MAX];
};

struct file {
    char *path;
    uint64_t size;
    Dwfl_Module *module; /* NULL if it cannot be read */
};

static Dwfl_Module *load(const char *path, uint64_t size)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;

    /* Another size means another build, on another host or since the job began. Its lines would mislead. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size != size)
        return NULL;

    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    return module;
}

static Dwfl_Module *module_of(const struct place_frame *frame)
{
    static struct file files[FILES_MAX];

    for (struct file *file = files; file < files + FILES_MAX; file++) {
        if (!file->path)
            *file = (struct file){strdup(frame->path), frame->file_size, load(frame->path, frame->file_size)};
        if (file->path && file->size == frame->file_size && strcmp(file->path, frame->path) == 0)
            return file->module;
    }
    return NULL;
}

static enum owner owner_of(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

    if (starts_with(name, "libmpi_abi.") || starts_with(name, "libminimpi") || strstr(path, "/minimpi/lib"))
        return OWNER_MPI;
    return starts_with(name, "libc.so") || starts_with(name, "libc-") || starts_with(name, "ld-") ||
                   starts_with(name, "libpthread") || starts_with(name, "[")
               ? OWNER_SYSTEM
               : OWNER_PROGRAM;
}

/* The part of a path after a folder that it starts with, or else all. */
static const char *within(const char *path, const char *folder)
{
    size_t length = folder ? strlen(folder) : 0;

    return length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

PRINTF(4) static void add_step(struct steps *steps, enum owner owner, const char *symbol, const char *format, ...)
{
    struct step *step = &steps->entries[steps->count];
    va_list arguments;

    if (steps->count == STEPS_MAX)
        return;
    steps->count++;
    step->owner = owner;
    snprintf(step->symbol, sizeof step->symbol, "%s", symbol ? symbol : "");
    va_start(arguments, format);
    vsnprintf(step->text, sizeof step->text, format, arguments);
    va_end(arguments);
    make_printable(step->text);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* Clang writes no index of the units' addresses, and libdw does not search without one. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

/* Gives the functions at an address, the outermost first, and returns how many. A function may lie within one that does
 * not have its address, as Fortran's internal procedures and OpenMP's regions do. Only a thorough search finds those,
 * which dwarf_getscopes() is not. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the source's scopes
static size_t find_functions(Dwarf_Die *parent, Dwarf_Addr address, bool is_thorough, Dwarf_Die functions[],
                             size_t room)
{
    Dwarf_Die entry;

    for (int end = dwarf_child(parent, &entry); end == 0 && room > 0; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        size_t is_it =
            (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) && dwarf_haspc(&entry, address) > 0;

        if (!is_it && !is_thorough && tag != DW_TAG_lexical_block && tag != DW_TAG_namespace)
            continue;
        functions[0] = entry;
        size_t count = is_it + find_functions(&entry, address, is_thorough, functions + is_it, room - is_it);
        if (count > 0)
            return count;
    }
    return 0;
}

/* Returns false if there is no line for the address. */
static bool add_lines(struct steps *steps, Dwfl_Module *module, Dwarf_Addr address, const char *symbol)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias), functions[STEPS_SHOWN];
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    int line;

    if (!file || dwarf_lineno(row, &line) != 0 || line == 0)
        return false;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    size_t count = find_functions(unit, address - bias, false, functions, COUNT_OF(functions));
    count = count ? count : find_functions(unit, address - bias, true, functions, COUNT_OF(functions));
    dwarf_getsrcfiles(unit, &files, NULL);
    do {
        const char *name = count ? dwarf_diename(&functions[--count]) : NULL;

        name = name ? name : symbol ? symbol : "a function";
        /* mpi.h wraps the calls whose counts the standard has widened. */
        if (!starts_with(name, "minimpi_MPI_") && !starts_with(name, "minimpi_PMPI_"))
            add_step(steps, OWNER_PROGRAM, count ? NULL : symbol, "%s:%d in %s", within(file, folder), line, name);
        if (count == 0 || dwarf_tag(&functions[count]) != DW_TAG_inlined_subroutine)
            break;
        line = (int)number_of(&functions[count], DW_AT_call_line);
        file = dwarf_filesrc(files, number_of(&functions[count], DW_AT_call_file), NULL, NULL);
    } while (file);
    return true;
}

/* A C++ function's name without its parameters. It lasts until the next call. */
static const char *readable(const char *symbol)
{
    static char *name;
    void *library = starts_with(symbol, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    char *(*demangle)(const char *, char *, size_t *, int *) = library ? dlsym(library, "__cxa_demangle") : NULL;

    free(name);
    name = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;

    char *end = name ? strrchr(name, ')') : NULL;
    for (int depth = 0; end && end > name; end--) {
        depth += (*end == ')') - (*end == '(');
        if (depth == 0) {
            *end = '\0';
            break;
        }
    }
    return name ? name : symbol;
}

static void add_frame(struct steps *steps, const struct place_frame *frame)
{
    static char *folder;
    Dwfl_Module *module = module_of(frame);
    enum owner owner = owner_of(frame->path);
    GElf_Off offset = 0;
    GElf_Sym entry = {0};
    const char *symbol = module ? dwfl_module_addrinfo(module, frame->offset, &offset, &entry, NULL, NULL, NULL) : NULL;

    /* A stripped file may still have the symbol of some other function before the address. */
    if (offset >= entry.st_size)
        symbol = NULL;
    /* A sanitizer's stand-ins for the C library may be linked into the program. */
    if (symbol && (starts_with(symbol, "__asan_") || starts_with(symbol, "__interceptor_")))
        owner = OWNER_SYSTEM;
    if (module && owner == OWNER_PROGRAM && add_lines(steps, module, frame->offset, symbol))
        return;
    folder = folder ? folder : get_current_dir_name();

    const char *path = within(frame->path, folder), *dot = path == frame->path ? "" : "./";
    if (symbol && owner == OWNER_SYSTEM)
        add_step(steps, owner, symbol, "%.*s in the C library", (int)strcspn(symbol, "@"), symbol);
    else if (symbol)
        add_step(steps, owner, symbol, "%s+%#" PRIx64 " (%s%s, %#" PRIx64 ")", readable(symbol), offset + 1, dot, path,
                 frame->offset);
    else
        add_step(steps, owner, symbol, "%#" PRIx64 " (%s%s)", frame->offset, dot, path);
}

static bool is_outermost(const struct step *step)
{
    return strcmp(step->symbol, "main") == 0 || strcmp(step->symbol, "MAIN__") == 0 ||
           strcmp(step->symbol, "_QQmain") == 0;
}

/* Prints which function of the library's the program has called, if the place is within one. Returns the first step to
 * show: the program's, or the function of the C library's that it has called. */
static size_t print_call(const struct steps *steps)
{
    const char *call = NULL;
    size_t end = 0;

    while (end < steps->count && steps->entries[end].owner != OWNER_PROGRAM)
        end++;
    for (size_t i = 0; i < end; i++) {
        const char *name = strstr(steps->entries[i].symbol, "MPI_");

        if (steps->entries[i].owner == OWNER_MPI && (name || !call))
            call = name ? name : "MPI";
    }
    if (call)
        printf(PLACE_IN_CALL "%.*s%s", (int)strcspn(call, ".@"), call, end < steps->count ? " at " : "");
    return call ? end : end == steps->count || end == 0 ? 0 : end - 1;
}

void print_name(const char *place)
{
    static struct steps steps;
    struct place_frame frame = {0};

    steps.count = 0;
    while (place_next_frame(&place, &frame)) {
        if (frame.is_named)
            add_step(&steps, OWNER_PROGRAM, NULL, "%s", frame.path);
        else
            add_frame(&steps, &frame);
    }
    for (size_t i = print_call(&steps), shown = 0; i < steps.count && shown < STEPS_SHOWN; i++) {
        const struct step *step = &steps.entries[i];

        if (shown > 0 && (step->owner != OWNER_PROGRAM || strcmp(step->symbol, "_start") == 0))
            continue;
        printf("%s%s", shown == 0 ? "" : shown == 1 ? PLACE_CALLERS : ", from ", step->text);
        shown++;
        if (is_outermost(step))
            break;
    }
}
