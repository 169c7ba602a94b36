"""Reads and checks the tables of kinds, constants and functions. docs/api-table.md describes their format."""
from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from typing import Iterator

# What may stand in a length besides parameters, constants and numbers.
LENGTH_WORDS = {"of", "at", "size", "peers", "indegree", "outdegree", "ndims", "sum", "last", "own"}
PROPERTIES = {"body", "large", "gives", "checks", "collective", "edge", "errors", "returns", "header", "fortran",
              "adapter", "front", "each"}
EDGES = ("running", "any-time", "tool", "none")
FORTRAN_CHOICES = ("yes", "old", "no")
HAS_ERROR_HANDLER = ("comm", "win", "session", "file")
PARAMETER = re.compile(
    r"(?:(?P<direction>out|inout|ref) )?(?P<kind>\w+)(?: (?P<name>\w+))?(?:\[(?P<length>[^]]+)\])?"
    r"(?P<at_root> at root)?(?P<if_large> if large)?"
)
MARK = re.compile(r"@(\w+)(?::(\w+))?")


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Kind:
    name: str
    c_type: str
    large_c_type: str

    def type_in_c(self, is_large: bool) -> str:
        return self.large_c_type if is_large else self.c_type


@dataclass(frozen=True)
class Constant:
    name: str
    kind: Kind
    is_array: bool
    value: str
    chapter: str
    meaning: str


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    direction: str = "in"
    length: str = ""
    at_root: bool = False
    if_large: bool = False


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[Parameter, ...]
    is_variadic: bool
    returns: Kind | None
    is_large: bool = False

    def twins(self) -> Iterator[Signature]:
        """Itself, and its large-count twin if any parameter would differ there."""
        yield replace(self, parameters=tuple(parameter for parameter in self.parameters if not parameter.if_large))
        if any(parameter.kind.c_type != parameter.kind.large_c_type for parameter in self.parameters):
            yield replace(self, name=self.name + "_c", is_large=True)


@dataclass(frozen=True)
class Function:
    signature: Signature
    chapter: str
    file: str
    header: str
    edge: str
    errors: str
    body: str
    checks: dict[str, str]  # the parameters to check before the body, each with what its object must be
    results: tuple[str, ...]  # what the entry gives, if it has no body
    fortran: str
    adapter: str
    front: str


@dataclass
class Table:
    kinds: dict[str, Kind] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)
    callbacks: list[Signature] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)

    def kind(self, name: str) -> Kind:
        if name not in self.kinds:
            raise TableError(f"{name} is not a kind")
        return self.kinds[name]


@dataclass
class Entry:
    """A line that starts in the first column, and the indented `KEY VALUE` lines under it."""
    place: str
    text: str
    properties: dict[str, str] = field(default_factory=dict)


def read_entries(path: Path) -> list[Entry]:
    entries: list[Entry] = []
    pending = ""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        text = line.partition("#")[0].rstrip()
        if not pending:
            place = f"{path}:{number}"
        pending += " " + text.strip() if pending else text
        if not pending or pending.count("(") > pending.count(")"):
            continue
        key, _, value = pending.strip().partition(" ")
        if not pending[0].isspace():
            entries.append(Entry(place, pending))
        elif entries and key in PROPERTIES and value and key not in entries[-1].properties:
            entries[-1].properties[key] = value
        else:
            raise TableError(f"{place}: expected one of {', '.join(sorted(PROPERTIES))}, each once and with a value")
        pending = ""
    if pending:
        raise TableError(f"{place}: a parenthesis is not closed")
    return entries


def read_parameter(table: Table, text: str) -> Parameter:
    match = PARAMETER.fullmatch(text)
    if not match:
        raise TableError(f'"{text}" is not of the form [DIRECTION] KIND [NAME][[LENGTH]] [at root] [if large]')
    return Parameter(match["name"] or match["kind"], table.kind(match["kind"]), match["direction"] or "in",
                     match["length"] or "", bool(match["at_root"]), bool(match["if_large"]))


def read_signature(table: Table, text: str, returns: str) -> Signature:
    match = re.fullmatch(r"(MPIX?_\w+)\((.*?)(, \.\.\.)?\)", text)
    if not match:
        raise TableError("expected a chapter, a file, or a name and its parameters")
    parameters = tuple(read_parameter(table, part) for part in match[2].split(", ") if part)
    known = LENGTH_WORDS | table.constants.keys() | {parameter.name for parameter in parameters}
    for parameter in parameters:
        for word in set(re.findall(r"[A-Za-z_]\w*", parameter.length)) - known:
            raise TableError(f"the length of {parameter.name} names {word}, which is no parameter or constant")
    return Signature(match[1], parameters, bool(match[3]), None if returns == "void" else table.kind(returns))


def forms(table: Table, blocking: Signature) -> Iterator[tuple[Signature, str]]:
    """The three forms of a collective, each with the start of the macro that runs its body."""
    info, request = Parameter("info", table.kind("info")), Parameter("request", table.kind("request"), "out")
    stem = blocking.name[len("MPI_"):]
    yield blocking, "BLOCKING(comm"
    yield (replace(blocking, name=f"MPI_I{stem.lower()}", parameters=(*blocking.parameters, request)),
           "NONBLOCKING(comm, request")
    yield (replace(blocking, name=f"MPI_{stem}_init", parameters=(*blocking.parameters, info, request)),
           "PERSISTENT(comm, info, request")


def bodies(table: Table, signature: Signature, properties: dict[str, str]) -> Iterator[tuple[Signature, str]]:
    """Each C function that an entry stands for, with its body."""
    is_only_in_fronts = properties["file"].startswith("fronts/")
    if len(properties.keys() & {"body", "gives", "collective"}) != 1 and not is_only_in_fronts:
        raise TableError(f"{signature.name} needs exactly one of body, gives and collective")
    if "collective" in properties:
        for form, macro in forms(table, signature):
            yield from ((twin, f"{macro}, {properties['collective']})") for twin in form.twins())
        return
    body = properties.get("body", "MPI_SUCCESS")
    for twin in signature.twins():
        yield twin, properties.get("large", body) if twin.is_large else body


def read_checks(signature: Signature, text: str, results: tuple[str, ...]) -> dict[str, str]:
    checks: dict[str, str] = {}
    for name, sort in MARK.findall(text):
        if name not in (parameter.name for parameter in signature.parameters):
            raise TableError(f"@{name} is no parameter")
        checks[name] = sort or checks.get(name, "")
    outputs = [parameter.name for parameter in signature.parameters if results and parameter.direction == "out"]
    if len(outputs) != len(results):
        raise TableError(f"{signature.name} gives {len(results)} values, but has {len(outputs)} outputs")
    return {**checks, **dict.fromkeys(outputs, "")}


def add_function(table: Table, text: str, properties: dict[str, str]) -> None:
    signature = read_signature(table, text, properties.get("returns", "error"))
    edge = properties.get("edge", "running")
    if edge not in EDGES:
        raise TableError(f"the edge {edge} is none of {', '.join(EDGES)}")
    fortran = properties.get("fortran", "yes")
    if fortran not in FORTRAN_CHOICES:
        raise TableError(f"fortran is {fortran}, which is none of {', '.join(FORTRAN_CHOICES)}")
    has_attribute = any(parameter.kind.name.endswith("attribute") for parameter in signature.parameters)
    if has_attribute and fortran != "no" and "adapter" not in properties:
        raise TableError(f"{signature.name} has an attribute, so for Fortran it needs an adapter")
    if "file" not in properties:
        raise TableError(f"no file is named before {signature.name} in its chapter")
    handles = (parameter.name for parameter in signature.parameters
               if parameter.kind.name in HAS_ERROR_HANDLER and parameter.direction == "in")
    errors = properties.get("errors", next(handles, "NULL"))
    gives = properties.get("gives", "")
    results = tuple(MARK.sub(r"\1", value) for value in gives.split("; ") if value)
    for twin, body in bodies(table, signature, properties):
        checks = read_checks(twin, f"{properties.get('checks', '')} {gives} {body}", results)
        if twin.name in table.functions:
            raise TableError(f"{twin.name} is in the table twice")
        table.functions[twin.name] = Function(
            twin, properties.get("chapter", ""), properties["file"], properties.get("header", "mpi.h"),
            edge, errors, MARK.sub(r"\1", body), checks, results, fortran, properties.get("adapter", ""),
            properties.get("front", ""))


def add_functions(table: Table, text: str, properties: dict[str, str]) -> None:
    for kind in properties.get("each", "").split() or [""]:
        words = {"kind": kind, "Kind": kind.replace("datatype", "type").title(),
                 "KIND": kind.replace("win", "window").upper()}
        add_function(table, Template(text).safe_substitute(words),
                     {key: Template(value).safe_substitute(words) for key, value in properties.items()})


def add_callback(table: Table, text: str, properties: dict[str, str]) -> None:
    """A callback is a kind too."""
    twins = list(read_signature(table, text, properties.get("returns", "error")).twins())
    table.callbacks += twins
    for twin in twins:
        table.kinds[twin.name] = Kind(twin.name, twin.name + " *", twins[-1].name + " *")


def add_kind(table: Table, text: str, _: dict[str, str]) -> None:
    name, *types = re.split("  +", text)
    if len(types) not in (1, 2):
        raise TableError("expected a kind and one or two C types, two or more blanks apart")
    table.kinds[name] = Kind(name, types[0], types[-1])


def add_constant(table: Table, text: str, properties: dict[str, str]) -> None:
    match = re.fullmatch(r'(\w+) +(\w+)(\[\])? +(\S+)(?: +"([^"]*)")?', text)
    if not match or match[1] in table.constants:
        raise TableError("expected a new name, a kind and a value")
    table.constants[match[1]] = Constant(match[1], table.kind(match[2]), bool(match[3]), match[4],
                                         properties.get("chapter", ""), match[5] or "")


def read_table(folder: Path, has_removed: bool = False) -> Table:
    table = Table()
    for name, add in (("kinds", add_kind), ("callbacks", add_callback), ("constants", add_constant),
                      ("functions", add_functions), *[("removed", add_functions)] * has_removed):
        of_chapter: dict[str, str] = {}
        of_file: dict[str, str] = {}
        for entry in read_entries(folder / f"{name}.txt"):
            word, _, rest = entry.text.partition(" ")
            if word == "chapter":
                of_chapter, of_file = {"chapter": rest, **entry.properties}, {}
            elif word == "file" and add is add_functions:
                of_file = {"file": rest, **entry.properties}
            else:
                try:
                    add(table, entry.text, {**of_chapter, **of_file, **entry.properties})
                except TableError as error:
                    raise TableError(f"{entry.place}: {error}") from None
    return table
