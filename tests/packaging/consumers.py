"""What the tests of packaging share."""
import os
import re
from pathlib import Path

from launching import run

SOURCE = Path(__file__).resolve().parents[2]
ABI_NAME = "libmpi_abi.so.1"
PROGRAM = """#include <mpi.h>
#include <stdio.h>
int message_print, settings; /* names that the library uses inside */
int main(void)
{
    int rank, size;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%d of %d\\n", rank, size);
    return MPI_Finalize();
}
"""
# For bash. Its -e overlooks a failure on the left of &&.
STOP_AT_FAILURE = 'set -e; mpicc() { command mpicc "$@" || exit; }\n'


def only_packages(folder: Path, *names: str) -> dict[str, str]:
    """An environment in which pkg-config knows only these packages."""
    folder.mkdir()
    for name in names:
        facts = [run("pkg-config", option, name).stdout.strip() for option in ("--modversion", "--cflags", "--libs")]
        text = "Name: {0}\nDescription: {0}\nVersion: {1}\nCflags: {2}\nLibs: {3}\n".format(name, *facts)
        (folder / f"{name}.pc").write_text(text, encoding="utf-8")
    return {**os.environ, "PKG_CONFIG_LIBDIR": str(folder), "PKG_CONFIG_PATH": ""}


def write_script(path: Path, commands: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{commands}\n", encoding="utf-8")
    path.chmod(0o755)


def needed_by(program: object) -> list[str]:
    """The shared libraries that the program records."""
    return re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", program).stdout)
