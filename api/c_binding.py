"""Writes mpi.h, the C entry points and the rows of the library's tables of constants."""
from __future__ import annotations

import re
from dataclasses import replace
from itertools import groupby
from typing import Iterable, Iterator

from table import Constant, Function, Parameter, Signature, Table

WIDTH = 120
EDGE_CALLS = {
    "running": "call_leave({errors}, {body})",
    "any-time": "CALL_ANY_TIME({errors}, {body})",
    "tool": "TOOL_CALL({body})",
    "none": "{body}",
}
NOTED_BUFFERS = 2  # as in lib/core/call.h
HAS_OBJECT = ("comm", "datatype", "file", "group", "info", "op", "session", "win")
ENTRY_POINTS = """/* The entry points of {file}, generated from api/functions.txt. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

{definitions}
#pragma GCC diagnostic pop
"""


def wrap(line: str) -> str:
    """Breaks a long line after commas, and aligns the rest with its first parenthesis."""
    indent = " " * (line.index("(") + 1)
    first, *parts = re.split(r"(?<=,) ", line)
    lines = [first]
    for part in parts:
        if len(lines[-1]) + len(part) < WIDTH:
            lines[-1] += " " + part
        else:
            lines.append(indent + part)
    return "\n".join(lines)


def declare(parameter: Parameter, is_large: bool) -> str:
    c_type = parameter.kind.type_in_c(is_large)
    const = "const " if parameter.direction == "in" else ""
    if c_type.endswith("*"):
        return c_type.replace("[const] ", const) + parameter.name
    base, bracket, dimensions = c_type.partition("[")
    if base.endswith("*"):
        return f"{base}{parameter.name}[]"
    if parameter.length:
        return f"{const}{base} {parameter.name}[]{bracket}{dimensions}"
    return f"{base} {'' if const else '*'}{parameter.name}"


def prototype(signature: Signature, before: str = "", prefix: str = "") -> str:
    parameters = [declare(parameter, signature.is_large) for parameter in signature.parameters]
    returns = signature.returns.c_type if signature.returns else "void"
    listed = ", ".join(parameters + ["..."] * signature.is_variadic) or "void"
    return wrap(f"{before}{returns} {prefix}{signature.name}({listed})")


def define(constant: Constant) -> str:
    c_type = constant.kind.c_type.replace("[const] ", "").replace("[]", "*") + " *" * constant.is_array
    value = constant.value
    if c_type != "int" and not value.startswith("MPI_"):
        value = f"(({c_type}){value})"
    elif value.startswith("-"):
        value = f"({value})"
    return f"#define {constant.name} {value}"


def by_chapter(lines: Iterable[tuple[str, str]]) -> str:
    """Takes pairs of a chapter and a line of it."""
    return "\n\n".join(f"/* {chapter} */\n\n" + "\n".join(line for _, line in group)
                       for chapter, group in groupby(lines, lambda pair: pair[0]))


def header(table: Table, template: str) -> str:
    declared = [function for function in table.functions.values() if function.header == "mpi.h"]
    chapters = [function.chapter for function in declared]
    declared.sort(key=lambda function: (chapters.index(function.chapter), function.signature.name))
    parts = {
        "CALLBACKS": "\n".join(prototype(callback, before="typedef ") + ";" for callback in table.callbacks),
        "CONSTANTS": by_chapter((constant.chapter, define(constant)) for constant in table.constants.values()),
        "FUNCTIONS": by_chapter((function.chapter, prototype(function.signature) + ";") for function in declared),
        "TWINS": "\n".join(prototype(function.signature, prefix="P") + ";" for function in declared
                           if function.signature.name.startswith("MPI_")),
    }
    return re.sub(r"@(\w+)@", lambda match: parts[match[1]], template)


def check(parameter: Parameter, sort: str) -> Iterator[str]:
    """Statements that check an argument. An object takes the name of its parameter."""
    name, kind = parameter.name, parameter.kind.name.replace("win", "window")
    if not is_found(parameter):
        yield f'TRY(check_pointer({name}, "{name}"));'
        return
    finder = f"{kind}_find_{sort}" if sort else f"{kind}_find"
    yield f"{'const ' * (finder == 'info_find')}struct {kind} *{name};"
    if parameter.direction == "inout":
        yield f'TRY(check_pointer({name}_handle, "{name}"));'
    yield f'TRY({finder}({"*" * (parameter.direction == "inout")}{name}_handle, "{name}", &{name}));'


def is_found(parameter: Parameter) -> bool:
    return parameter.kind.name in HAS_OBJECT and parameter.direction != "out" and not parameter.length


def store(output: Parameter, value: str) -> str:
    if output.kind.c_type == output.kind.large_c_type:
        return f"*{output.name} = {value};"
    return f"TRY(result_set(RESULT({output.name}), {value}));"


def checker(function: Function) -> str:
    """A function that checks the marked arguments, in their order, and then does what the entry says."""
    parameters, checks = function.signature.parameters, function.checks
    renamed = tuple(replace(parameter, name=parameter.name + "_handle")
                    if parameter.name in checks and is_found(parameter) else parameter for parameter in parameters)
    lines = [line for parameter in parameters if parameter.name in checks
             for line in check(parameter, checks[parameter.name])]
    lines += map(store, (parameter for parameter in parameters if parameter.direction == "out"), function.results)
    heading = prototype(replace(function.signature, parameters=renamed), "static inline ", "checked_")
    return heading + "\n{\n" + "".join(f"    {line}\n" for line in lines) + f"    return {function.body};\n}}\n\n"


def measured_buffers(signature: Signature) -> list[Parameter]:
    return [parameter for parameter in signature.parameters if parameter.kind.name == "buffer" and parameter.length]


def opening(signature: Signature, names: str) -> str:
    """What a function that needs the library to be running does first."""
    lines = ["    CALL_ENTER();", "    if (call_is_diverted())",
             wrap(f"        return watched_{signature.name}({names});"),
             *(f"    this_thread.buffers[{index}] = {parameter.name};"
               for index, parameter in enumerate(measured_buffers(signature)[:NOTED_BUFFERS]))]
    return "".join(line + "\n" for line in lines)


def entry_point(function: Function) -> str:
    names = ", ".join(parameter.name for parameter in function.signature.parameters)
    body = f"checked_{function.signature.name}({names})" if function.checks else function.body
    call = EDGE_CALLS[function.edge].format(errors=function.errors, body=body)
    statement = f"    return {call};"
    is_watched = function.edge == "running"
    twin = prototype(function.signature, "static COLD NOINLINE ", "watched_") + ";\n" if is_watched else ""
    return (f"{checker(function) if function.checks else ''}{twin}"
            f"TWIN({function.signature.name});\n{prototype(function.signature, prefix='P')}\n"
            f"{{\n{opening(function.signature, names) if is_watched else ''}"
            f"{wrap(statement) if '(' in call else statement}\n}}\n")


def entry_points(table: Table) -> dict[str, str]:
    """The text that each source file includes, by the name of that file."""
    definitions: dict[str, list[str]] = {}
    for function in table.functions.values():
        definitions.setdefault(function.file, []).append(entry_point(function))
    return {file: ENTRY_POINTS.format(file=file, definitions="\n".join(texts)) for file, texts in definitions.items()}


def rows(table: Table) -> dict[str, str]:
    """Initialisers for the library's tables, by the name of their file."""
    constants = table.constants.values()
    return {
        "core/error_classes.inc": "".join(f'{{{constant.name}, "{constant.name}", "{constant.meaning}"}},\n'
                                          for constant in constants if constant.meaning),
        "datatype/by_handle.inc": "".join(f"[{constant.value} - FIRST_PREDEFINED_DATATYPE] = &type_{constant.name},\n"
                                          for constant in constants if constant.kind.name == "datatype"
                                          and constant.value.startswith("0x") and not constant.name.endswith("_NULL")),
    }
