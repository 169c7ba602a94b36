"""An installation, moved away from its prefix, serves every way of building against it."""
import json
import os
import re
import shlex
import shutil
import tempfile
from itertools import product
from pathlib import Path

from consumers import ABI_NAME, PROGRAM, SOURCE, STOP_AT_FAILURE, needed_by
from launching import BUILD, PATIENCE, Case, greetings, main, python, run

CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.10)
project(hello C CXX)
find_package(MPI 5.0 REQUIRED)
add_executable(from_c hello.c)
target_link_libraries(from_c MPI::MPI_C)
add_executable(from_cxx hello.cpp)
target_link_libraries(from_cxx MPI::MPI_CXX)
"""
MESON_PROJECT = """project('hello', 'c')
executable('shared', 'hello.c', dependencies: dependency('minimpi'))
executable('static', 'hello.c', dependencies: dependency('minimpi', static: true))
executable('any_mpi', 'hello.c', dependencies: dependency('mpi', method: 'config-tool'))
"""
OTHER_LIBRARY = """int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Comm_rank(void *comm, int *rank) { *rank = 7; return 0; }
int MPI_Comm_size(void *comm, int *size) { *size = 9; return 0; }
int MPI_Finalize(void) { return 0; }
"""
PROFILER = """#include <mpi.h>
#include <stdio.h>
int MPI_Comm_rank(MPI_Comm comm, int *rank) { puts(__func__); return PMPI_Comm_rank(comm, rank); }
int MPI_Comm_size(MPI_Comm comm, int *size) { puts(__func__); return PMPI_Comm_size(comm, size); }
"""
PARTITION_PROFILER = """int MPI_Psend_init(const void *buf, int partitions, COUNT count, MPI_Datatype type, int dest,
                   int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    MPI_Count size;
    MPI_Type_size_c(type, &size);
    printf("sends %ld\\n", (long)(count * size));
    return PMPI_Psend_init(buf, partitions, count, type, dest, tag, comm, info, request);
}
"""
PARTITIONS = SOURCE / "tests/packaging/partitions.c"
PARTITIONS_RECEIVED = ["16 bytes", "truncated", "truncated"]
EXTENSIONS = """#include <mpi.h>
#include <mpi-ext.h>
#include <stdio.h>
#if MINIMPI_NUMVERSION < 100 || MPIX_CUDA_AWARE_SUPPORT || MPIX_ROCM_AWARE_SUPPORT || !defined(MPIX_C_FLOAT16)
#error
#endif
int main(void)
{
    int answer = 1, error = MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &answer);
    printf("%s\\n%d.%d.%d\\n", MINIMPI_VERSION, MINIMPI_VERSION_MAJOR, MINIMPI_VERSION_MINOR, MINIMPI_VERSION_PATCH);
    return error || answer || MPIX_Query_cuda_support() || MPIX_Query_hip_support() || MPIX_Query_rocm_support() ||
           MPIX_Query_ze_support();
}
"""
START_ONE_AND_ASK_ALL = """import ctypes, sys
first, *libraries = map(ctypes.CDLL, sys.argv[1:])
first.MPI_Init(None, None)
for library in libraries:
    flag = ctypes.c_int()
    library.MPI_Initialized(ctypes.byref(flag))
    print(flag.value)
first.MPI_Finalize()
"""
GREET_AS_A_MODULE = """import ctypes, sys
mpi, world = ctypes.CDLL(sys.argv[1], ctypes.RTLD_LOCAL), ctypes.c_void_p(0x101)
rank, size = ctypes.c_int(), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_rank(world, ctypes.byref(rank))
mpi.MPI_Comm_size(world, ctypes.byref(size))
mpi.MPI_Finalize()
print(rank.value, "of", size.value)
"""
WAIT_FOR_EACH_JOB = '\nfor job in $(jobs -p); do wait "$job"; done'
LOOPBACK_ONLY = ["UCX_TLS=tcp,self", "UCX_NET_DEVICES=lo", "FI_PROVIDER=tcp", "FI_TCP_IFACE=lo"]

WORK = tempfile.TemporaryDirectory()
PREFIX = Path(WORK.name).resolve() / "moved here"
BIN = PREFIX / os.environ["BINDIR"]
LIB = PREFIX / os.environ["LIBDIR"]
INCLUDE = PREFIX / os.environ["INCLUDEDIR"]
FIND_PACKAGE = f"PKG_CONFIG_PATH={LIB}/pkgconfig"
FIND_PROGRAMS = f"PATH={BIN}:{os.environ['PATH']}"
STATIC = [f"-I{INCLUDE}", LIB / "libminimpi.a", "-pthread", "-ldl"]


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

    def test_a_wrapper_may_be_its_own_compiler(self) -> None:
        self.builds_hello("env", f"PATH={BIN}:{os.environ['PATH']}", "MINIMPI_CC=mpicc", "mpicc", "hello.c")

    def test_pkg_config(self) -> None:
        flags = self.words("env", FIND_PACKAGE, "pkg-config", "--cflags", "--libs", "minimpi")
        self.builds_hello("cc", "hello.c", *flags)

    def test_cmake(self) -> None:
        self.succeeds(run(self.need("cmake"), "-GNinja", "-B", "cmake", f"-DMPI_HOME={PREFIX}"))
        self.succeeds(run("ninja", "-C", "cmake"))
        for program in ("cmake/from_c", "cmake/from_cxx"):
            self.prints(run(BIN / "mpiexec", "-n", 2, program), greetings(2))

    def test_meson(self) -> None:
        Path("meson.build").write_text(MESON_PROJECT, encoding="utf-8")
        self.succeeds(run("env", FIND_PACKAGE, FIND_PROGRAMS, "meson", "setup", "meson"))
        self.succeeds(run("ninja", "-C", "meson"))
        for program in ("meson/shared", "meson/static", "meson/any_mpi"):
            self.prints(run(BIN / "mpiexec", "-n", 2, program), greetings(2))
            self.assertEqual(ABI_NAME in needed_by(program), program != "meson/static")

    def test_static_library(self) -> None:
        self.builds_hello("cc", "hello.c", *STATIC)
        self.assertNotIn(ABI_NAME, needed_by("hello"))
        self.prints(run("cc", f"-I{SOURCE}", SOURCE / "tests/api/profiling.c", *STATIC, "-o", "profiling"), [])
        self.prints(run(BIN / "mpiexec", "-n", 2, "./profiling"), [])

    def test_the_usual_name_of_the_library(self) -> None:
        for directory in (LIB, BUILD / "lib"):
            self.builds_hello("cc", f"-I{INCLUDE}", "hello.c", f"-L{directory}", f"-Wl,-rpath,{directory}", "-lmpi")
            self.assertEqual([name for name in needed_by("hello") if "mpi" in name], [ABI_NAME])
            self.builds_hello("cc", f"-I{INCLUDE}", "hello.c", f"-L{directory}", "-Wl,-Bstatic", "-lmpi",
                              "-Wl,-Bdynamic", "-pthread", "-ldl")
            self.assertEqual([name for name in needed_by("hello") if "mpi" in name], [])

    def test_extensions_that_programs_look_for(self) -> None:
        version = self.words("env", FIND_PACKAGE, "pkg-config", "--modversion", "minimpi")
        self.prints(run(BIN / "mpicc", "-Wundef", "-Werror", "-xc", "-", "-o", "extensions", input=EXTENSIONS), [])
        self.prints(run("./extensions"), version * 2)

    def test_the_count_of_a_partition_is_not_cut(self) -> None:
        for wrapper, flags in [("mpicc", ["-std=gnu89"]), ("mpicc", ["-O2"]), ("mpicxx", ["-xc++"])]:
            self.prints(run(BIN / wrapper, "-Wall", "-Wextra", "-Werror", *flags, PARTITIONS, "-o", "partitions"), [])
            self.prints(run("./partitions"), PARTITIONS_RECEIVED)
        self.assertNotIn("_init_c", self.succeeds(run("nm", "partitions")))  # which MPICH's libmpi_abi lacks

    def test_a_profiler_sees_a_partition_of_any_size(self) -> None:
        compilers = ["cc", "clang"] if shutil.which("clang") else ["cc"]
        wide, narrow = "#define COUNT MPI_Count", "#define COUNT int\n#define MINIMPI_ABI_PROTOTYPES"
        for compiler, (language, lines) in product(compilers, [("c", wide), ("c++", wide), ("c", narrow)]):
            self.prints(run(BIN / "mpicc", f"-cc={compiler}", "-Wall", "-Werror", "-O2", f"-x{language}", "-",
                            PARTITIONS, "-o", "seen",
                            input=f"{lines}\n#include <mpi.h>\n#include <stdio.h>\n{PARTITION_PROFILER}"), [])
            self.prints(run("./seen"), [*PARTITIONS_RECEIVED, "sends 16", f"sends {2**32 + 4}"])

    def test_a_wholly_static_program(self) -> None:
        self.succeeds(run(BIN / "mpicc", "-static", "hello.c", "-o", "whole"))
        self.assertEqual(needed_by("whole"), [])
        self.prints(run(BIN / "mpiexec", "-n", 2, "./whole"), greetings(2))

    def test_plugins_are_found_from_either_library(self) -> None:
        self.succeeds(run(BIN / "mpicc", "hello.c", "-o", "shared"))
        self.succeeds(run("cc", "hello.c", *STATIC, "-o", "lost"))
        flags = self.words("env", FIND_PACKAGE, "pkg-config", "--static", "--cflags", "--libs", "minimpi")
        self.succeeds(run("cc", "hello.c", *(flag.replace("-lminimpi", "-l:libminimpi.a") for flag in flags),
                          "-o", "static"))
        job = ["env", "MINIMPI_SHM=off", *LOOPBACK_ONLY, BIN / "mpiexec", "-n", 2]
        module = [*python(GREET_AS_A_MODULE), str(LIB / ABI_NAME)]
        for network in os.environ["PLUGINS"].split():
            self.assertIn("add LIBDIR/minimpi to LD_LIBRARY_PATH",
                          run(*job, "-x", f"MINIMPI_NETWORK={network}", "./lost").stderr)
            for program in (["./shared"], ["./static"], module, ["-x", f"LD_LIBRARY_PATH={LIB}/minimpi", "./lost"]):
                self.prints(run(*job, "-x", f"MINIMPI_NETWORK={network}", *program), greetings(2))

    def test_spawning_finds_mpiexec(self) -> None:
        build = ["-D_GNU_SOURCE", f"-I{SOURCE}", SOURCE / "tests/dynamic/spawn/keys.c", "-o"]
        self.succeeds(run(BIN / "mpicc", *build, "spawns"))
        self.prints(run("./spawns"), [])
        self.succeeds(run("cc", *build, "spawns", *STATIC))
        self.prints(run(BIN / "mpiexec", "./spawns"), [])
        self.prints(run("env", FIND_PROGRAMS, "./spawns"), [])

    def test_programs_move_between_libraries_of_the_standard_abi(self) -> None:
        Path("other").mkdir()
        self.prints(run("cc", "-shared", "-fPIC", f"-Wl,-soname,{ABI_NAME}", "-xc", "-", "-o", f"other/{ABI_NAME}",
                        input=OTHER_LIBRARY), [])
        for library in (f"other/{ABI_NAME}", "-lmpi_abi", "-lminimpi", "-lmpi"):
            self.prints(run("cc", f"-I{INCLUDE}", "hello.c", f"-L{LIB}", library, "-o", "portable"), [])
            self.assertEqual([name for name in needed_by("portable") if "mpi" in name], [ABI_NAME])
            self.prints(run(BIN / "mpiexec", "-n", 2, "-x", f"LD_LIBRARY_PATH={LIB}", "./portable"), greetings(2))
            self.prints(run("env", "LD_LIBRARY_PATH=other", "./portable"), ["7 of 9"])

    def test_all_names_lead_to_one_copy_of_the_state(self) -> None:
        names = [ABI_NAME, "libmpi_abi.so", "libminimpi.so"]
        for first in names:
            self.prints(run(*python(START_ONE_AND_ASK_ALL), *(LIB / name for name in [first, *names])), ["1"] * 3)

    def test_the_library_calls_no_function_that_a_profiler_replaces(self) -> None:
        """Such a call would need a relocation: MPI_ names are weak, so no compiler binds them early."""
        for library in ("libminimpi.so", "libminimpi.a"):
            relocations = self.succeeds(run("readelf", "--relocs", "--wide", LIB / library))
            self.assertIn("memcpy", relocations)
            self.assertEqual(re.findall(r" (MPIX?_\w+)", relocations), [])

    def test_a_preloaded_profiler_sees_each_call_once(self) -> None:
        self.prints(run(BIN / "mpicc", "-shared", "-fPIC", "-xc", "-", "-o", "profiler.so", input=PROFILER), [])
        self.prints(run(BIN / "mpicc", "hello.c", "-o", "hello"), [])
        self.prints(run(BIN / "mpiexec", "-n", 2, "-x", "LD_PRELOAD=./profiler.so", "./hello"),
                    greetings(2) + ["MPI_Comm_rank", "MPI_Comm_size"] * 2)

    def test_exports_are_the_header_and_nothing_else(self) -> None:
        header = self.succeeds(run("cc", "-E", "-P", INCLUDE / "mpi.h"))
        declared = set(re.findall(r"^(?!typedef)\w+ (P?MPI_\w+)\(", header, re.MULTILINE))
        self.assertGreater(len(declared), 1000)
        self.assertEqual({"P" + name for name in declared if name[0] == "M"}, {n for n in declared if n[0] == "P"})
        for option, library in [("--dynamic", "libminimpi.so"), ("--extern-only", "libminimpi.a")]:
            listing = self.succeeds(run("nm", option, "--defined-only", LIB / library))
            exported = set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))
            self.assertEqual({name for name in exported if not name.startswith(("MPIX_", "minimpi_"))}, declared)

    def test_each_example_runs_as_its_first_comment_says(self) -> None:
        shutil.copytree(SOURCE / "examples", "examples")
        examples = sorted(Path("examples").glob("*.c"))
        self.assertTrue(examples)
        for example in examples:
            with self.subTest(example.name):
                comment = example.read_text(encoding="utf-8").partition("*/")[0]
                commands = "\n".join(re.findall(r"^ \*   (\S.*)", comment, re.MULTILINE))
                self.assertIn(f"mpicc {example.name}", commands)
                self.succeeds(run("env", FIND_PROGRAMS, f"MPIEXEC_TIMEOUT={PATIENCE}",
                                  "bash", "-c", STOP_AT_FAILURE + commands + WAIT_FOR_EACH_JOB, cwd="examples"))

    def test_the_benchmark_finds_the_library(self) -> None:
        self.assertIn("latency", self.succeeds(run(BIN / "minimpi-bench", "--list")))

    def test_info(self) -> None:
        info = BIN / "minimpi-info"
        facts = json.loads(self.succeeds(run("env", "MINIMPI_UNEXPECTED_LIMIT=2048k", info, "--json")))
        self.assertIn("shm", facts["transports"])
        for name, network in facts["networks"].items():
            self.assertNotIn("there is no", network.get("problem", ""))  # the plugins are found where they are
            self.assertEqual("not built" in network.get("problem", ""), name not in facts["transports"])
        self.assertEqual(facts["topology"]["allowed_processors"], len(os.sched_getaffinity(0)))
        self.assertGreaterEqual(facts["topology"]["PU"], facts["topology"]["allowed_processors"])
        self.assertEqual(facts["settings"]["MINIMPI_UNEXPECTED_LIMIT"]["value"], "2M")
        self.assertIn("minimpi " + facts["version"], self.succeeds(run(info)))
        self.fails(run("env", "MINIMPI_BSEND=maybe", info), 1, "maybe")
        self.fails(run(info, "--yaml"), 2, "--yaml")

    def test_info_prints_json_whatever_a_setting_holds(self) -> None:
        setting = os.fsdecode(b'MINIMPI_NAME_DIR=/"\\\n\xc3\xa9\xff\xed\xa0\x80\xf4\x90\x80\x80.\xc3')
        facts = json.loads(self.succeeds(run("env", setting, BIN / "minimpi-info", "--json")))
        self.assertEqual(facts["settings"]["MINIMPI_NAME_DIR"]["value"], '/"\\\n\xe9' + 8 * "\ufffd" + ".\ufffd")


main()
