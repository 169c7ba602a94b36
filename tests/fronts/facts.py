"""The table of the other ABIs agrees with those libraries' headers, and the fronts export what the libraries do."""
import os
import re
import tempfile
from pathlib import Path

from launching import BUILD, HERE, Case, main, run
from other_abis import Abi, read_abis

ABIS = read_abis(HERE.parent.parent / "api")
PEERS = Path(os.environ.get("PEERS", Path.home() / ".cache/minimpi-peers"))
# Debian's wrapper, conda-forge's folder, and Debian's libraries for C and for Fortran.
LIBRARIES = {
    "mpich": ("mpicc.mpich", "mpich", ["libmpich.so.12"], ["libmpichfort.so.12"]),
    "open_mpi": ("mpicc.openmpi", "ompi", ["libmpi.so.40"],
                 ["libmpi_mpifh.so.40", "libmpi_usempi_ignore_tkr.so.40", "libmpi_usempif08.so.40"]),
}
# What programs import: not the libraries' insides, nor the spellings of other Fortran compilers.
C_NAME = r"P?MPIX?_(?!.*_(f|f08)$)[A-Z][a-z_].*|MPI_(F|F08)_STATUS(ES)?_IGNORE|OMPI_C_.*|MPIR_Dup_fn"
FORTRAN_NAME = r"p?mpir?_(?!t_|.*__$|.*_(c2f|f2c).*).*_|__mpi.*_MOD_(?!_|mpir_|.*(c2f|f2c|assign)).*"
# The profiling names of what no profiler wraps.
UNUSED = r"pmpir?_(.*_fn(_null)?|sizeof_.*|f_sync_reg.*|delete_error_.*)_$"


def symbols(*paths: object) -> set[str]:
    return {line.split()[-1] for line in run("nm", "-D", "--defined-only", *paths).stdout.splitlines() if " " in line}


class Facts(Case):
    def headers(self, name: str) -> list[list[str]]:
        """The flags for Debian's mpi.h, and for conda-forge's where the benchmarks' peers are installed."""
        wrapper, folder = LIBRARIES[name][:2]
        flags = [[word for word in run(self.need(wrapper), "-show").stdout.split() if word.startswith("-I")]]
        if not any(Path(flag[2:], "mpi.h").exists() for flag in flags[0]):
            self.skipTest(f"the headers of {wrapper} are not installed")
        return flags + [[f"-I{path.parent}"] for path in PEERS.glob(f"{folder}/include/mpi.h")]

    def check_c(self, abi: Abi, flags: list[str]) -> None:
        flags = [*flags, "-std=gnu99", "-DOMPI_OMIT_MPI1_COMPAT_DECLS=0", "-w"]
        text = self.succeeds(run("cc", *flags, "-E", "-dD", "-", input="#include <mpi.h>"))
        words = set(re.findall(r"\w+", text))
        names = [name for name in abi.values if name in words]
        self.assertGreater(len(names), 0.9 * len(abi.values))
        checks = ""
        for name in names:
            value = f"&{abi.values[name]}" if abi.values[name].startswith("ompi_") else str(abi.integers[name])
            # A library that was built without a type has the null handle for it.
            lacks = f" && {name} != MPI_DATATYPE_NULL" * bool(re.fullmatch(r"MPI_(INTEGER|REAL|COMPLEX)\d+", name))
            checks += f'if ((long)({name}) != (long)({value}){lacks}) puts("{name}");\n'
        objects = "".join(f'char {name}_[1] __asm__("{name}");' for name in {*abi.values.values()} if "ompi_" in name)
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "facts")
            self.succeeds(run("cc", *flags, "-x", "c", "-", "-o", program,
                              input=f"#include <mpi.h>\n#include <stdio.h>\n{objects}\nint main(void) {{\n{checks}}}"))
            self.prints(run(program), [])

    def check_fortran(self, abi: Abi, flags: list[str]) -> None:
        text = "".join(path.read_text() for flag in flags for path in Path(flag[2:]).glob("mpif*.h"))
        values = {name: int(value) for name, value in re.findall(r"(?i)parameter *\((MPI_\w+) *= *(-?\d+)\)", text)}
        common = values.keys() & abi.integers.keys()
        self.assertGreater(len(common), 200)
        for name in common:
            is_key = abi.name == "mpich" and abi.integers[name] >> 24 in (0x64, 0x66)
            self.assertEqual(values[name], abi.integers[name] + is_key - name.startswith("MPI_MAX_"), name)

    def test_constants(self) -> None:
        for abi in ABIS.values():
            for flags in self.headers(abi.name):
                with self.subTest(flags[0]):
                    self.check_c(abi, flags)
                    self.check_fortran(abi, flags)

    def test_exports(self) -> None:
        for name, (wrapper, _, c_names, fortran_names) in LIBRARIES.items():
            ours = symbols(*BUILD.glob(f"fronts/libminimpi_{name}*.so"))
            for pattern, libraries in (C_NAME, c_names), (FORTRAN_NAME, fortran_names):
                paths = [run(self.need(wrapper), f"-print-file-name={each}").stdout.strip() for each in libraries]
                theirs = {symbol for symbol in symbols(*paths) if re.fullmatch(pattern, symbol)}
                self.assertGreater(len(theirs), 800)
                self.assertEqual(sorted(each for each in theirs - ours if not re.match(UNUSED, each)), [], name)

    def test_nothing_falls_through_to_the_library(self) -> None:
        """It is loaded behind a front, with the same names."""
        own = {symbol for symbol in symbols(BUILD / "lib/libmpi_abi.so.1") if re.match("P?MPIX?_", symbol)}
        for name in LIBRARIES:
            self.assertEqual(own - symbols(BUILD / f"fronts/libminimpi_{name}.so"), set())


main()
