"""mpi.h has every type, constant and function of the MPI 5.0 standard ABI, as that gives them.

The three abi_*.tsv files hold the facts, which are taken from the MPI Forum's mpi-abi-stubs.
"""
import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = Path(os.environ["BUILD_DIR"]) / "include"


def facts(name: str) -> list[list[str]]:
    with open(HERE / f"abi_{name}.tsv", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def has_type(expression: str, c_type: str) -> str:
    return f'_Static_assert(_Generic({expression}, {c_type}: 1, default: 0), "the type of {expression}");'


class StandardAbi(unittest.TestCase):
    def holds(self, statements: list[str]) -> None:
        text = "\n".join(["#include <mpi.h>", "#include <assert.h>", "#include <stddef.h>", "int main(void) {",
                          *statements, "}"])
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "program"
            subprocess.run(["cc", "-std=c11", f"-I{INCLUDE}", "-o", str(program), "-x", "c", "-"], input=text,
                           text=True, check=True)
            subprocess.run([program], check=True)

    def test_functions(self) -> None:
        functions = facts("functions")
        self.assertEqual(len(functions), 664)
        self.holds([has_type(f"&{prefix}{name}", f"{returns} (*)({parameters})")
                    for name, returns, parameters in functions for prefix in ("", "P")])

    def test_constants(self) -> None:
        statements = []
        for name, c_type, value in facts("constants"):
            cast = "" if c_type == "alias" else f"({c_type})"
            statements.append(f"assert({name} == {cast}({value}));")
            if c_type not in ("alias", "MPI_T_cb_safety", "MPI_T_source_order"):  # an enumerator is an int
                statements.append(has_type(name, c_type))
        self.holds(statements)

    def test_types(self) -> None:
        statements = ["assert(sizeof(MPI_Status) == 8 * sizeof(int));"]
        statements += [f"assert(offsetof(MPI_Status, {member}) == {index} * sizeof(int));"
                       for index, member in enumerate(["MPI_SOURCE", "MPI_TAG", "MPI_ERROR"])]
        for name, kind, definition in facts("types"):
            returns, _, parameters = definition.partition(" <- ")
            if kind == "callback":
                statements.append(has_type(f"({name} *)0", f"{returns} (*)({parameters})"))
            elif kind == "handle":
                statements.append(has_type(f"({name})0", f"struct {definition.split()[-1]} *"))
            elif kind in ("integer", "alias"):
                statements.append(has_type(f"({name} *)0", definition + " *"))
        self.holds(statements)


unittest.main()
