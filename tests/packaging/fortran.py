"""An installation serves every way of building Fortran against it, with any supported compiler."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from consumers import SOURCE, STOP_AT_FAILURE, needed_by, write_script
from launching import BUILD, Case, Result, greetings, main, run

HELLO = """use {}
integer :: rank, size, e
call MPI_Init(e)
call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
call MPI_Comm_size(MPI_COMM_WORLD, size, e)
print '(i0, " of ", i0)', rank, size
call MPI_Finalize(e)
end
"""
TWO_TYPES = """      include 'mpif.h'
      call MPI_Init(ierror)
      call MPI_Bcast(i, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
      call MPI_Bcast(x, 1, MPI_REAL, 0, MPI_COMM_WORLD, ierror)
      call MPI_Finalize(ierror)
      end
"""
STUCK = """subroutine exchange()
  use mpi_f08
  integer :: values(2)
  type(MPI_Request) :: request
  call MPI_Irecv(values(2), 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
end
subroutine gather()
  use mpi
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
end
use mpi
call MPI_Init(ierror)
call MPI_Comm_rank(MPI_COMM_WORLD, i, ierror)
if (i == 0) call gather()
if (i == 1) call exchange()
end
"""
MISMATCH = """subroutine swap()
  use mpi_f08
  call MPI_Sendrecv(1, 1, MPI_INTEGER, 0, 0, x, 1, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
end
use mpi_f08
call MPI_Init()
call swap()
call MPI_Finalize()
end
"""
IN_PLACE = """integer function total() bind(C)
  use mpi
  total = 7
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_SELF, ierror)
end
"""
LOAD_EACH = """import ctypes, sys
libraries = [ctypes.CDLL(name, ctypes.RTLD_LOCAL) for name in sys.argv[1:]]
libraries[0].MPI_Init(None, None)
print(*(library.total() for library in libraries))
libraries[0].MPI_Finalize()
"""
CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.10)
project(hello C Fortran)
find_package(MPI 5.0 REQUIRED)
if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE AND MPI_Fortran_HAVE_F08_MODULE))
  message(FATAL_ERROR "a binding is missing")
endif()
add_executable(hello mpi_f08.f90)
target_link_libraries(hello MPI::MPI_C MPI::MPI_Fortran)
"""
MESON_PROJECT = """project('hello', 'c', 'fortran')
executable('named', 'mpi.f90', dependencies: dependency('minimpi-fort'))
executable('any_mpi', 'mpi.f90', dependencies: dependency('mpi', language: 'fortran', method: 'config-tool'))
"""
# Stands in for another release of gfortran.
OTHER_COMPILER = """[ "$1" != --version ] || exec echo 'GNU Fortran (another) 99.1'
case $* in *modules.f90*) echo built >>"${0%/*}/builds" ;; esac
exec gfortran "$@"
"""

WORK = tempfile.TemporaryDirectory()
HOME = Path(WORK.name).resolve()
PREFIX = HOME / "moved here"
BIN, LIB, INCLUDE = (PREFIX / os.environ[name] for name in ("BINDIR", "LIBDIR", "INCLUDEDIR"))


def setUpModule() -> None:
    os.chdir(HOME)
    os.environ.pop("LD_LIBRARY_PATH", None)
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", HOME / "stage").check_returncode()
    Path("stage" + os.environ["PREFIX"]).rename(PREFIX)
    for name in "mpicc", "mpifort", "mpif90", "mpif77", "mpiexec":
        write_script(HOME / "other" / name, "echo 'another MPI was used' >&2; exit 1")
    os.environ.update(PATH=f"{BIN}:{HOME}/other:{os.environ['PATH']}", PKG_CONFIG_PATH=f"{LIB}/pkgconfig",
                      XDG_CACHE_HOME=f"{HOME}/my cache")
    for name, text in [("mpi.f90", HELLO.format("mpi")), ("mpi_f08.f90", HELLO.format("mpi_f08")), ("old.f", TWO_TYPES),
                       ("old.f90", TWO_TYPES), ("CMakeLists.txt", CMAKE_PROJECT), ("meson.build", MESON_PROJECT)]:
        Path(name).write_text(text, encoding="utf-8")


def tearDownModule() -> None:
    WORK.cleanup()


def compile_text(text: str, *options: object) -> Result:
    return run("mpifort", "-xf95", "-ffree-form", "-", *options, input=text)


class Building(Case):
    def greets(self, program: str) -> None:
        self.prints(run("mpiexec", "-n", 2, program), greetings(2))
        self.assertLessEqual({name for name in needed_by(program) if "mpi" in name},
                             {"libmpifort_abi.so.1", "libmpi_abi.so.1"})

    def builds_hello(self, *command: object) -> None:
        self.prints(run(*command, "-o", "hello"), [])
        self.greets("./hello")

    def all_succeed(self, commands: list[list[object]], **variables: str) -> None:
        """At the same time, as under make -j."""
        jobs = [subprocess.Popen(list(map(str, command)), env={**os.environ, **variables}) for command in commands]
        self.assertEqual([job.wait() for job in jobs], [0] * len(jobs))


class Gfortran(Building):
    def test_wrappers(self) -> None:
        self.builds_hello("mpifort", "-std=f2018", "-Wall", "-Wextra", "-Werror", "mpi_f08.f90")
        self.builds_hello(BUILD / "tools/mpif90", "mpi.f90")
        self.succeeds(run("mpifort", "-static", "mpi_f08.f90", "-o", "hello"))
        self.greets("./hello")
        self.assertEqual(needed_by("hello"), [])
        self.prints(run("mpif77", "-showme:libs"), ["mpifort_abi minimpi"])
        self.prints(run("env", "MINIMPI_FC=gfortran", "mpiexec", "./hello"), greetings(1))

    def test_the_header_takes_any_buffer_in_both_forms(self) -> None:
        for source in "old.f", "old.f90":
            self.prints(run("mpifort", "-w", source, "-o", "old"), [])
            self.prints(run("mpiexec", "-n", 2, "./old"), [])
        self.assertNotIn("mismatch", self.succeeds(run("mpifort", "-show", "mpi.f90")))
        self.assertLessEqual(max(map(len, (INCLUDE / "mpif.h").read_text(encoding="utf-8").splitlines())), 72)

    def test_a_wrong_argument_does_not_compile(self) -> None:
        calls = {
            "mpi": ["MPI_Send(x, x, MPI_REAL, 0, 0, MPI_COMM_WORLD, i)", "MPI_Barrier(MPI_COMM_WORLD)",
                    "MPI_Initialized(i, i)", "MPI_Wait(i, i, i)", "MPI_Type_get_extent(MPI_REAL, i, i, i)"],
            "mpi_f08": ["MPI_Send(x, 1, MPI_COMM_WORLD, 0, 0, MPI_REAL)", "MPI_Barrier(i)", "MPI_Initialized(i)",
                        "MPI_Comm_rank(MPI_COMM_WORLD, 0)", "MPI_Comm_free(MPI_COMM_WORLD)"],
        }
        for module, wrong in calls.items():
            result = compile_text("\n".join([f"use {module}", *(f"call {call}" for call in wrong), "end"]),
                                  "-fsyntax-only", "-fallow-argument-mismatch")
            self.assertEqual(result.returncode, 1)
            self.assertEqual({int(line) - 2 for line in re.findall(r":(\d+):\d+:", result.stderr)},
                             set(range(len(wrong))), result.stderr)

    def test_each_declared_procedure_exists(self) -> None:
        source = (INCLUDE / "minimpi_modules.f90").read_text(encoding="utf-8")
        source = re.sub(r"(?s)abstract interface.*?end interface", "", source.replace("&\n", ""))
        declared = {label or name.lower() + "_" for name, label in
                    re.findall(r'(?:subroutine|function) (\w+)\(.*?\)(?: +bind\(C, +name="(\w+)"\))?', source)}
        declared |= {name.lower() + "_" for name in re.findall(r"(?:external|procedure\(\w+\) ::) (MPI_\w+)", source)}
        self.assertGreater(len(declared), 1900)
        for option, library in [("--dynamic", "libmpifort_abi.so"), ("--extern-only", "libmpifort_abi.a")]:
            listing = self.succeeds(run("nm", option, "--defined-only", LIB / library))
            exported = set(re.findall(r"^\w+ \w (?!__\w+_MOD_|minimpi_constants_)(\S+)$", listing, re.MULTILINE))
            self.assertEqual(exported, declared)

    def test_a_report_names_the_fortran_caller(self) -> None:
        self.succeeds(compile_text(STUCK, "-o", "stuck"))
        result = run("mpiexec", "-n", 2, "./stuck")
        self.fails(result, 1, "deadlock")
        self.assertRegex(result.stderr, r"MPI_Barrier.* at gather_\+")
        self.assertRegex(result.stderr, r"MPI_Wait for MPI_Irecv.* at exchange_\+")
        self.assertNotIn("libmpifort", result.stderr)

    def test_the_installed_profile_and_checker_see_fortran(self) -> None:
        self.succeeds(compile_text(MISMATCH, "-o", "mismatch"))
        result = run("mpiexec", "-n", 1, "--profile", "--trace", "t.json", "./mismatch")
        self.succeeds(result)
        self.assertRegex(result.stderr, r"MPI_Sendrecv at swap_\+")
        self.assertIn('"name":"MPI_Sendrecv"', Path("t.json").read_text(encoding="utf-8"))
        self.fails(run("mpiexec", "-n", 1, "--check", "./mismatch"), 1, "1 MPI_REAL, but rank 0 sent 1 MPI_INTEGER")

    def test_plugins_share_the_special_constants(self) -> None:
        self.succeeds(compile_text(IN_PLACE, "-shared", "-fPIC", "-o", "first.so"))
        shutil.copy("first.so", "second.so")
        self.prints(run("python3", "-c", LOAD_EACH, "./first.so", "./second.so"), ["7 7"])

    def test_the_example_runs_as_its_first_comment_says(self) -> None:
        example = Path(shutil.copy(SOURCE / "examples/heat.f90", "."))
        commands = re.findall(r"^!   (\S.*)", example.read_text(encoding="utf-8"), re.MULTILINE)
        self.assertIn("holds 1000.000", self.succeeds(run("bash", "-c", STOP_AT_FAILURE + "\n".join(commands))))

    def test_pkg_config(self) -> None:
        flags = shlex.split(self.succeeds(run("pkg-config", "--cflags", "--libs", "minimpi-fort")))
        self.builds_hello("gfortran", "mpi.f90", *flags)

    def test_cmake(self) -> None:
        self.succeeds(run(self.need("cmake"), "-GNinja", "-B", "cmake"))
        self.succeeds(run("ninja", "-C", "cmake"))
        self.greets("cmake/hello")

    def test_cmake_takes_no_other_fortran_if_minimpi_has_none(self) -> None:
        shutil.copytree(PREFIX, "lacking", symlinks=True)
        helper = Path("lacking", os.environ["LIBDIR"], "minimpi/mpifort-modules")
        self.succeeds(run("sed", "-i", "s/^built_for=.*/built_for=/", helper))
        self.fails(run(Path("lacking", os.environ["BINDIR"], "mpif90"), "mpi.f90"), 1, "Install gfortran")
        shutil.copy(LIB / "pkgconfig/minimpi-fort.pc", LIB / "pkgconfig/mpi-fort.pc")  # as Debian's MPIs have
        self.addCleanup((LIB / "pkgconfig/mpi-fort.pc").unlink)
        self.fails(run(self.need("cmake"), "-GNinja", "-B", "mixed", f"-DMPI_HOME={HOME}/lacking"), 1,
                   "Could NOT find MPI")
        self.assertIn("minimpi_was_built_without_fortran", Path("mixed/CMakeCache.txt").read_text(encoding="utf-8"))

    def test_meson(self) -> None:
        self.succeeds(run("meson", "setup", "meson"))
        self.succeeds(run("ninja", "-C", "meson"))
        self.greets("meson/named")
        self.greets("meson/any_mpi")

    def test_modules_are_built_once_for_another_compiler(self) -> None:
        write_script(HOME / "compilers/newer", OTHER_COMPILER)
        installed = {path: path.lstat().st_mtime_ns for path in PREFIX.rglob("*")}
        self.all_succeed([["mpifort", "-fc=compilers/newer", "-c", "mpi.f90", "-o", f"{job}.o"] for job in range(4)])
        self.builds_hello("mpif90", "-f90=compilers/newer", "3.o")
        self.assertEqual(Path("compilers/builds").read_text(encoding="utf-8"), "built\n")
        self.assertEqual({path: path.lstat().st_mtime_ns for path in PREFIX.rglob("*")}, installed)
        self.fails(run("env", "XDG_CACHE_HOME=/dev/null", "mpifort", "-fc=compilers/newer", "mpi.f90"), 1,
                   "Name a writable folder in XDG_CACHE_HOME")

    def test_compilers_that_cannot_serve(self) -> None:
        self.fails(run("mpifort", "-fc=absent", "mpi.f90"), 1, 'cannot run the Fortran compiler "absent"')
        for version, cause in [("GNU Fortran (GCC) 7.5.0", "gfortran 8 or later"), ("ifx (IFX) 2025", "LLVM's flang")]:
            write_script(HOME / "compilers/unfit", f"echo '{version}'")
            self.fails(run("mpifort", "-fc=compilers/unfit", "mpi.f90"), 1, cause)


class Flang(Building):
    """The tests of tests/fortran that depend most on the compiler, with the library that gfortran has built."""

    def test_the_same_library_serves(self) -> None:
        tests, sources = SOURCE / "tests/fortran", ["header.f", "arguments.f90", "modern.f90", "sections.f90"]
        self.all_succeed([["mpifort", "-c", tests / source] for source in ["check.f90", *sources]],
                         MINIMPI_FC=os.environ["FLANG"])
        for name in (Path(source).stem for source in sources):
            self.prints(run("mpifort", f"-fc={os.environ['FLANG']}", f"{name}.o", "check.o", "-o", name), [])
            self.prints(run("mpiexec", "-n", 2, f"./{name}"), [])


main()
