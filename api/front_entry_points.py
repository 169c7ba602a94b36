"""Writes the C functions of another library's ABI. They convert with what fronts/front.h declares, and call ours."""
from __future__ import annotations

import re
from dataclasses import replace

from c_binding import prototype, wrap
from fortran_procedures import HANDLES, is_callback
from other_abis import BIT_SETS, NUMBERS, Abi
from table import Function, Kind, Parameter, Signature, Table

FILE = """/* Generated from api/functions.txt and api/removed.txt. */
#include "fronts/adapters.h"
#include "fronts/arguments.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

{definitions}"""
CONVERTED = (*HANDLES, *NUMBERS, *BIT_SETS, "error")


def is_status(parameter: Parameter) -> bool:
    return parameter.kind.name.endswith("status")


def in_abi(kind: Kind) -> Kind:
    if kind.name in HANDLES:
        return Kind(kind.name, f"abi_{kind.name}", f"abi_{kind.name}")
    if kind.name.endswith("status"):
        return Kind(kind.name, "[const] abi_status *", "[const] abi_status *")
    return Kind(kind.name, "procedure *", "procedure *") if kind.name.startswith("MPI_") else kind


def signature_in_abi(signature: Signature) -> Signature:
    """Both ABIs have the count of a partition as MPI 4 has it."""
    return replace(signature, returns=signature.returns and in_abi(signature.returns),
                   parameters=tuple(replace(each, kind=in_abi(each.kind)) for each in signature.parameters),
                   is_large=signature.is_large or any(each.name == "partitions" for each in signature.parameters))


class EntryPoint:
    """Each `take_` method says how the value of one parameter gets to the library and back."""

    def __init__(self, table: Table, abi: Abi, function: Function) -> None:
        self.table, self.abi, self.function, self.signature = table, abi, function, function.signature
        self.by_name = {parameter.name: parameter for parameter in self.signature.parameters}
        self.before: list[str] = []
        self.after: list[str] = []
        self.arguments = {name: name for name in self.by_name}
        # Such a function only stores or fetches a source, a tag and an error, which may never have been set.
        self.keeps_fields = any(is_status(each) and each.direction != "out" for each in self.signature.parameters)
        for parameter in self.signature.parameters:
            self.take(parameter)

    def take(self, parameter: Parameter) -> None:
        name, kind = parameter.name, parameter.kind.name
        if is_status(parameter):
            (self.take_statuses if parameter.length else self.take_status)(parameter)
        elif kind in ("buffer", "weight") and parameter.length:
            self.arguments[name] = f"{kind}_in({name})"
        elif kind == "address" and name != "baseptr":
            self.after.append(f"if (code == MPI_SUCCESS)\n        address_out({name});")
        elif kind == "string" and parameter.direction == "out" and parameter.length.startswith("MPI_MAX_"):
            self.give_string(parameter)
        elif kind in CONVERTED and not (self.keeps_fields and kind in ("rank", "tag", "error")):
            (self.take_array if parameter.length else self.take_value)(parameter)

    def take_value(self, parameter: Parameter) -> None:
        name, kind = parameter.name, parameter.kind
        if parameter.direction == "in":
            self.arguments[name] = f"{kind.name}_in({name})"
            return
        start = "NULL" if kind.name in HANDLES else "UNSET"
        if parameter.direction != "out":
            start = f"{name} ? {kind.name}_in(*{name}) : {start}"
        self.before.append(f"{kind.c_type} old_{name} = {start}, own_{name} = old_{name};")
        self.arguments[name] = f"({name} ? &own_{name} : NULL)"
        self.after.append(f"if (own_{name} != old_{name})\n        *{name} = {kind.name}_out(own_{name});")

    def length(self, parameter: Parameter) -> str:
        """How many items of an array may be read."""
        of_comm = re.fullmatch(r"(\w+)\(comm\)", parameter.length)
        length = f"minimpi_comm_shape(comm_in(comm)).{of_comm[1]}" if of_comm else parameter.length
        if length in self.by_name and self.by_name[length].direction != "in":
            length = f"{length} ? *{length} : 0"
        for buffer in self.signature.parameters:
            if buffer.direction == "in" and f" of {parameter.name} " in buffer.length:
                return f"buffer_in({buffer.name}) == MPI_IN_PLACE ? 0 : {length}"
        return f"minimpi_comm_shape(comm_in(comm)).rank == root ? {length} : 0" if parameter.at_root else length

    def take_array(self, parameter: Parameter) -> None:
        """The edges of a graph have no special ranks, and the library converts the codes of a spawn."""
        name, kind = parameter.name, parameter.kind
        if kind.name == "error" or parameter.length.startswith(("sum(", "last(")):
            return
        unset = "NULL" if kind.name in HANDLES else "UNSET"
        loop = f"for (MPI_Count i = 0; own_{name} && i < {name}_length; i++)\n        "
        self.before += [f"MPI_Count {name}_length = {self.length(parameter)};",
                        f"{kind.c_type} *own_{name} = FRAME_ARRAY(&frame, {kind.c_type}, {name}, {name}_length);"]
        self.arguments[name] = f"own_{name}"
        if kind.name == "request":
            self.before.append(f"requests_in(own_{name}, {name}, {name}_length);")
        else:
            value = unset if parameter.direction == "out" else f"{kind.name}_in({name}[i])"
            self.before.append(f"{loop}own_{name}[i] = {value};")
        if parameter.direction != "in":
            self.after.append(f"{loop}if (own_{name}[i] != {unset})\n"
                              f"            {name}[i] = {kind.name}_out(own_{name}[i]);")

    def take_status(self, parameter: Parameter) -> None:
        name = parameter.name
        start = f"status_unset({name}, &own_{name})" if parameter.direction == "out" else \
            f"status_copy_in({name}, &own_{name})"
        self.before.append(f"MPI_Status own_{name}, *given_{name} = {start};")
        self.arguments[name] = f"{'(MPI_Fint *)' * (parameter.kind.name == 'fint_status')}given_{name}"
        if self.keeps_fields and parameter.direction != "in":
            self.after.append(f"if (code == MPI_SUCCESS)\n        status_copy_out({name}, given_{name});")
        elif parameter.direction != "in":
            self.after.append(f"status_store({name}, given_{name});")

    def take_statuses(self, parameter: Parameter) -> None:
        name = parameter.name
        self.before.append(f"MPI_Status *own_{name} = statuses_unset(&frame, {name}, {parameter.length});")
        self.arguments[name] = f"own_{name}"
        self.after.append(f"statuses_store({name}, own_{name}, {parameter.length});")

    def give_string(self, parameter: Parameter) -> None:
        """It is cut if the ABI has less room."""
        name, limit = parameter.name, parameter.length
        if self.abi.integers[limit] < int(self.table.constants[limit].value, 0):
            self.before.append(f"char own_{name}[{limit}];")
            self.arguments[name] = f"({name} ? own_{name} : NULL)"
            length = "resultlen" if "resultlen" in self.by_name else "NULL"
            self.after.append("if (code == MPI_SUCCESS)\n        "
                              f"string_out({name}, own_{name}, ABI_{limit}, {length});")

    def call(self) -> str:
        name = self.signature.name
        if signature_in_abi(self.signature).is_large and not self.signature.is_large:
            name += "_c"
        casts = {each.name: f"({each.kind.type_in_c(self.signature.is_large)})"
                 for each in self.signature.parameters if is_callback(each)}
        call = f"NATIVE({name})({', '.join(casts.get(key, '') + value for key, value in self.arguments.items())})"
        words = {**self.arguments, "NAME": f'"P{name}"', "CALL": call}
        front = self.function.front
        if self.signature.is_large and "CALL" not in front:
            front = front.replace("(", "_c(", 1)
        return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), front) if front else call

    def statements(self) -> list[str]:
        returns = self.signature.returns.name if self.signature.returns else ""
        call = self.call()
        if returns != "error":
            return [f"return {returns}_out({call});" if returns in HANDLES else f"return {call};"]
        start, end = ["const void *outer = FRONT_ENTER();"], ["return front_leave(outer, code);"]
        if any("&frame" in line for line in self.before):
            owner = self.arguments.get(self.function.errors, self.function.errors)
            start += ["struct frame frame;", f'frame_init(&frame, "P{self.signature.name}");']
            end.insert(0, "frame_finish(&frame);")
            call = f"frame.error_class ? frame_fail(&frame, {owner}) : {call}"
        return [*start, *self.before, f"int code = {call};", *self.after, *end]

    def definition(self) -> str:
        name = self.signature.name
        lines = [f"    {statement}" for statement in self.statements()]
        body = "\n".join(wrap(line) if "(" in line and "\n" not in line else line for line in lines)
        text = f"{prototype(signature_in_abi(self.signature), prefix='abi_P')}\n{{\n{body}\n}}\nABI_TWIN({name});\n"
        if self.abi.has_objects and name.endswith("_init") and self.function.chapter.startswith("Collective"):
            text += f"ABI_ALIAS({name}, {name.replace('MPI_', 'MPIX_')});\n"  # as Open MPI 4 has them
        return text


def declarations(table: Table) -> str:
    """A list of the library's functions, and the ABI's own, whose names start with abi_ only in C."""
    functions = table.functions.values()
    own = [function.signature for function in functions if not function.file.startswith("fronts/")]
    lines = ["/* Generated from api/functions.txt and api/removed.txt. */", "#define FOR_NATIVE_FUNCTIONS(apply)" +
             "".join(f" \\\n    apply({signature.name})" for signature in own), ""]
    for function in functions:
        for prefix in "", "P":
            lines.append(f"{prototype(signature_in_abi(function.signature), 'EXPORTED ', 'abi_' + prefix)}\n"
                         f'    __asm__("{prefix}{function.signature.name}");')
    return "\n".join(lines) + "\n"


def entry_points(table: Table, abi: Abi) -> str:
    return FILE.format(definitions="\n".join(EntryPoint(table, abi, function).definition()
                                             for function in table.functions.values()))
