"""Writes mpif.h and the source of the modules. They only declare: every procedure is an external one, in C."""
from __future__ import annotations

import re
import textwrap
from typing import Iterable, Iterator

from fortran_procedures import HANDLES, Procedure, is_callback, name_of, procedures
from table import Constant, Parameter, Signature, Table

WIDTH = 120
# Kinds are stated, so that no option of the compiler changes them.
INTEGER = "integer(c_int)"
INTEGERS = {"MPI_Aint": "integer(MPI_ADDRESS_KIND)", "MPI_Count": "integer(MPI_COUNT_KIND)",
            "MPI_Offset": "integer(MPI_OFFSET_KIND)"}
ONLY_IN_FORTRAN = {"MPI_STATUS_SIZE": 8, "MPI_SOURCE": 1, "MPI_TAG": 2, "MPI_ERROR": 3}
KINDS = {"MPI_INTEGER_KIND": 4, "MPI_ADDRESS_KIND": 8, "MPI_OFFSET_KIND": 8, "MPI_COUNT_KIND": 8}
# The common block, in the order of `enum special_constant` in lib/init/binding.h: the type, the name and the shape.
SPECIAL_CONSTANTS = [
    ("integer(4)", "MPI_STATUS_IGNORE", "(8)"), ("integer(4)", "MPI_STATUSES_IGNORE", "(8, 1)"),
    ("integer(4)", "MPI_BOTTOM", ""), ("integer(4)", "MPI_IN_PLACE", ""), ("integer(4)", "MPI_BUFFER_AUTOMATIC", ""),
    ("integer(4)", "MPI_ERRCODES_IGNORE", "(1)"), ("integer(4)", "MPI_UNWEIGHTED", "(1)"),
    ("integer(4)", "MPI_WEIGHTS_EMPTY", "(1)"), ("character(4)", "MPI_ARGV_NULL", "(1)"),
    ("character(4)", "MPI_ARGVS_NULL", "(1, 1)"),
]
TYPED_STATUSES = [("type(MPI_Status)", "MPI_STATUS_IGNORE", ""), ("type(MPI_Status)", "MPI_STATUSES_IGNORE", "(1)")]
# The callbacks of MPI-1, which mpi_f08 lacks.
OLD_CALLBACKS = ("MPI_Copy_function", "MPI_Delete_function")
HEADER_START = """! MPI for Fortran, in fixed or free form. It is generated from the
! tables in minimpi's api/. Prefer "use mpi_f08", which checks calls.
"""


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]


def continued(line: str) -> str:
    return " &\n".join(textwrap.wrap(line, WIDTH - 2, subsequent_indent=" " * 10, break_long_words=False))


def constants(table: Table) -> Iterator[tuple[Constant, int]]:
    """Those that are numbers or handles, with their values in Fortran."""
    for constant in table.constants.values():
        is_number = constant.kind.c_type in ("int", "MPI_Offset") and not constant.is_array
        if (is_number or constant.kind.name in HANDLES) and not constant.name.startswith(("MPI_T_", "MPI_F_")):
            value = int(table.constants.get(constant.value, constant).value, 0)
            # C's limits on strings count the terminator.
            yield constant, value - constant.name.startswith("MPI_MAX_")


def numbers(table: Table) -> list[str]:
    return [f"integer(4), parameter :: {name} = {value}" for name, value in ONLY_IN_FORTRAN.items()] + \
        [f"integer({8 if constant.kind.name == 'view_offset' else 4}), parameter :: {constant.name} = {value}"
         for constant, value in constants(table) if constant.kind.name not in HANDLES]


def handles(table: Table, is_f08: bool) -> Iterator[str]:
    for constant, value in constants(table):
        if constant.kind.name in HANDLES:
            name = HANDLES[constant.kind.name]
            yield f"type({name}), parameter :: {constant.name} = {name}({value})" if is_f08 else \
                f"integer(4), parameter :: {constant.name} = {value}"


def special_constants(is_f08: bool) -> Iterator[str]:
    for fortran_type, name, shape in TYPED_STATUSES + SPECIAL_CONSTANTS[2:] if is_f08 else SPECIAL_CONSTANTS:
        yield f"{fortran_type}{', target' * is_f08} :: {name}{shape}"
        yield f"common /minimpi_constants/ {name}"


def predefined_callbacks(table: Table, is_f08: bool) -> Iterator[str]:
    for constant in table.constants.values():
        kind = constant.kind.name
        if kind.startswith("MPI_") and (kind not in OLD_CALLBACKS if is_f08 else not kind.endswith("_c")):
            yield f"procedure({kind}) :: {constant.name}" if is_f08 else f"external {constant.name}"


def type_of(parameter: Parameter, is_large: bool, is_f08: bool) -> tuple[str, str]:
    """The type and the shape of anything but a buffer."""
    kind = parameter.kind.name
    c_type = parameter.kind.type_in_c(is_large)
    shape = "(*)" if parameter.length else ""
    if is_callback(parameter):
        return f"procedure({c_type.rstrip(' *')})" if is_f08 else "external", ""
    if kind in HANDLES and is_f08:
        return f"type({HANDLES[kind]})", shape
    if kind == "f08_status" or (kind == "status" and is_f08):
        return "type(MPI_Status)", shape
    return {
        "status": (INTEGER, "(MPI_STATUS_SIZE, *)" if shape else "(MPI_STATUS_SIZE)"),
        "fint_status": (INTEGER, "(MPI_STATUS_SIZE)"),
        "logical": ("logical(4)", shape),
        "range": (INTEGER, "(3, *)"),
        "attribute": (INTEGERS["MPI_Aint"], ""),
        "address": ("type(c_ptr)" if is_f08 else INTEGERS["MPI_Aint"], ""),
        "string": ("character(*)", ""),
        "strings": ("character(*)", "(*)"),
        "argvs": ("character(*)", f"({parameter.length}, *)"),
    }.get(kind, (INTEGERS.get(c_type, INTEGER), shape))


def intent_of(parameter: Parameter, is_f08: bool) -> str:
    """A result that may be a special constant has none. In mpi, results keep their values until the call sets them,
    since old programs pass one variable as input and as result."""
    kind = parameter.kind.name
    if is_callback(parameter):
        return ""
    if parameter.direction in ("in", "ref"):
        return ", intent(in)"
    if kind in ("status", "weight") or (kind == "error" and parameter.length):
        return ""
    return f", intent({parameter.direction if is_f08 else 'inout'})"


def any_type(name: str, attributes: str) -> list[str]:
    return [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}", f"!DIR$ IGNORE_TKR {name}", f"type(*){attributes} :: {name}(*)"]


def declare_buffer(buffer: Parameter, procedure: Procedure) -> list[str]:
    """TARGET tells the compiler that the library may keep the address, even if the user forgets ASYNCHRONOUS."""
    attributes = ", intent(in)" * (buffer.direction == "in" and bool(buffer.length))
    if procedure.is_f08:
        return [f"type(*){attributes}{', asynchronous, target' * procedure.is_asynchronous} :: {buffer.name}(..)"]
    return any_type(buffer.name, attributes + ", target" * procedure.is_asynchronous)


def declare(parameter: Parameter, procedure: Procedure, as_pointer: bool) -> list[str]:
    if parameter.kind.name == "buffer":
        return declare_buffer(parameter, procedure)
    if parameter.kind.name == "address" and not procedure.is_f08 and not procedure.has_pointer_form:
        return any_type(parameter.name, "")
    fortran_type, shape = type_of(parameter, procedure.signature.is_large,
                                  procedure.is_f08 or (as_pointer and parameter.kind.name == "address"))
    return [f"{fortran_type}{intent_of(parameter, procedure.is_f08)} :: {name_of(parameter)}{shape}"]


def result_type(signature: Signature) -> str:
    return INTEGERS.get(signature.returns.c_type, "real(8)") if signature.returns else ""


def interface_body(procedure: Procedure, prefix: str, as_pointer: bool = False) -> list[str]:
    name = prefix + procedure.name + "_cptr" * as_pointer
    word = "function" if procedure.is_function else "subroutine"
    dummies = ", ".join([*map(name_of, procedure.parameters), *["ierror"] * procedure.has_ierror])
    lines = [line for parameter in procedure.parameters for line in declare(parameter, procedure, as_pointer)]
    if procedure.has_ierror:
        lines.append(f"{INTEGER}, {'optional, intent(out)' if procedure.is_f08 else 'intent(inout)'} :: ierror")
    if procedure.is_function:
        lines.append(f"{result_type(procedure.signature)} :: {name}")
    binding = f' bind(C, name="{name}")' * procedure.is_bind_c
    return [f"{word} {name}({dummies}){binding}", *indented(["import", *lines]), f"end {word}"]


def interfaces(table: Table, is_f08: bool) -> Iterator[str]:
    """In mpi a procedure is generic only if it must be, since a generic one takes no array element for an array."""
    families: dict[str, list[Procedure]] = {}
    for procedure in procedures(table):
        if procedure.is_f08 == is_f08:
            families.setdefault(procedure.generic_name, []).append(procedure)
    for prefix in "", "P":
        for name, family in families.items():
            bodies = [interface_body(procedure, prefix, as_pointer) for procedure in family
                      for as_pointer in [False, True][:1 + procedure.has_pointer_form]]
            yield f"interface {prefix}{name}" if is_f08 or len(bodies) > 1 else "interface"
            yield from indented(line for body in bodies for line in body)
            yield "end interface"


def only_in_fortran(is_f08: bool) -> Iterator[str]:
    """MPI_Sizeof takes a descriptor in both modules, so mpif.h must not find it under its plain name."""
    for prefix in "", "P":
        size_of, sync = f"{prefix}MPI_Sizeof", f"{prefix}MPI_F_sync_reg"
        yield f"interface {size_of}"
        yield f"  subroutine {size_of}_{'f08ts' if is_f08 else 'fts'}(x, size, ierror)"
        yield from indented(["import", "type(*), intent(in) :: x(..)", f"{INTEGER}, intent(out) :: size",
                             f"{INTEGER}{', optional' * is_f08}, intent(out) :: ierror"], 2)
        yield from ["  end subroutine", "end interface", f"interface {sync}" if is_f08 else "interface"]
        if is_f08:
            yield f'  subroutine {sync}_f08ts(buf) bind(C, name="{sync}_f08ts")'
            yield "    type(*), asynchronous, target :: buf(..)"
        else:
            yield from [f"  subroutine {sync}(buf)", *indented(any_type("buf", ", target"), 2)]
        yield from ["  end subroutine", "end interface"]


def callback_interfaces(table: Table) -> Iterator[str]:
    """A user's procedure must match exactly, and the standard gives these no intents."""
    for callback in table.callbacks:
        if callback.name.startswith("MPI_T_") or callback.name in OLD_CALLBACKS:
            continue
        names = [parameter.name for parameter in callback.parameters] + ["ierror"] * bool(callback.returns)
        types = ["type(c_ptr), value" if parameter.kind.name == "buffer" else
                 type_of(parameter, callback.is_large, is_f08=True)[0] for parameter in callback.parameters]
        yield f"subroutine {callback.name}({', '.join(names)})"
        yield from indented(["import", *(f"{each} :: {name}" for each, name in zip([*types, INTEGER], names))])
        yield "end subroutine"


def handle_types() -> Iterator[str]:
    for name in HANDLES.values():
        yield from [f"type, bind(C) :: {name}", f"  {INTEGER} :: MPI_VAL", "end type"]
    for operator, stem in ("==", "equal"), ("/=", "unequal"):
        yield f"interface operator({operator})"
        for kind, name in HANDLES.items():
            yield from indented([f"elemental logical(4) function minimpi_{stem}_{kind}(a, b)", "  import",
                                 f"  type({name}), intent(in) :: a, b", "end function"])
        yield "end interface"
        yield "private :: " + ", ".join(f"minimpi_{stem}_{kind}" for kind in HANDLES)


def modules(table: Table, template: str) -> str:
    parts = {
        "NUMBERS": numbers(table),
        "HANDLE_TYPES": handle_types(),
        "CALLBACKS": callback_interfaces(table),
        **{name: [*handles(table, is_f08), *special_constants(is_f08), *predefined_callbacks(table, is_f08),
                  *interfaces(table, is_f08), *only_in_fortran(is_f08)]
           for name, is_f08 in [("MPI", False), ("MPI_F08", True)]},
    }
    return re.sub(r"( *)@(\w+)@", lambda match: "\n".join(continued(match[1] + line) for line in parts[match[2]]),
                  template)


def header(table: Table) -> str:
    """No line is continued, which is what the two source forms differ in."""
    lines = [f"integer(4), parameter :: {name} = {value}" for name, value in KINDS.items()]
    lines += [f"logical(4), parameter :: {name} = .false."
              for name in ("MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING")]
    lines += [*numbers(table), *handles(table, False), *special_constants(False), *predefined_callbacks(table, False)]
    lines += [f"{result_type(procedure.signature)}, external :: {prefix}{procedure.name}" for prefix in ("", "P")
              for procedure in procedures(table) if procedure.is_function and not procedure.is_f08]
    return HEADER_START + "".join(f"{line}\n" for line in indented(lines, 3))
