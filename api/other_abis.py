"""Reads the facts about the other libraries' ABIs, and writes each one's types, constants and conversions."""
from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

from fortran_procedures import HANDLES
from table import Constant, Signature, Table, TableError, read_entries

LIBRARIES = ("mpich", "open_mpi")
# Kinds whose named values are exchanged for each other. The library itself takes the ABI's default for a darg.
NUMBERS = ("rank", "tag", "keyval", "thread_level", "lock_type", "whence", "order", "distribution", "combiner",
           "typeclass", "comparison", "topology", "split_type", "flavor", "model", "view_offset", "t_bind", "t_class",
           "t_scope", "t_verbosity")
BIT_SETS = ("amode", "assertion")
# Numbers among the datatypes that the library has no use for.
MARKERS = {"MPI_LB": "0x2fe", "MPI_UB": "0x2ff"}


@dataclass
class Abi:
    name: str
    values: dict[str, str] = field(default_factory=dict)  # as C has them
    integers: dict[str, int] = field(default_factory=dict)  # as Fortran has them
    extensions: list[str] = field(default_factory=list)

    @property
    def has_objects(self) -> bool:
        """Whether a handle is an address."""
        return self.name == "open_mpi"

    def has(self, function: Signature) -> bool:
        """Open MPI's has no large counts, nor all the datatypes that the calls about the standard ABI speak of."""
        return self.name != "open_mpi" or not (function.is_large or function.name.startswith("MPI_Abi_"))


def signed(text: str) -> int:
    value = int(text, 0)
    return value - (1 << 32) * (value >= 1 << 31)


def read_abis(folder: Path) -> dict[str, Abi]:
    abis = {name: Abi(name) for name in LIBRARIES}
    for entry in read_entries(folder / "other_abis.txt"):
        name, *columns = entry.text.split()
        if len(columns) != 2 + columns[-1].isdigit() * (len(columns) > 1 and columns[1].startswith("ompi_")):
            raise TableError(f"{entry.place}: expected a name, two values, and after an object its number")
        for abi, value in zip(abis.values(), columns):
            if value != "-":
                abi.values[name] = value
                abi.integers[name] = signed(columns[-1] if abi.has_objects else value)
    for entry in read_entries(folder / "extensions.txt"):
        if entry.text in abis:
            extensions = abis[entry.text].extensions
        else:
            extensions += entry.text.split()
    return abis


def constants_of(table: Table, abi: Abi, kind: str) -> list[Constant]:
    """Those that both sides have, without second names."""
    markers = [Constant(name, table.kind("datatype"), False, value, "", "") for name, value in MARKERS.items()]
    return [constant for constant in [*table.constants.values(), *markers] if constant.kind.name == kind
            and constant.name in abi.values and not constant.value.startswith("MPI_")]


def switch(heading: str, subject: str, cases: list[tuple[str, str]], otherwise: str) -> str:
    lines = [f"    case {case}: return {result};\n" for case, result in cases]
    return f"static inline {heading}\n{{\n    switch ({subject}) {{\n{''.join(lines)}" \
           f"    default: return {otherwise};\n    }}\n}}\n"


def number_conversions(table: Table, abi: Abi, kind: str) -> Iterator[str]:
    """They permute the numbers, so that one which means nothing in the ABI means nothing to the library either."""
    pairs = {abi.integers[constant.name]: int(constant.value, 0) for constant in constants_of(table, abi, kind)}
    pairs.update(zip(sorted(set(pairs.values()) - pairs.keys()), sorted(pairs.keys() - set(pairs.values()))))
    cases = [(str(theirs), str(ours)) for theirs, ours in pairs.items() if theirs != ours]
    c_type = table.kind(kind).c_type
    yield switch(f"{c_type} {kind}_in({c_type} value)", "value", cases, "value")
    yield switch(f"{c_type} {kind}_out({c_type} value)", "value", [(b, a) for a, b in cases], "value")


def bit_conversions(table: Table, abi: Abi, kind: str) -> Iterator[str]:
    names = [constant.name for constant in constants_of(table, abi, kind)]
    for direction, source, target in ("in", "ABI_", ""), ("out", "", "ABI_"):
        terms = [f"(bits & {source}{name} ? {target}{name} : 0)" for name in names]
        terms.append(f"(bits & ~({' | '.join(source + name for name in names)}) ? UNKNOWN_BIT : 0)")
        yield f"static inline int {kind}_{direction}(int bits)\n{{\n    return " + " |\n           ".join(terms) + \
            ";\n}\n"


def class_conversions(table: Table, abi: Abi) -> Iterator[str]:
    names = [constant.name for constant in constants_of(table, abi, "error")]
    yield switch("int class_in(int value, int otherwise)", "value", [(f"ABI_{name}", name) for name in names],
                 "otherwise")
    yield switch("int class_out(int value, int otherwise)", "value", [(name, f"ABI_{name}") for name in names],
                 "otherwise")


def handle_conversions(table: Table, abi: Abi) -> Iterator[str]:
    """Between the library's handles and the ABI's integers, which are its handles in Fortran at least."""
    predefined = []
    for kind, c_type in HANDLES.items():
        constants = constants_of(table, abi, kind)
        predefined += constants
        for constant in constants:
            yield f"_Static_assert((unsigned){abi.integers[constant.name]} >> ID_INDEX_BITS != " \
                  f"OBJECT_{kind.replace('win', 'window').upper()}, \"{constant.name} is no other handle's integer\");"
        yield switch(f"{c_type} {kind}_of_int(int value)", "value",
                     [(f"ABI_{constant.name}", f"({c_type}){constant.value}") for constant in constants],
                     f"NATIVE({c_type.replace('Datatype', 'Type')}_fromint)(value)")
    yield switch("int int_of_predefined(int value)", "value",
                 [(constant.value, f"ABI_{constant.name}") for constant in predefined], "value")


def object_lists(table: Table, abi: Abi) -> Iterator[str]:
    """As macros that apply another to each item."""
    kinds = {constant.name: constant for kind in HANDLES for constant in constants_of(table, abi, kind)}
    handles = [name for name in abi.values if name not in table.constants or table.constants[name].kind.name in HANDLES]
    lists = {
        "HANDLES": [f"{name}, {name.lower()}" for name in handles if name.startswith("MPI_")],
        "EXTENSIONS": [f"{name}, {name.lower()}" for name in abi.extensions],
        "LATER_FUNCTIONS": [f"{name}, {name.lower()}" for name, function in table.functions.items()
                            if not abi.has(function.signature)],
    }
    if abi.has_objects:
        lists["OBJECTS"] = sorted({abi.values[name] for name in handles})
        lists["KNOWN_OBJECTS"] = [f"{abi.values[name]}, {constant.value}" for name, constant in kinds.items()]
    for name, items in lists.items():
        yield f"#define FOR_{name}(apply)" + "".join(f" \\\n    apply({item})" for item in items) + "\n"


def facts(table: Table, abi: Abi) -> str:
    """In a front, ABI_MPI_X is the number that MPI_X has in the ABI; for a handle, its integer."""
    parts = ["/* Generated from api/other_abis.txt and api/extensions.txt. */\n// NOLINTBEGIN\n"]
    parts += [f"#define ABI_{name} ({value})" for name, value in abi.integers.items()]
    parts += [f"#define ABI_{name} {name}" for name, constant in table.constants.items()
              if constant.kind.name == "int" and name not in abi.values]
    parts += ["", *object_lists(table, abi), *class_conversions(table, abi), *handle_conversions(table, abi)]
    parts += [text for kind in NUMBERS for text in number_conversions(table, abi, kind)]
    parts += [text for kind in BIT_SETS for text in bit_conversions(table, abi, kind)]
    return "\n".join([*parts, "// NOLINTEND\n"])


def extension_rows(abis: dict[str, Abi]) -> str:
    """For minimpi-info."""
    return "".join(f'"{name}",\n' for name in sorted({name for abi in abis.values() for name in abi.extensions}))
