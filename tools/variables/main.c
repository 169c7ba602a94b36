/* minimpi-variables, a helper of --check. Given a file, it lists the global variables; given also a code address in it,
 * the local ones of that function. It runs apart from the rank, so that a damaged file can harm only itself. */
#include "lib/diagnosis/check/variable.h"
#include "support/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SECONDS_MAX = 5, DEPTH_MAX = 200 };

struct search {
    Dwarf_Addr address;
    int frame_base; /* the enum variable_base of DW_OP_fbreg, or -1 */
    bool is_optimised;
};

static void write_variable(struct variable *variable, const char *name)
{
    snprintf(variable->name, sizeof variable->name, "%s", name ? name : "?");
    fwrite(variable, sizeof *variable, 1, stdout);
}

static void list_globals(Dwfl_Module *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

        if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size > 0)
            write_variable(&(struct variable){.offset = (int64_t)address, .size = symbol.st_size, .is_in_scope = true},
                           name);
    }
}

static bool find_type(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;

    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static void describe_scalar(Dwarf_Die type, struct variable *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding;

    while (dwarf_tag(&type) == DW_TAG_array_type)
        if (!find_type(&type, &type))
            return;
    if (dwarf_tag(&type) != DW_TAG_base_type || !dwarf_diename(&type) ||
        dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0)
        return;
    variable->scalar = encoding == DW_ATE_signed     ? SCALAR_SIGNED
                       : encoding == DW_ATE_unsigned ? SCALAR_UNSIGNED
                       : encoding == DW_ATE_float    ? SCALAR_FLOATING
                                                     : SCALAR_OTHER;
    variable->width = (uint8_t)dwarf_bytesize(&type);
    snprintf(variable->scalar_name, sizeof variable->scalar_name, "%s", dwarf_diename(&type));
}

/* NULL unless it is one step, which holds throughout the function. */
static const Dwarf_Op *simple_location(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;

    return dwarf_getlocation(dwarf_attr(entry, name, &attribute), &steps, &count) == 0 && count == 1 ? steps : NULL;
}

/* Offsets from the stack pointer are left out: it moves while arguments are pushed. */
static void list_local(Dwarf_Die *entry, const struct search *search, bool is_in_scope)
{
    const Dwarf_Op *location = simple_location(entry, DW_AT_location);
    struct variable variable = {.is_in_scope = is_in_scope, .may_share = search->is_optimised};
    Dwarf_Die type;

    if (!location || !find_type(entry, &type) || dwarf_aggregate_size(&type, &variable.size) != 0)
        return;
    if (location->atom == DW_OP_fbreg && search->frame_base >= 0)
        variable.base = (uint8_t)search->frame_base;
    else if (location->atom == DW_OP_breg0 + FRAME_REGISTER)
        variable.base = BASE_FRAME_REGISTER;
    else
        return;
    variable.offset = (int64_t)location->number;
    describe_scalar(type, &variable);
    write_variable(&variable, dwarf_diename(entry));
}

static void list_scope(Dwarf_Die *scope, const struct search *search, int depth)
{
    bool is_in_scope = dwarf_haspc(scope, search->address) > 0;
    Dwarf_Die entry;

    for (int end = dwarf_child(scope, &entry); end == 0 && depth < DEPTH_MAX; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);

        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            list_local(&entry, search, is_in_scope);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            list_scope(&entry, search, depth + 1);
    }
}

/* gcc records its options. Clang describes a function's calls only if it has optimised it. */
static bool is_optimised(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    const char *producer =
        dwarf_formstring(dwarf_attr(dwarf_diecu(function, &unit, NULL, NULL), DW_AT_producer, &attribute));
    bool is_so = false;

    if (!producer || !starts_with(producer, "GNU "))
        return dwarf_hasattr(function, DW_AT_call_all_calls) || dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
    for (const char *option = producer; (option = strstr(option, " -O")); option++)
        is_so = !starts_with(option, " -O0");
    return is_so || !strstr(producer, " -g");
}

static int visit_function(Dwarf_Die *function, void *argument)
{
    struct search *search = argument;

    if (dwarf_haspc(function, search->address) <= 0)
        return DWARF_CB_OK;
    const Dwarf_Op *base = simple_location(function, DW_AT_frame_base);

    if (base && base->atom == DW_OP_call_frame_cfa)
        search->frame_base = BASE_CALL_FRAME;
    else if (base && base->atom == DW_OP_reg0 + FRAME_REGISTER)
        search->frame_base = BASE_FRAME_REGISTER;
    search->is_optimised = is_optimised(function);
    list_scope(function, search, 0);
    return DWARF_CB_ABORT;
}

/* Or of its like. Fortran's EQUIVALENCE lets a buffer run on into another variable. */
static bool is_of_c(Dwarf_Die *unit)
{
    Dwarf_Sword lowest_index;

    return dwarf_default_lower_bound(dwarf_srclang(unit), &lowest_index) == 0 && lowest_index == 0;
}

static void list_locals(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;

    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
        if (dwarf_haspc(unit, address - bias) > 0 && is_of_c(unit))
            dwarf_getfuncs(unit, visit_function, &(struct search){address - bias, -1, false}, 0);
}

int main(int count, char **arguments)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};

    if (count < 2 || count > 3 || isatty(STDOUT_FILENO)) {
        fputs("minimpi-variables: this is a helper of mpiexec --check\n", stderr);
        return 2;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(SECONDS_MAX);

    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, arguments[1], arguments[1], -1, 0, true);

    dwfl_report_end(session, NULL, NULL);
    if (module && count == 2)
        list_globals(module);
    else if (module)
        list_locals(module, strtoull(arguments[2], NULL, 16));
    fflush(stdout);
    _exit(module ? EXIT_SUCCESS : EXIT_FAILURE);
}
