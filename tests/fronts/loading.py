"""An installation runs programs that were built for other libraries, or says why not."""
import os
import shutil
import sys
import tempfile
from pathlib import Path

from launching import BUILD, HERE, MPIEXEC, Case, Result, main, run

GREET = r"""#include <mpi.h>
#include <stdio.h>
int greet(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int one = 1, size, length;
    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Get_library_version(version, &length);
    printf("%d on %.5s\n", size, version);
    fflush(stdout);
    return MPI_Finalize();
}
"""
MAIN = "int greet(void); int main(void) { return greet(); }\n"
TOOL = r"""#include <mpi.h>
#include <stdio.h>
int MPI_Barrier(MPI_Comm comm) { puts("C"); return PMPI_Barrier(comm); }
void pmpi_bcast_(void *, void *, void *, void *, void *, void *);
void mpi_bcast_(void *a, void *b, void *c, void *d, void *e, void *f)
{ puts("Fortran"); pmpi_bcast_(a, b, c, d, e, f); }
int MPI_Bcast(void *a, int b, MPI_Datatype c, int d, MPI_Comm e) { puts("twice"); return PMPI_Bcast(a, b, c, d, e); }
"""
FORTRAN = """use mpi
call MPI_Init(i)
call MPI_Barrier(MPI_COMM_WORLD, i)
call MPI_Bcast(j, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, i)
call MPI_Finalize(i)
end
"""
CXX = r"""#include <mpi.h>
#include <cstdio>
int main()
{
    int one = 1, size;
    MPI::Init();
    MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
    comm.Allreduce(&one, &size, 1, MPI::INT, MPI::SUM);
    std::printf("%d on C++\n", size);
    comm.Free();
    MPI::Finalize();
}
"""
EXTENSION = r"""#include <mpi.h>
#include <stdio.h>
int MPIX_Comm_revoke(MPI_Comm comm) ATTRIBUTE;
int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    if (count > 1)
        MPIX_Comm_revoke(MPI_COMM_WORLD);
    puts(HAS_IT ? "there" : "absent");
    return MPI_Finalize();
}
"""
STUCK = """#include <mpi.h>
__attribute__((noinline)) void exchange(void) { MPI_Recv(0, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
int main(void) { MPI_Init(0, 0); exchange(); return MPI_Finalize(); }
"""
FAMILY = """#include <mpi.h>
#include <stdio.h>
int main(int count, char **arguments)
{
    MPI_Comm other;
    MPI_Info info;
    MPI_Init(&count, &arguments);
    MPI_Comm_get_parent(&other);
    puts(other == MPI_COMM_NULL ? "parent" : "child");
    MPI_Info_create(&info);
    MPI_Info_set(info, "host", "node2");
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(arguments[0], MPI_ARGV_NULL, 1, info, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
"""
LIBRARIES = {"mpich": "MPICH's ABI", "openmpi": "Open MPI's ABI"}
SONAMES = {"mpich": "libmpich.so.12", "openmpi": "libmpi.so.40"}
TWO = ["2 on minim"] * 2


def mpiexec(*arguments: object) -> Result:
    return run("mpiexec", "--timeout", 30, *arguments)


class Loading(Case):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.mkdtemp(prefix="minimpi fronts ")
        cls.addClassCleanup(shutil.rmtree, folder)
        os.chdir(folder)
        assert run("meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", folder).returncode == 0
        os.environ["PATH"] = f"{folder}{os.environ['PREFIX']}/{os.environ['BINDIR']}:{os.environ['PATH']}"
        os.environ.pop("LD_LIBRARY_PATH", None)

    def build(self, compiler: str, output: str, source: str, *flags: object, language: str = "c") -> str:
        library = compiler.partition(".")[2]
        if library and run(self.need(f"mpicc.{library}"), "-E", "-x", "c", "-", input="#include <mpi.h>").returncode:
            self.skipTest(f"lib{library}-dev is not installed")
        self.succeeds(run(compiler, "-x", language, "-", "-x", "none", "-o", output, *flags, input=source))
        return f"./{output}"

    def on_hosts(self, *command: object) -> Result:
        if os.geteuid() != 0:
            self.skipTest("simulated hosts need root")
        return run(HERE.parent / "harness/cluster", 2, *command)

    def test_despite_search_paths_and_wrappers(self) -> None:
        for library in LIBRARIES:
            folder = Path(run(f"mpicc.{library}", f"-print-file-name={SONAMES[library]}").stdout.strip()).parent
            program = self.build(f"mpicc.{library}", library, GREET + MAIN, "-no-pie",
                                 f"-Wl,--disable-new-dtags,-rpath,{folder}")
            self.prints(mpiexec("-n", 2, program), TWO)
            self.prints(mpiexec("-n", 2, "-genvnone", "sh", "-c", f"{program}; true"), TWO)
            self.prints(run("minimpi-run", program), ["1 on minim"])
            self.prints(run("mpiexec.hydra", "-n", 2, "minimpi-run", program), TWO)
            self.prints(run("minimpi-info", program),
                        [f"{program} needs {LIBRARIES[library]}, and will run on minimpi"])
        own = self.build("mpicc", "own", GREET + MAIN)
        self.prints(mpiexec("./mpich", ":", "./openmpi", ":", own), ["3 on minim"] * 3)

    def test_on_other_hosts(self) -> None:
        program = os.path.abspath(self.build("mpicc.openmpi", "far", GREET + MAIN))
        self.prints(self.on_hosts("mpiexec", "--via", "mpiexec.hydra", "-host", "node1,node2", "-n", 2, program), TWO)

    def test_spawning_under_a_pmix_launcher(self) -> None:
        program = os.path.abspath(self.build("mpicc.mpich", "family", FAMILY))
        launcher = [self.need("mpirun.openmpi"), "--allow-run-as-root", "--host", "node1,node2", "-n", 1]
        result = self.on_hosts("sh", "-c", 'OMPI_MCA_plm_rsh_agent=$AGENT TMPDIR=/run exec "$@"', "sh", *launcher,
                               shutil.which("minimpi-run"), program)
        self.assertEqual(sorted(self.succeeds(result).split()), ["child", "parent"])

    def test_modules_that_are_loaded_later(self) -> None:
        for library in LIBRARIES:
            module = self.build(f"mpicc.{library}", f"{library}.so", GREET, "-shared", "-fPIC")
            self.prints(mpiexec("-n", 2, sys.executable, "-c", f"import ctypes; ctypes.CDLL('{module}').greet()"), TWO)
        ask = "import ctypes, sys; text = ctypes.create_string_buffer(8192);" \
              "ctypes.CDLL(sys.argv[1]).MPI_Get_library_version(text, ctypes.pointer(ctypes.c_int()));" \
              "print(text.value)"
        for name in "libmpich.so", "libmpi.so.12", run("cc", "-print-file-name=libmpich.so.12").stdout.strip():
            self.assertRegex(self.succeeds(mpiexec(sys.executable, "-c", ask, name)), "^b'minimpi .* ABI of MPICH")

    def test_other_programs_are_unaffected(self) -> None:
        self.assertNotIn("libmpi", self.succeeds(mpiexec("cat", "/proc/self/maps")))
        large = self.build("cc", "large.so", '__thread __attribute__((tls_model("initial-exec"))) char big[100000];'
                           "int greet(void) { return big[5]; }", "-shared", "-fPIC")
        self.prints(mpiexec(self.build("cc", "large", MAIN, os.path.abspath(large))), [])
        own = self.build("mpicc", "environment", '#include <mpi.h>\n#include <stdlib.h>\n'
                         'int main(void) { return MPI_Wtime() < 0 || getenv("LD_AUDIT"); }')
        self.prints(mpiexec(own), [])
        self.assertIn("needs no MPI", self.succeeds(run("minimpi-info", "cat")))

    def test_valgrind_finds_only_the_programs_faults(self) -> None:
        leak = "#include <stdlib.h>\nint main(void) { return greet() || !malloc(4321); }"
        valgrind = [self.need("valgrind"), "-q", "--leak-check=full"]
        for compiler in "mpicc", "mpicc.openmpi":
            result = run(MPIEXEC, *valgrind, self.build(compiler, "leaking", GREET + leak))
            self.assertEqual(self.succeeds(result), "1 on minim\n")
            self.assertRegex(result.stderr, r"^==\d+== 4,321 bytes .* lost .*\n(==\d+== ( .*)?\n)+\Z")

    def test_the_checker_sees_through_a_front(self) -> None:
        mismatch = ("#include <mpi.h>\nint main(void) { int sent = 1; float taken; MPI_Init(0, 0); return "
                    "MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &taken, 1, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, "
                    "MPI_STATUS_IGNORE); }")
        for compiler in "mpicc.mpich", "mpicc.openmpi":
            self.fails(mpiexec("--check", self.build(compiler, "mismatch", mismatch)), 1,
                       "it takes 1 MPI_FLOAT, but rank 0 sent 1 MPI_INT")

    def test_the_profile_sees_through_a_front(self) -> None:
        barrier = ("#include <mpi.h>\nint main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); "
                   "return MPI_Finalize(); }")
        for compiler in "mpicc.mpich", "mpicc.openmpi":
            result = mpiexec("-n", 2, "--profile", self.build(compiler, "barrier", barrier))
            self.succeeds(result)
            self.assertRegex(result.stderr, r" 2 .* MPI_Barrier at main\+")

    def test_off(self) -> None:
        self.prints(mpiexec("--abi=off", "-n", 2, self.build("mpicc.mpich", "kept", GREET + MAIN)), ["2 on MPICH"] * 2)
        program = self.build("mpicc.openmpi", "kept", GREET + MAIN)
        for command in [program], ["sh", "-c", program]:
            self.fails(mpiexec("--abi", "OFF", "-n", 2, *command), 127, "would run each rank as a job of one")
        self.fails(mpiexec("--abi=mpich", program), 2, 'take auto or off, not "mpich"')

    def test_profilers_see_each_call_once(self) -> None:
        for library in LIBRARIES:
            tool = self.build(f"mpicc.{library}", "tool.so", TOOL, "-shared", "-fPIC")
            program = self.build(f"mpifort.{library}", "fortran", FORTRAN, "-ffree-form", language="f95")
            self.prints(mpiexec("-env", "LD_PRELOAD", tool, program), ["C", "Fortran"])

    def test_cxx_bindings(self) -> None:
        for library in LIBRARIES:
            self.prints(mpiexec("-n", 2, self.build(f"mpicxx.{library}", "cxx", CXX, language="c++")), ["2 on C++"] * 2)

    def test_reports_name_the_program(self) -> None:
        for library in LIBRARIES:
            result = mpiexec(self.build(f"mpicc.{library}", "stuck", STUCK))
            self.assertRegex(result.stderr, r"(?s)deadlock.*MPI_Recv.*exchange\+0x")

    def test_extensions(self) -> None:
        program = self.build("mpicc.mpich", "strong", EXTENSION, "-DATTRIBUTE=", "-DHAS_IT=1", "-Wl,-z,now")
        self.prints(mpiexec(program), ["there"])
        self.assertIn("MPIX_Comm_revoke: minimpi lacks this function of MPICH", mpiexec(program, "call").stderr)
        self.assertIn("only if called: MPIX_Comm_revoke\n", self.succeeds(run("minimpi-info", program)))
        program = self.build("mpicc.openmpi", "weak", EXTENSION, "-DATTRIBUTE=__attribute__((weak))",
                             "-DHAS_IT=MPIX_Comm_revoke")
        self.prints(mpiexec(program), ["absent"])

    def refused(self, program: str, status: int, text: str) -> None:
        self.fails(mpiexec("-n", 2, program), status, text)
        result = run("minimpi-info", program)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, f"(?s){text}.*will not run on minimpi")

    def test_missing_symbol(self) -> None:
        source = "int ompi_comm_free(void *); int main(void) { return ompi_comm_free(0); }"
        self.refused(self.build("mpicc.openmpi", "inside", source), 127, "ompi_comm_free")

    def test_unknown_version(self) -> None:
        old = self.build("cc", "libmpi.so.20", "int greet(void) { return 0; }", "-shared", "-Wl,-soname,libmpi.so.20")
        self.refused(self.build("cc", "old", MAIN, old), 127, "needs libmpi.so.20, an ABI that minimpi lacks")

    def test_two_abis(self) -> None:
        modules = [os.path.abspath(self.build(compiler, f"lib{compiler}.so", GREET, "-shared", "-fPIC"))
                   for compiler in ("mpicc.mpich", "mpicc.openmpi", "mpicc")]
        for pair in modules[:2], modules[1:], modules[::-2]:
            self.refused(self.build("cc", "both", MAIN, "-Wl,--no-as-needed", *pair), 127, "can have only one")
        own = self.build("mpicc", "own_first", GREET + MAIN, "-Wl,--no-as-needed", "-lminimpi", modules[0])
        self.assertRegex(mpiexec(own).stderr, "MPI_Init: this process also has .*libmpich.so.12")
        self.prints(mpiexec("--abi=off", own), ["1 on minim"])

    def test_handle_of_another_abi(self) -> None:
        source = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Barrier((MPI_Comm)0x44000000); }"
        self.assertIn("may be a handle of MPICH's ABI", mpiexec(self.build("mpicc", "mixed", source)).stderr)

    def test_static(self) -> None:
        """Debian has no archive of Open MPI, so a stand-in has what is looked for."""
        source = 'int PMPI_Init(void) { return 0; } int main(void) { return *(volatile char *)"%s" == 0; }'
        program = self.build("cc", "static", source % "ompi_mpi_init", "-static", "-s")
        self.refused(program, 126, "has Open MPI linked statically")
        program = self.build("cc", "static", source % "MPIR_CVAR_X")
        self.fails(mpiexec(program), 0, "has MPICH linked statically")
        self.fails(run("minimpi-run", program), 126, "has MPICH linked statically")
        self.prints(mpiexec("-n", 2, self.build("mpicc", "static", GREET + MAIN, "-static", "-s")), TWO)

    def test_bad_input(self) -> None:
        Path("script").write_text("#!/bin/sh\n")
        self.fails(run("minimpi-info", "./script"), 2, "is no program or library")
        self.fails(run("minimpi-info", "nothing here"), 2, "cannot find nothing here")
        self.fails(run("minimpi-run", "nothing here"), 127, "cannot run nothing here")
        self.fails(run("minimpi-run", "-n", 2, "true"), 2, "for several ranks, use mpiexec")
        whole = Path(self.build("mpicc.mpich", "damaged", GREET + MAIN)).read_bytes()
        for size in 3, 64, 1000, len(whole) - 100:
            Path("damaged").write_bytes(whole[:size])
            self.assertIn(run("minimpi-info", "./damaged").returncode, (0, 1, 2))


main()
