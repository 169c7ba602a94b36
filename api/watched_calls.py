"""Writes the watched twins of the entry points: see lib/core/watch.h."""
from __future__ import annotations

import re
from typing import Iterator

from c_binding import NOTED_BUFFERS, measured_buffers, prototype, wrap
from table import Function, Parameter, Table

# The members of struct watched_call that take an input, by the parameter's name. A first one of a kind is found apart.
MEMBERS = {
    "dest": ("dest",), "source": ("source",), "tag": ("send_tag", "receive_tag"), "sendtag": ("send_tag",),
    "recvtag": ("receive_tag",), "root": ("root",), "partitions": ("partitions",), "target_rank": ("target_rank",),
    "assert": ("assertions",), "lock_type": ("lock_type",), "target_disp": ("target_displacement",),
    "target_count": ("target_count",), "target_datatype": ("target_datatype",),
}
FIRST_OF_KIND = ("comm", "win", "file", "op", "group")
HANDLES = ("comm", "datatype", "errhandler", "file", "group", "info", "message", "op", "request", "win")
BLOCKS = re.compile(r"(?:(?P<blocks>\w+)(?:\(comm\))? \* )?(?:(?P<whole>sum|own)\()?(?P<count>\w+)\)?"
                    r"(?: of (?P<datatype>\w+))?(?: at (?P<displacements>\w+))?")
DESCRIPTIONS = """/* The functions that can be watched, generated from api/functions.txt. */

const struct watched_function watched_functions[] = {{
{functions}
}};
const size_t watched_function_count = COUNT_OF(watched_functions);
"""


def watched(table: Table) -> list[Function]:
    return [function for function in table.functions.values() if function.edge == "running"]


def family_of(table: Table, name: str) -> tuple[str, str]:
    """The family and the manner."""
    name = re.sub("_c$", "", name)
    blocking = re.sub(r"^MPI_I(\w)", lambda match: "MPI_" + match[1].upper(), name)
    blocking = re.sub(r"^(MPI_\w+?)_i(read|write|dup|flush)", r"\1_\2", blocking)
    if blocking != name and blocking in table.functions:
        name, manner = blocking, "NONBLOCKING"
    elif name.endswith("_init"):
        name, manner = name[:-len("_init")], "PERSISTENT"
    else:
        manner = "BLOCKING"
    return "FAMILY_" + name.partition("_")[2].upper(), "CALL_" + manner


def families(table: Table) -> str:
    names = sorted({family_of(table, function.signature.name)[0] for function in watched(table)})
    return "enum family {\n" + "".join(f"    {name},\n" for name in names) + "    FAMILIES\n};\n"


def description(table: Table, function: Function) -> str:
    signature = function.signature
    makes_object = any(each.direction == "out" and each.kind.name in HANDLES for each in signature.parameters)
    is_collective = function.body.startswith(("BLOCKING(", "NONBLOCKING(", "PERSISTENT("))
    has_root = any(each.name == "root" for each in signature.parameters)
    flags = ", ".join(str(flag).lower() for flag in (is_collective, makes_object, has_root))
    buffers = ", ".join(f'"{each.name}"' for each in measured_buffers(signature)[:NOTED_BUFFERS]) or '""'
    return f'    {{"P{signature.name}", {", ".join(family_of(table, signature.name))}, {flags}, {{{buffers}}}}},'


def numbers(name: str) -> str:
    return f"(struct watched_numbers){{{name}, sizeof *{name}}}"


def buffer(parameter: Parameter, parameters: dict[str, Parameter]) -> dict[str, str]:
    match = BLOCKS.fullmatch(parameter.length)
    assert match, parameter
    count, datatype = match["count"], match["datatype"] or "MPI_BYTE"
    has_counts = count in parameters and bool(parameters[count].length)
    blocks = parameters[count].length.partition("(")[0] if has_counts else match["blocks"] or "one"
    members = {
        "name": f'"{parameter.name}"', "address": parameter.name, "blocks": "BLOCKS_" + blocks.upper(),
        "counts" if has_counts else "count": numbers(count) if has_counts else count,
        "datatypes" if datatype in parameters and parameters[datatype].length else "datatype": datatype,
        "displacements": match["displacements"] and numbers(match["displacements"]),
        "is_read": parameter.direction != "out" and "true",
        "is_written": parameter.direction in ("out", "inout") and "true",
        "is_at_root": parameter.at_root and "true", "is_own_count": match["whole"] == "own" and "true",
    }
    return {member: value for member, value in members.items() if value}


def members_of(parameter: Parameter, has_window: bool) -> Iterator[tuple[str, str]]:
    name, kind, is_input = parameter.name, parameter.kind.name, parameter.direction == "in"
    if kind in FIRST_OF_KIND and parameter.direction != "out" and not parameter.length:
        yield kind, name if is_input else f"{name} ? *{name} : NULL"
    elif kind == "request":
        yield "requests", f"&{name}" if is_input and not parameter.length else name
        yield "request_count", parameter.length or "1"
    elif kind in ("message", "win"):
        yield "new_win" if kind == "win" else kind, name
    elif name in ("flag", "outcount") and parameter.direction == "out" and kind != "count":
        yield "flag", name
    elif is_input and not parameter.length:
        yield from ((member, name) for member in MEMBERS.get("target_rank" if has_window and name == "rank" else name,
                                                             ()))


def filling(variable: str, structs: dict[str, dict[str, str]]) -> list[str]:
    """For an initializer, or memset(), gcc clears it with `rep stos`, which takes 15 ns to start."""
    return [f"    explicit_bzero(&{variable}, sizeof {variable});",
            *(f"    {name}.{member} = {value};" for name, members in structs.items()
              for member, value in members.items())]


def twin(table: Table, function: Function, index: int) -> str:
    signature = function.signature
    parameters = {parameter.name: parameter for parameter in signature.parameters}
    members = {"function": f"&watched_functions[{index}]", "stack": "__builtin_dwarf_cfa()"}
    for parameter in signature.parameters:
        for member, value in members_of(parameter, "win" in parameters):
            members.setdefault(member, value)
    buffers = [buffer(parameter, parameters) for parameter in measured_buffers(signature)]
    lines = ["    struct watched_call call;", ""]
    if buffers:
        members.update(buffers="given_buffers", buffer_count=str(len(buffers)))
        lines = [f"    struct watched_buffer given_buffers[{len(buffers)}];", *lines,
                 *filling("given_buffers", {f"given_buffers[{i}]": each for i, each in enumerate(buffers)})]
    lines += filling("call", {"call": members})
    callee = "P" + signature.name
    if family_of(table, signature.name)[0] == "FAMILY_SEND":
        callee = f"(call.is_synchronous ? {callee.replace('Isend', 'Issend').replace('Send', 'Ssend')} : {callee})"
    heading = prototype(signature, "static ", "watched_")
    lines += [f"    if (!watch_begin(&call, {function.errors}))", "        return call.error;",
              wrap(f"    return watch_end(&call, {callee}({', '.join(parameters)}));")]
    return f"{heading}\n{{\n" + "\n".join(lines) + "\n}\n"


def descriptions(table: Table) -> str:
    return DESCRIPTIONS.format(functions="\n".join(description(table, function) for function in watched(table)))


def twins(table: Table, file: str) -> str:
    """What follows the entry points of a source file."""
    definitions = [twin(table, each, index) for index, each in enumerate(watched(table)) if each.file == file]
    return "\n".join(['\n#include "lib/core/watch.h"\n\n#include <string.h>\n', *definitions]) if definitions else ""
