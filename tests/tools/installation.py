"""An installation, moved away from its prefix, serves every way of building against it."""
import json
import os
import re
import shlex
import tempfile
from pathlib import Path

from launching import BUILD, HERE, Case, greetings, main, run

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
CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.10)
project(hello C CXX)
find_package(MPI 5.0 REQUIRED)
add_executable(from_c hello.c)
target_link_libraries(from_c MPI::MPI_C)
add_executable(from_cxx hello.cpp)
target_link_libraries(from_cxx MPI::MPI_CXX)
"""

WORK = tempfile.TemporaryDirectory()
PREFIX = Path(WORK.name).resolve() / "moved here"
BIN = PREFIX / os.environ["BINDIR"]
LIB = PREFIX / os.environ["LIBDIR"]
INCLUDE = PREFIX / os.environ["INCLUDEDIR"]


def setUpModule() -> None:
    os.chdir(WORK.name)
    os.environ.pop("LD_LIBRARY_PATH", None)
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", Path("stage").resolve()).check_returncode()
    Path("stage" + os.environ["PREFIX"]).rename(PREFIX)
    for name, text in [("hello.c", PROGRAM), ("hello.cpp", PROGRAM), ("CMakeLists.txt", CMAKE_PROJECT)]:
        Path(name).write_text(text, encoding="utf-8")


def tearDownModule() -> None:
    WORK.cleanup()


class Installation(Case):
    def builds_hello(self, *command: object) -> None:
        self.prints(run(*command, "-o", "hello"), [])
        self.prints(run(BIN / "mpirun", "-n", 2, "./hello"), greetings(2))

    def words(self, *command: object) -> list[str]:
        return shlex.split(self.succeeds(run(*command)))

    def test_wrappers(self) -> None:
        self.builds_hello(BIN / "mpicc", "hello.c")
        self.builds_hello(BIN / "mpicxx", "hello.cpp")
        self.prints(run(BIN / "mpic++", "-Werror", "-c", "hello.cpp"), [])
        self.builds_hello(BIN / "mpic++", "hello.o")
        self.succeeds(run(BIN / "mpicc", "-v"))
        self.builds_hello(BUILD / "tools/mpicc", "hello.c")

    def test_a_wrapper_behind_a_link(self) -> None:
        Path("link").symlink_to(BIN / "mpicc")
        self.builds_hello("./link", "hello.c")

    def test_wrappers_show_their_flags(self) -> None:
        mpicc = BIN / "mpicc"
        self.builds_hello("sh", "-c", self.succeeds(run(mpicc, "-show", "hello.c")).strip() + ' "$@"', "sh")
        self.builds_hello("cc", *self.words(mpicc, "--showme:compile"), "hello.c", *self.words(mpicc, "-showme:link"))
        self.assertEqual(self.words(mpicc, "-showme:incdirs"), [str(INCLUDE)])
        self.assertEqual(self.words(mpicc, "-showme:libdirs"), [str(LIB)])
        self.assertEqual(self.words("env", "MINIMPI_CC=ccache gcc", mpicc, "-showme", "-c", '-DA="b c"'),
                         ["ccache", "gcc", "-c", '-DA="b c"', f"-I{INCLUDE}"])
        self.fails(run(mpicc, "-showme:nothing"), 2, "-showme:nothing")

    def test_pkg_config(self) -> None:
        flags = self.words("env", f"PKG_CONFIG_PATH={LIB}/pkgconfig", "pkg-config", "--cflags", "--libs", "minimpi")
        self.builds_hello("cc", "hello.c", *flags)

    def test_cmake(self) -> None:
        self.succeeds(run(self.need("cmake"), "-GNinja", "-B", "cmake", f"-DMPI_HOME={PREFIX}"))
        self.succeeds(run("ninja", "-C", "cmake"))
        for program in ("cmake/from_c", "cmake/from_cxx"):
            self.prints(run(BIN / "mpiexec", "-n", 2, program), greetings(2))

    def test_static_library(self) -> None:
        rest = [f"-I{INCLUDE}", LIB / "libminimpi.a", "-pthread", "-ldl"]
        self.builds_hello("cc", "hello.c", *rest)
        self.prints(run("cc", f"-I{HERE}/../..", HERE / "profiling.c", *rest, "-o", "profiling"), [])
        self.prints(run(BIN / "mpiexec", "-n", 2, "./profiling"), [])

    def test_a_binary_for_another_library_of_the_standard_abi(self) -> None:
        names = ("Init", "Comm_rank", "Comm_size", "Finalize")
        other = "".join(f"int MPI_{name}(void) {{ return 1; }}" for name in names)
        self.prints(run("cc", "-shared", "-fPIC", "-Wl,-soname,libmpi_abi.so.1", "-xc", "-", "-o", "other.so",
                        input=other), [])
        self.prints(run("cc", f"-I{INCLUDE}", "hello.c", "./other.so", "-o", "portable"), [])
        self.prints(run(BIN / "mpiexec", "-n", 2, "-x", f"LD_LIBRARY_PATH={LIB}", "./portable"), greetings(2))
        for name in ("libmpi_abi.so", "libmpi_abi.so.1"):
            self.assertTrue((LIB / name).samefile(LIB / "libminimpi.so"))

    def test_exports_are_the_header_and_nothing_else(self) -> None:
        header = self.succeeds(run("cc", "-E", "-P", INCLUDE / "mpi.h"))
        declared = set(re.findall(r"^(?!typedef)\w+ (P?MPI_\w+)\(", header, re.MULTILINE))
        self.assertGreater(len(declared), 1000)
        self.assertEqual({"P" + name for name in declared if name[0] == "M"}, {n for n in declared if n[0] == "P"})
        for option, library in [("--dynamic", "libminimpi.so"), ("--extern-only", "libminimpi.a")]:
            listing = self.succeeds(run("nm", option, "--defined-only", LIB / library))
            exported = set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))
            self.assertEqual({name for name in exported if not name.startswith(("MPIX_", "minimpi_"))}, declared)

    def test_the_benchmark_finds_the_library(self) -> None:
        self.assertIn("latency", self.succeeds(run(BIN / "minimpi-bench", "--list")))

    def test_info(self) -> None:
        info = BIN / "minimpi-info"
        facts = json.loads(self.succeeds(run("env", "MINIMPI_UNEXPECTED_LIMIT=2048k", info, "--json")))
        self.assertIn("shm", facts["transports"])
        self.assertEqual(facts["topology"]["allowed_processors"], len(os.sched_getaffinity(0)))
        self.assertGreaterEqual(facts["topology"]["PU"], facts["topology"]["allowed_processors"])
        self.assertEqual(facts["settings"]["MINIMPI_UNEXPECTED_LIMIT"]["value"], "2M")
        self.assertIn("minimpi " + facts["version"], self.succeeds(run(info)))
        self.fails(run("env", "MINIMPI_BSEND=maybe", info), 1, "maybe")
        self.fails(run(info, "--yaml"), 2, "--yaml")


main()
