"""Writes the C functions that Fortran calls. They convert with what the headers in fortran/ declare, and call C's."""
from __future__ import annotations

import re

from c_binding import wrap
from fortran_procedures import HANDLES, Procedure, is_callback, is_given_to_keep, procedures
from table import Parameter, Table

FILE = """/* Fortran's {prefix}MPI_ procedures, generated from api/functions.txt. */
#include "fortran/adapters.h"
#include "fortran/arguments.h"
#include "fortran/call.h"
#include "fortran/section.h"
#include "fortran/stage.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

{definitions}"""
# Leading blanks are part of these strings, and dropped from all others.
NAMES = ("comm_name", "type_name", "win_name", "string")


class EntryPoint:
    """Each `take_` method declares one parameter, and says how its value gets to C and back."""

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self.by_name = {parameter.name: parameter for parameter in procedure.parameters}
        self.declared: list[str] = []
        self.hidden: list[str] = []  # the lengths of strings, which follow all other parameters
        self.before: list[str] = []
        self.after: list[str] = []
        self.arguments = {"argc": "0", "argv": "NULL"}
        for parameter in procedure.parameters:
            self.take(parameter)
        if procedure.has_descriptors:
            for buffer in procedure.having("buffer"):
                self.read_descriptor(buffer)
        if any("STAGE_LASTING" in line for line in self.before):
            self.after.append("stages_follow(&frame, code == MPI_SUCCESS ? request_in(c_request) : NULL);")

    def declare(self, parameter: Parameter, c_type: str) -> None:
        self.declared.append(f"{'const ' * (parameter.direction in ('in', 'ref'))}{c_type} *{parameter.name}")

    def convert(self, parameter: Parameter, c_type: str, value: str, by_address: bool = False) -> None:
        self.before.append(f"{c_type}{' ' * (c_type[-1] != '*')}c_{parameter.name} = {value};")
        self.arguments[parameter.name] = f"{'&' * by_address}c_{parameter.name}"

    def take(self, parameter: Parameter) -> None:
        kind = parameter.kind.name
        if kind in HANDLES:
            (self.take_handles if parameter.length else self.take_handle)(parameter)
        elif is_callback(parameter):
            self.take_callback(parameter)
        elif kind in ("string", "strings", "argvs"):
            self.declare(parameter, "char")
            self.hidden.append(f"size_t {parameter.name}_length")
            (self.give_string if parameter.direction == "out" else self.take_strings)(parameter)
        elif kind == "buffer":
            buffer_type = "struct descriptor" if self.procedure.has_descriptors else "void"
            self.declared.append(f"const {buffer_type} *{parameter.name}")
            self.arguments[parameter.name] = f"buffer_to_c({parameter.name})"
        elif kind.endswith("status") or kind == "weight" or (kind == "error" and parameter.length):
            self.declare(parameter, "void")
            self.arguments[parameter.name] = f"{kind.split('_')[-1]}_to_c({parameter.name})"
        elif kind == "address":
            self.give_address(parameter)
        elif kind == "old_aint":
            self.take_old_addresses(parameter)
        elif kind.endswith("attribute"):
            self.declare(parameter, "MPI_Aint" if kind == "attribute" else "MPI_Fint")
            self.arguments[parameter.name] = parameter.name
        else:
            self.take_numbers(parameter)

    def take_numbers(self, parameter: Parameter) -> None:
        name, kind = parameter.name, parameter.kind
        if kind.name == "range":
            self.declared.append(f"int {name}[][3]")
        else:
            self.declare(parameter, kind.type_in_c(self.procedure.signature.is_large))
        self.arguments[name] = f"*{name}" if parameter.direction == "in" and not parameter.length else name
        if kind.name == "index" and parameter.length:
            self.convert(self.by_name["outcount"], "int", "MPI_UNDEFINED", by_address=True)
            self.after += ["*outcount = c_outcount;", f"indices_to_fortran({name}, c_outcount);"]
        elif kind.name == "index":
            self.convert(parameter, "int", "MPI_UNDEFINED", by_address=True)
            self.after.append(f"*{name} = index_to_fortran(c_{name});")

    def take_old_addresses(self, parameter: Parameter) -> None:
        name = parameter.name
        self.declare(parameter, "MPI_Fint")
        self.arguments[name] = f"*{name}"
        if parameter.length:
            self.convert(parameter, "MPI_Aint *", f"old_aints_to_c(&frame, {name}, {self.length(parameter)})")
        elif parameter.direction == "out":
            self.convert(parameter, "MPI_Aint", "0", by_address=True)
            self.after.append(f"*{name} = (MPI_Fint)c_{name};")

    def take_handle(self, parameter: Parameter) -> None:
        name, kind = parameter.name, parameter.kind
        self.declare(parameter, "MPI_Fint")
        self.arguments[name] = f"{kind.name}_to_c(*{name})"
        if parameter.direction != "in":
            value = f"UNSET_HANDLE({kind.name})" if parameter.direction == "out" else self.arguments[name]
            self.convert(parameter, f"abi_{kind.name}", value, by_address=True)
        if parameter.direction in ("out", "inout"):
            self.after.append(f"HANDLE_STORE({kind.name}, {name}, c_{name});")

    def length(self, parameter: Parameter) -> str:
        """How many items of an array may be read."""
        of_comm = re.fullmatch(r"(\w+)\(comm\)", parameter.length)
        length = f"minimpi_comm_shape(comm_in(comm_to_c(*comm))).{of_comm[1]}" if of_comm else f"*{parameter.length}"
        for buffer in self.procedure.having("buffer"):
            if buffer.direction == "in" and f" of {parameter.name} " in buffer.length:
                address = f"{'section_address' if self.procedure.has_descriptors else 'buffer_to_c'}({buffer.name})"
                return f"buffer_in({address}) == MPI_IN_PLACE ? 0 : {length}"
        return f"{self.is_root()} ? {length} : 0" if parameter.at_root else length

    def is_root(self) -> str:
        line = "bool is_root = minimpi_comm_shape(comm_in(comm_to_c(*comm))).rank == *root;"
        if line not in self.before:
            self.before.append(line)
        return "is_root"

    def take_handles(self, parameter: Parameter) -> None:
        name, kind, length = parameter.name, parameter.kind, self.length(parameter)
        self.declare(parameter, "MPI_Fint")
        self.convert(parameter, f"abi_{kind.name} *",
                     f"{kind.name}s_unset(&frame, {length})" if parameter.direction == "out" else
                     f"{kind.name}s_to_c(&frame, {name}, {length})")
        if parameter.direction != "in":
            self.after.append(f"{kind.name}s_store({name}, c_{name}, {length});")

    def take_callback(self, parameter: Parameter) -> None:
        kind = parameter.kind
        c_type = kind.type_in_c(self.procedure.signature.is_large)
        is_typed = not self.procedure.function.adapter and not self.procedure.front
        self.declared.append((c_type if is_typed else "procedure *") + parameter.name)
        self.arguments[parameter.name] = parameter.name
        if not self.procedure.function.adapter:
            self.convert(parameter, c_type if is_typed else "procedure *", f"callback_to_c(&frame, {parameter.name})")

    def take_strings(self, parameter: Parameter) -> None:
        kind, text = parameter.kind.name, f"&frame, {parameter.name}, {parameter.name}_length"
        if kind == "string":
            self.convert(parameter, "char *", f"{'name' if parameter.name in NAMES else 'string'}_to_c({text})")
        elif not parameter.length:
            self.convert(parameter, "char **", f"argv_to_c({text}, {self.is_root()})")
        else:
            self.convert(parameter, "char ***" if kind == "argvs" else "char **",
                         f"{kind}_to_c({text}, {self.length(parameter)})")

    def give_string(self, parameter: Parameter) -> None:
        """A length that is also a result counts C's terminator, which Fortran's does not."""
        name, limit = parameter.name, self.by_name.get(parameter.length)
        is_given = "code == MPI_SUCCESS" + " && *flag" * ("flag" in self.by_name)
        store = f"string_store({name}, {name}_length, c_{name});"
        room = parameter.length
        if limit and limit.direction == "in":
            self.convert(limit, "int", f"string_limit(*{limit.name}, {name}_length)")
        elif limit:
            self.convert(limit, "int", f"string_limit(*{limit.name}, {name}_length) + (*{limit.name} > 0)", True)
            self.after += [f"if ({is_given} && *{limit.name} > 0)\n        {store}",
                           f"if ({is_given})\n        *{limit.name} = c_{limit.name} - 1;"]
        if limit:
            room = f"c_{limit.name}"
        self.convert(parameter, "char *", f"frame_allocate(&frame, {room} + 1, 1)")
        if not limit or limit.direction == "in":
            self.after.append(f"if ({is_given})\n        {store}")

    def give_address(self, parameter: Parameter) -> None:
        """Outside mpi_f08, the argument for a detached buffer's address may be any variable, and is left alone."""
        self.declared.append(f"void **{parameter.name}")
        self.arguments[parameter.name] = parameter.name
        if parameter.name != "baseptr":
            self.convert(parameter, "void *", "NULL", by_address=True)
            if self.procedure.is_f08:
                self.after.append(f"*{parameter.name} = buffer_to_fortran(c_{parameter.name});")

    def read_descriptor(self, buffer: Parameter) -> None:
        name = buffer.name
        start = f'&frame, "{name}", {name}'
        items = re.fullmatch(r"(partitions \* )?(\w+) of (\w+)", buffer.length)
        if not buffer.length:
            self.arguments[name] = f"section_address({name})"
        elif is_given_to_keep(buffer):
            self.convert(buffer, "void *", f"section_memory({start})")
        elif not items or self.procedure.function.chapter.startswith("Collective"):
            flags = ["STAGE_WRITTEN"] * (buffer.direction in ("out", "inout")) + \
                ["STAGE_LASTING"] * self.procedure.gives_request
            self.convert(buffer, "void *", f"stage_buffer(&frame, {name}, {' | '.join(flags) or 0})")
        elif items[2] == "1":
            self.convert(buffer, "void *", f"section_item({start}, datatype_in({self.arguments[items[3]]}))")
        else:
            count, datatype = items[2], items[3]
            given = f"(struct items){{{self.arguments[count]}, datatype_in({self.arguments[datatype]})}}"
            self.convert(buffer, "struct items", f"section_partitions({start}, *partitions, {given})" if items[1] else
                         f"section_items({start}, {given})")
            self.arguments.update({name: f"section_address({name})", count: f"c_{name}.count",
                                   datatype: f"datatype_out(c_{name}.datatype)"})

    def for_library(self, name: str) -> str:
        """An argument as the library itself takes it. Any other word stays."""
        parameter, value = self.by_name.get(name), self.arguments.get(name, name)
        kind = parameter.kind.name if parameter and parameter.direction == "in" else ""
        if kind in HANDLES:
            return f"{kind}_in({value})"
        return f"keyval_from_fortran({value})" if kind == "keyval" else value

    def call(self, prefix: str) -> str:
        signature, adapter = self.procedure.signature, self.procedure.function.adapter
        if adapter:
            name, _, rest = adapter.partition("(")
            rest = re.sub(r"\w+", lambda word: self.for_library(word[0]), rest)
            return f"{name}{'_c' * signature.is_large}(&frame, {rest}"
        arguments = ", ".join(self.arguments[each.name] for each in signature.parameters)
        return f"ABI({prefix}{signature.name})({arguments})"

    def statements(self, prefix: str) -> list[str]:
        call = self.call(prefix)
        if not self.procedure.has_ierror:
            return [f"{call};" if self.procedure.signature.is_variadic else f"return {call};"]
        if not any("&frame" in line for line in [*self.before, call]):
            return ["CALLER_ENTER();", *self.before, f"int code = {call};", *self.after, "caller_leave(ierror, code);"]
        owner = self.for_library(self.procedure.function.errors)
        return ["struct frame frame;", f'FRAME_ENTER(&frame, "P{self.procedure.signature.name}");', *self.before,
                f"int code = frame.error_class ? error_out(frame_fail(&frame, {owner})) : {call};", *self.after,
                "frame_leave(&frame, ierror, code);"]

    def definition(self, prefix: str) -> str:
        """With @ for its name."""
        signature = self.procedure.signature
        returns = signature.returns.c_type if signature.returns and self.procedure.is_function else "void"
        parameters = ", ".join(self.declared + ["MPI_Fint *ierror"] * self.procedure.has_ierror + self.hidden)
        lines = [f"    {statement}" for statement in self.statements(prefix)]
        body = "\n".join(wrap(line) if "(" in line and "\n" not in line else line for line in lines)
        return f"static {returns} @({parameters or 'void'})\n{{\n{body}\n}}\n"


def entry_points(table: Table, prefix: str, front: str = "") -> str:
    """The MPI_ procedures call C's MPI_ functions, and the PMPI_ ones C's PMPI_ functions, so that a profiler in either
    language sees a call once. Where two bindings need the same code, they share it."""
    symbols: dict[str, list[str]] = {}
    for procedure in procedures(table, front):
        symbols.setdefault(EntryPoint(procedure).definition(prefix), []).extend(procedure.symbols(prefix))
    texts = []
    for definition, names in symbols.items():
        function = "fortran_" + names[0].lower().rstrip("_")
        heading, _, body = definition.replace("@", function).partition("\n")
        texts.append(f"{wrap(heading)}\n{body}" + "".join(f"EXPORT({function}, {name});\n" for name in names))
    return FILE.format(prefix=prefix, definitions="\n".join(texts))
